import errno
import itertools
import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

import scatlab
from scatlab.engine import tallies
from scatlab.lab import frames
from scatlab.lab.runner import Runner
from scatlab.lab.storage import checkpoints
from scatlab.lab.storage.checkpoints import Checkpoints
from tests.support.results import AGENT_FILE, SWEEP, assert_same, contents, start, stop_after, wait_until

KEEPING = SWEEP | {"games": 200, "keep": ["hands", "knocks"], "sweep": {"knock": [20, 25]}}
FORMAT_3 = Path(__file__).parent / "stored-format-3"
FORMAT_2 = Path(__file__).parent / "stored-format-2"
FORMAT_1 = Path(__file__).parent / "stored-format-1"


@pytest.fixture
def checkpoint_every_chunk(monkeypatch):
    def checkpoint(session, store, original=Runner._checkpoint):
        original(session, store)
        return 0.0

    monkeypatch.setattr(Runner, "_checkpoint", checkpoint)
    monkeypatch.setattr("scatlab.lab.runner._CHECKPOINT_SECONDS", 0.0)


def assert_same_with_rows(first, second):
    assert_same(first, second)
    pd.testing.assert_frame_equal(first.hand_rows(), second.hand_rows())
    pd.testing.assert_frame_equal(first.knock_rows(), second.knock_rows())


def test_a_folder_holds_a_manifest_and_parquet_tables(tmp_path):
    results = scatlab.experiment(SWEEP | {"rules": {"bus": True}}, out=tmp_path)
    assert_same(results, scatlab.load(tmp_path))
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "summary.parquet"), results.summary)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert (manifest["format_version"], manifest["package_version"], manifest["seed"]) == (3, scatlab.__version__, 5)
    assert manifest["cells"][0]["agents"] == ["threshold:knock=20", "tips"]
    assert manifest["cells"][0]["rules"] == {"bus": True}


def test_a_finished_experiment_plays_and_changes_nothing(tmp_path):
    first = scatlab.experiment(SWEEP, out=tmp_path)
    before = contents(tmp_path)
    assert_same(first, scatlab.experiment(SWEEP, out=tmp_path, progress=lambda *_: pytest.fail("played")))
    assert contents(tmp_path) == before


def test_raising_games_adds_only_the_missing_ones(tmp_path):
    first = scatlab.experiment(KEEPING, out=tmp_path / "raised", threads=1)
    seen = []
    raised = scatlab.experiment(KEEPING, games=900, out=tmp_path / "raised", progress=lambda done, _: seen.append(done))
    assert seen[0] > first.games_played
    assert_same_with_rows(raised, scatlab.experiment(KEEPING, games=900, out=tmp_path / "unbroken", threads=3))
    assert_same(raised, scatlab.load(tmp_path / "raised"))


@pytest.mark.parametrize("games", [0, 3000, 9000])
@pytest.mark.slow
def test_an_experiment_with_no_seed_goes_on_after_ctrl_c(tmp_path, games):
    unseeded = SWEEP | {"seed": None}
    with pytest.raises(scatlab.Stopped) as caught:
        scatlab.experiment(unseeded, out=tmp_path, progress=stop_after(games))
    assert not scatlab.load(tmp_path).complete
    assert_same(caught.value.results, scatlab.load(tmp_path))
    assert_same(scatlab.experiment(unseeded, out=tmp_path), scatlab.experiment(SWEEP, seed=caught.value.results.seed))


@pytest.mark.slow
def test_after_kill_9_the_same_command_finishes_and_a_second_process_is_refused(tmp_path):
    file = tmp_path / "slow.toml"
    out = tmp_path / "out"
    (tmp_path / "slow.py").write_text(
        f"{AGENT_FILE}\nimport pathlib, time\n"
        "@scatlab.batch_agent\n"
        "def slow(batch, knock):\n"
        f"    time.sleep(0.01 * pathlib.Path({str(tmp_path / 'brake')!r}).exists())\n"
        "    return eager(batch, knock)\n"
    )
    file.write_text(
        'agent = "slow.py:slow"\nfield = "tips"\nplayers = 2\ngames = 200\nkeep = ["hands", "knocks"]\n'
        'sweep.knock = "10..20"'
    )
    (tmp_path / "brake").touch()
    for kill in range(2):
        stored = scatlab.load(out).games_played if kill else 0
        process = start("experiment", file, "--out", out, "--no-report", "--threads", kill + 1)
        try:
            wait_until(lambda: (out / "counts").exists() and scatlab.load(out).games_played > stored, process)  # noqa: B023
            with pytest.raises(scatlab.ScatlabError, match="in use by another"):
                scatlab.experiment(file, out=out)
        finally:
            process.kill()
            process.communicate()
    assert not scatlab.load(out).complete
    (tmp_path / "brake").unlink()
    finished = scatlab.experiment(file, out=out)
    assert_same_with_rows(finished, scatlab.experiment(file, seed=finished.seed, out=tmp_path / "unbroken"))


@pytest.mark.slow
def test_after_the_disk_fills_at_any_write_the_same_call_finishes(tmp_path, monkeypatch, checkpoint_every_chunk):
    small = KEEPING | {"players": 2, "games": 8}
    unbroken = scatlab.experiment(small, out=tmp_path / "unbroken")
    for room in itertools.count():
        out = tmp_path / str(room)
        writes = itertools.count()

        def fsync(descriptor, writes=writes, room=room):
            if next(writes) >= room:
                os.ftruncate(descriptor, 10)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fsync)
            try:
                scatlab.experiment(small, out=out, threads=2)
                break
            except scatlab.ScatlabError as error:
                assert "No space left" in str(error)
        finished = scatlab.experiment(small, out=out, threads=1)
        assert finished.summary.equals(unbroken.summary)
        assert finished.best.equals(unbroken.best)
        assert pd.read_parquet(out / "knocks").equals(unbroken.knock_rows())
        assert not list(out.rglob("*.tmp"))
    assert room > 15


def test_checkpoints_write_each_cell_about_twice_however_many_there_are(tmp_path, monkeypatch, checkpoint_every_chunk):
    rows = []
    write = Checkpoints.write
    monkeypatch.setattr(Checkpoints, "write", lambda self, changed: (rows.append(len(changed)), write(self, changed)))
    scatlab.sweep("threshold", {"knock": "1..30"}, players=2, games=4, threads=1, out=tmp_path)
    assert rows == [1] * 31 + [31]
    assert len(list((tmp_path / "counts").iterdir())) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 6}, "its seed is 5, not 6"),
        ({"field": "random"}, "it has the table threshold:knock=20 v tips .* which this one lacks"),
        ({"rules": {"bus": True}}, "played with default rules, not .*bus"),
        ({"sweep": {"knock": [20]}}, "which this one lacks"),
        ({"keep": "hands"}, "its keep"),
        ({"games": 1000}, "raised but not lowered"),
    ],
)
def test_a_different_experiment_is_refused_and_changes_nothing(tmp_path, change, message):
    scatlab.experiment(SWEEP, out=tmp_path)
    before = contents(tmp_path)
    with pytest.raises(scatlab.ScatlabError, match=message):
        scatlab.experiment(SWEEP | change, out=tmp_path)
    assert contents(tmp_path) == before
    assert_same(scatlab.experiment(SWEEP | change, out=tmp_path, overwrite=True), scatlab.load(tmp_path))


def test_an_edited_agent_is_refused(tmp_path):
    (file := tmp_path / "mine.py").write_text(AGENT_FILE)
    keys = {"agents": [f"{file}:eager", "tips"], "games": 8}
    scatlab.experiment(keys, out=tmp_path)
    file.write_text(AGENT_FILE.replace("22", "23"))
    with pytest.raises(scatlab.ScatlabError, match=r"code or model of agent .* has changed"):
        scatlab.experiment(keys, out=tmp_path)


@pytest.mark.parametrize("name", ["report.html", "manifest.json", "summary.parquet", "agents-stderr.txt"])
def test_files_that_are_not_ours_are_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(scatlab.ScatlabError, match=name):
        scatlab.experiment(SWEEP, out=tmp_path, overwrite=True)
    assert (tmp_path / name).read_text() == "{}"


def test_kept_rows_agree_with_the_counts(tmp_path):
    results = scatlab.experiment(KEEPING, out=tmp_path)
    columns = ["cell", "position", "agent", "players", "turn", "score", "outcome"]
    rows = results.knock_rows().assign(turn=lambda rows: rows["turn"].clip(upper=12))
    assert (
        rows.groupby(columns, observed=True).size().to_dict() == results.knocks.set_index(columns)["knocks"].to_dict()
    )
    assert (rows["lost"] == rows["outcome"].map({"safe": 0, "tied": 0, "lowest": 2, "thirty_one": 1})).all()
    hands = results.hand_rows({"knock": 25})
    tally = results.cells[1].tally
    assert (len(hands), hands["turns"].sum(), hands["knocker"].count()) == (
        tally.hands,
        tally.turns,
        tally.knocks.sum(),
    )
    assert ((hands["high_score"] == 31) == (hands["ending"] == "thirty_one")).all()
    results.to_csv(tmp_path / "csv")
    assert len(pd.read_csv(tmp_path / "csv" / "hand_rows.csv")) == results.hands_played


@pytest.mark.parametrize("folder", ["counts", "knocks"])
@pytest.mark.parametrize("damage", ["cut", "flipped", "gone"])
@pytest.mark.slow
def test_a_damaged_table_is_named_and_its_games_can_be_played_again(tmp_path, folder, damage):
    whole = scatlab.experiment(KEEPING, out=tmp_path / "whole")
    out = shutil.copytree(tmp_path / "whole", tmp_path / "out")
    file = min((out / folder).iterdir())
    content = bytearray(file.read_bytes())
    middle = len(content) // 4
    content[middle : middle + 200] = bytes(255 - byte for byte in content[middle : middle + 200])
    file.unlink() if damage == "gone" else file.write_bytes(content[:middle] if damage == "cut" else content)
    with pytest.raises(scatlab.ScatlabError, match=f"{folder}.* is damaged"):
        scatlab.load(out).knock_rows()
    file.unlink(missing_ok=True)
    assert_same_with_rows(scatlab.experiment(KEEPING, out=out), whole)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 1', '"format_version": 4', "format version is 4.*Upgrade"),
        ('"seed": 1', '"seed": 2', "does not belong"),
        ('"cells"', '"cels"', "damaged: .*missing required field `cells`"),
        ('"cells": [', '"cells": [3,', "damaged"),
        ("}", "", "damaged"),
    ],
)
def test_a_damaged_or_later_manifest_gets_a_clear_error(tmp_path, old, new, message):
    manifest = shutil.copytree(FORMAT_1, tmp_path / "out") / "manifest.json"
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(scatlab.ScatlabError, match=message):
        scatlab.load(tmp_path / "out")


def test_results_stored_in_format_1_still_open():
    """The folder was written by version 0.1.0. It must never be made again."""
    results = scatlab.load(FORMAT_1)
    assert (results.complete, results.version, results.cells[0].rules) == (True, "0.1.0", scatlab.Rules(bus=True))
    stored = pd.read_parquet(FORMAT_1 / "summary.parquet")
    pd.testing.assert_frame_equal(results.summary[stored.columns], stored)
    assert len(results.knock_rows()) == results.knocks["knocks"].sum() > 0
    assert results.best["recheck_games"].tolist() == [20]


def test_results_stored_in_format_2_still_open_and_play_again():
    """The folder holds a comparison with an agent's file. It must never be made again."""
    results = scatlab.load(FORMAT_2)
    stored = pd.read_parquet(FORMAT_2 / "summary.parquet")
    pd.testing.assert_frame_equal(results.summary[stored.columns], stored)
    assert results.finding().startswith("Undecided between A (bot.py:patient) and B (tips) after 40 games")
    assert_same(results, scatlab.rerun(FORMAT_2))


def test_results_stored_in_format_3_still_open_and_take_more_games(tmp_path):
    """The folder holds a run with turns, of an agent that reads a file. It must never be made again."""
    folder = shutil.copytree(FORMAT_3, tmp_path / "out")
    results = scatlab.load(folder)
    stored = pd.read_parquet(folder / "summary.parquet")
    pd.testing.assert_frame_equal(results.summary[stored.columns], stored)
    turns = results.turn_rows()
    assert len(turns) == results.cells[0].tally.turns
    longer = scatlab.rerun(folder, games=16, out=folder)
    pd.testing.assert_frame_equal(longer.turn_rows().query("game < 8"), turns)


def test_a_tally_that_older_games_lack_is_unknown_and_not_zero(tmp_path, monkeypatch):
    def without_thirty_ones(key, counts, row=checkpoints._row):
        return {name: item for name, item in row(key, counts).items() if name != "thirty_ones"}

    narrow = SWEEP | {"games": 200, "sweep": {"knock": [20, 25]}}
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(checkpoints, "_row", without_thirty_ones)
        scatlab.experiment(narrow, out=tmp_path)
    assert scatlab.load(tmp_path).summary["thirty_ones"].isna().all()
    wide = narrow | {"games": 400, "sweep": {"knock": [20, 25, 27]}}
    scatlab.experiment(wide, out=tmp_path)
    expected = scatlab.experiment(wide).summary
    expected["thirty_ones"] = expected["thirty_ones"].where(expected["knock"] == 27)
    pd.testing.assert_frame_equal(scatlab.load(tmp_path).summary, expected)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "summary.parquet"), expected)


@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2])
def test_stored_counts_are_read_by_name_and_not_by_order(monkeypatch, folder):
    before = scatlab.load(folder).cells[0].tally
    monkeypatch.setitem(tallies.TALLIES, "takes", ("agent",))
    monkeypatch.setattr(frames, "AGENT_COUNTS", ("takes", *tallies.AGENT_COUNTS))
    monkeypatch.setattr(checkpoints, "ENDINGS", tallies.ENDINGS[::-1])
    monkeypatch.setattr(checkpoints, "KNOCK_OUTCOMES", tallies.KNOCK_OUTCOMES[::-1])
    results = scatlab.load(folder)
    assert results.summary["takes"].isna().all()
    assert results.cells[0].tally == before.replace(endings=before.endings[::-1], knocks=before.knocks[..., ::-1])
