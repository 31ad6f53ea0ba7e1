"""`scatlab run` beside yardstick.c, a tight scalar C loop that plays the same games; then memory and start-up."""

import os
import statistics
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from rows import EFFORT, Finished, Row, alternate, cpu_facts, figure, ratios, repeat, run_command, scatlab

from scatlab.threads import thread_count

HERE = Path(__file__).resolve().parent
FOUR = (25, 25, 25, 25)
TABLES = {
    "Four different thresholds": (21, 23, 25, 27),
    "Heads-up": (25, 27),
    "Six seats": (25,) * 6,
    "Six different thresholds": (22, 23, 24, 25, 26, 27),
}
MIXED = ("threshold", "suit-commit", "opponent-aware", "tips")
# x86-64-v3 is AVX2 with no AVX-512, for both compilers.
AVX2_ALONE = {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": "+avx2"}
HANDS_A_GAME_AND_SEAT = 2.1
TIMED_HANDS = 20_000_000


def thresholds(knocks: Sequence[int]) -> list[str]:
    return [f"threshold:knock={knock}" for knock in knocks]


def games_for(hands: int, seats: int) -> int:
    return round(hands / (20 if EFFORT.quick else 1) / seats / HANDS_A_GAME_AND_SEAT)


def run(agents: Sequence[str], hands: int, *options: object, env: Mapping[str, str] | None = None) -> Finished:
    games = games_for(hands, len(agents))
    return scatlab("run", *agents, "--games", games, "--seed", 1, "--json", "--no-report", *options, env=env)


def speed(
    agents: Sequence[str], hands: int = TIMED_HANDS, threads: int = 1, env: Mapping[str, str] | None = None
) -> float:
    result = run(agents, hands, "--threads", threads, env=env).json()
    return result["hands"] / result["seconds"]


def build_yardstick(folder: str, architecture: str) -> Path:
    program = Path(folder, architecture)
    run_command(os.environ.get("CC", "gcc"), "-O3", f"-march={architecture}", "-o", program, HERE / "yardstick.c")
    return program


def millions(samples: Sequence[float]) -> str:
    return figure(statistics.median(samples) / 1e6)


def beside_yardstick(
    what: str,
    program: Path,
    knocks: Sequence[int],
    at_least: float | None,
    agents: Sequence[str] | None = None,
    env: Mapping[str, str] | None = None,
) -> Row:
    ours, theirs = alternate(
        lambda: speed(agents or thresholds(knocks), env=env),
        lambda: run_command(program, games_for(TIMED_HANDS // 3, len(knocks)), *knocks).json()["hands_per_second"],
    )
    note = f"{millions(ours)} against {millions(theirs)} million hands a second, one thread"
    return Row(what, ratios(ours, theirs), "× the yardstick", at_least=at_least, note=note)


def speeds() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        native = build_yardstick(folder, "native")
        has_avx512 = "avx512bw" in cpu_facts().get("flags", "").split()
        yield beside_yardstick("4 × `threshold:knock=25`", native, FOUR, 4.5 if has_avx512 else 3)
        if has_avx512:
            avx2 = build_yardstick(folder, "x86-64-v3")
            yield beside_yardstick("The same, both compiled for AVX2 alone", avx2, FOUR, 3, env=AVX2_ALONE)
        for name, knocks in TABLES.items():
            yield beside_yardstick(f"{name}: knock {', '.join(map(str, knocks))}", native, knocks, 2)
        mixed = ", ".join(f"`{agent}`" for agent in MIXED)
        yield beside_yardstick(
            f"{mixed}, beside the yardstick's 4 × 25", native, FOUR, 3.25 if has_avx512 else 2, MIXED
        )
    if thread_count() >= 2:
        two, one = alternate(
            lambda: speed(thresholds(FOUR), 3 * TIMED_HANDS, threads=2),
            lambda: speed(thresholds(FOUR), 3 * TIMED_HANDS, threads=1),
        )
        note = f"{millions(two)} against {millions(one)} million hands a second"
        yield Row("Two threads, 4 × `threshold:knock=25`", ratios(two, one), "× one thread", at_least=1.8, note=note)
    table = [f"{HERE / 'batch_threshold.py'}:agent", *thresholds(FOUR[1:])]
    samples = repeat(lambda: speed(table, 1_000_000))
    yield Row("A NumPy batch agent in one seat of four", samples, "hands a second", at_least=200_000)


def memory() -> Iterator[Row]:
    for what, sizes, options in (
        ("Peak memory", (10_000_000, 100_000_000), ()),
        ("Peak memory with `--record`", (200_000, 2_000_000), ("--record", "hands.jsonl")),
    ):
        peaks = []
        for hands in sizes:
            done = run(thresholds(FOUR), hands, *options)
            peaks.append(done.peak_mb)
            yield Row(f"{what}, {figure(done.json()['hands'])} hands", [done.peak_mb], "MB", at_most=400)
        yield Row(f"{what}, ten times the hands", [peaks[1] / peaks[0]], "×", at_most=1.05)


def first_run() -> float:
    with tempfile.TemporaryDirectory() as empty_cache:
        done = scatlab("run", env={"SCATLAB_CACHE": empty_cache})
    if "Compiling" not in done.stderr:
        raise RuntimeError("the first run did not say that it was compiling")
    return done.seconds


def start_up() -> Iterator[Row]:
    yield Row("`scatlab --help`", repeat(lambda: scatlab("--help").seconds), "s", at_most=0.3)
    for command in ("run --games 1000 --no-report", "run --games 1000"):
        samples = repeat(lambda command=command: scatlab(*command.split()).seconds)
        yield Row(f"`scatlab {command}`, once compiled", samples, "s", at_most=2)
    yield Row("The first `scatlab run`, which compiles", [first_run()], "s", at_most=30)


def measure() -> Iterator[Row]:
    # Compiling takes memory and time, which only the last row is meant to count.
    scatlab("run", "--games", 1000)
    yield from speeds()
    yield from memory()
    yield from start_up()
