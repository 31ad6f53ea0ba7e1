"""`scatlab whatif`: every move of a position, played out."""

from typing import Any

import click

from scatlab import values
from scatlab.cli.options import json_option, model_option, rule_option, show, situation_options, tell, until_done
from scatlab.cli.outcomes import threads_option
from scatlab.cli.progress import progress_bar
from scatlab.errors import ScatlabError, at
from scatlab.files import replacing, source_name
from scatlab.folders import claimed_file

_PICTURE_KINDS = ("png", "svg", "pdf")


@click.command("whatif")
@click.argument("hand", nargs=-1)
@situation_options
@click.option("--position", metavar="FILE", help="A whole position as JSON, in place of HAND; - is standard input.")
@click.option(
    "--field",
    metavar="AGENT",
    multiple=True,
    help="Plays the other seats. Repeat it to name each in turn, from the next player on.  [default: any player]",
)
@click.option("--me", metavar="AGENT", default="hint", help="Plays your later moves.  [default: hint]")
@click.option("--rollouts", metavar="N", help="How often to play out each move.  [default: about a second's worth]")
@click.option("--seed", metavar="S", help="Fixes the result.  [default: a new one]")
@threads_option
@click.option("--plot", metavar="FILE", help="Also draw the result, in a .png, .svg or .pdf file.")
@click.option("--overwrite", is_flag=True, help="Replace the plot's file if it exists.")
@rule_option
@model_option
@json_option
def command(
    hand: tuple[str, ...],
    position: str | None,
    field: tuple[str, ...],
    knocked: bool,
    knocker: str | None,
    plot: str | None,
    overwrite: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Play out every move of a position, and read the other hands.

    HAND is your three cards. The other players are dealt hidden cards that fit their moves so far. The rest of the hand
    is then played many times after each of your moves, on the same deals. Without --field, each other player may be of
    any kind, from careless to as strong as the Hint.

    \b
    Examples:
      scatlab whatif "AS KS 4H" --top 9S
      scatlab whatif "9D 8D 7D" --top 2C --players 2 --field threshold:knock=25
      scatlab whatif --position position.json --field my_bot.py:bot --plot whatif.png
    """
    if bool(hand) == (position is not None):
        raise ScatlabError('give either your cards, like: scatlab whatif "AS KS 4H" --top 9S, or else --position FILE')
    if plot:
        picture = until_done(claimed_file(plot, overwrite))
        kind = values.choice(picture.suffix.lstrip("."), "ending of the plot's file", _PICTURE_KINDS)
    from scatlab.analysis.seats import as_position, position_in_file
    from scatlab.analysis.whatif import whatif

    asked: Any = " ".join(hand)
    if position is not None:
        written = position_in_file(position)
        with at(source_name(position)):
            asked = as_position(written, options["rules"])
    with progress_bar("Playing out", "deals") as progress:
        knock = knocked if knocker is None else knocker
        result = whatif(asked, field=field or None, knocked=knock, progress=progress, **options)
    show(result, as_json)
    if plot:
        with replacing(picture) as temporary:
            result.plot().savefig(temporary, format=kind, dpi=130)
        tell(f"Wrote {picture}.")
