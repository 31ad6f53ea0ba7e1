"""An agent's file has modules of its own, and takes its other files wherever it goes."""

import pickle
import shutil
import subprocess
import sys
import sysconfig
from functools import cache
from pathlib import Path

import pytest

from scatlab.agents.user.watchers import sitecustomize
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
def test_each_file_has_its_own_modules_which_are_among_its_files(tmp_path, way):
    path_before = list(sys.path)
    old = make_agent(write_bot(tmp_path / "a", 10, way))
    beside = make_agent(write_bot(tmp_path / "b", 25, way))
    assert plays_like([old, beside], [10, 25])
    edited = make_agent(write_bot(tmp_path / "a", 25, way))  # within the same second, and of the same size
    assert plays_like([edited, old], [25, 10])
    assert (tmp_path / "a" / "bot" / IMPORTS[way][2]).resolve() in old.files
    assert edited.identity == beside.identity
    assert way != "early" or old.identity != edited.identity
    assert (sys.path, "settings" in sys.modules) == (path_before, False)


@pytest.mark.parametrize("way", IMPORTS)
def test_a_pickled_agent_needs_none_of_its_files(tmp_path, way):
    agent = make_agent(write_bot(tmp_path / "gone", 12, way))
    assert plays_like([agent, "threshold"], [12, 27])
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


READS = """import json, os, pathlib, pickle, numpy, zoneinfo, helper
from tests.support.own_agents import plain
HERE = pathlib.Path(__file__).parent
KNOCK = json.load(open(os.path.dirname(__file__) + "/kn" + "ock.txt"))
SECRET = (HERE / ".env").read_text()
UNREAD = HERE / "unused.py"
(HERE / "log.json").read_text()

def bot(view, weights=None):
    if view.turn == 2:
        numpy.loadtxt(HERE / "data" / "late.csv")
        pickle.loads((HERE / "model.pkl").read_bytes())
        with open(HERE / "log.json", "a") as log:
            log.write(".")
    return plain(view, KNOCK)
"""


def test_an_agents_files_are_those_that_it_really_reads_and_a_hidden_one_never_travels(tmp_path):
    home = tmp_path / ".projects" / "bot"
    (home / "data").mkdir(parents=True)
    for name in ("helper.py", "unused.py", "knock.txt", "log.json", "net.h5", "data/late.csv", "data/other.csv"):
        (home / name).write_text("12")
    (home / ".env").write_text("KEY=hush")
    (home / "bot.py").write_text(READS)
    (home / "policy.py").write_text("class Policy: pass")
    (home / "model.pkl").write_bytes(b"cpolicy\nPolicy\n.")
    agent = make_agent(f"bot.py:bot:weights={home / 'net.h5'}", lambda path: home / path)
    assert plays_like([agent, "threshold"], [12, 27])
    read = {"bot.py", "helper.py", "knock.txt", ".env", "net.h5", "data/late.csv", "model.pkl", "policy.py"}
    assert set(agent.files) == {home / name for name in read}
    assert b"hush" not in pickle.dumps(agent)
    assert b"class Policy" in pickle.dumps(agent)
    assert make_agent("tips").files == ()


def test_a_file_that_a_cached_helper_read_earlier_still_counts(tmp_path, monkeypatch):
    (tmp_path / "knock.txt").write_text("12")

    @cache
    def limit():
        return int((tmp_path / "knock.txt").read_text())

    def bot(view):
        return own_agents.plain(view, limit())

    assert plays_like([bot, "threshold"], [12, 27])
    assert make_agent(bot).files == (tmp_path / "knock.txt",)

    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "common.py").write_text(f"KNOCK = int(open({str(tmp_path / 'knock.txt')!r}).read())")
    (tmp_path / "bot.py").write_text(BOT.format(early="import common", late="KNOCK = common.KNOCK"))
    monkeypatch.syspath_prepend(tmp_path / "elsewhere")
    try:
        for _ in range(2):
            files = make_agent(f"{tmp_path}/bot.py:bot").files
            assert {tmp_path / "knock.txt", tmp_path / "elsewhere" / "common.py"} <= set(files)
    finally:
        del sys.modules["common"]


def test_the_standard_library_is_not_the_users_when_python_is_reached_through_a_link(tmp_path, monkeypatch):
    real = Path(sysconfig.get_path("stdlib"))
    (tmp_path / "opt").symlink_to(real)
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(tmp_path / "opt"))
    monkeypatch.setattr(sitecustomize, "_library_folders", sitecustomize._library_folders.__wrapped__)
    is_installed = sitecustomize.is_installed.__wrapped__
    assert is_installed(str(real / "json" / "decoder.py"))
    assert is_installed(str(tmp_path / "opt" / "random.py"))
    assert not is_installed(str(tmp_path / "optional.py"))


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

import late_helpers
agents = [make_agent(early), make_agent(late)]
helpers.MOVE = sys.modules["late_helpers"].MOVE = "take"
sys.stdout.buffer.write(dumps(agents))
"""


@pytest.mark.slow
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
