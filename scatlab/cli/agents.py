from collections.abc import Iterable
from typing import Any, NamedTuple

import click

from scatlab.cli.options import json_option, print_json
from scatlab.cli.rules import print_settings, settings_as_json
from scatlab.errors import unknown
from scatlab.game.settings import Setting


class _Entry(NamedTuple):
    """An agent or a strategy part, as it is listed."""

    name: str
    meaning: str
    parameters: Iterable[Setting]

    def as_json(self) -> dict[str, Any]:
        return {"name": self.name, "meaning": self.meaning, "parameters": settings_as_json(self.parameters)}

    def print(self, prefix: str = "") -> None:
        click.echo(f"{click.style(prefix + self.name, bold=True)}: {self.meaning}")
        print_settings("Parameter", self.parameters)
        click.echo()


@click.command("agents")
@click.argument("name", required=False)
@json_option
def command(name: str | None, as_json: bool) -> None:
    """List the agents and their parameters, or only the agent NAME."""
    from scatlab.agents.builtin.parts import CHOICES
    from scatlab.registry import NAMED, agent_name

    if name is not None and agent_name(name) not in NAMED:
        raise unknown("agent", name, NAMED)
    names = list(NAMED) if name is None else [agent_name(name)]
    agents = [_Entry(each, NAMED[each].meaning, NAMED[each].parameters({})) for each in names]
    parts = {}
    for choice, options in CHOICES.items():
        parts[choice] = [_Entry(key, part.meaning, part.parameters) for key, part in options.items()]
    if as_json:
        parts_json = {choice: [part.as_json() for part in options] for choice, options in parts.items()}
        print_json({"agents": [agent.as_json() for agent in agents], "parts": parts_json})
        return
    for agent in agents:
        agent.print()
    if name is None:
        click.echo("Strategy parts. Swap one into an agent with its parameter knocking, collecting or discarding.\n")
        for choice, entries in parts.items():
            for part in entries:
                part.print(f"{choice}=")
    click.echo("Write an agent as NAME[:key=value,…], as in tips:knock=25,discarding=best.")
    click.echo('Name an agent of your own as bot.py:Name, bot.mjs:name or "exec:COMMAND".')
