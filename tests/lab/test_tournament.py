import json
import shlex
from collections import Counter

import pytest

import scatlab
from scatlab.engine.tallies import AGENT_COUNTS
from scatlab.lab.spec.grids import COLUMNS
from tests.support.results import SWEEP, assert_same, stop_after

AGENTS = ["tips", "threshold:knock=20", "random"]


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_seed_fixes_every_frame_whatever_the_threads():
    assert_same(*(scatlab.run(AGENTS, games=20_000, seed=3, threads=threads) for threads in (1, 3)))


def test_a_fresh_seed_is_reported_and_plays_the_same_games_again():
    first = scatlab.run(games=96)
    other = scatlab.run(games=96)
    assert first.seed != other.seed
    assert first.seed < 2**53
    assert_same(first, scatlab.run(games=96, seed=first.seed))


def test_the_command_makes_the_same_results(cli):
    results = scatlab.run(AGENTS, games=500, rules={"bus": True, "trips": None})
    assert cli(*shlex.split(results.command)[1:], "--out", "again", "--no-report").exit_code == 0
    assert_same(results, scatlab.load("again"))


def test_the_frames_agree_with_the_records(tmp_path):
    results = scatlab.run(AGENTS, games=300, seed=1, record=tmp_path / "hands.jsonl")
    wins = Counter()
    lost = Counter()
    knocks = Counter()
    thirty_ones = Counter()
    turns = 0
    records = read(tmp_path / "hands.jsonl")
    for record in records:
        turns += len(record["turns"])
        left = [max(0, lives - cost) for lives, cost in zip(record["lives"], record["lost"], strict=True)]
        for seat, agent in enumerate(record["agents"]):
            lost[agent] += record["lives"][seat] - left[seat]
            wins[agent] += left[seat] == sum(left)
            thirty_ones[agent] += record["scores"][seat] == 31
            own = [turn["action"] for turn in record["turns"] if turn["seat"] == seat]
            if "knock" in own:
                players = sum(map(bool, record["lives"]))
                knocks[agent, players, min(len(own), 12), record["scores"][seat]] += 1
    summary = results.summary.set_index("agent")
    assert list(summary.index) == AGENTS
    assert summary["wins"].to_dict() == wins
    assert summary["thirty_ones"].to_dict() == thirty_ones
    assert results.lives_lost.groupby("agent")["lost"].sum().to_dict() == lost
    assert results.knocks.groupby(["agent", "players", "turn", "score"])["knocks"].sum().to_dict() == knocks
    assert results.endings["hands"].sum() == len(records)
    assert results.tables["turns_per_hand"][0] == turns / len(records)
    assert results.seat_effect["wins"].sum() == results.games_played == 306
    assert (results.places.groupby("agent")["games"].sum() == 306).all()


@pytest.mark.slow
def test_ctrl_c_keeps_what_finished(tmp_path):
    with pytest.raises(KeyboardInterrupt) as caught:
        scatlab.run(AGENTS, games=1e9, seed=1, out=tmp_path, record=tmp_path / "hands.jsonl", progress=stop_after(1))
    results = caught.value.results
    assert isinstance(caught.value, scatlab.Stopped)
    assert not results.complete
    assert_same(results, scatlab.load(tmp_path))
    assert results.summary.equals(scatlab.run(AGENTS, games=results.games_played, seed=1).summary)
    assert (tmp_path / "hands.jsonl").read_text().count("\n") == results.hands_played


def test_ctrl_c_while_hands_are_written_leaves_only_counted_games(tmp_path, monkeypatch):
    def interrupted(chunk, played):
        yield from ["{}\n"] * 2000
        raise KeyboardInterrupt

    monkeypatch.setattr("scatlab.lab.play.record_file.record_lines", interrupted)
    (record := tmp_path / "hands.jsonl").touch()
    with pytest.raises(scatlab.Stopped) as caught:
        scatlab.run(AGENTS, games=18, record=record)
    assert (caught.value.results.games_played, record.read_text()) == (0, "")


def test_earlier_results_and_records_are_replaced_only_when_asked(tmp_path):
    out = tmp_path / "out"
    record = tmp_path / "hands.jsonl"
    first = scatlab.run(AGENTS, games=18, seed=1, out=out, record=record)
    for options in ({"out": out}, {"record": record}, {"out": out, "record": tmp_path / "other.jsonl"}):
        with pytest.raises(scatlab.ScatlabError, match="already"):
            scatlab.run(AGENTS, games=18, seed=2, **options)
    assert_same(first, scatlab.load(out))
    assert len(read(record)) == first.hands_played
    assert not (tmp_path / "other.jsonl").exists()
    second = scatlab.run(AGENTS, games=18, seed=2, out=out, record=record, overwrite=True)
    assert_same(second, scatlab.load(out))
    assert [hand["seed"] for hand in read(record)] == [2] * second.hands_played


@pytest.mark.parametrize("option", ["out", "record"])
def test_an_unwritable_place_is_found_before_any_move(tmp_path, option):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(scatlab.ScatlabError, match="cannot write"):
        scatlab.run([lambda view: pytest.fail("played"), "tips"], **{option: tmp_path / "file" / "inside"})


def test_a_run_that_fails_at_once_leaves_its_folder_free(tmp_path):
    with pytest.raises(scatlab.ScatlabError, match="ZeroDivisionError"):
        scatlab.run([lambda view: 1 / 0, "tips"], out=tmp_path, record=tmp_path / "hands.jsonl")
    assert scatlab.run(AGENTS, games=18, out=tmp_path, record=tmp_path / "hands.jsonl").complete


def test_names_stay_text_in_csv_and_html(tmp_path):
    names = ["=HYPERLINK(1)", " +1", "@a", "<b>x</b>"]
    results = scatlab.experiment({"name": "<i>", "agents": dict.fromkeys(names, "tips"), "games": 96})
    results.to_csv(tmp_path)
    assert [line.split(",")[3] for line in (tmp_path / "summary.csv").read_text().splitlines()[1:]] == [
        "'=HYPERLINK(1)",
        "' +1",
        "'@a",
        "<b>x</b>",
    ]
    assert "&lt;b&gt;x" in results._repr_html_()
    assert "<i>" not in results._repr_html_()
    with pytest.raises(scatlab.ScatlabError, match="already exists"):
        results.to_csv(tmp_path)


def test_every_column_is_known_so_that_no_dimension_can_take_its_name():
    results = scatlab.experiment(SWEEP)
    names = ("summary", "tables", "places", "lives_lost", "endings", "seat_effect", "best", "ranking")
    assert {column for name in names for column in getattr(results, name)} == COLUMNS | {*AGENT_COUNTS, "knock"}
    assert not COLUMNS & set(scatlab.Rules().as_dict())


def test_named_agents_are_not_mistaken_for_the_built_in_ones_of_those_names():
    named = {"tips": "threshold", "random": "suit-commit"}
    with pytest.raises(scatlab.ScatlabError, match="list of agents"):
        scatlab.run(named, games=1)
    assert scatlab.experiment({"agents": named}, games=1).summary["agent"].tolist() == ["tips", "random"]
