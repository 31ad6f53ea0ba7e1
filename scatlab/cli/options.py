"""Options and output that several commands share."""

import json
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, TypeVar

import click

from scatlab import values
from scatlab.game.rules import Rules, parse_rules

Command = TypeVar("Command", bound=Callable[..., Any])


def _rules(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> Rules:
    return parse_rules(values.assignments(given, "house rule"))


def rule_option(command: Command) -> Command:
    """Passes `rules: Rules`."""
    help_text = "A house rule, such as bus=true. Repeat it for more; `scatlab rules` lists them."
    return click.option("--rule", "rules", multiple=True, metavar="KEY=VALUE", callback=_rules, help=help_text)(command)


def json_option(command: Command) -> Command:
    """Passes `as_json: bool`."""
    return click.option("--json", "as_json", is_flag=True, help="Print one JSON value and nothing else.")(command)


def skip_bad_option(command: Command) -> Command:
    """Passes `skip_bad: bool`."""
    help_text = "Go on past hands that are unfinished, illegal or damaged, and list them at the end."
    return click.option("--skip-bad", is_flag=True, help=help_text)(command)


def model_option(command: Command) -> Command:
    """Passes `model: str | None`."""
    help_text = "A model from `scatlab calibrate`, in place of the shipped one."
    return click.option("--model", metavar="MODEL", help=help_text)(command)


_SITUATION_OPTIONS = (
    click.option("--top", metavar="CARD", help="The top discard, before your draw."),
    click.option("--drawn", metavar="CARD", help="The card you drew. If you took the top discard, give it here too."),
    click.option("--players", metavar="N", help="How many players are still in.  [default: 4]"),
    click.option("--turn", metavar="N", help="1 if this is your first turn of the hand, 2 for your second, and so on."),
    click.option("--place", metavar="N", help="1 if you play first in each round. The dealer plays last."),
    click.option("--lives", metavar="LIST", help="Your lives, then those of the players after you, such as 1,3,bus."),
    click.option("--knocked", is_flag=True, help="The player just before you has knocked."),
    click.option("--knocker", metavar="N", help="The player N seats before you has knocked."),
    click.option("--next-took", metavar="CARDS", help="Discards that the next player took and still holds."),
)


def situation_options(command: Command) -> Command:
    """Passes what a person says of a position: `top`, `drawn`, `players` and the rest."""
    for option in reversed(_SITUATION_OPTIONS):
        command = option(command)
    return command


def until_done(claim: AbstractContextManager[Path]) -> Path:
    """Holds a claim from `scatlab.folders` until the command ends."""
    return click.get_current_context().with_resource(claim)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, allow_nan=False))


def tell(message: str) -> None:
    """Messages go to standard error, so that standard output holds only the result."""
    click.echo(message, err=True)
