"""`scatlab replay`: referees recorded hands."""

import json
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import Any

import click

from scatlab import values
from scatlab.cli.options import json_option, skip_bad_option
from scatlab.errors import ScatlabError
from scatlab.files import source_name
from scatlab.game.record_files import read_records
from scatlab.game.referee import Hand
from scatlab.game.rules import write_lives
from scatlab.game.story import story

Refereed = tuple[int, dict[str, Any], Hand]


def _print_results(records: Iterable[Refereed], with_lines: bool) -> None:
    """Holds the array back until every record has passed, so that bad input prints no half of one."""
    with SpooledTemporaryFile(10_000_000, "w+") as held_back:
        for index, (line, _, hand) in enumerate(records):
            result = hand.result()
            after = [write_lives(total, hand.rules) for total in result.lives_after]
            written: dict[str, Any] = {"scores": result.scores, "lost": result.lost, "lives_after": after}
            if with_lines:
                written["line"] = line
            held_back.write((", " if index else "[") + json.dumps(written))
        held_back.seek(0)
        while text := held_back.read(1 << 16):
            click.echo(text, nl=False)
    click.echo("]")


def _records(file: str, game: int | None, skip_bad: bool) -> Iterator[Refereed]:
    found = False
    for line, record, hand in read_records(file, skip_bad=skip_bad):
        if game is None or record.get("game") == game:
            found = True
            yield line, record, hand
    if not found:
        raise ScatlabError(f"{source_name(file)} holds no hand of game {game}")


@click.command("replay")
@click.argument("file")
@click.option("--game", metavar="N", help="Show only the hands of this game.")
@skip_bad_option
@json_option
def command(file: str, game: str | None, skip_bad: bool, as_json: bool) -> None:
    """Check recorded hands against the rules, and tell the story of each.

    FILE holds records, as `scatlab run --record` writes them. Give - to read standard input.
    """
    chosen = None if game is None else values.whole(game, "--game", 0, values.MAX_SEED)
    records = _records(file, chosen, skip_bad)
    if as_json:
        _print_results(records, with_lines=skip_bad)
        return
    for index, refereed in enumerate(records):
        click.echo(("\n" if index else "") + "\n".join(story(*refereed)))
