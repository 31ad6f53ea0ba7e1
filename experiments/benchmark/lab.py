"""Experiments: what a sweep costs beside plain runs, how time grows with cells, and the memory of a long one."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from rows import EFFORT, Finished, Row, ratios, scatlab

from scatlab import run

FIELD = "threshold:knock=25"
THRESHOLDS = range(17, 32)
SIZES = range(2, 10)
QUIET = ("--seed", 1, "--json", "--no-report")


def sweep(*arguments: object) -> Finished:
    return scatlab("sweep", "threshold", *arguments, "--field", FIELD, *QUIET)


def hands_played(finished: Finished) -> int:
    return int(finished.json()["hands"] + finished.json()["hands_rechecked"])


def against_plain_runs() -> Iterator[Row]:
    games = EFFORT.scaled(25_000)

    def swept() -> float:
        finished = sweep("knock=17..31", "players=2..9", "--games", games)
        return hands_played(finished) / finished.json()["seconds"]

    def plain() -> float:
        tables = [[f"threshold:knock={knock}", *[FIELD] * (size - 1)] for knock in THRESHOLDS for size in SIZES]
        runs = [run(table, games=2 * games, seed=1) for table in tables]
        return sum(results.hands_played for results in runs) / sum(results.seconds for results in runs)

    speeds, plain_speeds = zip(*[(swept(), plain()) for _ in EFFORT.repeats(2)], strict=True)
    note = f"all cores; {games:,} games a cell with checkpoints, against runs twice as long that store nothing"
    yield Row("A sweep of 15 thresholds × 8 table sizes", [speed / 1e6 for speed in speeds], "million hands/s")
    yield Row("The same, against plain runs of its tables", ratios(speeds, plain_speeds), "×", at_least=0.7, note=note)


def growth_with_cells() -> Iterator[Row]:
    few, games = (4, 100) if EFFORT.quick else (40, 10_000)

    def timed(cells: int) -> Finished:
        # Turn limits this high almost never matter, so every cell is the same work.
        limits = f"turn_limit={1001 - cells // 2}..1000"
        return sweep(limits, "min_knock=0,1", "--games", games)

    pairs = [(timed(10 * few), timed(few)) for _ in EFFORT.repeats(2)]
    what = f"Time for {10 * few:,} cells against {few:,}"
    yield Row(what, [many.seconds / some.seconds for many, some in pairs], "×", at_most=11, note="the whole command")
    playing = [many.json()["seconds"] / some.json()["seconds"] for many, some in pairs]
    yield Row(what, playing, "×", at_most=11, note="playing and checkpoints alone")


def memory() -> Iterator[Row]:
    games = 1000 if EFFORT.quick else 80_000
    finished = scatlab(
        "sweep", "threshold", "knock=17..31", "players=2..9", "--field", FIELD, "--games", games, "--json"
    )
    what = f"Peak memory of a sweep of {hands_played(finished):,} hands, with its report"
    yield Row(what, [finished.peak_mb], "MB", at_most=500)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "rows.toml")
        file.write_text(f'agent = "{FIELD}"\ngames = {10 * games}\nkeep = ["hands", "knocks"]')
        finished = scatlab("experiment", file, *QUIET)
    what = f"Peak memory with a row kept for each of {hands_played(finished):,} hands and their knocks"
    yield Row(what, [finished.peak_mb], "MB", at_most=500)


MEASUREMENTS = [against_plain_runs, growth_with_cells, memory]
