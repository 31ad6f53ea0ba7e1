"""Measures speed and memory. Run it on an idle machine."""

import os
import platform
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import click
from rows import EFFORT, cpu_facts

from scatlab.files import write_file

SECTIONS = ("engine", "own_agents", "lab", "turns", "hint", "search", "table")
COLUMNS = ("Work", "Median", "Range", "Note")


def hardware() -> str:
    facts = cpu_facts()
    flags = facts.get("flags", "").split()
    vectors = " with AVX-512" if "avx512bw" in flags else " with AVX2 and no AVX-512" if "avx2" in flags else ""
    return f"{facts.get('model name', platform.machine())}{vectors}, {os.cpu_count()} cores, {platform.system()}"


def table_line(cells: list[str] | tuple[str, ...]) -> str:
    return f"| {' | '.join(cells)} |"


@click.command(help=__doc__)
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
@click.option("--repeats", type=click.IntRange(1), default=EFFORT.repeats, show_default=True, help="Runs of a timing.")
@click.option("--quick", is_flag=True, help="Only check that the benchmark works, with little work and one repeat.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Also write the page to this file.")
def main(sections: tuple[str, ...], repeats: int, quick: bool, out: Path | None) -> None:
    EFFORT.repeats = 1 if quick else repeats
    EFFORT.quick = quick
    page: list[str] = []

    def add(*lines: str) -> None:
        page.extend(lines)
        click.echo("\n".join(lines))

    packages = ", ".join(f"{name} {version(name)}" for name in ("scatlab", "numba", "numpy"))
    add("# Benchmark", "", f"Made by `{' '.join(['python experiments/benchmark/run.py', *sys.argv[1:]])}`.")
    add(f"Machine: {hardware()}. Python {platform.python_version()}, {packages}.")
    add("The range runs from the least to the greatest of the repeated measurements.")
    for name in sections or SECTIONS:
        add(
            "", f"## {name.replace('_', ' ').capitalize()}", "", table_line(COLUMNS), table_line(["---"] * len(COLUMNS))
        )
        for row in import_module(name).measure():
            add(table_line(row.cells()))
            if row.warning() and not quick:
                click.echo(f"Warning: {row.warning()}", err=True)
    if out:
        write_file(out, "\n".join(page) + "\n")


if __name__ == "__main__":
    main()
