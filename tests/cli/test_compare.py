import json
from contextlib import nullcontext
from pathlib import Path

import pytest

import scatlab
from scatlab.cli import compare


def test_json_is_the_result_of_the_python_call(cli):
    options = "--field tips --players 3 --seed 4 --margin 0.01 --games 1e5 --threads 1 --rule bus=true --json"
    printed = json.loads(cli("compare", "opponent-aware", "tips", *options.split()).stdout)
    expected = scatlab.compare(
        "opponent-aware", "tips", field="tips", players=3, seed=4, margin=0.01, rules={"bus": True}
    )
    assert printed == expected.as_dict()
    assert printed["verdict"] == "A"
    assert printed["ci95"][0] < printed["difference"] < printed["ci95"][1]


def test_people_get_the_verdict_and_the_seed(cli):
    result = cli("compare", "random", "tips", "--seed", "12345")
    assert result.stdout.startswith("B (tips) beats A (random)")
    assert "seed 12345" in result.stdout


@pytest.mark.slow
def test_out_stores_the_games_and_a_report_that_say_the_same(cli):
    shown = cli("compare", "random", "tips", "--field", "tips", "--field", "threshold", "--out", "out").stdout
    assert "against tips + threshold" in shown
    assert shown.splitlines()[0] in Path("out/report.html").read_text()
    assert cli("report", "out", "--no-report").stdout == shown


def test_ctrl_c_shows_what_is_known(cli, monkeypatch):
    def interrupt(done, most):
        raise KeyboardInterrupt

    monkeypatch.setattr(compare, "progress_bar", lambda description: nullcontext(interrupt))
    result = cli("compare", "threshold:knock=24", "threshold:knock=25", "--seed", "1", "--json")
    assert result.exit_code == 130
    assert json.loads(result.stdout)["verdict"] == "undecided"
    assert "Stopped early" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tips tps", "B: unknown agent 'tps'. Did you mean 'tips'?"),
        ("tips tips --field threshold:knok=3", "field: agent 'threshold:knok=3': unknown parameter"),
        ("tips tips --players 10", "players must be a whole number from 2 to 9"),
        ("tips tips --margin nan", "margin must be a number from 0 to 1"),
        ("tips tips --margin 2", "or a percentage, like 0.5%"),
        ("tips tips --field tips --field card --players 2", "do not fit a table of 2"),
        ("tips tips --games 0", "games must be"),
        ("tips tips --seed -1", "seed must be"),
        ("tips tips --threads 0", "threads must be"),
        ("tips tips --rule buss=true", "unknown house rule"),
    ],
)
def test_bad_input_is_named(cli, arguments, message):
    result = cli("compare", *arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
