"""The logs here are simulated: their people are agents."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import scatlab
from scatlab import ScatlabError, plots
from scatlab.errors import ScatlabWarning
from scatlab.profiles import habits, observing
from scatlab.profiles.file import load_players
from scatlab.registry import make_agent
from tests.support.hands import record

FORMAT_1 = Path(__file__).with_name("players-format-1.json")
PEOPLE = {"threshold:knock=29,min_gain=4": "Slow, Sam", "threshold:knock=14": "<b>Hasty</b>", "hint": "Ace"}
FIELD = ["threshold:knock=25"] * 3
HAND = record(["KH 9H 8H", "6D 5H 2S"], "knock", "stock 3C 3C")

pytestmark = pytest.mark.filterwarnings("ignore:The log has under")


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    played = tmp_path_factory.mktemp("log") / "played.jsonl"
    scatlab.run(list(PEOPLE), games=126, seed=1, record=played)
    records = [json.loads(line) for line in played.read_text().splitlines()]
    for each in records:
        each["agents"] = [PEOPLE[agent] for agent in each["agents"]]
    records[0]["agents"] = ["Newcomer" if name == "Ace" else name for name in records[0]["agents"]]
    return records


@pytest.fixture(scope="module")
def profile(log, tmp_path_factory):
    return scatlab.profile(log, out=tmp_path_factory.mktemp("players") / "players.json")


def row(table, name):
    return table.set_index("name").loc[name]


def win_rate(agent, games):
    return scatlab.run([agent, *FIELD], games=games, seed=2).summary["win_rate"][0]


@pytest.mark.parametrize("agent", PEOPLE)
@pytest.mark.slow
def test_a_fitted_player_wins_as_often_as_the_true_one(profile, agent):
    player = row(profile.players, PEOPLE[agent])
    assert player["predicted_low"] > 0.9
    assert win_rate(player["agent"], 6000) == pytest.approx(win_rate(agent, 6000), abs=0.035)


@pytest.mark.slow
def test_a_careless_player_is_fitted_at_their_true_strength(tmp_path):
    careless = "hint:level=easy"
    log = tmp_path / "log.jsonl"
    scatlab.run(["suit-commit", "opponent-aware", "hint", careless], games=360, seed=1, record=log)
    fitted = row(scatlab.profile(log, out=tmp_path / "players.json").players, careless)["agent"]
    assert win_rate(fitted, 12_000) == pytest.approx(win_rate(careless, 12_000), abs=0.03)


def test_only_those_who_play_like_the_hint_need_it(profile):
    people = load_players(profile.file).people
    assert people["Ace"].needs_hint
    assert not people["<b>Hasty</b>"].needs_hint


def test_a_newcomer_is_fitted_close_to_the_crowd(profile):
    players = load_players(profile.file)
    distances = {
        name: np.linalg.norm(person.weights - players.crowd.weights) for name, person in players.people.items()
    }
    assert players.people["Newcomer"].hands == 1
    assert min(distances, key=distances.get) == "Newcomer"


@pytest.mark.filterwarnings("ignore:No record in")
@pytest.mark.parametrize("names", [None, ["Guest"] * 3, [None, None, "Ace"]])
def test_the_crowds_mistakes_cost_the_same_whatever_the_seats_are_called(log, names):
    named = scatlab.profile(log[:10]).players
    renamed = scatlab.profile([{**each, "agents": names} for each in log[:10]]).players
    assert renamed["cost"][0] == pytest.approx(named["cost"][0]) and named["cost"][0] > 0


def test_each_player_is_told_their_own_fault(profile):
    changes = profile.players.set_index("name")["change"]
    assert changes["Ace"] == ""
    for name, advice, lean in (("Slow, Sam", "Knock sooner", -1), ("<b>Hasty</b>", "Knock less readily", 1)):
        low, high = map(int, re.fullmatch(rf"{advice} with (\d+) to (\d+)", changes[name]).groups())
        knocks = row(profile.knocks, name).query(f"{low} <= score <= {high}")
        assert (np.sign(knocks["share"] - knocks["hint"]) == lean).all()
    assert (profile.players["gain"] <= profile.players["cost"]).all()
    by_kind = profile.mistakes.groupby("name")["cost"].sum()
    assert by_kind[changes.index].tolist() == pytest.approx(profile.players["cost"].tolist(), abs=1e-5)


def test_habits_are_those_of_the_log(profile):
    knocks = row(profile.knocks, "Slow, Sam")
    assert (knocks["share"] == (knocks["score"] >= 29)).all()
    takes = row(profile.takes, "<b>Hasty</b>")
    assert (takes["share"] == (takes["gain"] >= 1)).all()
    ace = row(profile.habits, "Ace")
    assert ace["share"].tolist() == ace["hint"].tolist()


def test_intervals_cover_the_truth_though_a_hands_choices_go_together():
    rng = np.random.default_rng(1)
    hands = np.repeat(np.arange(60), 5)
    choices = np.zeros(len(hands), [("hand", "i4"), ("seat", "u1"), ("cost", "f4")])
    choices["hand"] = hands
    shares = costs = 0
    for _ in range(400):
        happened = rng.random(len(hands)) < rng.beta(0.3, 0.7, 60)[hands]
        found = habits.share(happened, hands)
        shares += found["low"] <= 0.3 <= found["high"]
        choices["cost"] = happened * rng.exponential(2, len(hands))
        found = habits.cost([choices], [choices])
        costs += found["low"] <= 5 * 0.3 * 2 <= found["high"]
    assert 370 <= shares <= 395
    assert 370 <= costs <= 398


def test_the_report_shows_names_as_text(profile, tmp_path):
    profile.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "&lt;b&gt;Hasty&lt;/b&gt;" in page
    assert "<b>Hasty" not in page


def test_a_plot_draws_the_players_own_figures(profile):
    line = plots.take_habit(profile, Figure().subplots(), name="<b>Hasty</b>").lines[0]
    assert line.get_xydata()[:2].tolist() == [[0, 0], [1, 1]]
    with pytest.raises(ScatlabError, match="Did you mean 'Ace'"):
        plots.knock_habit(profile, Figure().subplots(), name="ace")


def test_the_command_reads_a_real_log(cli):
    hands = [{**HAND, "agents": ["Ann", "Bot"], "timestamp": 1}, {**HAND, "turns": []}]
    Path("log.jsonl").write_text("\n".join(map(json.dumps, hands)))
    assert "line 2: the hand is unfinished" in cli("profile", "log.jsonl").stderr
    assert not Path("runs").exists()
    arguments = ("profile", "log.jsonl", "--out", "club.json", "--skip-bad", "--without", "Bot", "--no-report")
    done = cli(*arguments, "--json")
    assert [player["name"] for player in json.loads(done.stdout)["players"]] == ["(everyone)", "Ann"]
    assert make_agent("player:file=club.json,name=ann").identity != make_agent("player:file=club.json").identity
    assert "--overwrite" in cli(*arguments).stderr
    assert "Ann" in cli(*arguments, "--overwrite").stdout
    assert "is the log itself" in cli("profile", "log.jsonl", "--out", "log.jsonl", "--overwrite").stderr


def test_a_log_with_no_names_describes_the_crowd():
    with pytest.warns(ScatlabWarning, match="only the crowd"):
        assert scatlab.profile([HAND]).players["name"].tolist() == ["(everyone)"]


def test_a_log_over_the_limit_is_refused_before_any_hand_is_judged(monkeypatch):
    monkeypatch.setattr(observing, "MAX_HANDS", 2)
    with pytest.raises(ScatlabError, match="over the limit of 2 hands"):
        scatlab.profile([{"not even": "a hand"}] * 3)


def test_a_file_of_format_1_plays_the_same():
    assert win_rate(f"player:file={FORMAT_1},name=Slow; Sam", 960) == 267 / 960


@pytest.mark.parametrize(
    ("change", "name", "message"),
    [
        ({}, "Sloww; Sam", "unknown player 'Sloww; Sam'. Did you mean 'Slow; Sam'"),
        ({"format_version": 2}, "Slow; Sam", "Upgrade scatlab"),
        ({"format": "other"}, "Slow; Sam", "not a file of players"),
        ({"crowd": {"hands": 1}}, "Slow; Sam", "damaged: .*missing required field `weights`"),
        ({"crowd": {"hands": 1, "weights": {"knocks": [float("nan")]}}}, "Slow; Sam", "out of range"),
    ],
)
def test_a_bad_file_or_name_is_refused(tmp_path, change, name, message):
    (tmp_path / "players.json").write_text(json.dumps(json.loads(FORMAT_1.read_text()) | change))
    with pytest.raises(ScatlabError, match=message):
        make_agent(f"player:file={tmp_path / 'players.json'},name={name}")
