"""`scatlab replay`: referees recorded hands."""

import json
from collections.abc import Iterable
from tempfile import SpooledTemporaryFile
from typing import Any

import click

from scatlab.cli.options import json_option, skip_bad_option
from scatlab.game.logs import Log, LoggedHand
from scatlab.game.rules import write_lives
from scatlab.game.story import story


def _result(logged: LoggedHand) -> dict[str, Any]:
    """What depends on cards that the log hides is None."""
    hand = logged.hand
    if logged.result is None:
        return {"scores": hand.known_scores(), "lost": None, "lives_after": None}
    after = [write_lives(total, hand.rules) for total in logged.result.lives_after]
    return {"scores": logged.result.scores, "lost": logged.result.lost, "lives_after": after}


def _print_results(log: Log, hands: Iterable[LoggedHand]) -> None:
    """Holds the array back until every record has passed, so that bad input prints no half of one."""
    with SpooledTemporaryFile(10_000_000, "w+") as held_back:
        for index, logged in enumerate(hands):
            written = _result(logged)
            if logged.file:
                written["file"] = logged.file
            # Once a record may have been left out, a result's place in the array no longer says whose it is.
            if logged.file or log.skip_bad or log.repeats.repeated:
                written["line"] = logged.line
            held_back.write((", " if index else "[") + json.dumps(written))
        held_back.seek(0)
        while text := held_back.read(1 << 16):
            click.echo(text, nl=False)
    click.echo("]")


@click.command("replay")
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
@click.option("--game", metavar="ID", help="Show only the hands whose `game` is this.")
@skip_bad_option
@json_option
def command(logs: tuple[str, ...], game: str | None, skip_bad: bool, as_json: bool) -> None:
    """Check recorded hands against the rules, and tell the story of each.

    A LOG is a file of records, as `scatlab run --record` writes them, a .gz of one, or a folder of them. Give - to
    read standard input.
    """
    log = Log(logs, skip_bad=skip_bad)
    # A program that sends bare hands to be scored expects an answer for each.
    hands = log.hands(game=game, keep_unnumbered_repeats=True)
    if as_json:
        _print_results(log, hands)
        return
    for index, logged in enumerate(hands):
        click.echo(("\n" if index else "") + "\n".join(story(logged)))
