"""`scatlab tune`."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from scatlab import values
from scatlab.cli.options import STOPPED_STATUS, rule_option, tell, until_done
from scatlab.cli.outcomes import playing_options, scheduler_option, show_stored
from scatlab.cli.progress import stages

if TYPE_CHECKING:
    from scatlab.tuning.result import Tuning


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


@click.command()
@click.argument("agent")
@click.argument("ranges", nargs=-1, required=True, metavar="KEY=LOW..HIGH...")
@click.option("--field", multiple=True, metavar="AGENT", help="The opponents. Repeat it for a mix.  [default: AGENT]")
@click.option("--players", metavar="N", help="The number of seats at the table.  [default: 4]")
@rule_option
@click.option("--games", metavar="N", help="How many games to play in all.  [default: about a minute on one core]")
@scheduler_option
@playing_options
def command(
    agent: str,
    ranges: tuple[str, ...],
    field: tuple[str, ...],
    out: str | None,
    no_report: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Find the best values for several of an agent's parameters at once.

    Each KEY is a parameter of AGENT. Give it whole numbers (knock=12..31), real numbers (caution=0..1.0, with a
    decimal point) or choices (collecting=greedy,count). The best values are then compared on new deals with AGENT as
    you gave it. If you stop a tuning, the same command with the same --out goes on from there.

    \b
    Example:
      scatlab tune threshold knock=12..31 min_gain=1..15 --field threshold:knock=25
    """
    from scatlab.tuning.tuner import tune

    play = partial(tune, agent, values.assignments(ranges, "range"), field=field or None, **options)
    tune_and_show(play, out=out, no_report=no_report, as_json=as_json)
