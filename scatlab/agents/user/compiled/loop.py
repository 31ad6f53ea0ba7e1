"""The loop that calls a user's function for each lane, compiled together with it."""

from collections.abc import Callable, Set
from typing import Any

import numba
import numpy as np
from numba.core import cgutils
from numba.cpython import randomimpl

from scatlab.agents.user import rows
from scatlab.agents.user.compiled.row import Row, RowRules, values_of
from scatlab.agents.user.dice import seed_dice, seed_of
from scatlab.engine.intrinsics import intrinsic, record_at, stack_record
from scatlab.engine.jit import inline
from scatlab.engine.layout import (
    DRAWING,
    GAME_MEMORY,
    KNOCK,
    MAX_TURNS,
    NO_ACTION,
    PAT,
    STOCK,
    TAKE,
    VIEW,
    Array,
    Record,
)
from scatlab.engine.masks import lanes_in

_as_view = record_at(VIEW)
_new_row = stack_record(rows.ROW)
_new_history = stack_record(np.dtype([("turns", "i1", (MAX_TURNS, 4))]))
_DICE_BYTES = 2600
_new_dice_room = stack_record(np.dtype([("states", "u1", (2 * _DICE_BYTES,))]))
_seed_of = inline(seed_of)
_seed_dice = inline(seed_dice)
PICKUP_WORDS = {"known", "picked_suits"}


@intrinsic
def _as_booleans(typing: Any, flags: Any) -> Any:
    """`flags.view(bool)` for an array of bytes, with nothing to compile."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return arguments[0]

    return numba.types.Array(numba.boolean, flags.ndim, flags.layout)(flags), build


@intrinsic
def _copy_dice(typing: Any, room: Any, back: Any) -> Any:
    """Copies the states of numba's `random` and `np.random` for this thread into a record, or `back` from it."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        size = context.get_abi_sizeof(randomimpl.rnd_state_t)
        assert size <= _DICE_BYTES
        for place, name in enumerate(("py", "np")):
            state = builder.bitcast(randomimpl.get_state_ptr(context, builder, name), cgutils.voidptr_t)
            saved = cgutils.pointer_add(builder, arguments[0], place * _DICE_BYTES, cgutils.voidptr_t)
            target = builder.select(arguments[1], state, saved)
            source = builder.select(arguments[1], saved, state)
            cgutils.raw_memcpy(builder, target, source, cgutils.intp_t(size), 1)
        return context.get_dummy_value()

    return numba.types.none(room, numba.boolean), build


@inline
def _leave_dice(number: int) -> None:
    """Stands in where the agent throws no dice, so that none of that code is compiled."""


def loop_over_lanes(
    function: Any, settings_type: np.dtype[Any], words: Set[str], throws_dice: bool, variant: str
) -> Callable[[Any, Any], None]:
    """`words` are all the names in the user's code. An array that it does not name is left empty."""
    as_settings = record_at(settings_type)
    reads_cards = "cards" in words
    reads_lives = "lives" in words or "next_seat" in words
    reads_pickups = not PICKUP_WORDS.isdisjoint(words)
    reads_history = "history" in words
    reads_memory = "memory" in words
    seed = _seed_dice if throws_dice else _leave_dice

    def attempt(row_and_arguments: Any) -> int:
        """A function of its own: under Python 3.14, numba let exceptions out of a `try` inside the loop."""
        try:
            answer = function(*row_and_arguments)
        except Exception:
            return NO_ACTION  # Python finds out what was raised, and where, by asking again
        if answer is not None and 0 <= answer < NO_ACTION and answer == int(answer):
            return int(answer)
        return NO_ACTION

    attempt.__qualname__ = f"attempt_{variant}"  # cached code is linked by name
    checked_move = inline(attempt)

    def answer_all(view: Record, lanes: Array, throws: Record, arguments: Any, drawing: bool) -> None:
        rules = RowRules(*values_of(view.rules.by_key))
        # Two records: nothing indexes the first, so LLVM keeps it in registers and drops what is never read.
        table = _new_row()
        arrays = _new_row()
        arrays.next_seat = 0
        history = _new_history().turns
        for lane in lanes:
            rows.fill_table(table, view, lane)
            rows.fill_choices(arrays, view, lane, throws, drawing)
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
            seed(_seed_of(table.random))
            move = checked_move(row_and_arguments)
            view.move[lane] = move
            if reads_memory and move != NO_ACTION:
                rows.store_memory(arrays, view, lane)

    answer_all.__qualname__ = f"answer_{variant}"
    answer_lanes = inline(answer_all)

    def play(view_pointer: Any, settings_pointer: Any) -> None:
        view = _as_view(view_pointer)
        arguments = values_of(as_settings(settings_pointer))
        throws = rows.new_throws()
        rows.score_throws(view, throws)
        lanes = lanes_in(view.acting)
        users_dice = _new_dice_room()
        if throws_dice:
            _copy_dice(users_dice, False)
        # A copy of the loop for each phase leaves so little in it that LLVM turns most branches into selections.
        if view.phase == DRAWING:
            answer_lanes(view, lanes, throws, arguments, True)
        else:
            answer_lanes(view, lanes, throws, arguments, False)
        if throws_dice:
            _copy_dice(users_dice, True)

    play.__qualname__ = f"play_{variant}"
    return play
