"""The loop that calls a user's function for each lane, compiled together with it."""

from collections.abc import Callable, Set
from types import FunctionType
from typing import Any

import numba
import numpy as np

from scatlab.agents.user import rows
from scatlab.agents.user.compiled.arguments import values_of
from scatlab.agents.user.compiled.order import sort_by_throw
from scatlab.agents.user.compiled.row import Row, RowRules
from scatlab.engine.intrinsics import intrinsic, record_at, stack_record
from scatlab.engine.layout import DRAWING, GAME_MEMORY, KNOCK, MAX_TURNS, NO_ACTION, PAT, STOCK, TAKE, VIEW
from scatlab.engine.masks import lanes_in

_as_view = record_at(VIEW)
_new_row = stack_record(rows.ROW)
_new_history = stack_record(np.dtype([("turns", "i1", (MAX_TURNS, 4))]))
PICKUP_WORDS = {"known", "picked_suits"}


@intrinsic
def _as_booleans(typing: Any, flags: Any) -> Any:
    """`flags.view(bool)` for an array of bytes, with nothing to compile."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return arguments[0]

    return numba.types.Array(numba.boolean, flags.ndim, flags.layout)(flags), build


def checked(function: FunctionType) -> Any:
    """Compiles a user's function so that it raises where Python would. It may also make arrays and lists."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(boundscheck=True, error_model="python", _nrt=True, forceinline=True, **options)(function)


def loop_over_lanes(function: Any, settings_type: np.dtype[Any], words: Set[str]) -> Callable[[Any, Any], None]:
    """`words` are all the names in the user's code. An array that it does not name is left empty."""
    as_settings = record_at(settings_type)
    reads_cards = "cards" in words
    reads_lives = "lives" in words or "next_seat" in words
    reads_pickups = not PICKUP_WORDS.isdisjoint(words)
    reads_history = "history" in words
    reads_memory = "memory" in words

    def play(view_pointer: Any, settings_pointer: Any) -> None:
        view = _as_view(view_pointer)
        arguments = values_of(as_settings(settings_pointer))
        rules = RowRules(*values_of(view.rules.by_key))
        drawing = view.phase == DRAWING
        throws = rows.new_throws()
        rows.score_throws(view, throws)
        # Two records: nothing indexes the first, so LLVM keeps it in registers and drops what is never read.
        table = _new_row()
        arrays = _new_row()
        arrays.next_seat = 0
        history = _new_history().turns
        lanes = lanes_in(view.acting)
        if not drawing:
            sort_by_throw(lanes, view, throws)
        for lane in lanes:
            rows.fill_table(table, view, lane)
            rows.fill_choices(arrays, view, lane, throws)
            if reads_cards:
                rows.fill_cards(arrays, view, lane)
            if reads_lives:
                rows.fill_lives(arrays, view, lane)
            if reads_pickups:
                rows.fill_pickups(arrays, view, lane)
            if reads_history:
                rows.fill_history(history, view, lane)
            if reads_memory:
                rows.fill_memory(arrays, view, lane)
            row = Row(
                drawing,
                numba.int64(view.seat),
                rules,
                arrays.score,
                table.took,
                table.top,
                table.upcard,
                table.turn,
                table.players,
                table.dealer,
                table.knocker,
                arrays.next_seat,
                table.stock_size,
                table.random,
                arrays.cards[: 4 * reads_cards],
                arrays.kept,
                _as_booleans(arrays.legal),
                arrays.lives[: view.seats * reads_lives],
                arrays.known[: view.seats * reads_pickups],
                _as_booleans(arrays.picked_suits[: view.seats * reads_pickups]),
                history[: view.turn[lane] * reads_history],
                arrays.memory[: GAME_MEMORY * reads_memory],
                STOCK,
                TAKE,
                KNOCK,
                PAT,
            )
            row_and_arguments = (row,) + arguments  # noqa: RUF005 (numba cannot unpack here)
            move = NO_ACTION
            try:
                answer = function(*row_and_arguments)
                if answer is not None and 0 <= answer < NO_ACTION and answer == int(answer):
                    move = int(answer)
            except Exception:
                pass  # Python finds out what was raised, and where, by asking again
            view.move[lane] = move
            if reads_memory and move != NO_ACTION:
                rows.store_memory(arrays, view, lane)

    return play
