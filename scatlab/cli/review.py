from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from heapq import nlargest
from operator import attrgetter
from typing import TYPE_CHECKING

import click

from scatlab.cli.options import json_option, model_option, print_json, tell
from scatlab.game.cards import parse_card, parse_cards, symbols
from scatlab.game.story import place_in_file, seat_name
from scatlab.hint.advice.phrases import move_in_words

if TYPE_CHECKING:
    from scatlab.hint.advice.reviews import ReviewRow

SHOWN = 10
_cost = attrgetter("cost")


class _Totals:
    """By player, counted as the moves go by, so that a long file need not be held."""

    def __init__(self) -> None:
        self.grades: dict[str, Counter[str]] = defaultdict(Counter)
        self.costs: dict[str, float] = defaultdict(float)
        self.notes: dict[str | None, None] = {}

    def counting(self, rows: Iterable["ReviewRow"]) -> Iterator["ReviewRow"]:
        for row in rows:
            name = seat_name(row.seat, row.agent)
            self.grades[name][row.grade] += 1
            self.costs[name] += row.cost
            self.notes[row.note] = None
            yield row

    def lines(self, words: list[str]) -> Iterator[str]:
        width = max(map(len, self.grades))
        yield f"{'':{width}}  {'  '.join(f'{word:>7}' for word in words)}  cost a move"
        for name, grades in sorted(self.grades.items()):
            counts = "  ".join(f"{grades[word]:{max(7, len(word))},}" for word in words)
            yield f"{name:{width}}  {counts}  {self.costs[name] / grades.total():11.2f}"


def _mistake(row: "ReviewRow") -> str:
    top = parse_card(row.top) if row.top else None
    seen = f"top discard {top.symbol}" if top else f"drew {parse_card(row.drawn).symbol}"
    return (
        f"{row.grade.capitalize()}, {row.cost:.2f} points. {place_in_file(row.line, row.game, row.number)}, "
        f"turn {row.turn}, {seat_name(row.seat, row.agent)}\n"
        f"  Held {symbols(parse_cards(row.hand))}, {seen}. Played: {move_in_words(row.move, top)}.\n"
        f"  Better: {row.reason}\n"
    )


@click.command("review")
@click.argument("file")
@click.option("--seat", metavar="N", help="Grade only this seat’s moves. Seats count from 0.")
@click.option("--agent", metavar="AGENT", help="Grade only this agent’s moves, wherever it sits.")
@click.option(
    "--worst", type=click.IntRange(1), metavar="N", help=f"Show so many moves.  [default: {SHOWN}; with --json, all]"
)
@model_option
@json_option
def command(
    file: str, seat: str | None, agent: str | None, worst: int | None, model: str | None, as_json: bool
) -> None:
    """Grade each move of recorded hands, the worst mistakes first.

    FILE holds records, as `scatlab run --record` writes them; - is standard input. A move is judged by what its seat
    could see, and its cost is in points of the chance of winning the game.
    """
    from scatlab.hint.advice.advisor import Advisor
    from scatlab.hint.advice.reviews import BEST, GRADES, review_file

    totals = _Totals()
    rows = totals.counting(review_file(file, Advisor(model), seat, agent))
    if as_json:
        chosen = nlargest(worst, rows, key=_cost) if worst else sorted(rows, key=_cost, reverse=True)
        print_json([row._asdict() for row in chosen])
    else:
        mistakes = nlargest(worst or SHOWN, (row for row in rows if row.grade != BEST), key=_cost)
        for row in mistakes:
            click.echo(_mistake(row))
        if not totals.grades:
            click.echo("There is no move to grade.")
        else:
            click.echo("" if mistakes else "Every move was the Hint’s own.\n\n", nl=False)
            click.echo("\n".join(totals.lines([BEST, *reversed(GRADES)])))
    for note in filter(None, totals.notes):
        tell(note)
