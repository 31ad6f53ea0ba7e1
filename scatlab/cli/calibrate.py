"""`scatlab calibrate`: makes a Hint model and a strategy card for any house rules."""

from typing import Any

import click

from scatlab.cli.options import STOPPED_STATUS, json_option, rule_option, show, tell
from scatlab.cli.progress import stages


@click.command("calibrate")
@click.option("--out", metavar="MODEL", required=True, help="The model file. If it exists, training goes on from it.")
@click.option("--minutes", metavar="M", help="How long to take.  [default: 10]")
@click.option("--seed", metavar="S", help="Fixes the deals.  [default: a new one]")
@rule_option
@click.option(
    "--field",
    metavar="AGENT",
    multiple=True,
    help="An opponent to train against; repeat it for more.  [default: itself and a pool of simpler players]",
)
@click.option("--players", metavar="N,…", multiple=True, help="The sizes of table to train at.  [default: 2 to 9]")
@click.option(
    "--levels",
    metavar="E,M,H",
    help="The percentages of games that easy, medium and hard should win against the field, like 15,25,35. "
    "Without --minutes, only the levels are set, in seconds.  [default: 25,35,45 against three tips]",
)
@click.option("--start", metavar="MODEL", help="If --out is new, go on from this model, not from the shipped one.")
@click.option("--from-scratch", is_flag=True, help="Start from a random network, not from MODEL or the shipped one.")
@click.option("--positions", metavar="N", help="Train on this many positions, however long that takes.")
@click.option(
    "--self-play",
    metavar="SHARE",
    help="The share of training tables that seat only Hints.  [default: 0.35, or 0 with --field]",
)
@click.option(
    "--learning-rate",
    metavar="RATE",
    help="The size of the first steps of training.  [default: 0.0003; 0.0012 with a field or from scratch]",
)
@click.option(
    "--parts",
    metavar="PART,…",
    help="Train only these parts of the network: general, heads_up, last_turn.  [default: all three]",
)
@click.option("--keep-card", is_flag=True, help="Leave the strategy card as it is.")
@click.option("--threads", metavar="N", help="How many threads play games.  [default: all cores]")
@click.option("--no-report", is_flag=True, help="Do not write the calibration report.")
@json_option
def command(out: str, no_report: bool, as_json: bool, **options: Any) -> None:
    """Train a Hint for your house rules or your players.

    It writes the model, a printable strategy card and a report. A model is never replaced by a weaker one. If it is
    stopped, the same command finishes the work.

    \b
    Examples:
      scatlab calibrate --out club.json --rule knock_penalty=1 --rule trips=30.5
      scatlab calibrate --out club.json --field tips --levels 15,25,35
    """
    from scatlab.calibration.calibrate import calibrate

    given = {name: value for name, value in options.items() if value is not None}
    try:
        with stages() as progress:
            done = calibrate(out, report=not no_report, progress=progress, **given)
    except KeyboardInterrupt:
        tell("Stopped. The same command finishes the work; with fewer --minutes it finishes sooner.")
        raise SystemExit(STOPPED_STATUS) from None
    show(done, as_json)
