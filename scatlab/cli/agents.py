from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from scatlab.cli.listing import print_settings
from scatlab.cli.options import json_option, print_json
from scatlab.errors import unknown

if TYPE_CHECKING:
    from scatlab.agents.base import Parameter


def _described(name: str, meaning: str, parameters: Iterable["Parameter"]) -> dict[str, Any]:
    listed = [{key: getattr(each, key) for key in ("name", "default", "values", "meaning")} for each in parameters]
    return {"name": name, "meaning": meaning, "parameters": listed}


def _print(title: str, described: dict[str, Any]) -> None:
    click.echo(f"{click.style(title, bold=True)}: {described['meaning']}")
    print_settings("Parameter", described["parameters"])
    click.echo()


@click.command("agents")
@click.argument("name", required=False)
@json_option
def command(name: str | None, as_json: bool) -> None:
    """List the agents and their parameters, or only the agent NAME."""
    from scatlab.agents.builtin.parts import CHOICES
    from scatlab.registry import BUILT_IN, agent_name

    if name is not None and agent_name(name) not in BUILT_IN:
        raise unknown("agent", name, BUILT_IN)
    names = list(BUILT_IN) if name is None else [agent_name(name)]
    agents = [_described(each, BUILT_IN[each].meaning, BUILT_IN[each].parameters({})) for each in names]
    parts = {
        choice: [_described(each, part.meaning, part.parameters) for each, part in parts.items()]
        for choice, parts in CHOICES.items()
    }
    if as_json:
        print_json({"agents": agents, "parts": parts})
        return
    for agent in agents:
        _print(agent["name"], agent)
    if name is None:
        click.echo("Parts. An agent with the parameters knocking, collecting and discarding takes any of these.\n")
        for choice, listed in parts.items():
            for part in listed:
                _print(f"{choice}={part['name']}", part)
    click.echo("Write an agent as NAME[:key=value,…], as in tips:knock=25,discarding=best.")
    click.echo("Your own is path/to/file.py:Name.")
