"""The strategy cards near a given one, as points for the optimiser. The origin is that card."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from scatlab.engine.layout import Array
from scatlab.game.rules import MAX_SEATS, MIN_SEATS, Rules


class _Whole(NamedTuple):
    low: int
    high: int
    step: float  # how far the number moves when its coordinate moves by 1


FRACTIONS = (0.0, 0.25, 0.33, 0.5, 0.67, 0.75, 1.0)
# Table sizes whose thresholds move together. Fewer rows are easier to learn, and big tables say little about theirs.
_ROWS = ((2,), (3,), (4, 5), (6, 7, 8, 9))
_LATER_TURNS = 4
_THRESHOLD = _Whole(0, 30, 1.5)
_RISE = _Whole(0, 30, 1.0)
_WHOLE = {
    "last_life": _Whole(0, 15, 1.5),
    "mixed_suits": _Whole(0, 15, 1.5),
    "good_top": _Whole(0, 15, 1.5),
    "wanted_top": _Whole(0, 15, 1.5),
    "chase_from": _Whole(MIN_SEATS, MAX_SEATS + 1, 1.0),
    "pair": _Whole(0, 10, 0.8),
    "min_gain": _Whole(1, 31, 1.0),
    "reach": _Whole(0, 31, 1.5),
}
_SHARES = ("loose", "caution")
_SHARE_STEP = 0.12
# Towards the starting card, so that numbers which hardly matter do not drift with the luck of the deals.
_PULL = 2e-4


def _padded(numbers: Sequence[Any], length: int) -> list[Any]:
    return [*numbers, *[numbers[-1]] * (length - len(numbers))]


def _trimmed(numbers: list[int]) -> list[int]:
    """Without repeats at the end. A card's lists stand for their last number from there on, so 20/18/18 is 20/18."""
    while len(numbers) > 1 and numbers[-1] == numbers[-2]:
        numbers = numbers[:-1]
    return numbers


def _moved(number: int, limits: _Whole, coordinate: float) -> int:
    return min(limits.high, max(limits.low, round(number + limits.step * coordinate)))


def _nearest_fraction(share: float) -> float:
    return min(FRACTIONS, key=lambda fraction: abs(fraction - share))


class CardSpace:
    """Every point is a card that could be printed, with whole numbers and simple fractions."""

    def __init__(self, card: Mapping[str, Any], rules: Rules, most_seats: int) -> None:
        self._card = card
        self._pairs_count = rules.trips is not None
        self._rows = [row for row in _ROWS if row[0] <= most_seats]
        self.dimensions = len(self._rows) + _LATER_TURNS + len(_WHOLE) + len(_SHARES)
        self.origin = np.zeros(self.dimensions)

    def candidate(self, point: Array) -> dict[str, Any]:
        coordinates = iter(point.tolist())
        card: dict[str, Any] = {
            "first_turn": self._first_turn(coordinates),
            "later_turns": self._later_turns(coordinates),
        }
        for name, limits in _WHOLE.items():
            card[name] = _moved(self._card[name], limits, next(coordinates))
        for name in _SHARES:
            card[name] = _nearest_fraction(self._card[name] + _SHARE_STEP * next(coordinates))
        if not self._pairs_count:
            card["pair"] = 0
        return {**self._card, **card}

    def allows(self, point: Array) -> bool:
        return True

    def penalty(self, point: Array) -> float:
        return _PULL * float(np.sum(point**2))

    def _first_turn(self, coordinates: Iterator[float]) -> list[int]:
        thresholds = _padded(self._card["first_turn"], MAX_SEATS - MIN_SEATS + 1)
        for row in self._rows:
            coordinate = next(coordinates)
            for players in row:
                thresholds[players - MIN_SEATS] = _moved(thresholds[players - MIN_SEATS], _THRESHOLD, coordinate)
        return _trimmed(thresholds)

    def _later_turns(self, coordinates: Iterator[float]) -> list[int]:
        rises = _padded(self._card["later_turns"], _LATER_TURNS)
        by_turn = _padded([next(coordinates) for _ in range(_LATER_TURNS)], len(rises))
        moved = [_moved(rise, _RISE, coordinate) for rise, coordinate in zip(rises, by_turn, strict=True)]
        # Others only get better as a hand goes on, so a threshold that dips would be noise.
        return _trimmed(list(accumulate(moved, max)))
