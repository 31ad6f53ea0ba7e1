"""Values every legal move of one position, by the code that plays in tournaments."""

import math
from typing import Any, NamedTuple

import numpy as np

from scatlab.engine.intrinsics import record_at, stack_record
from scatlab.engine.jit import address_of
from scatlab.engine.lanes import COMPILED
from scatlab.engine.layout import LANES, NOBODY, VIEW, Array, new_record
from scatlab.engine.positions import SingleView
from scatlab.game.position import Position
from scatlab.hint.net.inputs import THROWS
from scatlab.hint.net.layout import KEEP, MOVES, NETWORK, THOUGHT
from scatlab.hint.net.model import Model
from scatlab.hint.net.network import think, value_moves

# What the kernel says of one lane. The throws are in the order of the view's cards.
ANSWER = np.dtype(
    [
        ("values", "f8", (MOVES,)),  # NaN where a move is not legal
        ("risks", "f8", (MOVES,)),  # also NaN for an older model
        ("points", "u1", (THROWS,)),  # the score that each throw leaves, in half points
        ("best_draw", "u1"),  # after a knock: the highest score that a draw from the stock could make
    ],
    align=True,
)
_WORK = np.dtype([("network", NETWORK), ("answers", ANSWER, (LANES,))])
_as_view = record_at(VIEW)
_as_work = record_at(_WORK)
_new_thought = stack_record(THOUGHT)


class Judgement(NamedTuple):
    """Chances of winning the game, or None for a move that is not legal.

    They are not clipped to 0..1, so that they always sort as the agent chooses: the highest is its move.
    """

    throws: list[float | None]  # the three held, then the card drawn; before a draw, "take, and throw this"
    stock: float | None
    knock: float | None
    # The chance of losing a life in this hand after each move. An older model cannot say.
    throw_risks: list[float | None]
    stock_risk: float | None
    knock_risk: float | None


def _judge(view_pointer: Any, work_pointer: Any) -> None:
    view = _as_view(view_pointer)
    work = _as_work(work_pointer)
    thought = _new_thought()
    for lane in range(LANES):
        if not view.acting[lane]:
            continue
        answer = work.answers[lane]
        think(view, lane, work.network, thought)
        value_moves(view, lane, work.network, thought)
        for move in range(MOVES):
            place = thought.place[move] if move <= KEEP else move
            answer.values[place] = thought.values[move]
            answer.risks[place] = thought.risks[move]
        for throw in range(THROWS):
            answer.points[thought.place[throw]] = thought.points[throw]
        answer.best_draw = 0
        if view.knocker[lane] != NOBODY:
            for points in thought.draws:
                answer.best_draw = max(answer.best_draw, points)


def _known(numbers: Array) -> list[float | None]:
    return [None if math.isnan(number) else number for number in numbers.tolist()]


class Judge:
    """For one thread at a time."""

    def __init__(self, model: Model) -> None:
        self._view = SingleView()
        self._work = new_record(_WORK)
        self._work["network"] = model.network
        self._answers = self._work["answers"][0]
        self._kernel = COMPILED(address_of(_judge))
        self._addresses = (self._view.views.ctypes.data, self._work.ctypes.data)
        self._values = self._answers["values"][0]
        self._risks = self._answers["risks"][0]

    def __call__(self, position: Position) -> Judgement:
        """Before a draw, the fourth throw stands for `pat` where that is legal, and else for throwing the take back."""
        self._view.show(position)
        self._kernel(*self._addresses)
        *throws, stock, knock = _known(self._values)
        *throw_risks, stock_risk, knock_risk = _known(self._risks)
        return Judgement(throws, stock, knock, throw_risks, stock_risk, knock_risk)

    def lanes(self, views: Array) -> Array:
        """An ANSWER for each acting lane of the engine's view."""
        self._kernel(views.ctypes.data, self._addresses[1])
        answers: Array = self._answers[views["acting"][0] != 0]
        return answers
