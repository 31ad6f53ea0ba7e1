"""For the parts that watch the next player. Who that is differs from lane to lane, as seats go out."""

import numpy as np

from scatlab.engine.intrinsics import pick, stack_record, u8
from scatlab.engine.jit import inline
from scatlab.engine.layout import LANES, SEATS, Record, per_lane

# Room on the caller's stack: the next player's seat, and its rows of the view's `picked_suits` and `known`.
new_next_player = stack_record(np.dtype([*per_lane("seat picked_suits"), *per_lane("known", 3)]))


@inline
def _seat_after(view: Record, distance: int) -> int:
    seat = u8(view.seat + distance)
    return min(pick(seat < view.seats, seat, seat - view.seats), u8(SEATS - 1))


@inline
def _if_in(lives: int, theirs: int, otherwise: int) -> int:
    """In bits, since LLVM would turn a `pick` between two loads into a branch."""
    every_bit = pick(lives, 255, 0)
    return u8(otherwise ^ u8(u8(theirs ^ otherwise) & every_bit))


@inline
def find_picked_suits(view: Record, next_player: Record) -> None:
    """Fills `picked_suits`. It goes from the farthest seat to the nearest, so the nearest that is still in wins."""
    for lane in range(LANES):
        next_player.picked_suits[lane] = 0
    for distance in range(view.seats - 1, 0, -1):
        seat = _seat_after(view, distance)
        for lane in range(LANES):
            suits = view.picked_suits[seat, lane]
            next_player.picked_suits[lane] = _if_in(view.lives[seat, lane], suits, next_player.picked_suits[lane])


@inline
def find_known_cards(view: Record, next_player: Record) -> None:
    """Fills `seat` and `known`, in the same way."""
    known = next_player.known
    for lane in range(LANES):
        next_player.seat[lane] = 0
        known[0, lane] = 0
        known[1, lane] = 0
        known[2, lane] = 0
    for distance in range(view.seats - 1, 0, -1):
        seat = _seat_after(view, distance)
        for lane in range(LANES):
            lives = view.lives[seat, lane]
            next_player.seat[lane] = _if_in(lives, seat, next_player.seat[lane])
            known[0, lane] = _if_in(lives, view.known[seat, 0, lane], known[0, lane])
            known[1, lane] = _if_in(lives, view.known[seat, 1, lane], known[1, lane])
            known[2, lane] = _if_in(lives, view.known[seat, 2, lane], known[2, lane])
