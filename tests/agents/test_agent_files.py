"""An agent's file has modules of its own, and takes its other files wherever it goes."""

import pickle
import shutil
import subprocess
import sys

import pytest

from scatlab.errors import ScatlabError
from scatlab.registry import make_agent
from tests.support import own_agents
from tests.support.playing import tally_of

BOT = """from tests.support.own_agents import plain
{early}

def bot(view):
    {late}
    return plain(view, KNOCK)
"""
# Each way to reach `KNOCK`: the lines at the top of the file, the line in its function, and the module's path.
IMPORTS = {
    "early": ("from settings import KNOCK", "pass", "settings.py"),
    "late": ("", "from settings import KNOCK", "settings.py"),
    "by name": ("import importlib", "KNOCK = importlib.import_module('settings').KNOCK", "settings.py"),
    "worked out": ("import importlib", "KNOCK = importlib.import_module('sett' + str('ings')).KNOCK", "settings.py"),
    "in a package": ("", "from parts.knocking import KNOCK", "parts/settings.py"),
    "in an added folder": (
        "import os, sys; sys.path.append(os.path.dirname(__file__) + '/../lib')",
        "from settings import KNOCK",
        "../lib/settings.py",
    ),
}


def write_bot(folder, knock, way="late"):
    early, late, module = IMPORTS[way]
    folder /= "bot"
    (folder / "parts").mkdir(parents=True, exist_ok=True)
    (folder / module).parent.mkdir(exist_ok=True)
    (folder / "bot.py").write_text(BOT.format(early=early, late=late))
    (folder / "parts" / "knocking.py").write_text("from .settings import KNOCK")
    (folder / module).write_text(f"KNOCK = {knock}")
    return f"{folder}/bot.py:bot"


def plays_like(agents, knocks):
    return tally_of(agents, 4) == tally_of([f"threshold:knock={knock}" for knock in knocks], 4)


@pytest.mark.parametrize("way", IMPORTS)
def test_each_file_has_its_own_modules_and_an_edit_to_one_changes_the_agent(tmp_path, way):
    path_before = list(sys.path)
    old = make_agent(write_bot(tmp_path / "a", 10, way))
    beside = make_agent(write_bot(tmp_path / "b", 25, way))
    edited = make_agent(write_bot(tmp_path / "a", 25, way))  # within the same second, and of the same size
    assert plays_like([old, beside], [10, 25])
    assert plays_like([edited, old], [25, 10])
    assert old.identity != edited.identity == beside.identity
    assert (sys.path, "settings" in sys.modules) == (path_before, False)


@pytest.mark.parametrize("way", IMPORTS)
def test_a_pickled_agent_needs_none_of_its_files(tmp_path, way):
    agent = make_agent(write_bot(tmp_path / "gone", 12, way))
    packed = pickle.dumps(agent)
    shutil.rmtree(tmp_path / "gone")
    copy = pickle.loads(packed)
    assert plays_like([copy, "threshold"], [12, 27])
    assert (copy.identity, copy.files) == (agent.identity, agent.files)


def test_a_module_that_the_user_has_imported_is_not_taken_for_the_agents(tmp_path, monkeypatch):
    (tmp_path / "settings.py").write_text("KNOCK = 31")
    monkeypatch.syspath_prepend(tmp_path)
    try:
        import settings

        assert plays_like([write_bot(tmp_path, 12), "threshold"], [12, 27])
        assert sys.modules["settings"] is settings
    finally:
        del sys.modules["settings"]


def test_an_agent_lists_the_files_that_it_uses_and_no_others(tmp_path):
    (tmp_path / "data").mkdir()
    for name in ("helper.py", "unused.py", "random.py", ".env", "data/table.npy", "data/other.npy"):
        (tmp_path / name).touch()
    (tmp_path / "bot.py").write_text(
        "import helper, pathlib, random\n"
        "TABLE = pathlib.Path(__file__).parent / 'data' / 'table.npy'\n"
        "def bot(view, secrets='.env'): pass\n"
    )
    agent = make_agent("bot.py:bot", lambda path: tmp_path / path)
    assert agent.label == "bot.py:bot"
    assert set(agent.files) == {tmp_path / name for name in ("bot.py", "helper.py", "data/table.npy")}
    assert make_agent("tips").files == make_agent(own_agents.plain).files == ()


def test_a_fault_in_a_module_names_its_line(tmp_path):
    with pytest.raises(ScatlabError, match=r"ZeroDivisionError at .*settings\.py, line 1"):
        tally_of([write_bot(tmp_path, "1 / 0"), "tips"], 4)


NOTEBOOK = """
import pickle, subprocess, sys
import helpers
from scatlab.agents.user.pickling import dumps
from scatlab.registry import make_agent

def early(view):
    return helpers.choose()

def late(view):
    from late_helpers import choose
    return choose()

agents = [make_agent(early), make_agent(late)]
helpers.MOVE = sys.modules["late_helpers"].MOVE = "take"
assert [make_agent(each).identity for each in (early, late)] != [agent.identity for agent in agents]
sys.stdout.buffer.write(dumps(agents))
"""


def test_the_modules_of_a_notebooks_agent_go_with_it(tmp_path):
    pytest.importorskip("cloudpickle")
    (tmp_path / "helpers.py").write_text("import late_helpers\nMOVE = 'knock'\ndef choose(): return MOVE")
    (tmp_path / "late_helpers.py").write_text("import helpers\nMOVE = 'knock'\ndef choose(): return MOVE")
    done = subprocess.run([sys.executable, "-c", NOTEBOOK], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    for agent in pickle.loads(done.stdout):
        with pytest.raises(ScatlabError, match="it gave 'take', not a card"):
            tally_of([agent, "tips"], 4)
    assert "late_helpers" not in sys.modules
