"""What a study's folder takes in, and what it leaves alone."""

import gc
import json
import shlex
import shutil
import sys
from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import scatlab
from scatlab import ScatlabError
from scatlab.lab.storage import folder
from tests.support.results import AGENT_FILE, TALKER, contents

pytestmark = pytest.mark.filterwarnings("ignore:The best", "ignore:A budget of")


@pytest.fixture(autouse=True)
def in_an_empty_folder(cli):
    Path("bot.py").write_text(AGENT_FILE)


def sweep(knocks, **options):
    return scatlab.sweep(
        "bot.py:eager", {"knock": knocks}, field="tips", players=2, games=8, seed=1, out="out", **options
    )


def tune(knocks, **options):
    return scatlab.tune(
        "bot.py:eager", {"knock": knocks}, field="tips", players=2, games=40, seed=1, out="out", **options
    )


@pytest.mark.parametrize(("study", "options"), [(sweep, {}), (sweep, {"overwrite": True}), (tune, {"overwrite": True})])
def test_a_users_own_files_outlive_any_change_of_the_study(study, options):
    keep = {"keep": "hands"} if study is sweep else {}
    study([20, 25], **keep)
    names = [
        "notes.txt",
        ".notes.tmp",
        "hands/club.jsonl",
        "knocks/a.parquet",
        "counts/2024.parquet",
        "stored-inputs/b.py",
    ]
    mine = [Path("out", name) for name in names]
    for path in mine:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    assert study([20, 23, 25], **keep, **options).complete
    assert [path.read_text() for path in mine] == ["mine"] * len(mine)


@pytest.mark.parametrize("name", ["report.html", ".new/notes.txt"])
def test_a_users_file_under_one_of_our_names_is_in_the_way(cli, name):
    sweep([20, 25])
    Path("out", name).parent.mkdir(exist_ok=True)
    Path("out", name).write_text("mine")
    with pytest.raises(ScatlabError, match="is in the way"):
        sweep([20, 23, 25])
    cli("report", "out")
    assert Path("out", name).read_text() == "mine"


def test_a_manifest_cannot_have_a_file_outside_the_folder_deleted():
    sweep([20, 25])
    manifest = Path("out/manifest.json")
    manifest.write_text(manifest.read_text().replace('"copy": "bot.py"', '"copy": "../../bot.py"'))
    with pytest.raises(ScatlabError, match="lies outside"):
        sweep([20], overwrite=True)
    assert Path("bot.py").exists()


@pytest.mark.parametrize("study", [sweep, tune])
def test_a_folder_holds_no_hidden_file(study):
    Path(".secrets").mkdir()
    for name in (".env", ".secrets/key.json"):
        Path(name).write_text("API_KEY=dummy")
    Path("bot.py").write_text(f"KEYS = open('.env').read(), open('.secrets/key.json').read()\n{AGENT_FILE}")
    study([20, 25])
    assert not list(Path("out").rglob(".*"))
    for private in ("API_KEY", sha256(b"API_KEY=dummy").hexdigest()[:8], Path.cwd().name):
        assert not [path for path, content in contents(Path("out")).items() if private.encode() in content]
    assert scatlab.rerun("out").complete
    Path(".env").write_text("API_KEY=other")
    with pytest.raises(ScatlabError, match=r"\.env, which an agent reads, has changed"):
        study([20, 25])


def test_a_programs_standard_error_is_kept_up_to_a_limit(monkeypatch):
    monkeypatch.setattr(folder, "MAX_STDERR_BYTES", 2000)
    Path("talker.py").write_text(TALKER)
    scatlab.run([f"exec:{shlex.quote(sys.executable)} talker.py", "tips"], games=12, seed=1, out="out")
    text = Path("out/agents-stderr.txt").read_text()
    assert len(text) == 2000 and "talker.py, seed 1, games 0 to 3\nthinking of" in text
    scatlab.run(["tips", "tips"], games=4, out="out", overwrite=True)
    assert not Path("out/agents-stderr.txt").exists()


def test_a_record_file_is_replaced_without_harm_to_its_neighbours():
    for name in ("hands.jsonl", "hands.jsonl.partial"):
        Path(name).write_text("mine")
    scatlab.run(["tips", "tips"], games=4, record="hands.jsonl", overwrite=True)
    assert sorted(path.name for path in Path().iterdir()) == ["bot.py", "hands.jsonl", "hands.jsonl.partial"]
    assert Path("hands.jsonl.partial").read_text() == "mine"


def test_rows_need_no_folder_and_go_with_their_results(cli):
    loose = scatlab.run(["tips", "random"], games=40, seed=1, keep=["turns", "hands"])
    assert (
        cli(
            "run", "tips", "random", "--games", 40, "--seed", 1, "--keep", "Turns,hands", "--out", "out", "--no-report"
        ).exit_code
        == 0
    )
    stored = scatlab.load("out")
    pd.testing.assert_frame_equal(loose.turn_rows(), stored.turn_rows())
    assert "--keep hands --keep turns" in stored.command
    scratch = loose.scratch.path
    del loose
    gc.collect()
    assert not scratch.exists()


def test_the_rows_of_a_wider_sweep_follow_their_agents_new_names():
    options = {"field": "tips", "players": 2, "games": 8, "seed": 1, "keep": ["players", "turns"]}
    scatlab.sweep("threshold", {"knock": [25]}, **options, out="out")
    wide = {"knock": [20, 25], "min_gain": [1]}
    grown, whole = (scatlab.sweep("threshold", wide, **options, out=out) for out in ("out", None))
    pd.testing.assert_frame_equal(grown.turn_rows(), whole.turn_rows())
    pd.testing.assert_frame_equal(grown.player_rows(), whole.player_rows())


def test_a_dry_run_gives_the_size_on_disk(cli):
    arguments = ("run", "--games", 10_000, "--seed", 1, "--keep", "turns", "--keep", "players", "--out", "out")
    forecast = json.loads(cli(*arguments, "--dry-run", "--json").stdout)
    assert "Estimated size on disk: " in cli(*arguments, "--dry-run").stdout
    assert not Path("out").exists()
    cli(*arguments, "--no-report")
    size = sum(path.stat().st_size for name in ("turns", "players") for path in Path("out", name).iterdir())
    assert forecast["estimated_bytes"] == pytest.approx(size, rel=0.15)


@pytest.mark.parametrize("out", ["out", None])
def test_rows_that_cannot_fit_are_refused_before_play(monkeypatch, out):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1_000_000))
    with pytest.raises(ScatlabError, match=r"would take about .* GB, and the disk of .* has only 1 MB free"):
        scatlab.run(games=1e7, keep="turns", out=out, progress=lambda *_: pytest.fail("played"))
    assert not contents(Path("out"))
    assert scatlab.run(games=100, keep="turns", out=out).complete


def test_more_games_than_can_fit_leave_the_stored_ones_as_they_are():
    keys = {"agents": ["tips", "random"], "keep": "turns"}
    scatlab.experiment(keys, games=4, out="out")
    before = contents(Path("out"))
    with pytest.raises(ScatlabError, match="would take about"):
        scatlab.experiment(keys, games=1e12, out="out")
    assert contents(Path("out")) == before
