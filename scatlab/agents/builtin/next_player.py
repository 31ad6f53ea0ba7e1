"""For the parts that watch the next player. Who that is differs from lane to lane, as seats go out.

Each function goes from the farthest seat to the nearest, so that the nearest that is still in has the last word.
"""

from scatlab.engine.intrinsics import u8
from scatlab.engine.jit import inline
from scatlab.engine.layout import Record
from scatlab.engine.vectors import Block, Vector, full, where


@inline
def _seat_after(view: Record, distance: int) -> int:
    seat = int(view.seat + distance)
    return u8(seat if seat < view.seats else seat - view.seats)


@inline
def next_players_suits(view: Record, block: Block) -> Vector:
    """Its `picked_suits`."""
    suits = full(0)
    for distance in range(view.seats - 1, 0, -1):
        seat = _seat_after(view, distance)
        suits = where(view.lives[seat][block] == 0, suits, view.picked_suits[seat][block])
    return suits


@inline
def next_players_cards(view: Record, block: Block) -> tuple[Vector, Vector, Vector, Vector]:
    """Its seat, and then its three `known` cards."""
    next_seat = highest = middle = lowest = full(0)
    for distance in range(view.seats - 1, 0, -1):
        seat = _seat_after(view, distance)
        is_out = view.lives[seat][block] == 0
        known = view.known[seat]
        next_seat = where(is_out, next_seat, seat)
        highest = where(is_out, highest, known[0][block])
        middle = where(is_out, middle, known[1][block])
        lowest = where(is_out, lowest, known[2][block])
    return next_seat, highest, middle, lowest
