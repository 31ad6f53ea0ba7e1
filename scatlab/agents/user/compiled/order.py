"""Puts lanes with like throws next to each other, before a user's function is called for each.

Nearly every agent looks for the throw that keeps the most, and most of that time would go on branches that the
processor guessed wrong. In this order they go the same way many times running. Lanes are separate games, so no move
changes.
"""

import numpy as np

from scatlab.engine.intrinsics import pick, stack_record, u8
from scatlab.engine.jit import inline
from scatlab.engine.layout import LANES, Array, Record, per_lane

_KINDS = 16
_new_room = stack_record(np.dtype([*per_lane("kinds lanes ranks"), ("counts", "u4", (_KINDS,))], align=True))


@inline
def sort_by_throw(lanes: Array, view: Record, throws: Record) -> None:
    """A counting sort, by how each throw compares with those before it."""
    room = _new_room()
    for lane in range(LANES):
        first = throws.points[0, lane]
        best_of_two = max(first, throws.points[1, lane])
        best = max(best_of_two, throws.points[2, lane])
        among_held = u8(pick(best > best_of_two, 2, 0) | u8(best_of_two > first))
        of_drawn = u8(pick(view.may_throw_drawn[lane], 8, 0) | pick(view.points[lane] > best, 4, 0))
        room.kinds[lane] = among_held | of_drawn
    for kind in range(_KINDS):
        room.counts[kind] = 0
    for place, lane in enumerate(lanes):
        kind = room.kinds[lane]
        room.lanes[place] = lane
        room.ranks[place] = room.counts[kind]
        room.counts[kind] += 1
    # From here, `counts` holds where each kind starts.
    start = 0
    for kind in range(_KINDS):
        count = room.counts[kind]
        room.counts[kind] = start
        start += count
    for place in range(len(lanes)):
        lane = room.lanes[place]
        lanes[room.counts[room.kinds[lane]] + room.ranks[place]] = lane
