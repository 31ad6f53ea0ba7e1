"""Helpers for tests of runs and experiments."""

import subprocess
import sys
import time

import pandas as pd

FRAMES = ("summary", "tables", "places", "lives_lost", "knocks", "endings", "seat_effect", "best", "ranking")
SWEEP = {
    "agent": "threshold",
    "field": "tips",
    "seed": 5,
    "games": 2000,
    "sweep": {"players": [2, 3], "knock": [20, 25]},
}
AGENT_FILE = """
import numpy as np
import scatlab

@scatlab.batch_agent
def eager(batch, knock=22):
    if not batch.drawing:
        return np.where(batch.legal, batch.kept, -1).argmax(axis=1)
    return np.where(batch.legal[:, batch.KNOCK] & (batch.score >= knock), batch.KNOCK, batch.STOCK)
"""
TALKER = """
import json, sys
for line in sys.stdin:
    position = json.loads(line)
    print("thinking of", *position["hand"], file=sys.stderr, flush=True)
    print(json.dumps({"move": "throw " + position["hand"][0] if "drawn" in position else "stock"}), flush=True)
"""


def assert_same(first, second):
    assert first.complete == second.complete
    for name in FRAMES:
        pd.testing.assert_frame_equal(getattr(first, name), getattr(second, name), check_exact=True)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def start(*arguments):
    command = [sys.executable, "-m", "scatlab", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def wait_until(condition, process=None):
    deadline = time.monotonic() + 240
    while not condition():
        assert process is None or process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.02)


def stop_after(games):
    """A progress function that presses Ctrl-C."""

    def progress(done, total):
        if done >= games:
            raise KeyboardInterrupt

    return progress
