"""Grades the moves of a finished hand. Each is judged from what its seat could see, so luck plays no part."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from scatlab.game.position import Position
from scatlab.game.referee import Hand
from scatlab.hint.advice.advisor import Advisor, written_chance

# Each grade, and the cost from which it is given, in points of the chance of winning.
GRADES = {"blunder": 3.0, "mistake": 1.0, "inaccuracy": 0.3, "good": 0.0}
BEST = "best"


class GradedMove(NamedTuple):
    turn: int  # from 1, counting every seat's turns
    seat: int
    position: Position
    move: str
    better: str  # the Hint's move, which is `move` if that was best
    cost: float  # in points of the chance of winning
    grade: str
    reason: str  # for the Hint's move
    note: str | None = None  # if the model was not calibrated for the table


def moves_of(finished: Hand) -> Iterator[tuple[Hand, str]]:
    """Each move, with the hand as it stood just before. A draw and its throw are two moves. The hand is reused."""
    hand = finished.restarted()
    for turn in finished.turns:
        yield hand, turn.action
        hand.act(turn.action, turn.card)
        if turn.throw is not None:
            yield hand, f"throw {turn.throw}"
            hand.throw(turn.throw)


def _graded(position: Position, move: str, hint: Advisor, reasons: bool) -> GradedMove:
    options, facts = hint.rank(position)
    best = options[0]
    played = next(option for option in options if option.move == move)
    cost = round(100 * (written_chance(best.value) - written_chance(played.value)), 2)
    grade = BEST if played is best else next(word for word, least in GRADES.items() if cost >= least)
    return GradedMove(
        turn=len(position.turns) + 1,
        seat=position.seat,
        position=position,
        move=move,
        better=best.move,
        cost=cost,
        grade=grade,
        reason=hint.answer(position, options, facts)["reason"] if reasons else "",
        note=hint.note(position.rules, position.players),
    )


def review_hand(
    hand: Hand, hint: Advisor, seats: Collection[int] | None = None, *, reasons: bool = True
) -> list[GradedMove]:
    """The moves of these seats, or of all, in order of play. It is quicker without `reasons`."""
    return [
        _graded(before.position(), move, hint, reasons)
        for before, move in moves_of(hand)
        if seats is None or before.seat in seats
    ]
