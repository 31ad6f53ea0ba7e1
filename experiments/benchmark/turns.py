"""A row for every turn: played, stored and read into pandas, beside the C yardstick."""

import json
import os
import subprocess
import time
from collections.abc import Iterator

from engine import FOUR, medians, yardstick
from rows import EFFORT, SCRATCH, Row, alternate_on_one_core, figure, ratios, scatlab
from versions import CURRENT, Version, release

from scatlab import experiment, load, run

GAMES = 60_000  # about half a million hands
DESIGN = {"agents": FOUR, "keep": ["turns"], "seed": 1}


def speed_and_size() -> Iterator[Row]:
    games = EFFORT.scaled(GAMES)
    program = yardstick()
    out = SCRATCH / "results"
    experiment(DESIGN, games=1, out=out).turn_rows()  # so that compiling and importing are not timed

    def ours() -> float:
        """By processor time, since reading uses every core."""
        start = time.process_time()
        turns = experiment(DESIGN, games=games, out=out, overwrite=True, threads=1).turn_rows()
        return len(turns) / (time.process_time() - start)

    def theirs() -> float:
        start = os.times().children_user
        found = json.loads(subprocess.check_output([program, *map(str, (4 * games, 25, 25, 25, 25))]))
        return found["hands"] * found["turns_per_hand"] / (os.times().children_user - start)

    speeds, in_c = alternate_on_one_core(ours, theirs, 6)
    results = load(out)
    turns = results.turn_rows()
    what = f"{results.hands_played:,} hands played, stored and read as {len(turns):,} turns"
    yield Row(what, [len(turns) / speed for speed in speeds], "s", note="processor time")
    note = f"the yardstick plays {figure(max(in_c) / 1e6)} million turns a second at best"
    yield Row("The same, against the yardstick", ratios(in_c, speeds), "× its time", at_most=25, note=note)
    yield Row("A turn in the frame", [turns.memory_usage(deep=True).sum() / len(turns)], "bytes", at_most=50)
    yield Row("A turn on disk", [sum(file.stat().st_size for file in out.glob("turns/*")) / len(turns)], "bytes")


def memory() -> Iterator[Row]:
    file = SCRATCH / "rows.toml"
    file.write_text(f'agents = {FOUR}\nkeep = ["turns", "players"]')
    for games in (GAMES, 4 * GAMES):
        finished = scatlab("experiment", file, "--games", EFFORT.scaled(games), "--json", "--no-report")
        what = f"Peak memory while writing the turns and players of {finished.json()['hands']:,} hands"
        yield Row(what, [finished.peak_mb], "MB", at_most=500)


def from_a_log() -> Iterator[Row]:
    log = SCRATCH / "log.jsonl"
    hands = run(FOUR, games=EFFORT.scaled(480), seed=1, record=log).hands_played

    def speed(version: Version) -> float:
        return hands / version.call("load_records", str(log)).processor_seconds

    speed(CURRENT)  # so that importing is not timed
    ours, theirs = alternate_on_one_core(lambda: speed(CURRENT), lambda: speed(release()), 6)
    what = f"`load_records` referees a log of {hands:,} hands"
    yield Row(what, ratios(ours, theirs), "× the release", at_least=5, note=medians(ours, theirs, "hands a second"))


MEASUREMENTS = [speed_and_size, memory, from_a_log]
