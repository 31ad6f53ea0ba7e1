"""Copies a position into lanes of its own, and plays each copy to the end of its hand.

Training, `whatif` and the searching players all measure a move in this way. Copies made with the same key share the
cards that the other players will draw, so most of the luck cancels in the difference between two moves.
"""

from collections.abc import Sequence

import numpy as np

from scatlab.engine.dealing import draw
from scatlab.engine.intrinsics import copy_64, stack_record, u64
from scatlab.engine.jit import inline, kernel
from scatlab.engine.lanes import Lanes, Policy
from scatlab.engine.layout import LANES, NO_ACTION, SEATS, STATE, VACANT, VIEW, WATCH_HISTORY, Array, Record
from scatlab.game.rules import Rules

# Play does not depend on these fields, so they are not copied.
_BOOKKEEPING = ("counts", "dealt", "lost", "lives_before", "place", "agents", "order", "ahead", "from_stock")
_new_order = stack_record(np.dtype([("places", "u1", (64,))]))


def _byte_rows() -> tuple[Array, Array]:
    """The offset in STATE of each array of bytes over lanes that play depends on, and how many a table needs.

    The rows of later seats come last, so a table of n seats needs only the first `needed[n]` rows.
    """
    rows = []
    for dtype, base in ((STATE, 0), (VIEW, dict(STATE.fields or {})["seen"][1])):
        for name, (field, offset, *_) in (dtype.fields or {}).items():
            if field.shape[-1:] != (LANES,) or field.base.itemsize != 1 or name in _BOOKKEEPING:
                continue
            bytes_a_seat = field.itemsize // SEATS if field.shape[0] == SEATS else field.itemsize
            rows += [(start // bytes_a_seat, base + offset + start) for start in range(0, field.itemsize, LANES)]
    seats, offsets = np.array(sorted(rows), "u8").T
    return offsets.copy(), seats.searchsorted(np.arange(SEATS + 1))


_BYTE_ROWS, _ROWS_NEEDED = _byte_rows()


class Copies(Lanes):
    """Lanes that deal no cards of their own. Compiled code fills them with `clear_copies` and `add_copy`."""

    def __init__(self, rules: Rules, policies: Sequence[Policy]) -> None:
        """`policies` are by seat."""
        super().__init__(rules, 0)
        self.seat(policies, np.zeros(0), np.zeros((1, len(policies) + 1)))
        self.state["one_hand"] = True

    def finish_hands(self) -> None:
        """Plays on from the move written in each copy. Afterwards the view's `lives` are those after the hand."""
        for _ in self.play():
            pass


@inline
def clear_copies(source: Record, copies: Record) -> None:
    """Empties the copies' lanes, and has them wait for the same seat's move as the source does."""
    copies.stage = source.stage
    copies.seen.seat = source.seen.seat
    copies.seen.phase = source.seen.phase
    copies.running = 0
    for lane in range(LANES):
        copies.status[lane] = VACANT
        copies.action[lane] = NO_ACTION
        copies.seen.acting[lane] = 0


@inline
def _stack_stock(source: Record, lane: int, copies: Record, copy: int, skips_a_card: bool) -> None:
    """Gives the copy the source's stock. To skip a card, the one that would come up first is moved to come up last."""
    if not skips_a_card:
        copy_64(copies.stock[copy], source.stock[lane])
        return
    # Drawing from a stock of place numbers shows the order in which the places will come up.
    size = source.seen.stock_size[lane]
    places = _new_order().places
    for place in range(64):
        copies.stock[copy, place] = place
    for step in range(size):
        places[step] = draw(copies, copy)
    places[size] = places[0]
    for step in range(size):
        copies.stock[copy, places[step]] = source.stock[lane, places[step + 1]]
    copies.seen.stock_size[copy] = size


@kernel
def add_copy(source_states: Array, lane: int, copy_states: Array, key: int, skips_a_card: bool) -> int:
    """Copies a lane into the first free one, and returns that. The caller writes the copy's move.

    `key` fixes the order of the stock. A copy whose seat starts its turn without drawing from the stock should skip a
    card, so that the other players draw the same cards as in the copy where it does draw.
    """
    source = source_states[0]
    copies = copy_states[0]
    copy = u64(copies.running)
    copies.running += 1
    source_bytes = source_states.view(np.uint8)
    copy_bytes = copy_states.view(np.uint8)
    for row in _BYTE_ROWS[: _ROWS_NEEDED[source.seen.seats]]:
        copy_bytes[row + copy] = source_bytes[row + u64(lane)]
    copies.seen.turn[copy] = source.seen.turn[lane]
    copies.seen.noise[copy] = source.seen.noise[lane]
    if copies.watch >= WATCH_HISTORY:
        for turn in range(source.seen.turn[lane]):
            for column in range(4):
                copies.seen.history[copy, turn, column] = source.seen.history[lane, turn, column]
    copies.stock_key[copy] = key
    _stack_stock(source, lane, copies, copy, skips_a_card)
    return copy
