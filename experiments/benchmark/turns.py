"""A row for every turn: played, stored and read into pandas, beside the C yardstick."""

import json
import os
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from engine import FOUR, build_yardstick, games_for, thresholds
from rows import EFFORT, Row, alternate, figure, ratios, scatlab

from scatlab import experiment, load, load_records, run

HANDS = 1_000_000
DESIGN = {"agents": thresholds(FOUR), "keep": ["turns"], "seed": 1}


def speed_and_size(folder: Path) -> Iterator[Row]:
    games = games_for(HANDS, len(FOUR))
    program = build_yardstick(str(folder), "native")
    out = folder / "results"
    experiment(DESIGN, games=1, out=out).turn_rows()  # so that compiling and importing are not timed

    def ours() -> float:
        """By processor time, since reading uses every core."""
        start = time.process_time()
        turns = experiment(DESIGN, games=games, out=out, overwrite=True, threads=1).turn_rows()
        return len(turns) / (time.process_time() - start)

    def theirs() -> float:
        start = os.times().children_user
        found = json.loads(subprocess.check_output([program, *map(str, (4 * games, *FOUR))]))
        return found["hands"] * found["turns_per_hand"] / (os.times().children_user - start)

    speeds, yardstick = alternate(ours, theirs)
    results = load(out)
    turns = results.turn_rows()
    what = f"{results.hands_played:,} hands played, stored and read as {len(turns):,} turns"
    yield Row(what, [len(turns) / speed for speed in speeds], "s", note="processor time")
    note = f"the yardstick plays {figure(max(yardstick) / 1e6)} million turns a second at best"
    yield Row("The same, against the yardstick", ratios(yardstick, speeds), "× its time", at_most=25, note=note)
    yield Row("A turn in the frame", [turns.memory_usage(deep=True).sum() / len(turns)], "bytes", at_most=50)
    yield Row("A turn on disk", [sum(file.stat().st_size for file in out.glob("turns/*")) / len(turns)], "bytes")


def memory(folder: Path) -> Iterator[Row]:
    file = folder / "rows.toml"
    file.write_text(f'agents = {thresholds(FOUR)}\nkeep = ["turns", "players"]')
    for hands in (HANDS, (2 if EFFORT.quick else 8) * HANDS):
        finished = scatlab("experiment", file, "--games", games_for(hands, len(FOUR)), "--json", "--no-report")
        what = f"Peak memory while writing the turns and players of {finished.json()['hands']:,} hands"
        yield Row(what, [finished.peak_mb], "MB", at_most=500)


def from_a_log(folder: Path) -> Iterator[Row]:
    log = folder / "hands.jsonl"
    run(thresholds(FOUR), games=games_for(1_000 if EFFORT.quick else 20_000, len(FOUR)), seed=1, record=log)
    lines = log.read_text(encoding="utf-8").splitlines()

    def hands_a_second(read: Callable[[], object]) -> float:
        start = time.process_time()
        read()
        return len(lines) / (time.process_time() - start)

    speeds, parsing = alternate(
        lambda: hands_a_second(lambda: load_records(log)),
        lambda: hands_a_second(lambda: deque(map(json.loads, lines), maxlen=0)),
    )
    yield Row(f"`load_records` referees a log of {len(lines):,} hands", speeds, "hands/s", note="processor time")
    yield Row("The same, against `json.loads` of each line", ratios(parsing, speeds), "× its time", at_most=10)


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from speed_and_size(Path(folder))
        yield from memory(Path(folder))
        yield from from_a_log(Path(folder))
