"""Beside the release before: compiling, playing and reviewing. Beside yardstick.c: a tight C loop of the same games."""

import os
import shutil
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from rows import EFFORT, SCRATCH, Row, alternate, alternate_on_one_core, figure, ratios, repeat, run_command, scatlab
from versions import CURRENT, HERE, ROOT, Version, release

THRESHOLD = "threshold:knock=25"
FOUR = [THRESHOLD] * 4
MIXED = ["threshold", "suit-commit", "opponent-aware", "tips"]
COMPILED = f"{HERE / 'threshold_agents.py'}:compiled"
PLAIN = f"{HERE / 'threshold_agents.py'}:plain"
BATCH = f"{HERE / 'batch_threshold.py'}:agent"
JAVASCRIPT = f"{HERE / 'threshold_agents.mjs'}:threshold"
HINT = ("hint", "AS KS 4H", "--top", "9S")
SHORT_REPEATS = 20  # many short timings in turn show a small gain better than a few long ones


@cache
def yardstick() -> Path:
    program = SCRATCH / "yardstick"
    run_command(os.environ.get("CC", "gcc"), "-O3", "-march=native", "-o", program, HERE / "yardstick.c")
    return program


def medians(ours: Sequence[float], theirs: Sequence[float], unit: str) -> str:
    return f"{figure(statistics.median(ours))} against {figure(statistics.median(theirs))} {unit}"


def first_commands() -> Iterator[Row]:
    def from_nothing(version: Version) -> tuple[float, float]:
        empty = tempfile.mkdtemp(dir=SCRATCH)
        done = [version.command(*command, SCATLAB_CACHE=empty) for command in (["run"], HINT)]
        if not all("Compiling" in each.stderr for each in done):
            raise RuntimeError("a first command did not say that it was compiling")
        return done[0].seconds, done[1].seconds

    CURRENT.command("run", "--help")
    ours, theirs = alternate(lambda: from_nothing(CURRENT), lambda: from_nothing(release()), 3)
    for place, what in enumerate(("The first `scatlab run`, with nothing compiled", "Then the first `scatlab hint`")):
        now, before = ([times[place] for times in each] for each in (ours, theirs))
        yield Row(what, ratios(now, before), "× the release's time", at_most=0.6, note=medians(now, before, "s"))


def after_an_edit() -> Iterator[Row]:
    CURRENT.command("run")
    copy = shutil.copytree(ROOT / "scatlab", SCRATCH / "edited" / "scatlab")
    for plain_file in ("game/rules.py", "engine/layout.py", "cli/run.py"):
        with (copy / plain_file).open("a") as file:
            file.write("# edited\n")
    done = Version(copy.parent).command("run")
    note = "it compiled again" if "Compiling" in done.stderr else "it compiled nothing"
    yield Row("The next `scatlab run`, after edits to files with no compiled code", [done.seconds], "s", note=note)


def hands_a_second(version: Version, agents: Sequence[str], games: int) -> tuple[float, int]:
    """On one thread, by processor time. Also gives the number of hands."""
    timed = version.call("run", agents, games=EFFORT.scaled(games), seed=1, threads=1)
    return timed.hands / timed.processor_seconds, timed.hands


def beside_release(what: str, agents: Sequence[str], games: int, at_least: float) -> Iterator[Row]:
    for version in (CURRENT, release()):
        hands_a_second(version, agents, 1)
    sides = [partial(hands_a_second, each, agents, games) for each in (CURRENT, release())]
    timings = alternate_on_one_core(*sides, SHORT_REPEATS)
    # The Hint's model is not the release's, so only it may play other games.
    if "hint" not in agents and len({hands for each in timings for _, hands in each}) > 1:
        raise RuntimeError("the two versions did not play the same games")
    ours, theirs = ([speed for speed, _ in each] for each in timings)
    note = medians(ours, theirs, "hands a second")
    yield Row(what, ratios(ours, theirs), "× the release", at_least=at_least, note=note)


def beside_yardstick(what: str, agents: Sequence[str], at_least: float) -> Iterator[Row]:
    ours, theirs = alternate_on_one_core(
        lambda: hands_a_second(CURRENT, agents, 360_000)[0],
        lambda: run_command(yardstick(), EFFORT.scaled(100_000), 25, 25, 25, 25).json()["hands_per_second"],
        SHORT_REPEATS,
    )
    note = medians(ours, theirs, "hands a second")
    yield Row(what, ratios(ours, theirs), "× the yardstick's 4 × knock 25", at_least=at_least, note=note)


def javascript() -> Iterator[Row]:
    def games_a_second() -> float:
        games = EFFORT.scaled(960)
        return games / CURRENT.call("run", [JAVASCRIPT, *FOUR[1:]], games=games, seed=1, threads=1).seconds

    yield Row("A JavaScript agent in one seat of four", repeat(games_a_second, 3), "games a second")


def two_threads() -> Iterator[Row]:
    def speed(threads: int) -> float:
        timed = CURRENT.call("run", FOUR, games=EFFORT.scaled(1_440_000), seed=1, threads=threads)
        return timed.hands / timed.seconds

    two, one = alternate(lambda: speed(2), lambda: speed(1), 7)
    note = medians(two, one, "hands a second")
    yield Row(f"Two threads, 4 × `{THRESHOLD}`", ratios(two, one), "× one thread", at_least=1.8, note=note)


def review() -> Iterator[Row]:
    records = SCRATCH / "reviewed.jsonl"
    scatlab("run", *["tips"] * 4, "--games", 24, "--seed", 1, "--record", records, "--no-report")
    lines = records.read_text().splitlines()

    def speed(version: Version, hands: int) -> float:
        records.write_text("\n".join(lines[:hands]))
        return hands / version.call("review", str(records), by="game").seconds

    hands = EFFORT.scaled(60)
    for version in (CURRENT, release()):
        speed(version, 1)
    ours, theirs = alternate(lambda: speed(CURRENT, hands), lambda: speed(release(), hands), 6)
    note = medians(ours, theirs, f"hands a second, for {hands} hands of 4 × `tips`")
    yield Row("`review --by game`, on every core", ratios(ours, theirs), "× the release", at_least=3, note=note)


def memory(what: str, games: int, *options: str) -> Iterator[Row]:
    few, many = (
        scatlab("run", *FOUR, "--games", count, "--json", "--no-report", *options)
        for count in (EFFORT.scaled(games), 10 * EFFORT.scaled(games))
    )
    note = f"{figure(many.peak_mb)} MB for {figure(many.json()['hands'])} hands, against {figure(few.peak_mb)} MB"
    yield Row(f"{what}, with ten times the games", [many.peak_mb / few.peak_mb], "×", at_most=1.05, note=note)


def start_up() -> Iterator[Row]:
    yield Row("`scatlab --help`", repeat(lambda: scatlab("--help").seconds), "s", at_most=0.3)
    for command in ("run --games 1000 --no-report", "run --games 1000"):
        samples = repeat(lambda command=command: scatlab(*command.split()).seconds, 3)
        yield Row(f"`scatlab {command}`, once compiled", samples, "s", at_most=2)


MEASUREMENTS = [
    first_commands,
    after_an_edit,
    partial(beside_release, f"4 × `{THRESHOLD}`", FOUR, 360_000, 1.3),
    partial(beside_release, ", ".join(f"`{agent}`" for agent in MIXED), MIXED, 360_000, 1.2),
    partial(beside_release, "Heads-up: knock 25 and 27", [THRESHOLD, "threshold"], 480_000, 1),
    partial(beside_release, f"6 × `{THRESHOLD}`", [THRESHOLD] * 6, 120_000, 1),
    partial(beside_release, "A compiled agent in one seat of four", [COMPILED, *FOUR[1:]], 180_000, 1.2),
    partial(beside_release, "A compiled agent in all four seats", [COMPILED] * 4, 96_000, 1.2),
    partial(beside_release, "A NumPy batch agent in one seat of four", [BATCH, *FOUR[1:]], 7_200, 1.15),
    partial(beside_release, "A plain Python agent in one seat of four", [PLAIN, *FOUR[1:]], 360, 1),
    partial(beside_release, "4 × `hint`", ["hint"] * 4, 1_200, 1),
    partial(beside_yardstick, f"4 × `{THRESHOLD}`", FOUR, 3.5),
    javascript,
    two_threads,
    review,
    partial(memory, "Peak memory", 1_500_000),
    partial(memory, "Peak memory with `--record`", 6_000, "--record", "hands.jsonl"),
    start_up,
]
