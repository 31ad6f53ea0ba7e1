"""`scatlab sweep`."""

from functools import partial
from typing import Any, cast

import click

from scatlab import values
from scatlab.cli.options import rule_option
from scatlab.cli.outcomes import column_option, experiment_options, field_options, keep_option, play_and_show
from scatlab.game.rules import Rules


@click.command()
@click.argument("agent")
@click.argument("swept", nargs=-1, required=True, metavar="KEY=VALUES...")
@field_options
@rule_option
@keep_option
@column_option
@experiment_options
def command(
    agent: str,
    swept: tuple[str, ...],
    field: tuple[str, ...],
    players: str | None,
    rules: Rules,
    keep: tuple[str, ...],
    column: str | None,
    dry_run: bool,
    out: str | None,
    no_report: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Find an agent's best setting against a field.

    KEY is what to vary: a parameter of AGENT, a house rule, players, start_lives, or a parameter of the opponents such
    as field.knock. VALUES is a list (21,23,25), a range (17..31) or a range with a step (0..1:0.25). With several
    KEYs, every combination is played. With the same --out, a wider sweep plays only its new values.

    \b
    Example:
      scatlab sweep threshold knock=17..31 --field threshold:knock=25
    """
    from scatlab.cli.dry_run import show_dry_run
    from scatlab.lab.experiments import sweep, sweep_plan
    from scatlab.lab.options import Options

    grid = values.assignments(swept, "sweep")
    if dry_run:
        plan = sweep_plan(agent, grid, field or None, players, rules, keep, cast(Options, {**options, "out": out}))
        show_dry_run(plan, afresh=options["overwrite"], threads=options["threads"], as_json=as_json)
    else:
        design: dict[str, Any] = {"field": field or None, "players": players, "rules": rules, "keep": keep}
        play = partial(sweep, agent, grid, **design, column=column, **options)
        play_and_show("sweep", play, out=out, no_report=no_report, as_json=as_json)
