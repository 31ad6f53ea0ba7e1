"""Grades the moves of finished hands. Each is judged from what its seat could see, so luck plays no part."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from scatlab import values
from scatlab.errors import ScatlabError, shown
from scatlab.files import PathLike, source_name
from scatlab.game.position import Position
from scatlab.game.record_files import read_records
from scatlab.game.referee import Hand
from scatlab.game.rules import MAX_SEATS
from scatlab.hint.advice.advisor import Advisor
from scatlab.hint.net.model import ModelLike

if TYPE_CHECKING:
    import pandas as pd

# Each grade, and the cost in points of win chance from which it is given.
GRADES = {"blunder": 3.0, "mistake": 1.0, "inaccuracy": 0.3, "good": 0.0}
BEST = "best"


class GradedMove(NamedTuple):
    turn: int  # from 1, counting every seat's turns
    seat: int
    position: Position
    move: str
    better: str  # the Hint's move, which is `move` if that was best
    cost: float  # in points of win chance
    grade: str
    reason: str  # for the Hint's move
    note: str | None = None  # if the model was not calibrated for the table


class ReviewRow(NamedTuple):
    """A graded move, with its place in a file."""

    line: int
    game: Any
    number: Any
    turn: int
    seat: int
    agent: str | None
    hand: list[str]
    top: str | None  # before a draw
    drawn: str | None  # after one
    move: str
    better: str
    cost: float
    grade: str
    reason: str
    note: str | None


def _graded(hand: Hand, move: str, hint: Advisor) -> GradedMove:
    position = hand.position()
    answer = hint.advise(position)
    chances = {option["move"]: option["value"] for option in answer["options"]}
    better = answer["move"]
    cost = round(100 * (chances[better] - chances[move]), 2)
    grade = BEST if move == better else next(word for word, least in GRADES.items() if cost >= least)
    turn = len(hand.turns) + 1
    return GradedMove(turn, hand.seat, position, move, better, cost, grade, answer["reason"], answer.get("note"))


def review_hand(hand: Hand, hint: Advisor, seats: Collection[int] | None = None) -> list[GradedMove]:
    """The moves of these seats, or of all, in order of play. A draw and its throw are two moves."""
    again = hand.restarted()
    moves = []
    for turn in hand.turns:
        wanted = seats is None or turn.seat in seats
        if wanted:
            moves.append(_graded(again, turn.action, hint))
        again.act(turn.action, turn.card)
        if turn.throw is not None:
            if wanted:
                moves.append(_graded(again, f"throw {turn.throw}", hint))
            again.throw(turn.throw)
    return moves


def review_file(path: PathLike, hint: Advisor, seat: int | str | None, agent: str | None) -> Iterator[ReviewRow]:
    """The moves in the file's order, of only this seat and this agent if they are given."""
    chosen = None if seat is None else values.whole(seat, "seat", 0, MAX_SEATS - 1)
    found = False
    for line, record, hand in read_records(path):
        names = [None if name is None else str(name) for name in record.get("agents") or [None] * len(hand.lives)]
        still_in = [each for each, lives in enumerate(hand.lives) if lives]
        seats = [each for each in still_in if chosen in (None, each) and agent in (None, names[each])]
        found |= bool(seats)
        for turn, mover, position, *verdict in review_hand(hand, hint, seats):
            top, drawn = (None, str(position.drawn.card)) if position.drawn else (str(position.pile[-1]), None)
            place = (line, record.get("game"), record.get("number"), turn, mover, names[mover])
            yield ReviewRow._make((*place, [str(card) for card in position.hand], top, drawn, *verdict))
    if not found:
        who = [f"agent {shown(agent)}"] * (agent is not None) + [f"seat {chosen}"] * (chosen is not None)
        raise ScatlabError(f"{' in '.join(who)} plays in no hand of {source_name(path)}")


def review(
    path: PathLike, *, seat: int | None = None, agent: str | None = None, model: ModelLike = None
) -> "pd.DataFrame":
    """A row for each move in a file of records, the costliest first. `cost` is in points of win chance."""
    import pandas as pd

    rows = sorted(review_file(path, Advisor(model), seat, agent), key=lambda row: -row.cost)
    return pd.DataFrame(rows, columns=ReviewRow._fields).assign(hand=[" ".join(row.hand) for row in rows])
