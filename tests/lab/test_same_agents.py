"""Stored games are added to, or given as the answer, only for the agents that played them."""

import functools
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

import scatlab
from scatlab import ScatlabError
from scatlab.errors import ScatlabWarning
from scatlab.lab.storage import same_agents
from tests.support.results import AGENT_FILE, assert_same, contents

pytestmark = pytest.mark.filterwarnings("ignore:The best", "ignore:A budget of")
READER = "from pathlib import Path\nDATA = Path(__file__).parent / 'data'\n" + AGENT_FILE.replace(
    "knock=22", "knock=int((DATA / ('kn' + 'ock.txt')).read_text().split()[0])"
)
TUNED = {"field": "tips", "players": 2, "games": 600, "seed": 1}


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")


def write_bot(folder=".", knock="22", code=READER):
    Path(folder, "data").mkdir(parents=True, exist_ok=True)
    Path(folder, "bot.py").write_text(code)
    Path(folder, "data", "knock.txt").write_text(knock)


def play(*agents, games=40, out="out"):
    return scatlab.experiment({"agents": agents, "field": "tips", "players": 2}, games=games, seed=1, out=out)


def knocking(view, knock):
    if view.drawn:
        return max(view.throws, key=view.score_without)
    return "knock" if "knock" in view.actions and view.score >= knock else "stock"


def as_format_2(folder):
    """Leaves out what that format lacked."""
    for path in Path(folder, "counts").iterdir():
        pq.write_table(pq.read_table(path).drop_columns("samples"), path)
    manifest = json.loads(Path(folder, "manifest.json").read_text())
    del manifest["identified_by"], manifest["inputs"]["files"], manifest["inputs"]["current_folder"]
    Path(folder, "manifest.json").write_text(json.dumps(manifest | {"format_version": 2}))


@pytest.mark.parametrize("games", [40, 80])
@pytest.mark.parametrize("stored", ["now", "format 2", "format 2, too long to play again"])
def test_a_change_that_no_file_shows_is_seen_in_play(monkeypatch, games, stored):
    write_bot(code=AGENT_FILE.replace(">= knock", ">= int(__import__('os').environ['KNOCK'])"))
    monkeypatch.setenv("KNOCK", "24")
    play("bot.py:eager")
    if stored != "now":
        as_format_2("out")
    if "too long" in stored:
        monkeypatch.setattr(same_agents, "_SECONDS", 0)
    before = contents(Path("out"))
    monkeypatch.setenv("KNOCK", "12")
    with pytest.raises(ScatlabError, match="now plays other games"):
        play("bot.py:eager", games=games)
    assert contents(Path("out")) == before
    monkeypatch.setenv("KNOCK", "24")
    assert_same(play("bot.py:eager", games=games), play("bot.py:eager", games=games, out=None))


def test_a_function_whose_cached_helper_changed_is_refused():
    limits = [24]

    @functools.cache
    def limit():
        return limits[0]

    def bot(view):
        return knocking(view, limit())

    play(bot)
    play(bot, games=60)
    limits[0] = 12
    limit.cache_clear()
    with pytest.raises(ScatlabError, match="has changed"):
        play(bot, games=60)


@pytest.mark.parametrize("moved", [False, True])
@pytest.mark.parametrize("old_format", [False, True])
def test_an_edit_to_data_is_refused_though_no_game_shows_it(tmp_path, monkeypatch, moved, old_format):
    write_bot()
    play("bot.py:eager")
    if old_format:
        as_format_2("out")
    if moved:
        monkeypatch.chdir(shutil.copytree(tmp_path / "project", tmp_path / "elsewhere"))
    write_bot(knock="22 and a setting for rare cases")
    with pytest.raises(ScatlabError, match=r"knock.txt, which an agent reads, has changed"):
        play("bot.py:eager", games=80)


def test_an_unchanged_agent_that_logs_takes_more_games_after_its_folder_has_moved(tmp_path, monkeypatch):
    logging = READER.replace(
        "    if not", "    with open(DATA / 'moves.json', 'a') as log:\n        log.write('1')\n    if not"
    )
    write_bot("bots", code=logging)
    play("bots/bot.py:eager")
    monkeypatch.chdir(Path.cwd().rename(tmp_path / "moved"))
    play("bots/bot.py:eager", games=60)
    Path("bots").rename("agents")
    assert_same(play("agents/bot.py:eager", games=80), play("agents/bot.py:eager", games=80, out=None))
    assert sorted(path.name for path in Path("out/stored-inputs").rglob("*.*")) == ["bot.py", "knock.txt"]


def test_agents_that_differ_only_in_their_data_are_never_confused():
    write_bot("low", "18")
    write_bot("high", "27")
    play("low/bot.py:eager")
    with pytest.raises(ScatlabError, match="has changed"):
        play("high/bot.py:eager")
    both = ("high/bot.py:eager", "low/bot.py:eager")
    grown = play(*both)
    assert_same(grown, play(*both, out=None))
    assert_same(grown, scatlab.rerun("out"))


def test_an_edit_during_play_does_not_reach_the_copies():
    write_bot()

    def edit(done, total):
        write_bot(knock="5")

    first = scatlab.run(["bot.py:eager", "tips"], games=40, out="out", progress=edit)
    assert_same(first, scatlab.rerun("out"))


@pytest.mark.parametrize("name", ["knock.txt", ".knock"])
def test_play_stops_if_an_agent_reads_a_file_again_after_an_edit(name):
    write_bot(code=AGENT_FILE.replace(">= knock", f">= int(__import__('pathlib').Path({name!r}).read_text())"))
    Path(name).write_text("22")
    table = {"agents": ["bot.py:eager", "tips"], "seed": 1, "games": 200}

    def edit(done, total):
        if done:
            Path(name).write_text("5")

    with pytest.raises(ScatlabError, match=f"{name} was changed during play"):
        scatlab.experiment(table, out="out", threads=1, progress=edit)
    Path(name).write_text("22")
    assert_same(scatlab.experiment(table, out="out"), scatlab.experiment(table))
    assert_same(scatlab.rerun("out"), scatlab.load("out"))


def test_an_agent_may_read_and_update_a_file_of_its_own():
    Path("moves.txt").write_text("")

    def bot(view):
        moves = Path("moves.txt").read_text()
        with Path("moves.txt").open("r+") as file:
            file.write(f"{moves}.")
        return knocking(view, 20)

    assert play(bot, games=8, out=None).complete


def test_a_file_that_has_gone_is_refused_though_no_game_shows_it():
    write_bot(code=READER + "\nRARE = [path.read_text() for path in DATA.glob('rare*')]")
    Path("data/rare.txt").write_text("a setting for rare cases")
    play("bot.py:eager")
    Path("data/rare.txt").unlink()
    with pytest.raises(ScatlabError, match=r"data/rare.txt, which an agent read, is no longer there"):
        play("bot.py:eager", games=80)


def test_data_at_a_whole_path_is_still_compared_after_the_project_has_moved(tmp_path, tmp_path_factory, monkeypatch):
    write_bot(tmp_path)
    write_bot(code=READER.replace("Path(__file__).parent", f"Path({str(tmp_path)!r})"))
    play("bot.py:eager")
    monkeypatch.chdir(Path.cwd().rename(tmp_path_factory.mktemp("far") / "away"))
    play("bot.py:eager", games=60)
    write_bot(tmp_path, knock="22 and a setting for rare cases")
    for again in (lambda: play("bot.py:eager", games=80), lambda: scatlab.rerun("out")):
        with pytest.raises(ScatlabError, match=r"knock.txt, which an agent reads, has changed"):
            again()


def test_an_agent_with_chance_of_its_own_is_judged_by_its_win_rate(monkeypatch):
    @scatlab.batch_agent
    def bot(batch):
        os.environ["CALLS"] = str(int(os.environ["CALLS"]) + 1)  # which no seed reaches
        if not batch.drawing:
            return np.where(batch.legal, batch.kept, -1).argmax(axis=1)
        knock = int(os.environ["LEAST"]) + int(os.environ["CALLS"]) ** 2 % 101 % 4
        return np.where(batch.legal[:, batch.KNOCK] & (batch.score >= knock), batch.KNOCK, batch.STOCK)

    monkeypatch.setenv("CALLS", "0")
    monkeypatch.setenv("LEAST", "20")
    play(bot, games=2000)
    with pytest.warns(ScatlabWarning, match="does not play the same games twice"):
        assert play(bot, games=2040).games_played == 2040
    assert "same games twice" in scatlab.load("out").caveats[0]
    monkeypatch.setenv("LEAST", "8")
    monkeypatch.setattr(same_agents, "_SECONDS", 100)
    monkeypatch.setattr(same_agents, "_LONGEST_SECONDS", 100)
    with pytest.raises(ScatlabError, match="another win rate"):
        play(bot, games=2080)


def test_a_slow_agent_plays_only_one_block_again(monkeypatch):
    moves = []

    def bot(view):
        moves.append(view.turn)
        return knocking(view, 20)

    play(bot, games=100)
    all_moves = len(moves)
    moves.clear()
    monkeypatch.setattr(same_agents, "_LONGEST_SECONDS", 0)
    play(bot, games=100)
    assert 0 < len(moves) < all_moves / 8


def test_a_tuning_is_refused_after_an_edit_to_any_file_among_its_choices():
    write_bot(
        code="import pathlib\n"
        + AGENT_FILE.replace("knock=22", "data='z'").replace(">= knock", ">= int(pathlib.Path(data).read_text()[:2])")
    )
    for name, knock in zip("xyz", ("22", "05", "10"), strict=True):
        Path(name).write_text(knock)
    first = scatlab.tune("bot.py:eager", {"data": "x,y"}, **TUNED, out="out")
    assert scatlab.tune("bot.py:eager", {"data": "x,y"}, **TUNED, out="out").rounds == first.rounds
    Path("y").write_text("05, and more")
    with pytest.raises(ScatlabError, match="y, which an agent reads, has changed"):
        scatlab.tune("bot.py:eager", {"data": "x,y"}, **TUNED, out="out")
    Path("x").unlink()
    assert scatlab.rerun("out").rounds == first.rounds


def test_a_tuning_is_refused_after_a_change_that_only_play_shows(monkeypatch):
    write_bot(code=AGENT_FILE.replace(">= knock", ">= knock - int(__import__('os').environ['HASTE'])"))
    monkeypatch.setenv("HASTE", "0")
    scatlab.tune("bot.py:eager", {"knock": "20,25"}, **TUNED, out="out")
    monkeypatch.setenv("HASTE", "9")
    with pytest.raises(ScatlabError, match="now plays other games"):
        scatlab.tune("bot.py:eager", {"knock": "20,25"}, **TUNED, out="out")


def test_a_pickled_model_is_played_again_with_the_module_of_its_class():
    Path("rules_of_thumb.py").write_text("class Policy:\n    knock = 23")
    Path("model.pkl").write_bytes(b"crules_of_thumb\nPolicy\n)\x81.")
    model = (
        "import functools, pickle, pathlib\n"
        "model = functools.cache(lambda: pickle.loads((pathlib.Path(__file__).parent / 'model.pkl').read_bytes()))\n"
    )
    write_bot(code=model + AGENT_FILE.replace(">= knock", ">= model().knock"))
    first = play("bot.py:eager")
    for name in ("bot.py", "model.pkl", "rules_of_thumb.py"):
        Path(name).unlink()
    assert_same(first, scatlab.rerun("out"))
