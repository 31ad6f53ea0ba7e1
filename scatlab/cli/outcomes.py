"""What the commands that play games share: their options, and seeing the games through to a report."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scatlab.cli.options import STOPPED_STATUS, Command, json_option, show, tell, until_done, with_options
from scatlab.cli.progress import progress_bar, stages

if TYPE_CHECKING:
    from scatlab.lab.results import Results
    from scatlab.pages.result import ReportedResult
    from scatlab.tuning.result import Tuning

seed_option = click.option(
    "--seed", metavar="S", help="The same seed gives the same results.  [default: a new one, which is shown]"
)
threads_option = click.option(
    "--threads", metavar="N", help="How many threads play. It changes only the speed.  [default: all cores]"
)
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace earlier results, once the new ones exist.")
no_report_option = click.option("--no-report", is_flag=True, help="Write no HTML report.")
scheduler_option = click.option(
    "--scheduler", "client", metavar="ADDRESS", help="Play on the Dask cluster at this address, and not on threads."
)
keep_option = click.option(
    "--keep",
    multiple=True,
    metavar="TABLE",
    help="Store a row for each of the hands, knocks, turns or players. Repeat it for more, or join them with commas.",
)
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Only estimate the time and the size on disk. Nothing is stored."
)
column_option = click.option(
    "--column",
    metavar="NAME",
    help="What a sweep's finding and plots are about: a column of its summary or tables, such as turns_per_hand.  "
    "[default: win_rate, or hands_per_game if every seat plays alike]",
)
out_option = click.option("--out", metavar="DIR", help="The folder for the results.  [default: a new one under ./runs]")


def playing_options(command: Command) -> Command:
    """Passes `seed`, `threads`, `out`, `overwrite`, `no_report` and `as_json`."""
    options = [seed_option, threads_option, out_option, overwrite_option, no_report_option, json_option]
    return with_options(command, options)


def field_options(command: Command) -> Command:
    """Passes `field` and `players`."""
    field_help = "The opponents. Repeat it for a mix.  [default: AGENT]"
    options = [
        click.option("--field", multiple=True, metavar="AGENT", help=field_help),
        click.option("--players", metavar="N", help="The number of seats at the table.  [default: 4]"),
    ]
    return with_options(command, options)


def experiment_options(command: Command) -> Command:
    """Passes `games`, `client` and `dry_run`, and the `playing_options`."""
    options = [
        click.option("--games", metavar="N", help="The games to play in each cell.  [default: the file's, or 100,000]"),
        scheduler_option,
        dry_run_option,
    ]
    return with_options(playing_options(command), options)


def _stopped_advice(kind: str, results: "Results") -> str:
    if not results.games_played:
        return "Stopped before any game had finished."
    advice = f"Stopped early. For a report on the games that finished: scatlab report {results.folder}"
    if kind != "run":
        advice += f"\nTo play the rest, give the same command with --out {results.folder} and without --overwrite."
    return advice


def show_stored(result: "ReportedResult", folder: Path, no_report: bool, as_json: bool, **extra: object) -> None:
    """Prints a result that is stored in `folder`, and writes its report there."""
    from scatlab.lab.storage.folder import REPORT

    report = None if no_report else folder / REPORT
    try:
        show(result, as_json, out=folder, report=report, **extra)
    finally:  # `scatlab run | head` closes the pipe, and still wants its report
        if report:
            result.report(report)
    if not as_json:
        tell(f"\nReport: {report}" if report else f"\nResults: {folder}")


def play_and_show(
    kind: str,
    play: Callable[..., "Results"],
    extra: Callable[["Results"], dict[str, Any]] = lambda results: {},
    *,
    out: str | None,
    no_report: bool,
    as_json: bool,
) -> "Results":
    """Calls `play(out=, progress=)`, and shows the results. After Ctrl-C it shows what finished."""
    from scatlab.folders import output_folder
    from scatlab.lab.runner import Stopped

    folder = until_done(output_folder(kind, out))
    with progress_bar("Playing") as progress:
        try:
            results = play(out=folder, progress=progress)
        except Stopped as stopped:
            results = stopped.results
    show_stored(results, folder, no_report or not results.complete, as_json, **extra(results))
    if not results.complete:
        tell(f"\n{_stopped_advice(kind, results)}")
        raise SystemExit(STOPPED_STATUS)
    return results


def tune_and_show(
    play: Callable[..., "Tuning"],
    extra: Callable[["Tuning"], dict[str, Any]] = lambda tuning: {},
    *,
    out: str | None,
    no_report: bool,
    as_json: bool,
) -> "Tuning":
    """Calls `play(out=, progress=)`, and shows the result. `extra` gives more keys for its JSON."""
    from scatlab.folders import output_folder
    from scatlab.lab.storage.folder import holds_tuning

    folder = until_done(output_folder("tune", out))
    with stages() as show_stage:

        def progress(done: float, total: float) -> None:
            show_stage(done / total, f"Tuning: {done:,.0f} of {total:,.0f} games")

        try:
            tuning = play(out=folder, progress=progress)
        except KeyboardInterrupt:
            if not holds_tuning(folder):
                raise
            tell(f"\nStopped early. To go on, give the same command with --out {folder} and without --overwrite.")
            raise SystemExit(STOPPED_STATUS) from None
    show_stored(tuning, folder, no_report, as_json, **extra(tuning))
    return tuning
