import json
import shlex
import shutil
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure

import scatlab
from scatlab import ScatlabError, plots
from scatlab.errors import ScatlabWarning
from scatlab.lab.play.workers import Workers
from tests.support.results import AGENT_FILE, start, stop_after, wait_until

pytestmark = pytest.mark.filterwarnings("ignore::scatlab.errors.ScatlabWarning")

STORED = Path(__file__).parent / "tuning-format-1"
RANGES = {"knock": "15..28", "min_gain": "1..9"}
OPTIONS = {"field": "tips", "players": 2, "games": 40_000, "seed": 3, "threads": 1}
ARGUMENTS = ("tune", "threshold:knock=17", "knock=15..28", "min_gain=1..9", "--field", "tips", "--players", 2)


def tune(ranges=RANGES, **options):
    return scatlab.tune("threshold:knock=17", ranges, **OPTIONS | options)


@pytest.fixture(scope="module")
def tuning():
    return tune()


@pytest.fixture
def played(monkeypatch):
    """Every tournament whose result a tuning takes."""
    taken = []
    counts_of = Workers.counts

    def recorded(workers, tournaments):
        for tournament, counts in zip(tournaments, counts_of(workers, tournaments), strict=True):
            taken.append(tournament)
            yield counts

    monkeypatch.setattr(Workers, "counts", recorded)
    return taken


def test_the_figures_are_true_of_the_agents_named(tuning):
    def win_rate(agent):
        return scatlab.run([agent, "tips"], games=50_000, seed=99).summary["win_rate"][0]

    assert tuning.agent == "threshold:knock={knock},min_gain={min_gain}".format(**tuning.parameters)
    assert tuning.ci95[0] < win_rate(tuning.agent) < tuning.ci95[1]
    assert 0.1 < tuning.gain_ci95[0] < win_rate(tuning.agent) - win_rate("threshold:knock=17") < tuning.gain_ci95[1]
    assert 0.9 * 40_000 < tuning.games_played <= 40_000
    assert tuning.importance["parameter"].tolist() == ["knock", "min_gain"]
    assert tuning.summary["gain"].tolist() == [0, tuning.gain]
    assert sum(frame["games"].sum() for frame in (tuning.trials, tuning.summary, tuning.scans)) == tuning.games_played


def test_a_rounds_candidates_share_deals_that_no_other_round_has_on_any_threads(tuning, played):
    again = tune(threads=2)
    assert again.rounds == tuning.rounds
    seeds = iter(tournament.seed for tournament in played)
    by_round = [{next(seeds) for _ in each.trials} for each in again.rounds]
    assert all(len(found) == 1 for found in by_round)
    assert len(set.union(*by_round)) == len(by_round)


@pytest.mark.parametrize("games", [3_000, 33_000, 37_000])  # in the survey, the test and a scan
@pytest.mark.slow
def test_a_stopped_tuning_goes_on_to_the_same_result(tuning, tmp_path, played, games):
    with pytest.raises(KeyboardInterrupt):
        tune(out=tmp_path, progress=stop_after(games))
    with pytest.raises(ScatlabError, match="was stopped after"):
        scatlab.load_tuning(tmp_path)
    assert tune(out=tmp_path, seed=None).rounds == tuning.rounds
    assert sum(len(tournament.games) for tournament in played) <= 1.1 * tuning.games_played
    played.clear()
    assert tune(out=tmp_path).as_dict() == scatlab.load_tuning(tmp_path).as_dict() == tuning.as_dict()
    assert not played


@pytest.mark.slow
def test_a_killed_command_has_stored_its_games(tmp_path):
    arguments = (*ARGUMENTS, "--games", "2e8", "--threads", 1, "--out", tmp_path)
    with start(*arguments) as process:
        try:
            wait_until(lambda: (file := tmp_path / "tuning.json").exists() and "survey" in file.read_text(), process)
        finally:
            process.kill()
    (survey,) = json.loads((tmp_path / "tuning.json").read_text())["rounds"]
    seen = []

    def progress(done, total):
        seen.append(done)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tune(games="2e8", seed=None, out=tmp_path, progress=progress)
    assert seen == [(len(survey["trials"]) + 1) * survey["trials"][0]["games"]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 4}, "seed 3, not 4"),
        ({"games": 50_000}, "games 40000, not 50000"),
        ({"field": "random"}, "field"),
        ({"rules": {"bus": True}}, "rules"),
        ({"ranges": {"knock": "15..29", "min_gain": "1..9"}}, r"its ranges are knock=15\.\.28"),
    ],
)
def test_another_tuning_is_not_mixed_into_a_folder(tmp_path, change, message):
    with pytest.raises(KeyboardInterrupt):
        tune(out=tmp_path, progress=stop_after(1))
    with pytest.raises(ScatlabError, match=f"different tuning: .*{message}"):
        tune(out=tmp_path, **change)


def test_a_tuning_and_other_results_keep_out_of_each_others_folders(tmp_path):
    scatlab.run(games=1, out=tmp_path / "run")
    with pytest.raises(ScatlabError, match="not a tuning"):
        tune(out=tmp_path / "run", overwrite=True)
    shutil.copytree(STORED, tmp_path / "tuned")
    with pytest.raises(ScatlabError, match="holds a tuning"):
        scatlab.run(games=1, out=tmp_path / "tuned", overwrite=True)
    with pytest.raises(ScatlabError, match="load_tuning"):
        scatlab.load(tmp_path / "tuned")


def test_overwriting_with_an_agent_that_fails_loses_nothing(tmp_path):
    def broken(view, knock=1):
        raise RuntimeError("oops")

    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    with pytest.raises(ScatlabError, match="oops"):
        scatlab.tune(broken, {"knock": "1..9"}, field="tips", out=tmp_path, overwrite=True)
    assert (tmp_path / "tuning.json").read_bytes() == (STORED / "tuning.json").read_bytes()


def test_a_value_at_an_end_of_its_range_is_warned_of_but_a_choice_is_not():
    with pytest.warns(ScatlabWarning, match="The best knock, 20, is at the top"):
        assert tune({"knock": "15..20"}, games=20_000).at_edge == ["knock"]
    assert tune({"knock": "15,17,20"}, games=10_000).at_edge == []


def test_ranges_that_only_make_it_worse_are_said_to():
    worse = scatlab.tune("threshold", {"knock": "10..14"}, games=10_000, seed=1)
    assert worse.gain_ci95[1] < 0
    assert "keep the agent as it was" in worse.finding()


def test_a_plain_function_is_tuned_and_a_small_budget_is_owned_up_to():
    def simple(view, knock=5, takes=False):
        if view.drawn:
            return max(view.throws, key=view.score_without)
        return "knock" if "knock" in view.actions and view.score >= knock else "take" if takes else "stock"

    with pytest.warns(ScatlabWarning, match="too small for this search"):
        scatlab.tune(simple, {"knock": "5..25.0"}, **OPTIONS | {"games": 1})
    found = scatlab.tune(simple, {"knock": [5, 24], "takes": [True, False]}, **OPTIONS | {"games": 800})
    assert found.parameters == {"knock": 24, "takes": False}
    assert found.command.startswith("scatlab.tune(simple, {'knock': '5,24', 'takes': 'true,false'}")
    assert scatlab.run([partial(simple, **found.parameters), "tips"], games=1).complete


def test_the_command_prints_an_agent_to_run_and_its_folder_repeats_it_without_the_file(cli):
    Path("mine.py").write_text(AGENT_FILE)
    arguments = ("mine.py:eager", "knock=10..30:10", "--field", "tips", "--field", "random", "--games", 1500)
    answer = json.loads(cli("tune", *arguments, "--out", "first", "--no-report", "--json").stdout)
    assert {"agent", "parameters", "win_rate", "ci95", "gain", "gain_ci95", "at_edge"} <= answer.keys()
    assert answer["players"] == 3
    assert cli("run", answer["agent"], "tips", "--games", 1, "--no-report").exit_code == 0
    first = scatlab.load_tuning("first")
    assert first.finding() in cli(*shlex.split(first.command)[1:], "--no-report").stdout

    Path("mine.py").write_text(AGENT_FILE.replace(">= knock", "> knock"))
    assert "has changed" in cli("tune", *arguments, "--out", "first").stderr
    again = cli("rerun", "first", "--out", "again", "--no-report", "--json")
    assert json.loads(again.stdout)["same_as_stored"] is True and "Every count is the same" in again.stderr
    assert scatlab.load_tuning("again").rounds == first.rounds


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["threshold", "knok=17..31"], "Did you mean 'knock'"),
        (["threshold", "knock=17..40"], "knock must be a whole number from 0 to 31"),
        (["threshold", "knock=17..31.0"], "knock must be a whole number"),
        (["threshold", "collecting=greedy,sute"], "Did you mean 'suit'"),
        (["threshold", "knock"], "key=value"),
        (["threshold", "knock=17..31", "Knock=1..2"], "given twice"),
        (["threshold", "knock=17..31", "--field", "tip"], "field: "),
        (["threshold", "knock=17..31", "--games", "0"], "games must be"),
    ],
)
def test_bad_input_is_refused_before_any_game(cli, arguments, message):
    result = cli("tune", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert not list(Path().iterdir())


@pytest.mark.slow
def test_format_1_opens_whole_and_gives_its_report_and_tables(cli):
    shutil.copytree(STORED, "stored")
    answer = json.loads(cli("report", "stored", "--csv", "tables", "--json").stdout)
    expected = json.loads((STORED / "printed.json").read_text())
    for key in ("agent", "parameters", "win_rate", "ci95", "gain", "gain_ci95", "at_edge", "importance", "games"):
        assert answer[key] == (expected[key] if key in ("agent", "parameters") else pytest.approx(expected[key]))
    page = Path("stored/report.html").read_text(encoding="utf-8")
    assert all(f"Changing only {key}" in page for key in answer["parameters"])
    assert "How the search went" in page
    assert pd.read_csv("tables/importance.csv")["loss"].tolist() == pytest.approx(list(answer["importance"].values()))


def test_format_2_opens_and_plays_again():
    """The folder must never be made again."""
    folder = STORED.with_name("tuning-format-2")
    stored = scatlab.load_tuning(folder)
    assert stored.agent == "bot.py:steady:takes=false"
    assert scatlab.rerun(folder).rounds == stored.rounds


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:500], "is damaged"),
        (lambda text: text.replace('"stage": "test"', '"stage": "climb"'), "rounds are missing"),
        (lambda text: text.replace('"wins"', '"won"'), "missing required field `wins`"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 3'), "Upgrade scatlab"),
    ],
)
def test_a_damaged_or_newer_file_is_a_clear_error(tmp_path, damage, message):
    (tmp_path / "tuning.json").write_text(damage((STORED / "tuning.json").read_text()))
    with pytest.raises(ScatlabError, match=message):
        scatlab.load_tuning(tmp_path)


def test_the_plots_show_the_frames(tuning):
    scan = plots.parameter_scan(tuning, Figure().subplots(), parameter="knock").lines[0].get_xydata()
    assert scan == pytest.approx(tuning.scans.query("parameter == 'knock'")[["value", "gain"]].to_numpy() * [1, 100])
    survey = plots.search_progress(tuning, Figure().subplots()).lines[0].get_ydata()
    assert survey == pytest.approx(tuning.trials.query("stage == 'survey'")["win_rate"].to_numpy())
    with pytest.raises(ScatlabError, match="Did you mean 'knock'"):
        plots.values_tried(tuning, Figure().subplots(), parameter="knok")


def test_a_finished_tuning_stays_until_the_one_that_overwrites_it_has_finished(tuning, tmp_path, played):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    with pytest.raises(KeyboardInterrupt):
        tune(out=tmp_path, overwrite=True, progress=stop_after(20_000))
    assert (tmp_path / "tuning.json").read_bytes() == (STORED / "tuning.json").read_bytes()
    assert tune(out=tmp_path, seed=None).rounds == scatlab.load_tuning(tmp_path).rounds == tuning.rounds
    assert sum(len(tournament.games) for tournament in played) <= 1.1 * tuning.games_played
    assert not (tmp_path / ".new").exists()


def test_overwriting_spares_a_file_that_only_has_the_name_of_a_tuning(tmp_path):
    (tmp_path / "tuning.json").write_text('{"knock": 24}')
    with pytest.raises(ScatlabError, match="not a tuning by scatlab"):
        tune(out=tmp_path, overwrite=True)
    assert (tmp_path / "tuning.json").read_text() == '{"knock": 24}'


class Ordered:
    def __init__(self, floor=20, start=26):
        if floor > start:
            raise ValueError("floor must not be above start")
        self.floor = floor
        self.start = start

    def move(self, view):
        if view.drawn:
            return max(view.throws, key=view.score_without)
        return "knock" if "knock" in view.actions and view.score >= max(self.floor, self.start - view.turn) else "stock"


@pytest.mark.parametrize("ranges", [{"floor": "24..31", "start": "15..25"}, {"floor": "20,30", "start": "10,22"}])
def test_combinations_that_the_agent_refuses_are_left_out(tmp_path, ranges):
    found = scatlab.tune(Ordered, ranges, **OPTIONS | {"games": 400}, out=tmp_path)
    assert (found.trials.empty or (found.trials["floor"] <= found.trials["start"]).all()) and len(found.importance) == 2
    assert found.parameters["floor"] <= found.parameters["start"]
    assert any(
        "left out" in caveat and "must not be above" in caveat for caveat in scatlab.load_tuning(tmp_path).caveats
    )


def test_an_agent_that_refuses_every_combination_says_why():
    with pytest.raises(ScatlabError, match=r"refused every combination.*must not be above"):
        scatlab.tune(Ordered, {"floor": "27..31"}, **OPTIONS)


@pytest.mark.parametrize("agent", ["threshold", "threshold:discarding=weigh,caution=0.3"])
def test_a_parameter_of_a_part_that_is_not_chosen_is_ignored(tmp_path, agent):
    found = scatlab.tune(agent, {"discarding": "best,random,weigh", "caution": "0.9..1.0"}, **OPTIONS, out=tmp_path)
    assert (found.trials["caution"].notna() == (found.trials["discarding"] == "weigh")).all()
    assert ("caution" in found.agent) == ("caution" in found.parameters) == ("weigh" in found.agent)
    assert scatlab.load_tuning(tmp_path).as_dict() == found.as_dict()
    with pytest.raises(ScatlabError, match="unknown parameter 'caution'"):
        scatlab.tune("threshold", {"discarding": "best,random", "caution": "0..1.0"})


def test_the_seed_in_a_faults_message_meets_it_again():
    def fragile(view, knock=20):
        if view.score == 29:
            raise KeyError("a fine hand")
        return max(view.throws, key=view.score_without) if view.drawn else "stock"

    with pytest.raises(ScatlabError, match="with seed 3, in game"):
        scatlab.tune(fragile, {"knock": "20..26"}, **OPTIONS)
