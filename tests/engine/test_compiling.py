"""Most of these start a new Python, since numba reads its settings once."""

import os
import subprocess
import sys
from pathlib import Path

from scatlab.engine.jit import kernel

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
    lanes = Lanes(scatlab.Rules(**rules), seed=1, keep=KEEP_TURNS)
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
print(len(batch._gather.signatures), len(loop.advance.signatures))
play_chunk(chunk)
print(len(batch._gather.signatures), len(loop.advance.signatures))
""")
    assert done.stdout.split() == ["1"] * 4, done.stderr


def test_the_request_for_wide_vectors_reaches_llvm():
    doubled = kernel(lambda number: 2 * number)
    doubled.compile("int64(int64)")
    assert '"prefer-vector-width"="512"' in doubled.inspect_llvm(doubled.signatures[0])
