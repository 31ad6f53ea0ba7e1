"""`scatlab run`."""

from functools import partial
from typing import Any

import click

from scatlab.cli.options import rule_option
from scatlab.cli.outcomes import dry_run_option, keep_option, play_and_show, playing_options, scheduler_option
from scatlab.cli.process import collecting_seldom


@click.command()
@click.argument("agents", nargs=-1, metavar="[AGENT]...")
@click.option("--games", metavar="N", help="Games to play, rounded up to balance the seats.  [default: 240,000]")
@rule_option
@keep_option
@click.option("--record", metavar="FILE", help="Write every hand to this file, one line of JSON each.")
@scheduler_option
@dry_run_option
@playing_options
@collecting_seldom()
def command(
    agents: tuple[str, ...],
    games: str | None,
    dry_run: bool,
    out: str | None,
    no_report: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Play a tournament at one table.

    Each AGENT takes a seat. If you name none, four built-in agents play. An agent is a name from `scatlab agents`,
    with any parameters after a colon, or one of your own, such as bot.py:play.

    \b
    Example:
      scatlab run tips threshold:knock=25 random --games 1e6
    """
    from scatlab.cli.dry_run import show_dry_run
    from scatlab.lab.options import Options
    from scatlab.lab.tournament import DEFAULT_GAMES, run, run_plan

    if dry_run:
        asked = Options(games=games, seed=options["seed"], out=out)
        plan = run_plan(agents or None, options["rules"], options["keep"], asked)
        show_dry_run(plan, afresh=True, threads=options["threads"], as_json=as_json)
    else:
        play = partial(run, agents or None, games=DEFAULT_GAMES if games is None else games, **options)
        play_and_show("run", play, out=out, no_report=no_report, as_json=as_json)
