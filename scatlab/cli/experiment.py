"""`scatlab experiment`."""

from functools import partial
from typing import Any, cast

import click

from scatlab.cli.outcomes import experiment_options, play_and_show


@click.command()
@click.argument("file", metavar="FILE.toml")
@experiment_options
def command(file: str, dry_run: bool, out: str | None, no_report: bool, as_json: bool, **options: Any) -> None:
    """Play the experiment in a TOML file.

    An experiment plays many tables, called cells, on the same deals. If you run it again with the same --out, only
    the missing games are played. So you can finish a stopped experiment, raise --games, or add values and agents.
    """
    from scatlab.cli.dry_run import show_dry_run
    from scatlab.lab.experiments import experiment, experiment_plan
    from scatlab.lab.options import Options

    if dry_run:
        plan = experiment_plan(file, cast(Options, {**options, "out": out}))
        show_dry_run(plan, afresh=options["overwrite"], threads=options["threads"], as_json=as_json)
    else:
        play = partial(experiment, file, **options)
        play_and_show("experiment", play, out=out, no_report=no_report, as_json=as_json)
