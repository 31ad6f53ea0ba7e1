"""One policy that plays as one of several, for a seat whose way of playing is not known.

The high four bits of the seat's memory say which policy it is, and the low four are that policy's own memory. So a
range weighs the policies along with the hands, and each rollout goes on with the policy that was dealt with its cards.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scatlab.engine.intrinsics import call, pick, record_at, stack_record, u8
from scatlab.engine.jit import address_of
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import LANES, VIEW, Array, per_lane

_OWN_BITS = 4
_OWN_MEMORY = (1 << _OWN_BITS) - 1
_MOST_PARTS = 16
_PARTS = np.dtype(
    [
        ("count", "i8"),
        ("address", "u8", (_MOST_PARTS,)),
        ("settings", "u8", (_MOST_PARTS,)),
        ("memory_kept", "u1", (_MOST_PARTS,)),
    ]
)
_as_view = record_at(VIEW)
_as_parts = record_at(_PARTS)
_new_answers = stack_record(np.dtype(per_lane("acting memory move")))


def _play(view_pointer: Any, parts_pointer: Any) -> None:
    view = _as_view(view_pointer)
    parts = _as_parts(parts_pointer)
    answers = _new_answers()
    for lane in range(LANES):
        answers.acting[lane] = view.acting[lane]
        answers.memory[lane] = view.memory[lane]
        answers.move[lane] = 0
    for part in range(parts.count):
        anyone = u8(0)
        for lane in range(LANES):
            view.acting[lane] = pick(u8(answers.memory[lane] >> _OWN_BITS) == u8(part), answers.acting[lane], 0)
            view.memory[lane] = answers.memory[lane] & _OWN_MEMORY
            anyone = u8(anyone | view.acting[lane])
        if anyone:
            call(parts.address[part], view, parts.settings[part])
            kept = parts.memory_kept[part]
            for lane in range(LANES):
                memory = u8(part << _OWN_BITS) | u8(view.memory[lane] & kept)
                answers.memory[lane] = pick(view.acting[lane], memory, answers.memory[lane])
                answers.move[lane] = pick(view.acting[lane], view.move[lane], answers.move[lane])
    for lane in range(LANES):
        view.acting[lane] = answers.acting[lane]
        view.memory[lane] = answers.memory[lane]
        view.move[lane] = answers.move[lane]


@dataclass(frozen=True)
class Mixture(Policy):
    parts: Sequence[Policy] = ()  # kept alive here, since `settings` holds only their addresses

    def first_memory(self, chances: Array) -> dict[int, float]:
        """For a `Reading`, from the chance of each part."""
        return {part << _OWN_BITS: chance for part, chance in enumerate(chances.tolist())}

    def chances(self, entries: Array) -> Array:
        """The chance of each part, from a range's entries."""
        return np.bincount(entries["memory"] >> _OWN_BITS, entries["weight"], len(self.parts))


def mixture(name: str, parts: Sequence[Policy]) -> Mixture:
    """`parts` must be compiled, and keep their memory in its low four bits, as the built-in agents do."""
    settings = np.zeros(1, _PARTS)
    settings["count"] = len(parts)
    for number, part in enumerate(parts):
        settings["address"][0, number] = part.address
        settings["settings"][0, number] = part.settings.ctypes.data
        settings["memory_kept"][0, number] = _OWN_MEMORY if part.remembers else 0
    watch = max(part.watch for part in parts)
    sweeps = min(part.sweeps for part in parts)
    return Mixture(name, address_of(_play), settings, watch=watch, remembers=True, sweeps=sweeps, parts=parts)
