"""`scatlab rerun`."""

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
)
from scatlab.cli.tune import tune_and_show
from scatlab.files import expanded


def _tune_again(folder: str, options: dict[str, Any], **output: Any) -> bool | None:
    from scatlab.reruns import rerun_tuning, same_rounds
    from scatlab.tuning.file import read_tuning
    from scatlab.tuning.result import Tuning

    stored = read_tuning(expanded(folder)).tuning

    def sameness(tuning: Tuning) -> dict[str, Any]:
        return {"same_as_stored": same_rounds(stored, tuning)}

    return same_rounds(stored, tune_and_show(partial(rerun_tuning, folder, **options), sameness, **output))


def _play_again(folder: str, options: dict[str, Any], **output: Any) -> bool | None:
    from scatlab.lab.results import Results
    from scatlab.lab.storage.store import load
    from scatlab.reruns import rerun_results, same_games

    stored = load(folder)

    def sameness(results: Results) -> dict[str, Any]:
        return {"same_as_stored": same_games(stored, results)}

    results = play_and_show("rerun", partial(rerun_results, folder, **options), sameness, **output)
    if results.stopping and results.stopping.interrupted:
        raise SystemExit(STOPPED_STATUS)
    return same_games(stored, results)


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
    from scatlab.lab.storage.folder import holds_tuning

    play_again = _tune_again if holds_tuning(expanded(folder)) else _play_again
    if play_again(folder, options, out=out, no_report=no_report, as_json=as_json):
        tell(f"Every count is the same as in {folder}.")
