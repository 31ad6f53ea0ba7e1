"""The values that a tuning may give to a parameter: a range of whole or real numbers, or a list of choices.

An optimiser works with coordinates from 0 to 1, and each kind of range turns those into values of its own.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal, Protocol

import numpy as np

from scatlab import values
from scatlab.engine.layout import Array
from scatlab.errors import ScatlabError, at, shown
from scatlab.lab.spec.value_lists import Span, Value, every_value, read_items, text_of

MOST_PARAMETERS = 50
MOST_CHOICES = 50
# A real range is divided into at least this many steps, so that a tuned value is short enough to type.
_REAL_STEPS = 100
Candidate = dict[str, Any]
# Every point beyond an end stands for the value at that end. This slight cost keeps the search from wandering there.
_COST_OUTSIDE = 0.02


@dataclass(frozen=True)
class Range:
    """`listed` holds the two ends of a whole or real range, and every value of the other kinds.

    `steps` are a range with a step, such as 0..1:0.25. `choices` are a list, which has no ends.
    """

    kind: Literal["whole", "real", "steps", "choices"]
    listed: tuple[Value, ...]

    @property
    def is_numeric(self) -> bool:
        return all(type(value) in (int, float) for value in self.listed)

    @property
    def count(self) -> float:
        """How many values it has."""
        if self.kind == "real":
            return math.inf
        if self.kind == "whole":
            return int(self.listed[1]) - int(self.listed[0]) + 1
        return len(self.listed)

    @property
    def dimensions(self) -> int:
        """Three or more names have no order, so each gets a coordinate, and the highest is chosen."""
        return 1 if self.is_numeric or self.count <= 2 else len(self.listed)

    def value_at(self, coordinates: Sequence[float]) -> Value:
        if self.dimensions > 1:
            return self.listed[coordinates.index(max(coordinates))]
        share = min(max(coordinates[0], 0.0), 1.0)
        if self.kind == "real":
            low, high = map(float, self.listed)
            digits = -math.floor(math.log10((high - low) / _REAL_STEPS))
            return min(max(round(low + share * (high - low), digits) + 0.0, low), high)
        place = min(int(share * self.count), int(self.count) - 1)
        return int(self.listed[0]) + place if self.kind == "whole" else self.listed[place]

    def coordinates(self, most: int) -> list[list[float]]:
        """Those of up to `most` values, evenly spaced from one end to the other. Names are all given."""
        if self.dimensions > 1:
            return [[0.6 if name == chosen else 0.4 for name in self.listed] for chosen in self.listed]
        if self.count <= most:
            return [[(place + 0.5) / self.count] for place in range(int(self.count))]
        return [[step / (most - 1)] for step in range(most)]

    def spread(self, most: int) -> list[Value]:
        """The values at `coordinates(most)`."""
        return [self.value_at(coordinates) for coordinates in self.coordinates(most)]

    def __str__(self) -> str:
        """As it is typed."""
        if self.kind in ("whole", "real"):
            return f"{self.listed[0]}..{self.listed[1]}"
        if self.kind == "steps":
            return f"{self.listed[0]}..{self.listed[-1]}:{float(self.listed[1]) - float(self.listed[0]):.12g}"
        return ",".join(map(text_of, self.listed))


def read_range(given: object) -> Range:
    """From a text such as "17..31", "0..1.0", "0..1:0.25" or "a,b,c", a Python range, or a list of choices."""
    if isinstance(given, Range):
        return given
    if isinstance(given, str) and ".." in given and re.search(r"\d,\d", given):
        raise ScatlabError(f"{shown(given)} is ambiguous. Give one range or one list, and write decimals with a point.")
    items = read_items(given)
    span = items[0] if len(items) == 1 and isinstance(items[0], Span) else None
    if span and span.step is None:
        if span.first == span.last:
            raise ScatlabError(f"a range must go up, like 17..31, but this is {span.first}..{span.last}")
        if span.is_whole:
            return Range("whole", (int(span.first), int(span.last)))
        return Range("real", (float(span.first), float(span.last)))
    found = Range("steps" if span or isinstance(given, range) else "choices", tuple(every_value(items)))
    if found.count < 2:
        raise ScatlabError(f"give a range such as 17..31, or two or more choices such as a,b,c, not {shown(given)}")
    if found.is_numeric:
        return Range(found.kind, tuple(sorted(found.listed)))
    if found.count > MOST_CHOICES:
        raise ScatlabError(f"there are {found.count:,} choices, and the limit is {MOST_CHOICES}")
    return found


def read_ranges(given: object) -> dict[str, Range]:
    if not isinstance(given, Mapping) or not given:
        raise ScatlabError('say which parameters to tune, and over what, such as {"knock": "17..31"}')
    if len(given) > MOST_PARAMETERS:
        raise ScatlabError(f"there are {len(given):,} parameters to tune, and the limit is {MOST_PARAMETERS}")
    ranges = {}
    for key, item in values.keyed(given.items(), "parameter").items():
        with at(key):
            ranges[key] = read_range(item)
    return ranges


class Space(Protocol):
    @property
    def dimensions(self) -> int: ...

    def candidate(self, point: Array) -> Candidate: ...

    def penalty(self, point: Array) -> float:
        """Taken off the candidate's win rate when points are compared."""

    def allows(self, point: Array) -> bool: ...


class RangeSpace:
    """A user's ranges, as the points whose coordinates all lie between 0 and 1.

    `usable` gives a candidate as the agent takes it, or None if the agent refuses it.
    """

    def __init__(self, ranges: Mapping[str, Range], usable: Callable[[Candidate], Candidate | None] = dict) -> None:
        self._usable = usable
        self._ranges = ranges
        self._coordinates: dict[str, slice] = {}
        self.dimensions = 0
        for key, span in ranges.items():
            self._coordinates[key] = slice(self.dimensions, self.dimensions + span.dimensions)
            self.dimensions += span.dimensions
        self.count = math.prod(span.count for span in ranges.values())

    def candidate(self, point: Array) -> Candidate:
        return self._usable(self._values(point)) or self._values(point)

    def allows(self, point: Array) -> bool:
        return self._usable(self._values(point)) is not None

    def _values(self, point: Array) -> Candidate:
        return {key: span.value_at(point[self._coordinates[key]].tolist()) for key, span in self._ranges.items()}

    def penalty(self, point: Array) -> float:
        return _COST_OUTSIDE * float(np.sum((point - point.clip(0, 1)) ** 2))

    def every_point(self) -> Iterator[Array]:
        """A point for each candidate. Only for a space whose `count` is small."""
        spreads = [span.coordinates(int(span.count)) for span in self._ranges.values()]
        for coordinates in product(*spreads):
            yield np.concatenate(coordinates)

    def lines_through(self, point: Array, most: int) -> Iterator[Array]:
        """Points that differ from `point` in one parameter, with up to `most` values across each range."""
        for key, span in self._ranges.items():
            for coordinates in span.coordinates(most):
                moved = point.copy()
                moved[self._coordinates[key]] = coordinates
                yield moved
