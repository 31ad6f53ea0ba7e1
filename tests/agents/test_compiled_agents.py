import json
import os
import random
import subprocess
import sys
from functools import partial
from pathlib import Path
from types import FunctionType, SimpleNamespace

import numba
import numpy as np
import pytest
from numba.core.typing.templates import builtin_registry

import scatlab
from scatlab.agents.seated import SeatedAgent
from scatlab.agents.user.compiled import form
from scatlab.agents.user.compiled.snapshot import Snapshot
from scatlab.errors import ScatlabError
from scatlab.game.records import read_position
from scatlab.registry import make_agent
from tests.support import own_agents
from tests.support.hands import played
from tests.support.playing import records_of, tally_of

SMALL_TABLE = np.zeros(3, int)


def uncompiled(function):
    copy = FunctionType(function.__code__, function.__globals__, function.__name__, function.__defaults__)
    copy.__kwdefaults__ = function.__kwdefaults__
    return scatlab.compiled_agent(compile=False)(copy)


@pytest.mark.parametrize("rules", [{"lives": 2, "trips": "none"}, {"bus": True, "throw_back": "any", "lives": 1}])
def test_it_plays_the_same_uncompiled(rules):
    agents = [own_agents.restless_row, uncompiled(own_agents.restless_row)]
    first, second = (records_of([partial(agent, stride=3), "tips", "threshold"], 18, rules=rules) for agent in agents)
    assert first == second


def test_a_new_value_of_a_parameter_compiles_nothing(monkeypatch):
    make_agent(own_agents.compiled).policy()
    monkeypatch.setattr(form, "address_of", None)
    for agent in (partial(own_agents.compiled, knock=19), f"{own_agents.__file__}:compiled:knock=19"):
        assert tally_of([agent, "tips"], 400) == tally_of(["threshold:knock=19", "tips"], 400)


@pytest.mark.slow
def test_a_second_process_compiles_nothing_even_with_a_large_table():
    agents = [f"{own_agents.__file__}:restless_row", "threshold"]
    wins = tally_of(agents, 400).wins
    script = f"from tests.support.playing import tally_of; print(tally_of({agents}, 400).wins)"
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", script], cwd=root, env=os.environ, capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == (str(wins), "")


SOURCE = """
import collections, enum, math, numba, numpy as np, types
from math import floor as rounded
TABLE = np.array([1, 2, 3])
LIMITS = (20, [21, 22], 0.0)
Plan = collections.namedtuple("Plan", "low high", defaults=[7])
Mood = enum.IntEnum("Mood", {"CALM": 8})
helpers = types.ModuleType("helpers")
helpers.BONUS = 4

@numba.njit
def helper(points, extra=5):
    return points + extra + TABLE[0] + TABLE[:2].sum() + (points in {9, 10})

def make(shift):
    def agent(row, knock=24):
        bonus = helpers.BONUS + LIMITS[1][1] + Plan(1).high + Mood.CALM + rounded(math.pi)
        return helper(row.score) + bonus + shift >= knock
    return agent

agent = make(6)
"""
EDITS = [
    *[(">=", ">"), ("2, 3]", "2, 4]"), ("22", "23"), ("= 4", "= 5"), ("extra=5", "extra=6"), ("+ extra", "- extra")],
    *[("[:2]", "[:3]"), ("9, 10", "9, 11"), ("make(6)", "make(7)"), ("make(6)", "make(6.0)"), ("0.0", "-0.0")],
    *[("low high", "high low"), ("[7]", "[9]"), (": 8", ": 9"), ("floor", "ceil"), ("2, 3])", "2, 3], 'u8')")],
]


def digest_of(source):
    scope = {"__name__": "notebook"}
    exec(source, scope)
    return Snapshot(scope["agent"], lambda function: function).digest


@pytest.mark.parametrize(("old", "new"), EDITS)
def test_any_edit_to_what_the_function_reaches_needs_new_code(old, new):
    assert digest_of(SOURCE) != digest_of(SOURCE.replace(old, new))
    assert digest_of(SOURCE) == digest_of("\n" + SOURCE.replace("knock=24", "knock=25"))


def test_a_changed_constant_of_a_library_needs_new_code(monkeypatch):
    before = digest_of(SOURCE)
    monkeypatch.setattr("math.pi", 3)
    assert digest_of(SOURCE) != before


@pytest.mark.parametrize(
    "helper", ["numba.vectorize(helper.py_func)", "numba.extending.intrinsic(helper.py_func)", "type('Box', (), {})"]
)
def test_code_that_cannot_be_described_in_full_is_never_taken_from_the_cache(helper):
    source = f"{SOURCE}\nhelper = {helper}"
    assert digest_of(source) != digest_of(source)


def test_a_users_code_is_not_taken_for_a_librarys(tmp_path, monkeypatch):
    monkeypatch.setattr(np, "helper", None, raising=False)
    patched = SOURCE.replace("return helper(", "return np.helper(") + "np.helper = helper"
    assert digest_of(patched) != digest_of(patched.replace("+ extra", "- extra"))

    (tmp_path / "bot.py").write_text("import scatlab, wave\nbot = scatlab.compiled_agent(lambda row: wave.move())")
    digests = set()
    for move in (0, 1):
        (tmp_path / "wave.py").write_text(f"import numba\n@numba.njit\ndef move(): return {move}")
        monkeypatch.delitem(sys.modules, "wave", raising=False)
        digests.add(make_agent(f"{tmp_path}/bot.py:bot")._form._code.digest)
    assert len(digests) == 2


def test_nothing_is_taken_from_the_cache_once_the_user_has_extended_numba(monkeypatch):
    template = SimpleNamespace(_overload_func=lambda: None)
    monkeypatch.setattr(builtin_registry, "functions", [*builtin_registry.functions, template])
    assert digest_of(SOURCE) != digest_of(SOURCE)


def test_an_edited_slice_is_played_as_it_now_stands(tmp_path):
    # From Python 3.14, a slice is one constant, where it was two numbers.
    source = "import scatlab\nbot = scatlab.compiled_agent(lambda row: 0 if row.drawing else len(row.kept[:{}]))"
    tallies = []
    for stop in (1, 2):
        (tmp_path / "bot.py").write_text(source.format(stop))
        tallies.append(tally_of([f"{tmp_path}/bot.py:bot", "tips"], 8))
        assert tallies[-1] == tally_of(
            [lambda view, place=stop: view.hand[place] if view.drawn else "stock", "tips"], 8
        )
    assert tallies[0] != tallies[1]


@scatlab.compiled_agent
def gambler(row, numpy=True):
    if not row.drawing:
        return np.random.randint(3) if numpy else random.randrange(3)
    return row.KNOCK if row.legal[row.KNOCK] and np.random.random() < 0.2 else row.STOCK


@pytest.mark.slow
def test_the_seed_fixes_the_dice_of_compiled_code_and_leaves_the_users_own():
    seed = numba.njit(lambda: np.random.seed(5))
    throw = numba.njit(lambda: np.random.random())
    seed()
    for agent in (gambler, partial(gambler, numpy=False)):
        few = records_of([agent, "tips"], 4)
        assert records_of([agent, "tips"], 40, most=len(few)) == few
    assert throw() == np.random.RandomState(5).random()
    assert tally_of([gambler, "tips"], 8) == tally_of([uncompiled(gambler), "tips"], 8)


@pytest.mark.slow
def test_loops_comprehensions_and_inner_functions_are_not_taken_for_unset_variables():
    @scatlab.compiled_agent
    def roundabout(row):
        def worth(place):
            return row.kept[place] if row.legal[place] else -1.0

        if row.drawing:
            return row.STOCK
        worths = [worth(place) for place in range(4)]
        for place in range(4):
            if worths[place] == max(worths):
                break
        return place

    assert tally_of([roundabout, "tips"], 8) == tally_of([uncompiled(roundabout), "tips"], 8)


@numba.njit
def unchecked_lookup(place):
    return SMALL_TABLE[place]


@scatlab.compiled_agent
def faulty(row, fault=0, shares=(1.5, 0.0), unused=None):
    if fault != 8:
        enough = 27
    if row.turn == 2 and row.drawing:
        if row.score > enough + 5:
            return row.KNOCK
        if fault == 1:
            raise KeyError("rare")
        if fault == 2:
            return int(row.kept[row.turn + 1000])
        if fault == 3:
            return unchecked_lookup(row.turn * 10**12)
        if fault == 4:
            return 1 // int(shares[1])
        if fault == 5:
            return 256
        if fault == 6:
            return None
        if fault == 7:
            return row.PAT
    return row.STOCK if row.drawing else row.kept[:3].argmax()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (1, r"raised KeyError at .*test_compiled_agents\.py, line \d+: 'rare'"),
        (2, "raised IndexError .* index 1002"),
        (3, "raised IndexError .* index 2000000000000"),
        (4, "raised ZeroDivisionError"),
        (5, "it gave 256, not 0, 1, 2 or 3"),
        (6, "it gave None"),
        (7, "chose to pat"),
        (8, "raised UnboundLocalError .* 'enough'"),
    ],
)
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_fault_is_an_error_with_its_position(fault, message):
    with pytest.raises(ScatlabError, match=f"agent faulty .*{message}") as raised:
        tally_of([partial(faulty, fault=fault), "threshold:knock=31"], 40)
    position = read_position(json.loads(str(raised.value).partition("The position: ")[2]))
    assert (position.round, position.drawn) == (1, None)


def test_a_fault_at_the_referees_table_leaves_no_stale_move():
    finished = played(["KH 9H 8H", "6D 5H 2S"], "stock 3C 3C", "stock 4C 4C", "knock", "stock 5C 5C")
    hand = finished.restarted()
    for turn in finished.turns[:2]:
        hand.play(turn)
    with pytest.raises(ScatlabError, match="raised KeyError"):
        SeatedAgent(make_agent(partial(faulty, fault=1))).action(hand)


def misspelt(row):
    move = row.STOCK
    return move + row.scor


def forever(row):
    return forever(row)


def chatty(row):
    print(row.score)


def place_of(function, offset):
    return rf"test_compiled_agents\.py, line {function.__code__.co_firstlineno + offset}"


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (misspelt, f"cannot be compiled at .*{place_of(misspelt, 2)}: Unknown attribute 'scor' of type Row\\. To run"),
        (lambda row: "knock", "must return a whole number from 0 to 3, such as row.KNOCK, not text"),
        (forever, f"{place_of(forever, 0)}\\) calls itself"),
        (chatty, f"cannot call print .*{place_of(chatty, 1)}"),
        (lambda row, **more: 0, "must name each of its parameters"),
        (lambda row, plan={}: 0, "the parameter plan of a compiled agent must be"),
        (own_agents.Batched, "marks a function"),
    ],
)
def test_code_that_cannot_be_compiled_gets_one_short_line(function, message):
    with pytest.raises(ScatlabError, match=message) as raised:
        make_agent(scatlab.compiled_agent(function)).policy()
    assert "\n" not in str(raised.value)


def test_a_text_is_refused_for_a_parameter_that_is_a_number(tmp_path):
    (tmp_path / "bot.py").write_text("import scatlab\nbot = scatlab.compiled_agent(lambda row, knock=24: 0)")
    with pytest.raises(ScatlabError, match="the parameter knock must be a number, like its default, not 'abc'"):
        make_agent(f"{tmp_path / 'bot.py'}:bot:knock=abc").policy()
