import json
import shlex
from pathlib import Path

import pytest

import scatlab
from tests.support.results import SWEEP, assert_same, stop_after

QUICK = Path(__file__).parents[2] / "experiments" / "quick.toml"


@pytest.mark.slow
def test_a_dry_run_lists_the_cells_and_stores_nothing(cli):
    assert "players=6, knock=29" in cli("experiment", QUICK, "--dry-run", "--out", "out").stdout
    answer = json.loads(cli("experiment", QUICK, "--dry-run", "--json").stdout)
    assert len(answer["cells"]) == 33
    assert answer["estimated_seconds"] > 0
    assert not list(Path().iterdir())


def test_a_dry_run_counts_only_what_is_missing(cli):
    arguments = ("sweep", "tips", "knock=24,25", "--games", 960, "--out", "out", "--no-report", "--json")
    assert json.loads(cli(*arguments, "--dry-run").stdout)["games_to_play"] == 3 * 960
    cli(*arguments)
    assert json.loads(cli(*arguments, "--dry-run").stdout)["games_to_play"] == 0


def test_a_sweep_names_its_best_cell_and_its_command_repeats_it(cli):
    arguments = ("threshold", "knock=15..25:10", "--field", "tips", "--players", 2, "--rule", "bus=yes", "--games", 999)
    shown = cli("sweep", *arguments, "--out", "first", "--no-report").stdout
    assert [line.split()[0] for line in shown.splitlines() if line.endswith("  best")] == ["knock=25"]
    first = scatlab.load("first")
    answer = json.loads(cli(*shlex.split(first.command)[1:], "--out", "again", "--no-report", "--json").stdout)
    assert answer["best"][0]["recheck_win_rate"] == first.best["recheck_win_rate"][0]
    assert_same(first, scatlab.load("again"))


def test_a_mistake_names_the_file_and_key_and_makes_no_folder(cli):
    Path("bad.toml").write_text('agent = "tips"\n[sweep]\nplayers = [2, 10]')
    result = cli("experiment", "bad.toml", "--out", "out")
    assert result.exit_code == 2
    assert "bad.toml: sweep.players: players must be" in result.stderr
    assert not Path("out").exists()


@pytest.mark.slow
def test_report_rebuilds_the_page_and_exports_without_playing(cli, monkeypatch):
    Path("league.toml").write_text('kind = "round robin"\nagents = ["tips", "random", "threshold"]\ngames = 400')
    played = cli("experiment", "league.toml", "--out", "out").stdout
    page = Path("out/report.html").read_text()
    Path("out/report.html").unlink()
    monkeypatch.setattr("scatlab.engine.lanes.Lanes.advance", lambda _: pytest.fail("played"))
    assert cli("report", "out", "--csv", "csv").stdout == played
    assert Path("out/report.html").read_text() == page
    assert Path("csv/summary.csv").read_text().startswith("cell,players,position,agent")
    assert cli("report", "out", "--out", "league.toml").exit_code == 2
    assert "no such folder" in cli("report", "nowhere").stderr


@pytest.mark.parametrize("games", [0, 200])
@pytest.mark.slow
def test_unfinished_results_can_be_reported(cli, games):
    with pytest.raises(scatlab.Stopped):
        scatlab.experiment(SWEEP, out="out", progress=stop_after(games))
    assert "Play stopped after" in cli("report", "out").stderr
    answer = json.loads(cli("report", "out", "--json", "--no-report").stdout)
    assert (answer["complete"], answer["summary"][-1]["win_rate"]) == (False, None)
