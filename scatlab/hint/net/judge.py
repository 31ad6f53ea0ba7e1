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
from scatlab.hint.net.equity import value_moves
from scatlab.hint.net.inputs import THROWS
from scatlab.hint.net.layout import EQUITY, KEEP, MOVES, NETWORK, THOUGHT
from scatlab.hint.net.model import Model
from scatlab.hint.net.network import think

# What the kernel says of one lane. The throws are in the order of the view's cards.
ANSWER = np.dtype(
    [
        ("values", "f8", (MOVES,)),  # NaN where a move is not legal
        ("knock_safety", "f8"),
        ("points", "u1", (THROWS,)),  # the score that each throw leaves, in half points
        ("best_draw", "u1"),  # after a knock: the highest score that a draw from the stock could make
    ],
    align=True,
)
_WORK = np.dtype([("network", NETWORK), ("equity", EQUITY), ("values", "f8", (MOVES,)), ("answers", ANSWER, (LANES,))])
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
    knock_safety: float  # the chance that a knock now would lose no life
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
        answer.knock_safety = value_moves(work.equity, view, lane, thought, work.values)
        for move in range(MOVES):
            answer.values[thought.place[move] if move <= KEEP else move] = work.values[move]
        for throw in range(THROWS):
            answer.points[thought.place[throw]] = thought.points[throw]
        answer.best_draw = 0
        if view.knocker[lane] != NOBODY:
            for points in thought.draws:
                answer.best_draw = max(answer.best_draw, points)


class Judge:
    """For one thread at a time."""

    def __init__(self, model: Model) -> None:
        self._view = SingleView()
        self._work = new_record(_WORK)
        self._work["network"] = model.network
        self._work["equity"] = model.equity
        self._answers = self._work["answers"][0]
        self._kernel = COMPILED(address_of(_judge))
        self._addresses = (self._view.views.ctypes.data, self._work.ctypes.data)
        self._values = self._answers["values"][0]
        self._safety = self._answers["knock_safety"]

    def __call__(self, position: Position) -> Judgement:
        """Before a draw, the fourth throw stands for `pat` where that is legal, and else for throwing the take back."""
        self._view.show(position)
        self._kernel(*self._addresses)
        *throws, stock, knock = (None if math.isnan(value) else value for value in self._values.tolist())
        return Judgement(throws, stock, knock, self._safety.item(0), [None] * THROWS, None, None)

    def lanes(self, views: Array) -> Array:
        """An ANSWER for each acting lane of the engine's view."""
        self._kernel(views.ctypes.data, self._addresses[1])
        answers: Array = self._answers[views["acting"][0] != 0]
        return answers
