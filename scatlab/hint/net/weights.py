"""A network as a model file holds it: each part with the names of its inputs and the sizes of its layers.

Loading puts each weight where today's network has its input or unit, and zeros everywhere else. So a file plays the
same after inputs have been added or layers widened.
"""

import base64
import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, NotRequired, TypedDict

import numpy as np
from msgspec import Meta

from scatlab.engine.layout import Array, new_record
from scatlab.errors import shown
from scatlab.hint.net.inputs import INPUT_OFFSETS, INPUT_SHAPES
from scatlab.hint.net.layout import FIRST_OUTCOME, HIDDEN_SIZES, NETWORK, OUTPUT_COUNT, PARTS, layers
from scatlab.versioned import TooNew

_MOST_WEIGHT = 1e5
FINEST = 1024  # a new model's later layers are multiples of one over this, which makes its export small
_PADDING = "padding"  # inputs that are always 0
_Sizes = tuple[Annotated[int, Meta(ge=1, le=100_000)], ...]


class _StoredPart(TypedDict):
    inputs: dict[str, _Sizes]
    layers: _Sizes


class StoredWeights(TypedDict):
    format_version: int
    parts: NotRequired[dict[str, _StoredPart]]
    network: str
    network_sha256: str


class PartShape(NamedTuple):
    inputs: dict[str, tuple[int, ...]]  # the shape of each input, in the order of the first layer's rows
    sizes: tuple[int, ...]  # of the hidden layers, and then of the outputs

    def dtype(self) -> np.dtype[Any]:
        rows = sum(math.prod(shape) for shape in self.inputs.values())
        return layers((rows, *self.sizes)).newbyteorder("<")

    def rows(self) -> Iterator[tuple[slice, slice]]:
        """For each input, its rows in the file and in today's first layer."""
        start = 0
        for name, shape in self.inputs.items():
            count = math.prod(shape)
            if name != _PADDING:
                yield slice(start, start + count), slice(INPUT_OFFSETS[name], INPUT_OFFSETS[name] + count)
            start += count


# Files of format 1 do not describe their network. All had this one.
_FORMAT_1_INPUTS = """
    score_is score two_suited three_suited paired lowest_suited best_unsuited thrown_value from_stock gain improves
    reaches_21 reaches_25 reaches_28 reaches_31 suit_left feeds_suited feeds_total feeds_rank next_threw next_passed
    next_shuns_others known_suited known_total known_high known_unsuited takes just_took idle rivals
    previous_collects least_known most_known unknown_players last_thrown high_thrown mean_thrown swapped_out
    suits_shunned high_passed upgraded upgraded_from passed_own_suit switched previous_shuns unseen_value
    unseen_aces shown lives_are their_lives_are lives their_lives players_are round_is turns_had round opponents
    moved_before deals stock_low limit_near knock_round_is is_knocker is_done knocked still_to_move knocker_known
"""
_FORMAT_1 = PartShape(
    {name: INPUT_SHAPES[name] for name in _FORMAT_1_INPUTS.split()} | {_PADDING: (3,)}, (128, 64, 32, 8)
)


@dataclass(frozen=True)
class Weights:
    parts: dict[str, PartShape]
    content: bytes  # part after part: each layer's weights and then its biases, little-endian

    def __hash__(self) -> int:
        return hash(self.content)

    @classmethod
    def of(cls, network: Array) -> "Weights":
        """The weights of an array of one NETWORK."""
        parts = {}
        content = b""
        outputs = OUTPUT_COUNT if network["has_outcomes"][0] else FIRST_OUTCOME
        for name in PARTS if network["specialised"][0] else PARTS[:1]:
            parts[name] = part = PartShape(INPUT_SHAPES, (*HIDDEN_SIZES[name], outputs))
            stored = np.zeros(1, part.dtype())
            for field in stored.dtype.names or ():
                numbers = network[name][field][tuple(slice(size) for size in stored[field].shape)]
                is_rounded = outputs == OUTPUT_COUNT and numbers.dtype.kind == "f"
                stored[field] = np.rint(numbers * FINEST) / FINEST if is_rounded else numbers
            content += stored.tobytes()
        return cls(parts, content)

    def arrays(self) -> Iterator[tuple[str, Array]]:
        """The name of each part, and the record of its layers."""
        start = 0
        for name, part in self.parts.items():
            yield name, np.frombuffer(self.content, part.dtype(), 1, start)[0]
            start += part.dtype().itemsize

    @property
    def has_outcomes(self) -> bool:
        return all(part.sizes[-1] == OUTPUT_COUNT for part in self.parts.values())

    def network(self, equity: Array) -> Array:
        """An array of one NETWORK, with this table of chances."""
        network = new_record(NETWORK)
        network["equity"] = equity
        network["has_outcomes"] = self.has_outcomes
        network["specialised"] = len(self.parts) > 1
        for name, stored in self.arrays():
            part = network[name][0]
            units = self.parts[name].sizes[0]
            for in_file, in_network in self.parts[name].rows():
                part["weights0"][in_network, :units] = stored["weights0"][in_file]
            for field in (stored.dtype.names or ())[1:]:
                corner = tuple(slice(size) for size in stored[field].shape)
                part[field][corner] = stored[field]
        return network

    def as_json(self) -> dict[str, Any]:
        return {
            "parts": {name: {"inputs": part.inputs, "layers": part.sizes} for name, part in self.parts.items()},
            "network_sha256": hashlib.sha256(self.content).hexdigest(),
            "network": base64.b64encode(self.content).decode(),
        }


def _read_part(name: str, data: _StoredPart) -> PartShape:
    part = PartShape(data["inputs"], data["layers"])
    if name not in PARTS:
        raise TooNew(f"its network has a part {shown(name)}, which this scatlab does not know")
    for key, shape in part.inputs.items():
        if key != _PADDING and INPUT_SHAPES.get(key) != shape:
            raise TooNew(f"its network has an input {shown(key)} of shape {list(shape)}, which this scatlab lacks")
    most = (*HIDDEN_SIZES[name], OUTPUT_COUNT)
    if len(part.sizes) != len(most) or np.greater(part.sizes, most).any():
        raise TooNew(f"its network has layers of {list(part.sizes)} units, which are too large for this scatlab")
    return part


def read_weights(data: StoredWeights) -> Weights:
    if data["format_version"] == 1:
        parts = {PARTS[0]: _FORMAT_1}
    else:
        parts = {name: _read_part(name, part) for name, part in data["parts"].items()}
    if set(parts) not in ({PARTS[0]}, set(PARTS)):
        raise ValueError("its network lacks a part")
    weights = Weights(parts, base64.b64decode(data["network"], validate=True))
    if hashlib.sha256(weights.content).hexdigest() != data["network_sha256"]:
        raise ValueError("its weights do not match their checksum")
    if len(weights.content) != sum(part.dtype().itemsize for part in parts.values()):
        raise ValueError("its weights do not fit its inputs and layers")
    for _, stored in weights.arrays():
        for field in stored.dtype.names or ():
            if not (abs(stored[field].astype(float)) < _MOST_WEIGHT).all():
                raise ValueError("some of its weights are out of range")
    return weights
