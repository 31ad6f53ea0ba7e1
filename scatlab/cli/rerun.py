"""`scatlab rerun`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click

from scatlab.cli.options import STOPPED_STATUS, json_option, tell
from scatlab.cli.outcomes import (
    no_report_option,
    out_option,
    overwrite_option,
    play_and_show,
    scheduler_option,
    threads_option,
    tune_and_show,
)


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--games", metavar="N", help="The games to play in each cell.  [default: as stored]")
@click.option("--seed", metavar="S", help="Play other deals.  [default: as stored]")
@threads_option
@scheduler_option
@out_option
@overwrite_option
@no_report_option
@json_option
def command(folder: str, out: str | None, no_report: bool, as_json: bool, **options: Any) -> None:
    """Play stored results again.

    DIR is the folder of a run, an experiment, a sweep, a comparison or a tuning. It holds copies of the agents' files
    and models, so the originals are not needed. This runs the code in those copies: use it only on a folder that you
    trust.

    To finish a stopped experiment in its own folder, give DIR as --out too.
    """
    from scatlab.reruns import rerun, same_counts, stored_study
    from scatlab.tuning.result import Tuning

    stored = stored_study(folder)
    play: Callable[..., Any] = partial(rerun, folder, **options)
    show = tune_and_show if isinstance(stored, Tuning) else partial(play_and_show, "rerun")
    again = show(
        play,
        lambda again: {"same_as_stored": same_counts(stored, again)},
        out=out,
        no_report=no_report,
        as_json=as_json,
    )
    if not isinstance(again, Tuning) and again.stopping and again.stopping.interrupted:
        raise SystemExit(STOPPED_STATUS)
    if same_counts(stored, again):
        tell(f"Every count is the same as in {folder}.")
