"""What a section of the benchmark yields, and helpers for measuring.

A section is a module beside this one with `def measure() -> Iterator[Row]`. It imports this as `from rows import …`.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

SCATLAB = (sys.executable, "-m", "scatlab")


@dataclass
class Effort:
    """Set from the command line, before any section runs."""

    repeats: int = 7
    quick: bool = False  # only checks that the benchmark works: sections shrink their work, and figures mean little


EFFORT = Effort()


@dataclass(frozen=True)
class Row:
    """One figure: the median of `samples`, held against at most one target."""

    what: str
    samples: Sequence[float]
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None
    note: str = ""

    @property
    def value(self) -> float:
        return statistics.median(self.samples)

    @property
    def met(self) -> bool | None:
        if self.at_least is not None:
            return self.value >= self.at_least
        return None if self.at_most is None else self.value <= self.at_most

    def cells(self) -> list[str]:
        spread = f"{figure(min(self.samples))} to {figure(max(self.samples))}" if len(self.samples) > 1 else ""
        bounds = (("at least", self.at_least), ("at most", self.at_most))
        target = "".join(f"{words} {bound:,.10g} {self.unit}" for words, bound in bounds if bound is not None)
        verdict = {True: "yes", False: "**no**", None: ""}[self.met]
        return [self.what, f"{figure(self.value)} {self.unit}".strip(), spread, target.strip(), verdict, self.note]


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


def run_command(*command: object, env: Mapping[str, str] | None = None, stdin: bytes = b"") -> Finished:
    """Runs a command in an empty temporary folder, so give it absolute paths. `env` adds to the environment."""
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile("w+") as out,
        tempfile.TemporaryFile("w+") as err,
    ):
        given.write(stdin)
        given.seek(0)
        words, start = [str(word) for word in command], time.perf_counter()
        process = subprocess.Popen(
            words, cwd=folder, env={**os.environ, **(env or {})}, stdin=given, stdout=out, stderr=err
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode:
            raise RuntimeError(f"{' '.join(words)} ended with status {process.returncode}:\n{err.read()}")
        # Linux counts in KiB, macOS in bytes.
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Finished(seconds, peak_bytes / 1e6, out.read(), err.read())


def scatlab(*arguments: object, env: Mapping[str, str] | None = None, stdin: bytes = b"") -> Finished:
    return run_command(*SCATLAB, *arguments, env=env, stdin=stdin)


def repeat(measurement: Callable[[], float]) -> list[float]:
    return [measurement() for _ in range(EFFORT.repeats)]


def alternate(first: Callable[[], float], second: Callable[[], float]) -> tuple[list[float], list[float]]:
    """Takes two measurements in turn, so that a machine whose speed drifts favours neither."""
    pairs = [(first(), second()) for _ in range(EFFORT.repeats)]
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def ratios(tops: Sequence[float], bottoms: Sequence[float]) -> list[float]:
    return [top / bottom for top, bottom in zip(tops, bottoms, strict=True)]
