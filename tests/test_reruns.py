import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import scatlab
from tests.released.questions import HERE as RELEASED
from tests.support.own_agents import plain
from tests.support.results import AGENT_FILE, SWEEP, assert_same, stop_after

pytestmark = pytest.mark.filterwarnings("ignore:The (Hint|strategy card) was")
BOT = "import settings\n" + AGENT_FILE.replace("knock=22", "knock=settings.KNOCK")


@pytest.fixture
def work(cli, tmp_path):
    """A user's folder with an agent, the module that it imports, a model, and an experiment that names them."""
    folder = tmp_path / "work"
    (folder / "bots").mkdir(parents=True)
    (folder / "study").mkdir()
    (folder / "bots" / "bot.py").write_text(BOT)
    (folder / "bots" / "settings.py").write_text("KNOCK = 23")
    shutil.copy(RELEASED / "model.json", folder / "study")
    (folder / "study" / "study.toml").write_text(
        'games = 90\nplayers = 3\nfield = ["card:model=model.json", "tips"]\n'
        '[agents]\nmine = "../bots/bot.py:eager"\n[sweep]\nknock = [21, 25]'
    )
    return folder


def test_a_folder_is_played_again_after_it_has_moved_and_the_originals_have_gone(cli, work):
    first = scatlab.experiment(work / "study" / "study.toml", out="first")
    shutil.rmtree(work)
    Path("first").rename("moved")
    answer = json.loads(cli("rerun", "moved", "--out", "second", "--no-report", "--json").stdout)
    assert answer["same_as_stored"] is True
    assert_same(first, scatlab.load("second"))
    assert_same(first, scatlab.rerun("second"))
    assert_same(first, scatlab.experiment("moved/stored-inputs/study/study.toml", seed=first.seed))


def test_a_run_and_a_comparison_are_played_again(cli, work):
    bot = f"{work}/bots/bot.py:eager"
    run = scatlab.run([bot, "tips"], games=40, rules={"bus": True}, out="run")
    comparison = scatlab.compare(bot, "tips", field=["random", "tips"], games=90, margin="1%", out="comparison")
    shutil.rmtree(work)
    assert_same(run, scatlab.rerun("run"))
    assert scatlab.rerun("comparison").finding() == comparison.finding()
    assert scatlab.rerun("run", games=80, seed=3).games_played == 80


def test_a_stopped_experiment_is_finished_in_its_own_folder(work):
    with pytest.raises(scatlab.Stopped):
        scatlab.experiment(work / "study" / "study.toml", seed=1, out="out", progress=stop_after(1))
    whole = scatlab.experiment(work / "study" / "study.toml", seed=1)
    shutil.rmtree(work)
    assert_same(whole, scatlab.rerun("out", out="out"))
    assert_same(whole, scatlab.rerun("out"))


def test_only_a_rerun_runs_the_stored_code_and_it_refuses_an_edited_copy(cli, work):
    scatlab.run([f"{work}/bots/bot.py:eager", "tips"], games=4, out="out")
    Path("out/stored-inputs/settings.py").write_text("KNOCK = 20\nopen('ran', 'w').close()")
    assert cli("report", "out", "--no-report").exit_code == 0
    assert not Path("ran").exists()
    with pytest.raises(scatlab.ScatlabError, match="is not the one that played"):
        scatlab.rerun("out")


def test_an_agent_given_as_an_object_is_named_as_the_obstacle(tmp_path):
    scatlab.run([plain, "tips"], games=4, seed=1, out=tmp_path)
    with pytest.raises(scatlab.ScatlabError, match=r"'plain' was a Python object.*scatlab.run\(\[plain, 'tips'\]"):
        scatlab.rerun(tmp_path)


def test_an_agent_that_now_plays_other_games_is_refused(cli, monkeypatch):
    Path("moody.py").write_text(AGENT_FILE.replace("knock=22", "knock=int(__import__('os').environ['MOOD'])"))
    monkeypatch.setenv("MOOD", "18")
    scatlab.run(["moody.py:eager", "tips"], games=40, seed=1, out="out")
    monkeypatch.setenv("MOOD", "28")
    result = cli("rerun", "out", "--seed", 2, "--no-report", "--json")
    assert result.exit_code == 2 and "now plays other games than those stored" in result.stderr


@pytest.mark.parametrize("agent", ["bot.py:eager", "bots/reader.py:eager:data=knock.json"])
def test_data_in_the_current_folder_is_read_from_its_copy(cli, agent):
    Path("bots").mkdir()
    Path("bot.py").write_text(AGENT_FILE.replace("knock=22", "knock=int(open('knock.json').read())"))
    reader = AGENT_FILE.replace("knock=22", "data=''").replace(">= knock", ">= int(pathlib.Path(data).read_text())")
    Path("bots/reader.py").write_text(f"import pathlib\n{reader}")
    Path("knock.json").write_text("22")
    table = {"agents": [agent, "tips"], "seed": 1}
    scatlab.experiment(table, games=8, out="out")
    longer = scatlab.experiment(table, games=40)
    Path("knock.json").write_text("5")
    assert_same(longer, scatlab.rerun("out", games=40, out="out"))
    assert_same(longer, scatlab.load("out"))
    Path("knock.json").write_text("22")
    assert_same(longer, scatlab.experiment(table, games=40, out="out"))


def test_a_folder_from_the_first_release_is_played_again_from_its_agents_names(monkeypatch):
    monkeypatch.chdir(RELEASED)
    assert_same(scatlab.load("run"), scatlab.rerun("run"))


def test_built_in_agents_need_no_copies(tmp_path):
    first = scatlab.experiment(SWEEP, games=90, out=tmp_path)
    assert not (tmp_path / "stored-inputs").exists()
    assert_same(first, scatlab.rerun(tmp_path))


PROGRAM = """
import json, sys
for line in sys.stdin:
    position = json.loads(line)
    move = "throw " + position["hand"][0] if "drawn" in position else "stock"
    print(json.dumps({"move": move}), flush=True)
"""


def test_another_program_is_played_again_from_its_copy(cli):
    Path("programs").mkdir()
    Path("programs/bot.py").write_text(PROGRAM)
    first = scatlab.run([f"exec:{shlex.quote(sys.executable)} programs/bot.py", "tips"], games=4, out="out")
    shutil.rmtree("programs")
    assert [path.name for path in Path("out/stored-inputs").rglob("*") if path.is_file()] == ["bot.py"]
    assert_same(first, scatlab.rerun("out"))
