"""Options and output that several commands share."""

import json
import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from scatlab import values
from scatlab.errors import note
from scatlab.game.rules import Rules, parse_rules

if TYPE_CHECKING:
    from scatlab.pages.content import Block
    from scatlab.pages.result import StudyResult

STOPPED_STATUS = 130  # as shells report Ctrl-C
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


def with_options(command: Command, options: Sequence[Callable[[Any], Any]]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def situation_options(command: Command) -> Command:
    """Passes what a person says of a position: `top`, `drawn`, `players` and the rest."""
    return with_options(command, _SITUATION_OPTIONS)


def until_done(claim: AbstractContextManager[Path]) -> Path:
    """Holds a claim from `scatlab.folders` until the command ends."""
    return click.get_current_context().with_resource(claim)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, allow_nan=False))


def tell(message: str) -> None:
    """Messages go to standard error, so that standard output holds only the result."""
    click.echo(message, err=True)


def print_blocks(blocks: Iterable["Block"]) -> None:
    from scatlab.pages.terminal import as_text

    click.echo(as_text(blocks, shutil.get_terminal_size().columns if sys.stdout.isatty() else None))


def show(result: "StudyResult", as_json: bool, **extra: object) -> None:
    """Prints a result. `extra` has more keys for its JSON, such as the paths that were written."""
    for caveat in result.all_caveats():
        note(caveat)
    if as_json:
        paths = {key: str(value) for key, value in extra.items() if isinstance(value, Path)}
        print_json(result.as_dict() | extra | paths)
    else:
        print_blocks(result.blocks())
