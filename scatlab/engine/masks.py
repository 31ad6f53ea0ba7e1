"""Visits the lanes that a mask picks out, for work that cannot be done in all lanes at once."""

import numpy as np

from scatlab.engine.intrinsics import count_bits, mask_bits, stack_record, store_word, u64
from scatlab.engine.jit import inline, macro
from scatlab.engine.layout import LANES, Array, Record, per_lane

# A mask on the caller's stack: `new_mask().lanes` has a byte for each lane, and any byte but 0 picks the lane.
new_mask = stack_record(np.dtype(per_lane("lanes")))
# Lanes are listed eight at a time, so the list needs room past the last.
_new_list = stack_record(np.dtype([("lanes", "u1", (LANES + 8,))]))

# For each value of a byte, the numbers of its set bits, as the bytes of one word.
_SET_BITS = np.array(
    [int.from_bytes(bytes(bit for bit in range(8) if byte >> bit & 1), "little") for byte in range(256)], "u8"
)
_EVERY_BYTE = 0x0101010101010101


@inline
def _list_lanes(mask: Array, room: Record) -> int:
    """No branch depends on the mask, so the processor mispredicts only the end of the loop over the list."""
    count = u64(0)
    for block in range(0, LANES, 64):
        bits = mask_bits(mask, block)
        for offset in range(0, 64, 8):
            eight = bits >> u64(offset) & u64(255)
            store_word(room.lanes, count, _SET_BITS[eight] + u64(block + offset) * u64(_EVERY_BYTE))
            count += count_bits(eight)
    return count


@macro
def lanes_in(mask: Array) -> Array:
    """The lanes whose byte in the mask is not 0, in order. The array is on the caller's stack."""
    room = _new_list()
    return room.lanes[: _list_lanes(mask, room)]  # type: ignore[no-any-return]
