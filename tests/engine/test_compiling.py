"""Most of these start a new Python, since numba reads its settings once."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import llvmlite.binding
import numba
import numpy as np
import pytest
from numba.core import event

from scatlab import ScatlabError
from scatlab.engine import alongside, compilers, turns
from scatlab.engine.cache import DiskCache
from scatlab.engine.jit import entry, kernel
from scatlab.engine.layout import STATE

ROOT = Path(__file__).parent.parent.parent
ROUGH_PLAY = """
import warnings
import numba
import scatlab
from scatlab.engine.lanes import Lanes
from scatlab.engine.loop import KEEP_TURNS
from scatlab.registry import make_agent
from tests.support import own_agents

def play(agents, games=1, **rules):
    lanes = Lanes(scatlab.Rules(**rules), seed=1, keep=KEEP_TURNS, unobserved=True)
    lanes.seat([make_agent(agent).policy() for agent in agents], range(games), [[*range(len(agents)), 0]])
    for rows_ready in lanes.play():
        if rows_ready:
            lanes.take_rows()

assert numba.config.BOUNDSCHECK
warnings.filterwarnings("ignore", "The Hint was")
silent = "random:knock_chance=0.001"
for seats in (2, 9):
    play([silent] * seats, 300 if seats == 2 else 1, turn_limit=1000, lives=1)
    play([silent] * seats, empty_stock="showdown", pat=True, lives=1, bus=True)
    play(["random"] * seats, 300, tie_break="high_card", thirty_one="lowest", first_knock="shows", lives=1)
    play(["card", "tips", "opponent-aware", *["threshold:knock=31"] * 6][:seats], 20, lives=20)
    play(["hint:level=easy", *[silent] * (seats - 1)], 4, min_knock=30, turn_limit=1000, lives=1)
    play(["hint"] * seats, 4, pat=True, throw_back="none", lives=1)
    scatlab.Hint().ask("KS 9S 4H", top="8S", players=seats, lives=[20] * seats, rules={"lives": 20, "bus": True})
    scatlab.Hint().ask("KS 9S 4H", top="8S", drawn="2C", players=seats, turn=2, knocked=1)
play([own_agents.Batched(31)] * 9, 300, lives=1)
"""


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True)


@pytest.mark.slow
def test_kernels_stay_in_bounds_and_compile_with_no_writable_cache(tmp_path):
    # One test for both, as each needs a whole compile. Nobody, not even root, can make a folder inside a file.
    (tmp_path / "file").touch()
    # Optimising fully would only make the test slower.
    done = python(ROUGH_PLAY, NUMBA_BOUNDSCHECK="1", NUMBA_OPT="1", SCATLAB_CACHE=str(tmp_path / "file" / "cache"))
    # An agent's compiled code cannot raise: it prints its IndexError, so standard error must hold nothing more.
    assert (done.returncode, done.stderr) == (0, "Compiling for this machine. It takes some seconds, once.\n")


def test_warming_up_leaves_nothing_to_compile_or_load():
    done = python("""
from scatlab.agents.user import batch
from scatlab.engine import loop
from scatlab.lab.play.chunks import play_chunk
from scatlab.lab.play.workers import Threads
from tests.support import own_agents
from tests.support.playing import chunk_of

chunk = chunk_of([own_agents.plain, "tips"], 4, keep=loop.KEEP_TURNS)
Threads(1).warm_up([chunk.table])
print(len(batch.gather.signatures), len(loop.advance.signatures))
play_chunk(chunk)
print(len(batch.gather.signatures), len(loop.advance.signatures))
""")
    assert done.stdout.split() == ["1"] * 4, done.stderr


def test_the_request_for_wide_vectors_reaches_llvm():
    doubled = kernel(lambda number: 2 * number)
    doubled.compile("int64(int64)")
    assert '"prefer-vector-width"="512"' in doubled.inspect_llvm(doubled.signatures[0])


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SCATLAB_CACHE", str(tmp_path))


def clamping():
    """A new function each time, with a helper."""
    helper = kernel(lambda number, most: max(0, min(number, most)))
    return entry(lambda number: helper(number, 5) + helper(number, 7.5) + helper(number, 6))


def test_only_the_caller_gets_machine_code_and_a_helper_is_compiled_once_for_each_type(empty_cache, monkeypatch):
    clamping()(0.5)  # numba's first use compiles its own run-time library
    made = []
    finalize = llvmlite.binding.ExecutionEngine.finalize_object
    engine = numba.core.codegen.JitEngine
    monkeypatch.setattr(engine, "finalize_object", lambda self: made.append(finalize(self._ee)))
    with event.install_recorder("numba:compile") as compiled:
        assert list(map(clamping(), (-3, 6, 9))) == [0, 17, 18.5]
    assert len(made) == 1
    assert sum(each.is_start for _, each in compiled.buffer) == 3, "min and max must not be compiled as functions"


def test_python_cannot_call_a_helper():
    with pytest.raises(TypeError, match="only compiled code"):
        kernel(lambda: 1)()


def test_ctrl_c_inside_a_call_from_llvm_is_not_swallowed(empty_cache, monkeypatch):
    notify = llvmlite.binding.ExecutionEngine._find_module_ptr

    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        return notify(*arguments)

    clamp = clamping()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(llvmlite.binding.ExecutionEngine, "_find_module_ptr", interrupted)
        clamp(6)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert clamp(6) == 17


def test_a_terminal_is_shown_progress_and_then_a_clear_line(empty_cache, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    clamping()(6)
    shown = capsys.readouterr().err
    assert shown.count("function ") == 3
    assert shown.endswith(" \r")


def test_a_numba_that_lacks_a_private_part_is_named(monkeypatch):
    monkeypatch.delattr(numba.core.codegen.CPUCodeLibrary, "_optimize_final_module")
    with pytest.raises(ScatlabError, match=f"numba {numba.__version__}, which has no .*_optimize_final_module"):
        compilers.check_numba()


def test_with_numba_switched_off_a_command_says_so():
    done = python("from scatlab.cli import main; main(['run', 'tips', 'tips'])", NUMBA_DISABLE_JIT="1")
    assert done.returncode == 2
    assert "NUMBA_DISABLE_JIT is set" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.slow
def test_another_process_compiles_from_the_far_end_of_the_list(empty_cache, tmp_path, monkeypatch):
    monkeypatch.setattr(alongside, "thread_count", lambda: 2)
    with alongside.compiled_alongside([turns.note_history, turns.note_pickups], STATE):
        deadline = time.monotonic() + 120
        while not (made := list(tmp_path.glob("compiled/scatlab.*"))) and time.monotonic() < deadline:
            time.sleep(0.05)
    assert "note_pickups" in made[0].name
    assert DiskCache(turns.note_pickups).holds(numba.void(numba.from_dtype(STATE)))


@alongside.large_kernel
def add_one(numbers):
    numbers[0] += 1


@pytest.mark.slow
@pytest.mark.parametrize("assisted", [True, False])
def test_a_large_kernel_is_compiled_by_the_assistant_or_else_here(empty_cache, monkeypatch, assisted):
    monkeypatch.setattr(alongside, "thread_count", lambda: 2)
    if not assisted:
        monkeypatch.setattr(alongside, "_ASSISTANT", "import sys; sys.stdin.buffer.read(); sys.exit(1)")
    numbers = np.zeros(1, "u1" if assisted else "u2")
    entry(lambda numbers: add_one(numbers))(numbers)
    assert numbers[0] == 1
    assert ((numba.typeof(numbers),) in add_one.overloads) != assisted
