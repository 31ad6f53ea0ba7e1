"""What a section of the benchmark yields, and helpers for measuring.

A section is a module beside this one with `MEASUREMENTS`, a list of functions that yield rows.
"""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

SCATLAB = (sys.executable, "-m", "scatlab")
_SCRATCH = tempfile.TemporaryDirectory()  # deleted at exit
SCRATCH = Path(_SCRATCH.name)
Sample = TypeVar("Sample")


@dataclass
class Effort:
    """Set from the command line, before any section runs."""

    quick: bool = False  # only checks that the benchmark works: sections shrink their work, and figures mean little

    def scaled(self, work: int) -> int:
        return math.ceil(work / 20) if self.quick else work

    def repeats(self, usually: int = 5) -> range:
        return range(1 if self.quick else usually)


EFFORT = Effort()


@dataclass(frozen=True)
class Row:
    """One figure, which is the median of `samples`. A figure beyond its bound gets a warning, outside the page."""

    what: str
    samples: Sequence[float]
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None
    note: str = ""

    @property
    def value(self) -> float:
        return statistics.median(self.samples)

    def warning(self) -> str | None:
        if self.at_least is not None and self.value < self.at_least:
            return f"{self.what}: {figure(self.value)} is below the expected {self.at_least:,.10g} {self.unit}"
        if self.at_most is not None and self.value > self.at_most:
            return f"{self.what}: {figure(self.value)} is above the expected {self.at_most:,.10g} {self.unit}"
        return None

    def interval(self) -> tuple[float, float]:
        """For the median. It leaves out as many samples at each end as a fair coin allows with a chance of 95%."""
        ordered = sorted(self.samples)
        count = len(ordered)
        left_out = 0
        while sum(math.comb(count, heads) for heads in range(left_out + 2)) <= 0.025 * 2**count:
            left_out += 1
        return ordered[left_out], ordered[-1 - left_out]

    def cells(self) -> list[str]:
        spread = " to ".join(map(figure, self.interval())) if len(self.samples) > 1 else ""
        return [self.what, f"{figure(self.value)} {self.unit}".strip(), spread, self.note]


def figure(value: float) -> str:
    """Three significant digits, and never an exponent."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if abs(rounded) >= 100 else f"{rounded:#.3g}"


class Finished(NamedTuple):
    seconds: float  # wall time, start-up included
    peak_mb: float  # the most memory resident at once
    stdout: str
    stderr: str

    def json(self) -> Any:
        return json.loads(self.stdout)


# A process starts with its parent's peak memory as its own, so a tiny launcher starts the command and reports on it.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\n", time.perf_counter() - start, usage.ru_maxrss, end="", file=sys.stderr)
sys.exit(status != 0)
"""


def run_command(*command: object, env: Mapping[str, str] | None = None, stdin: bytes = b"") -> Finished:
    """Runs a command in an empty temporary folder, so give it absolute paths. `env` adds to the environment."""
    words = [str(word) for word in command]
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, *words],
            cwd=folder,
            env={**os.environ, **(env or {})},
            input=stdin,
            capture_output=True,
        )
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr.decode()}")
    stderr, _, report = done.stderr.decode().rpartition("\n")
    seconds, peak = map(float, report.split())
    # Linux counts memory in KiB, macOS in bytes.
    return Finished(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, done.stdout.decode(), stderr)


def scatlab(*arguments: object, env: Mapping[str, str] | None = None, stdin: bytes = b"") -> Finished:
    return run_command(*SCATLAB, *arguments, env=env, stdin=stdin)


def repeat(measurement: Callable[[], float], times: int = 5) -> list[float]:
    return [measurement() for _ in EFFORT.repeats(times)]


def alternate(
    first: Callable[[], Sample], second: Callable[[], Sample], times: int
) -> tuple[list[Sample], list[Sample]]:
    """Takes two measurements in turn, so that a machine whose speed drifts favours neither."""
    pairs = [(first(), second()) for _ in EFFORT.repeats(times)]
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def alternate_on_one_core(
    first: Callable[[], Sample], second: Callable[[], Sample], times: int
) -> tuple[list[Sample], list[Sample]]:
    """The cores of a shared machine differ in speed from moment to moment, so both sides get the same one."""
    if sys.platform != "linux":
        return alternate(first, second, times)
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        return alternate(first, second, times)
    finally:
        os.sched_setaffinity(0, cores)


def ratios(tops: Sequence[float], bottoms: Sequence[float]) -> list[float]:
    return [top / bottom for top, bottom in zip(tops, bottoms, strict=True)]
