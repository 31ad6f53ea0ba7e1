"""The values that a tuning may give to a parameter: a range of whole or real numbers, or a list of choices.

An optimiser works with coordinates from 0 to 1, and each kind of range turns those into values of its own.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from scatlab import values
from scatlab.errors import ScatlabError, at, shown
from scatlab.lab.spec.swept import Value, text_of
from scatlab.lab.spec.value_lists import read_values

MOST_PARAMETERS = 50
MOST_CHOICES = 50
_LARGEST = 10**15
_END = r"\s*([-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?)\s*"
_SPAN = re.compile(rf"{_END}\.\.{_END}", re.IGNORECASE)
# A real range is divided into at least this many steps, so that a tuned value is short enough to type.
_REAL_STEPS = 100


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


def _read_span(first: str, last: str) -> Range:
    read_values([first, last])  # refuses an end such as 20.000, which may mean twenty thousand
    if all(end.lstrip("+-").isdigit() for end in (first, last)):
        ends: tuple[float, ...] = tuple(values.whole(end, "each end", -_LARGEST, _LARGEST) for end in (first, last))
        found = Range("whole", ends)
    else:
        ends = tuple(values.number(end, "each end", -_LARGEST, _LARGEST) for end in (first, last))
        found = Range("real", ends)
    if ends[0] >= ends[1]:
        raise ScatlabError(f"a range must go up, like 17..31, but this is {first}..{last}")
    return found


def read_range(given: object) -> Range:
    """From a text such as "17..31", "0..1.0", "0..1:0.25" or "a,b,c", a Python range, or a list of choices."""
    if isinstance(given, Range):
        return given
    if isinstance(given, range) and given.step == 1 and len(given) > 1:
        return _read_span(str(given[0]), str(given[-1]))
    if isinstance(given, str) and (span := _SPAN.fullmatch(given)):
        return _read_span(*span.groups())
    if isinstance(given, str) and ".." in given and re.search(r"\d,\d", given):
        raise ScatlabError(f"{shown(given)} is ambiguous. Give one range or one list, and write decimals with a point.")
    found = tuple(read_values(given))
    if len(set(map(text_of, found))) < len(found):
        raise ScatlabError("a value is given twice")
    if len(found) < 2:
        raise ScatlabError(f"give a range such as 17..31, or two or more choices such as a,b,c, not {shown(given)}")
    if isinstance(given, range) or (isinstance(given, str) and ".." in given and "," not in given):
        return Range("steps", tuple(sorted(found)))
    if any(isinstance(value, str) and "," in value for value in found):
        raise ScatlabError("a parameter's value cannot hold a comma")
    choices = Range("choices", found)
    if choices.is_numeric:
        return Range("choices", tuple(sorted(found)))
    if len(found) > MOST_CHOICES:
        raise ScatlabError(f"there are {len(found):,} choices, and the limit is {MOST_CHOICES}")
    return choices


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
