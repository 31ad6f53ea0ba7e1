"""`scatlab tune`."""

from functools import partial
from typing import Any

import click

from scatlab import values
from scatlab.cli.options import rule_option
from scatlab.cli.outcomes import field_options, playing_options, scheduler_option, tune_and_show


@click.command()
@click.argument("agent")
@click.argument("ranges", nargs=-1, required=True, metavar="KEY=LOW..HIGH...")
@field_options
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
