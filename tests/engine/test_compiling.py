"""These start a new Python, since numba reads its settings once."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent
ROUGH_PLAY = """
import numba
from tests.support import own_agents
from tests.support.playing import records_of, tally_of

assert numba.config.BOUNDSCHECK
for seats in (2, 9):
    for rules in ({"turn_limit": 1000, "lives": 1}, {"empty_stock": "showdown", "pat": True, "lives": 1, "bus": True}):
        records_of(["random:knock_chance=0.001"] * seats, 300, rules=rules, most=1)
    tally_of(["card", "tips", "opponent-aware", *["threshold:knock=31"] * 6][:seats], 300, rules={"lives": 20})
tally_of([own_agents.Batched(31)] * 9, 1, rules={"lives": 1})
"""


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True)


def test_kernels_stay_in_bounds_and_compile_with_no_writable_cache(tmp_path):
    # One test for both, as each needs a whole compile. Nobody, not even root, can make a folder inside a file.
    (tmp_path / "file").touch()
    done = python(ROUGH_PLAY, NUMBA_BOUNDSCHECK="1", SCATLAB_CACHE=str(tmp_path / "file" / "cache"))
    # An agent's compiled code cannot raise: it prints its IndexError, so standard error must hold nothing more.
    assert (done.returncode, done.stderr) == (0, "Compiling for this machine. It takes some seconds, once.\n")


def test_warming_up_leaves_nothing_to_compile_or_load():
    done = python("""
from scatlab.agents.user import batch
from scatlab.engine import loop
from scatlab.lab.play.chunks import play_chunk
from scatlab.lab.play.threads import warm_up
from tests.support import own_agents
from tests.support.playing import chunk_of

chunk = chunk_of([own_agents.plain, "tips"], 4, keep=loop.KEEP_TURNS)
warm_up(chunk.table)
print(len(batch._gather.signatures), len(loop.advance.signatures))
play_chunk(chunk)
print(len(batch._gather.signatures), len(loop.advance.signatures))
""")
    assert done.stdout.split() == ["1"] * 4, done.stderr
