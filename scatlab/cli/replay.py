import json
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import Any

import click

from scatlab.cli.options import json_option
from scatlab.errors import ScatlabError
from scatlab.files import source_name
from scatlab.game.record_files import read_records
from scatlab.game.referee import Hand
from scatlab.game.rules import write_lives
from scatlab.game.story import story


def _print_results(hands: Iterable[Hand]) -> None:
    """Holds the array back until every record has passed, so that bad input prints no half of one."""
    with SpooledTemporaryFile(10_000_000, "w+") as results:
        for index, hand in enumerate(hands):
            scores, lost, lives = hand.result()
            after = [write_lives(total, hand.rules) for total in lives]
            results.write((", " if index else "[") + json.dumps({"scores": scores, "lost": lost, "lives_after": after}))
        results.seek(0)
        while text := results.read(1 << 16):
            click.echo(text, nl=False)
    click.echo("]")


def _records(file: str, game: int | None) -> Iterator[tuple[int, dict[str, Any], Hand]]:
    found = False
    for line, record, hand in read_records(file):
        if game is None or record.get("game") == game:
            found = True
            yield line, record, hand
    if not found:
        raise ScatlabError(f"{source_name(file)} holds no hand of game {game}")


@click.command("replay")
@click.argument("file")
@click.option("--game", type=click.IntRange(0), metavar="N", help="Show only the hands of this game.")
@json_option
def command(file: str, game: int | None, as_json: bool) -> None:
    """Referee recorded hands and tell the story of each.

    FILE holds records, as `scatlab run --record` writes them; - is standard input.
    """
    if as_json:
        _print_results(hand for _, _, hand in _records(file, game))
        return
    for index, refereed in enumerate(_records(file, game)):
        click.echo(("\n" if index else "") + "\n".join(story(*refereed)))
