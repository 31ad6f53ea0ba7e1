"""Spares a costly policy from answering the same question twice.

Copies of one position with every hand known differ only in the order of the stock. So for the first turns, many of them
show a seat the very same cards and history.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from scatlab.engine.dealing import mix
from scatlab.engine.intrinsics import call, record_at, stack_record, u64
from scatlab.engine.jit import address_of, inline
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import LANES, VIEW, WATCH_HISTORY, Record, per_lane
from scatlab.engine.masks import lanes_in

_SLOTS = 4 * LANES
_EMPTY = LANES
_INNER = np.dtype([("address", "u8"), ("settings", "u8")])
_as_view = record_at(VIEW)
_as_inner = record_at(_INNER)
# A hash table of lanes, each lane's hash, and the first lane that has the same.
_new_table = stack_record(np.dtype([*per_lane("hashes", kind="u8"), *per_lane("first"), ("slots", "u2", (_SLOTS,))]))


@inline
def _hash_of(view: Record, lane: int) -> int:
    """Among copies of one position, the rest of the view follows from these."""
    own = u64(view.memory[lane]) << u64(8) | u64(view.took[lane])
    for place in range(4):
        own = own << u64(8) | u64(view.cards[place, lane])
    key = mix(own, 1)
    for turn in range(view.turn[lane]):
        public = u64(0)
        for column in range(4):
            public = public << u64(8) | u64(view.history[lane, turn, column])
        key = mix(key, public)
    return key


def _play(view_pointer: Any, inner_pointer: Any) -> None:
    view = _as_view(view_pointer)
    inner = _as_inner(inner_pointer)
    table = _new_table()
    for empty in range(_SLOTS):
        table.slots[empty] = _EMPTY
    lanes = lanes_in(view.acting)
    for lane in lanes:
        table.hashes[lane] = _hash_of(view, lane)
        slot = table.hashes[lane] % u64(_SLOTS)
        while table.slots[slot] != _EMPTY and table.hashes[table.slots[slot]] != table.hashes[lane]:
            slot = (slot + u64(1)) % u64(_SLOTS)
        if table.slots[slot] == _EMPTY:
            table.slots[slot] = lane
        table.first[lane] = table.slots[slot]
        view.acting[lane] = table.first[lane] == lane
    call(inner.address, view, inner.settings)
    for lane in lanes:
        view.acting[lane] = 1
        view.move[lane] = view.move[table.first[lane]]
        view.memory[lane] = view.memory[table.first[lane]]


@dataclass(frozen=True)
class _WithoutRepeats(Policy):
    inner: Policy | None = None  # kept alive here, since `settings` holds only its address


def without_repeats(policy: Policy) -> Policy:
    """Makes the same moves in copies of one position. The policy must be compiled, and must not move by chance."""
    settings = np.array([(policy.address, policy.settings.ctypes.data)], _INNER)
    return _WithoutRepeats(
        policy.name,
        address_of(_play),
        settings,
        watch=WATCH_HISTORY,
        remembers=policy.remembers,
        sweeps=policy.sweeps,
        inner=policy,
    )
