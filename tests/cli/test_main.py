import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


def scatlab(folder, *arguments, encoding="utf-8", stdout=subprocess.PIPE):
    return subprocess.run(
        [sys.executable, "-m", "scatlab", *arguments],
        cwd=folder,
        env={**os.environ, "PYTHONIOENCODING": encoding},
        stdout=stdout,
        stderr=subprocess.PIPE,
        check=False,
    )


@pytest.mark.parametrize("encoding", ["cp1252", "latin-1", "cp932"])
def test_suits_become_letters_where_the_output_has_no_symbols(tmp_path, encoding):
    hands = [["AS", "KS", "QS"], ["2C", "3D", "4H"]]
    record = {"agents": ["Ann", "\N{PLAYING CARD BACK}"], "dealer": 1, "lives": [1, 1], "hands": hands, "upcard": "7H"}
    (tmp_path / "hand.json").write_text(json.dumps({**record, "turns": []}))
    done = scatlab(tmp_path, "replay", "hand.json", encoding=encoding)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"AS KS QS" in done.stdout
    assert b"Seat 1 (?)" in done.stdout


def test_a_listing_survives_ascii_output(tmp_path):
    done = scatlab(tmp_path, "agents", encoding="ascii")
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_misspelt_command_gets_the_nearest(cli):
    done = cli("swep", "--json")
    assert (done.exit_code, done.stdout) == (2, "")
    assert "Did you mean 'sweep'?" in done.stderr


@pytest.mark.slow
def test_a_closed_pipe_is_quiet_and_the_report_is_still_written(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        done = scatlab(tmp_path, "run", "--games", "1", "--out", "out", stdout=pipe)
    assert b"Error" not in done.stderr
    assert (tmp_path / "out" / "report.html").is_file()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [["rules"], ["rules", "--json"]])
def test_output_to_a_full_disk_is_one_message(tmp_path, arguments):
    with Path("/dev/full").open("wb") as full:
        done = scatlab(tmp_path, *arguments, stdout=full)
    assert (done.returncode, done.stderr) == (2, b"Error: cannot write the output: No space left on device\n")


def test_ctrl_c_before_any_game_has_the_same_status_as_later(cli, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr("scatlab.lab.tournament.run", interrupt)
    done = cli("run", "--json")
    assert (done.exit_code, done.stdout, done.stderr.strip()) == (130, "", "Stopped.")


def test_a_tilde_that_names_no_user_is_an_ordinary_letter(cli):
    assert cli("report", "~draft").exit_code == 2
    assert cli("run", "--games", 1, "--no-report", "--out", "~draft", "--record", "~draft.jsonl").exit_code == 0
    assert cli("replay", "~draft.jsonl").exit_code == 0
    assert cli("report", "~draft", "--csv", "~tables", "--no-report").exit_code == 0
    assert Path("~tables/summary.csv").is_file()
