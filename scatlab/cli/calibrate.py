"""`scatlab calibrate`: makes a Hint model and a strategy card for any house rules."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scatlab.cli.options import json_option, print_json, rule_option, tell
from scatlab.cli.progress import stages

if TYPE_CHECKING:
    from scatlab.calibration.calibrate import Calibration


def _story(done: "Calibration") -> Iterator[str]:
    yield f"Trained on {done.positions:,} positions, seed {done.seed}."
    if done.gain is not None and done.gain_error is not None:
        gain = f"{100 * done.gain:+.1f} ± {196 * done.gain_error:.1f} points of win rate"
        if done.network_replaced:
            yield f"The new Hint is kept: {gain} over the earlier one."
        else:
            yield f"The earlier Hint stays, as the new one is not surely better ({gain}). More --minutes may help."
    yield "The strategy card is improved." if done.card_replaced else "The strategy card stays: none was surely better."
    yield f"Model:         {done.model}"
    yield f"Strategy card: {done.card_page}"
    if done.report:
        yield f"Report:        {done.report}"


@click.command("calibrate")
@click.option("--out", metavar="MODEL", required=True, help="The model file. One that is there is only ever improved.")
@click.option("--minutes", metavar="M", help="The budget of time.  [default: 10]")
@click.option("--seed", metavar="S", help="Fixes the deals.  [default: a new one]")
@rule_option
@click.option(
    "--field",
    metavar="AGENT",
    multiple=True,
    help="An opponent to train against; repeat it for more.  [default: itself and a mixed pool]",
)
@click.option("--players", metavar="N,…", multiple=True, help="The sizes of table to train at.  [default: 2 to 9]")
@click.option("--from-scratch", is_flag=True, help="Start from nothing, not from MODEL or the shipped model.")
@click.option("--positions", metavar="N", help="Train on this many positions, however long that takes.")
@click.option("--threads", metavar="N", help="Threads that play.  [default: all cores]")
@click.option("--no-report", is_flag=True, help="Skip the calibration report.")
@json_option
def command(out: str, no_report: bool, as_json: bool, **options: Any) -> None:
    """Calibrate a Hint and a strategy card.

    Writes the model, a printable strategy card and a report. If it is stopped, the same command finishes the work.

    \b
    Example:
      scatlab calibrate --out club.json --rule knock_penalty=1 --rule trips=30.5
    """
    from scatlab.calibration.calibrate import calibrate

    given = {name: value for name, value in options.items() if value is not None}
    try:
        with stages() as progress:
            done = calibrate(out, report=not no_report, progress=progress, **given)
    except KeyboardInterrupt:
        tell("Stopped. The same command finishes the work; with fewer --minutes it finishes sooner.")
        raise SystemExit(130) from None
    if as_json:
        print_json({name: str(value) if isinstance(value, Path) else value for name, value in asdict(done).items()})
    else:
        click.echo("\n".join(_story(done)))
