"""`scatlab rules`, and the table of settings that `scatlab agents` prints too."""

from collections.abc import Iterable
from typing import Any

import click

from scatlab.cli.options import json_option, print_blocks, print_json
from scatlab.game.rules import HOUSE_RULES
from scatlab.game.settings import Setting


def written(value: object) -> str:
    """A value as it is typed on the command line."""
    if isinstance(value, list | tuple):
        return "/".join(map(written, value))
    if isinstance(value, float):
        return f"{value:.3g}"
    return "unset" if value is None else str(value).lower()


def settings_as_json(settings: Iterable[Setting]) -> list[dict[str, Any]]:
    """The declarations for `--json`, where a setting's key is also its `name`."""
    return [{"name": setting.key, "values": setting.allowed, **setting.as_dict()} for setting in settings]


def print_settings(heading: str, settings: Iterable[Setting]) -> None:
    from scatlab.pages.content import TextTable

    rows = [
        {
            heading: setting.key,
            "Default": written(setting.write(setting.default)),
            "Meaning": f"{setting.meaning} ({setting.allowed})",
        }
        for setting in settings
    ]
    if rows:
        print_blocks([TextTable("", rows, words=("Default", "Meaning"))])


@click.command("rules")
@json_option
def command(as_json: bool) -> None:
    """List the house rules, with their defaults."""
    if as_json:
        print_json(settings_as_json(HOUSE_RULES.values()))
        return
    print_settings("House rule", HOUSE_RULES.values())
    click.echo("\nSet one with --rule KEY=VALUE, as in: scatlab run --rule bus=true --rule lives=5")
