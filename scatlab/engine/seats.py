"""Seat numbers for indexing rows of lanes.

The bounds change no value. They let LLVM see that a seat's rows overlap no other field, which it would otherwise test
before every loop.
"""

from scatlab.engine.intrinsics import u8
from scatlab.engine.jit import inline
from scatlab.engine.layout import SEATS, Record


@inline
def seat_to_move(view: Record) -> int:
    return min(u8(view.seat), u8(SEATS - 1))


@inline
def seat_count(view: Record) -> int:
    return min(u8(view.seats), u8(SEATS))
