"""What the optimiser searches: a space of points, each of which stands for a candidate's parameters."""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import Any, Protocol

import numpy as np

from scatlab.engine.layout import Array
from scatlab.tuning.parameters import Range

Candidate = dict[str, Any]
# Every point beyond an end stands for the value at that end. This slight cost keeps the search from wandering there.
_COST_OUTSIDE = 0.02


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
