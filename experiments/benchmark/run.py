"""Measures speed and memory, on an idle machine and from a git checkout. A whole run writes results/benchmark.md."""

import os
import platform
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import click
from rows import EFFORT, Row
from versions import RELEASE, ROOT

from scatlab import __version__
from scatlab.files import write_file

SECTIONS = ("engine", "lab", "turns", "hint", "search", "table")
COLUMNS = ("Work", "Median", "Interval", "Note")
METHOD = f"""\
"The release" is commit `{RELEASE}`, taken from git and run on the same Python and libraries. The two sides of a ratio
are measured in turn, and each pair gives one sample. Play on one thread is timed by the processor, with both sides on
the same core. Whole commands and play on several threads are timed by the clock. An interval holds the true median
with a chance of at least 95%. With fewer than six samples, it runs from the least to the greatest."""


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    facts = {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    flags = facts.get("flags", "").split()
    vectors = " with AVX-512" if "avx512bw" in flags else " with AVX2 and no AVX-512" if "avx2" in flags else ""
    return f"{facts.get('model name', platform.machine())}{vectors}, {os.cpu_count()} cores, {platform.system()}"


def table_line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def out_of_time(*_: object) -> None:
    raise TimeoutError


def lines_of(measurement: Callable[[], Iterator[Row]], deadline: float) -> Iterator[str]:
    """A measurement that fails, or that the time limit cuts short, gets a line that says so."""
    start = time.monotonic()
    try:
        if start >= deadline:
            raise TimeoutError
        signal.setitimer(signal.ITIMER_REAL, deadline - start)
        for row in measurement():
            yield table_line(row.cells())
            if row.warning() and not EFFORT.quick:
                click.echo(f"Warning: {row.warning()}", err=True)
    except Exception as error:
        traceback.print_exc()
        name = getattr(measurement, "__name__", None) or measurement.args[0]
        yield table_line([name, "not measured", "", type(error).__name__])
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    click.echo(f"({time.monotonic() - start:.0f} s)", err=True)


@click.command(help=__doc__)
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
@click.option("--only", default="", metavar="TEXT", help="Take only the measurements that have this in their name.")
@click.option("--quick", is_flag=True, help="Only check that the benchmark works, with little work and one repeat.")
@click.option("--minutes", default=30.0, show_default=True, help="Leave out whatever is not measured by then.")
def main(sections: tuple[str, ...], only: str, quick: bool, minutes: float) -> None:
    EFFORT.quick = quick
    deadline = time.monotonic() + 60 * minutes
    signal.signal(signal.SIGALRM, out_of_time)
    page: list[str] = []

    def add(*lines: str) -> None:
        page.extend(lines)
        click.echo("\n".join(lines))

    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy"))
    add("# Benchmark", "", f"Made by `{' '.join(['python experiments/benchmark/run.py', *sys.argv[1:]])}`.")
    add(f"Machine: {hardware()}. Python {platform.python_version()}, scatlab {__version__}, {libraries}.", "", METHOD)
    for name in sections or SECTIONS:
        add("", f"## {name.capitalize()}", "", table_line(COLUMNS), table_line(["---"] * len(COLUMNS)))
        for measurement in import_module(name).MEASUREMENTS:
            if only in repr(measurement):
                for line in lines_of(measurement, deadline):
                    add(line)
    if not (sections or only or quick):
        write_file(ROOT / "results" / "benchmark.md", "\n".join(page) + "\n")


if __name__ == "__main__":
    main()
