import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import scatlab
from tests.support.results import start, wait_until

JSON_KEYS = ("games", "hands", "seed", "seconds", "agents", "hands_per_game", "turns_per_hand")


def test_with_no_arguments_a_newcomer_gets_a_million_hands_a_table_and_a_report(cli):
    shown = cli("run")
    (folder,) = Path("runs").iterdir()
    results = scatlab.load(folder)
    assert results.hands_played > 1_000_000
    assert f"{results.summary['low'][0]:.2%} to {results.summary['high'][0]:.2%}" in shown.stdout
    assert str(folder / "report.html") in shown.stderr
    assert str(results.seed) in (folder / "report.html").read_text()


def test_json_has_its_documented_keys_and_the_known_figures(cli):
    answer = json.loads(
        cli("run", *["threshold:knock=25"] * 4, "--games", "5e4", "--seed", 1, "--json", "--no-report").stdout
    )
    assert answer.keys() >= set(JSON_KEYS)
    assert 50_000 <= answer["games"] < 51_000
    assert answer["hands_per_game"] == answer["hands"] / answer["games"] == pytest.approx(8.405, abs=0.03)
    rates = [answer[f"{name}_rate"] for name in ("thirty_one", "knock", "double_loss")]
    assert rates == pytest.approx([0.1119, 0.924, 0.0295], abs=0.002)
    assert sum(agent["win_rate"] for agent in answer["agents"]) == pytest.approx(1)
    assert all(agent["ci95"][0] < agent["win_rate"] < agent["ci95"][1] for agent in answer["agents"])


def test_each_run_gets_a_new_folder_and_a_failed_one_leaves_none(cli):
    assert cli("run", "tips", "nobody").exit_code == 2
    assert not Path("runs").exists()
    for _ in range(3):
        cli("run", "--games", 1, "--no-report")
    assert len(list(Path("runs").iterdir())) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tips"], "2 to 9 players, not 1"),
        (["tips"] * 10, "2 to 9 players, not 10"),
        (["tips", "treshold"], "Did you mean 'threshold'?"),
        (["tips", "threshold:nock=3"], "Did you mean 'knock'?"),
        (["--games", "0"], "games must be"),
        (["--games", ""], "games must be"),
        (["--seed", "x"], "seed must be"),
        (["--threads", "0"], "threads must be"),
        (["--rule", "lives=0"], "lives must be"),
        (["--out", ""], "name is empty"),
        (["--record", "."], "is a folder"),
        (["--record", "-"], "record must name a file"),
        (["--record", ""], "record must name a file"),
    ],
)
def test_bad_input_exits_with_2(cli, arguments, message):
    result = cli("run", *arguments, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_caveat_goes_to_standard_error(cli, monkeypatch):
    monkeypatch.setattr("scatlab.agents.builtin.parts.RuleAgent.caveat", lambda agent, rules: "not made for this")
    result = cli("run", "--games", 1, "--json", "--no-report")
    assert result.stderr.count("not made for this") == 1
    assert json.loads(result.stdout)["complete"]


@pytest.mark.slow
def test_ctrl_c_shows_and_keeps_what_finished(tmp_path):
    record = tmp_path / "hands.jsonl"
    process = start("run", "--games", "1e9", "--json", "--out", tmp_path, "--record", record)
    try:
        wait_until(lambda: record.exists() and record.stat().st_size > 60_000_000, process)
        process.send_signal(signal.SIGINT)
        stdout, stderr = process.communicate(timeout=60)
    finally:
        process.kill()
    answer = json.loads(stdout)
    assert (process.returncode, answer["complete"]) == (130, False)
    assert answer["hands"] == scatlab.load(tmp_path).hands_played == record.read_bytes().count(b"\n") > 0
    assert "Traceback" not in stderr


@pytest.mark.slow
def test_a_run_with_no_report_imports_neither_pandas_nor_matplotlib(tmp_path):
    script = (
        "import sys; from scatlab.cli import main\n"
        "main(['run', '--games', '1', '--no-report'], standalone_mode=False)\n"
        "assert not {'pandas', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)


@pytest.mark.parametrize("option", ["--out", "--record"])
def test_a_refusal_to_replace_names_the_option_that_allows_it(cli, option):
    arguments = "run", "--games", 1, "--no-report", option, "earlier"
    assert cli(*arguments).exit_code == 0
    assert "--overwrite" in cli(*arguments).stderr
    assert cli(*arguments, "--overwrite").exit_code == 0
