"""The strategy cards near a given one, as points for an optimiser. The origin is that card."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from scatlab.engine.layout import Array
from scatlab.game.rules import MAX_SEATS, MIN_SEATS, Rules

FRACTIONS = (0.0, 0.25, 0.33, 0.5, 0.67, 0.75, 1.0)
# Table sizes whose thresholds move together. Fewer rows are easier to learn, and big tables say little about theirs.
_ROWS = ((2,), (3,), (4, 5), (6, 7, 8, 9))
_LATER_TURNS = 4
_KNOCK_STEP = 1.5
_FRACTION_STEP = 0.12
# The lowest and highest value, and the size of a step.
_WHOLE = {
    "last_life": (0, 15, 1.5),
    "mixed_suits": (0, 15, 1.5),
    "good_top": (0, 15, 1.5),
    "wanted_top": (0, 15, 1.5),
    "chase_from": (MIN_SEATS, MAX_SEATS + 1, 1.0),
    "pair": (0, 10, 0.8),
    "min_gain": (1, 31, 1.0),
    "reach": (0, 31, 1.5),
}
_SHARES = ("loose", "caution")


def _padded(scores: Sequence[int], length: int) -> list[int]:
    return [*scores, *[scores[-1]] * (length - len(scores))]


def _trimmed(scores: list[int]) -> list[int]:
    """Without repeats at the end, since the last goes on."""
    return _trimmed(scores[:-1]) if len(scores) > 1 and scores[-1] == scores[-2] else scores


def _within(value: float, low: int, high: int) -> int:
    return min(high, max(low, round(value)))


class CardSpace:
    def __init__(self, origin: Mapping[str, Any], rules: Rules, most_seats: int) -> None:
        self._origin = origin
        self._pairs_count = rules.trips is not None
        self._rows = [row for row in _ROWS if row[0] <= most_seats]
        self.size = len(self._rows) + _LATER_TURNS + len(_WHOLE) + len(_SHARES)

    def card(self, point: Array) -> dict[str, Any]:
        origin = self._origin
        steps = iter(point.tolist())
        first = _padded(origin["first_turn"], MAX_SEATS - MIN_SEATS + 1)
        for row, step in zip(self._rows, steps, strict=False):
            for players in row:
                first[players - MIN_SEATS] = _within(first[players - MIN_SEATS] + _KNOCK_STEP * step, 0, 30)
        later = _padded(origin["later_turns"], _LATER_TURNS)
        by_turn = _padded([next(steps) for _ in range(_LATER_TURNS)], len(later))
        rises = [_within(rise + step, 0, 30) for rise, step in zip(later, by_turn, strict=True)]
        # Others only get better as a hand goes on, so a threshold that dips would be noise.
        card: dict[str, Any] = {"first_turn": _trimmed(first), "later_turns": _trimmed(list(accumulate(rises, max)))}
        for name, (low, high, size) in _WHOLE.items():
            card[name] = _within(origin[name] + size * next(steps), low, high)
        for name in _SHARES:
            share = origin[name] + _FRACTION_STEP * next(steps)
            card[name] = min((abs(fraction - share), fraction) for fraction in FRACTIONS)[1]
        card["pair"] *= self._pairs_count
        return {name: card[name] for name in origin}
