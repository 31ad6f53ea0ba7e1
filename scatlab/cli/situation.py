"""The options with which a person describes a position."""

import click

from scatlab.cli.options import Command

_OPTIONS = [
    click.argument("hand", nargs=-1),
    click.option("--top", metavar="CARD", help="The top discard, before your draw."),
    click.option("--drawn", metavar="CARD", help="The card you drew. If you took the top discard, give it here too."),
    click.option("--players", metavar="N", help="How many players are still in.  [default: 4]"),
    click.option("--turn", metavar="N", help="1 if this is your first turn of the hand, 2 for your second, and so on."),
    click.option("--place", metavar="N", help="1 if you play first in each round. The dealer plays last."),
    click.option("--lives", metavar="LIST", help="Your lives, then those of the players after you, such as 1,3,bus."),
    click.option("--knocked", is_flag=True, help="The player just before you has knocked."),
    click.option("--knocker", metavar="N", help="The player N seats before you has knocked."),
    click.option("--next-took", metavar="CARDS", help="Discards that the next player took and still holds."),
]


def situation_options(command: Command) -> Command:
    """Passes `hand`, `knocked`, `knocker`, and the other keywords of `Hint.ask` but for `rules`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
