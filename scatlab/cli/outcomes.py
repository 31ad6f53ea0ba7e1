"""What `run`, `experiment` and `sweep` share: their options, and seeing the games through to a report."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scatlab.cli.options import Command, json_option, print_json, tell
from scatlab.cli.progress import progress_bar

if TYPE_CHECKING:
    from scatlab.results import Results

STOPPED_STATUS = 130  # as shells report Ctrl-C


def _with_options(command: Command, options: Sequence[Callable[[Command], Command]]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def playing_options(command: Command) -> Command:
    """Passes `seed`, `threads`, `out`, `overwrite`, `no_report` and `as_json`."""
    options = [
        click.option("--seed", metavar="S", help="Fixes every result. Without it, a fresh seed is used and shown."),
        click.option("--threads", metavar="N", help="Threads to play on; they change no result.  [default: all cores]"),
        click.option("--out", metavar="DIR", help="The folder for the results.  [default: a new one under ./runs]"),
        click.option("--overwrite", is_flag=True, help="Replace earlier results."),
        click.option("--no-report", is_flag=True, help="Write no HTML report."),
    ]
    return _with_options(json_option(command), options)


def experiment_options(command: Command) -> Command:
    """Passes `games`, `client` and `dry_run`, and the `playing_options`."""
    options = [
        click.option("--games", metavar="N", help="Games in each cell.  [default: a file's own, or 100,000]"),
        click.option("--scheduler", "client", metavar="ADDRESS", help="Play on this Dask cluster, not on threads."),
        click.option("--dry-run", is_flag=True, help="Show the cells and the estimated time, and store nothing."),
    ]
    return _with_options(playing_options(command), options)


def _play(play: Callable[..., "Results"], folder: Path) -> "Results":
    from scatlab.studies.runner import CaveatWarning, Stopped

    with warnings.catch_warnings(), progress_bar("Playing") as progress:
        warnings.simplefilter("always", CaveatWarning)
        warnings.showwarning = lambda message, *_, **__: tell(f"Note: {message}")
        try:
            return play(out=folder, progress=progress)
        except Stopped as stopped:
            return stopped.results


def play_and_show(
    kind: str,
    play: Callable[..., "Results"],
    as_dict: Callable[["Results"], dict[str, Any]],
    *,
    out: str | None,
    no_report: bool,
    as_json: bool,
) -> None:
    """Calls `play(out=, progress=)`, prints the results and writes the report. After Ctrl-C it shows what finished."""
    from scatlab.cli.showing import show
    from scatlab.folders import discard_if_unused, new_folder, read_folder
    from scatlab.lab.storage.store import REPORT

    folder = read_folder(out) or new_folder(kind)
    try:
        results = _play(play, folder)
    except BaseException:
        if out is None:
            with suppress(OSError):
                discard_if_unused(folder)
        raise
    report = None if no_report or not results.complete else folder / REPORT
    try:
        if not as_json:
            show(results)
    finally:  # `scatlab run | head` closes the pipe, and still wants its report
        if report:
            results.report(report)
    if as_json:
        paths = {"out": str(folder), "report": report and str(report)}
        print_json({**as_dict(results), "complete": results.complete, **paths})
    elif results.complete:
        tell(f"\nReport: {report}" if report else f"\nResults: {folder}")
    if not results.complete:
        resuming = "" if kind == "run" else f"\nTo play the rest, give the same command with --out {folder}"
        tell(f"\nStopped early. For a report on the games that finished: scatlab report {folder}{resuming}")
        raise SystemExit(STOPPED_STATUS)
