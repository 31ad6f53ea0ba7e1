"""Values every legal move of one position, by the code that plays in tournaments."""

import math
from typing import Any, NamedTuple

import numpy as np

from scatlab.engine.intrinsics import record_at, stack_record
from scatlab.engine.jit import address_of
from scatlab.engine.lanes import COMPILED
from scatlab.engine.layout import VIEW, new_record
from scatlab.engine.positions import SingleView
from scatlab.game.position import Position
from scatlab.hint.net.equity import value_moves
from scatlab.hint.net.layout import KEEP, MOVES, NETWORK, STANDING, THOUGHT
from scatlab.hint.net.model import Model
from scatlab.hint.net.network import think

# The kernel reads the model, and writes `answer`: by move, the view's card places first; then _SAFETY.
_SAFETY = MOVES
_DESK = np.dtype(
    [("network", NETWORK), ("standing", STANDING), ("values", "f8", (MOVES,)), ("answer", "f8", (MOVES + 1,))]
)
_as_view = record_at(VIEW)
_as_desk = record_at(_DESK)
_new_thought = stack_record(THOUGHT)


class Judgement(NamedTuple):
    """Chances of winning the game, or None for a move that is not legal.

    They are not clipped to 0..1, so that they always sort as the agent chooses: the highest is its move.
    """

    throws: list[float | None]  # the three held, then the card drawn; before a draw, "take, and throw this"
    stock: float | None
    knock: float | None
    knock_safety: float  # the chance that a knock now would lose no life


def _judge(view_pointer: Any, desk_pointer: Any) -> None:
    view = _as_view(view_pointer)
    desk = _as_desk(desk_pointer)
    thought = _new_thought()
    think(view, 0, desk.network, thought)
    desk.answer[_SAFETY] = value_moves(desk.standing, view, 0, thought, desk.values)
    for move in range(MOVES):
        desk.answer[thought.place[move] if move <= KEEP else move] = desk.values[move]


class Judge:
    """For one thread at a time."""

    def __init__(self, model: Model) -> None:
        self._view = SingleView()
        self._desk = new_record(_DESK)
        self._kernel = COMPILED(address_of(_judge))
        self._desk["network"] = model.network
        self._desk["standing"] = model.standing
        self._answer = self._desk["answer"][0]
        self._addresses = (self._view.views.ctypes.data, self._desk.ctypes.data)

    def __call__(self, position: Position) -> Judgement:
        """Before a draw, the fourth throw stands for `pat` where that is legal, and else for throwing the take back."""
        self._view.show(position)
        self._kernel(*self._addresses)
        *throws, stock, knock, safety = self._answer.tolist()
        *throws, stock, knock = (None if math.isnan(value) else value for value in (*throws, stock, knock))
        return Judgement(throws, stock, knock, safety)
