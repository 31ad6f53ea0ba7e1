import click

from scatlab.cli.listing import print_settings
from scatlab.cli.options import json_option, print_json
from scatlab.game.rules import DEFAULT_RULES, HOUSE_RULES


@click.command("rules")
@json_option
def command(as_json: bool) -> None:
    """List the house rules, with their defaults."""
    defaults = DEFAULT_RULES.as_dict()
    rules = [
        {"name": name, "default": defaults[name], "values": rule.values, "meaning": rule.meaning}
        for name, rule in HOUSE_RULES.items()
    ]
    if as_json:
        print_json(rules)
        return
    print_settings("House rule", rules)
    click.echo("\nSet one with --rule KEY=VALUE, as in: scatlab run --rule bus=true --rule lives=5")
