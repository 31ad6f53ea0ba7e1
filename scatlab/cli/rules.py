import click

from scatlab.cli.listing import print_settings, settings_as_json
from scatlab.cli.options import json_option, print_json
from scatlab.game.rules import HOUSE_RULES


@click.command("rules")
@json_option
def command(as_json: bool) -> None:
    """List the house rules, with their defaults."""
    if as_json:
        print_json(settings_as_json(HOUSE_RULES.values()))
        return
    print_settings("House rule", HOUSE_RULES.values())
    click.echo("\nSet one with --rule KEY=VALUE, as in: scatlab run --rule bus=true --rule lives=5")
