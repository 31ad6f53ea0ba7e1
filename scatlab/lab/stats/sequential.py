"""A 95% confidence sequence for the mean of paired games, each worth +1 (only A won), -1 (only B won) or 0.

To test "the mean is at most m", a gambler stakes a fixed share b of their wealth on each game at odds that are fair if
the mean is m: a game worth d multiplies wealth by 1 - b + b (1 + d) / (1 + m). The games of a block have different
seatings and so different means, but those average to the true mean, so (by the inequality of means) wealth does not
grow in expectation over a whole block. By Ville's inequality it then ever reaches 40 with chance at most 2.5%.
The same holds for wealth spread over many shares b, and for the other side. Nothing here estimates a variance.

Counts may be numbers or arrays.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from scatlab.engine.layout import Array

_LOG_WEALTH_NEEDED = np.log(2 / 0.05)
_STAKES = 0.9 * 2 ** (-np.arange(40) / 2)
# The best stake is about difference / variance. Few questions need a tiny one, so those get little of the wealth.
_WEIGHTS = np.minimum(1, _STAKES / 0.004)
_LOG_WEIGHTS = np.log(_WEIGHTS / _WEIGHTS.sum())
_LEAST_GAMES_A_STEP = 1000
_GROWTH = 0.1
# An earlier verdict would be valid too, but its interval too wide to say much about the size of the difference.
_FIRST_LOOK = 4000


def exceeds(mean: Any, ahead: Any, behind: Any, games: Any) -> Any:
    """Whether the true mean is shown to be above `mean`, by `ahead` games worth +1 and `behind` worth -1."""
    mean, ahead, behind, games = (np.asarray(value, float)[..., None] for value in (mean, ahead, behind, games))
    odds = _STAKES / (1 + mean)
    log_wealth = (
        ahead * np.log1p(2 * odds - _STAKES)
        + (games - ahead - behind) * np.log1p(odds - _STAKES)
        + behind * np.log1p(-_STAKES)
    )
    return np.logaddexp.reduce(log_wealth + _LOG_WEIGHTS, axis=-1) >= _LOG_WEALTH_NEEDED


def _lower_bound(ahead: int, behind: int, games: int) -> float:
    low = -1.0
    high = 1.0
    for _ in range(44):
        middle = (low + high) / 2
        if exceeds(middle, ahead, behind, games):
            low = middle
        else:
            high = middle
    return low


def interval(ahead: int, behind: int, games: int) -> tuple[float, float]:
    """With chance 95% it holds the true mean at the end of every block, however many are looked at."""
    return _lower_bound(ahead, behind, games), -_lower_bound(behind, ahead, games)


def verdict(ahead: Any, behind: Any, games: Any, margin: float) -> Any:
    """What the interval says: "equal" if it lies within the margin, "A" or "B" if it excludes 0, else "undecided"."""
    equal = exceeds(-margin, ahead, behind, games) & exceeds(-margin, behind, ahead, games)
    known = [equal, exceeds(0, ahead, behind, games), exceeds(0, behind, ahead, games)]
    return np.select(known, ["equal", "A", "B"], "undecided")[()]


def steps(blocks: int, block_size: int) -> Iterator[range]:
    """The blocks between one look and the next. They are fixed in advance, so threads cannot change the result."""
    start = 0
    while start < blocks:
        least = _LEAST_GAMES_A_STEP if start else _FIRST_LOOK
        length = max(math.ceil(least / block_size), int(start * _GROWTH))
        stop = min(blocks, start + length)
        yield range(start, stop)
        start = stop


class Pairs(NamedTuple):
    """How many pairs were played, and how many of them A alone, B alone, and both won."""

    games: int = 0
    only_a: int = 0
    only_b: int = 0
    both: int = 0

    def plus(self, a_won: Array, b_won: Array) -> "Pairs":
        return Pairs(
            games=self.games + len(a_won),
            only_a=self.only_a + int(np.sum(a_won & ~b_won)),
            only_b=self.only_b + int(np.sum(b_won & ~a_won)),
            both=self.both + int(np.sum(a_won & b_won)),
        )

    @property
    def win_rate_a(self) -> float:
        return (self.only_a + self.both) / self.games

    @property
    def win_rate_b(self) -> float:
        return (self.only_b + self.both) / self.games

    @property
    def difference(self) -> float:
        return (self.only_a - self.only_b) / self.games

    @property
    def interval(self) -> tuple[float, float]:
        """Of the difference. It is valid whenever play stopped."""
        return interval(self.only_a, self.only_b, self.games)

    @property
    def pairing_gain(self) -> float | None:
        """How many times as many games unpaired deals would need; None if no pair differed."""
        paired_variance = (self.only_a + self.only_b) / self.games - self.difference**2
        unpaired_variance = sum(rate * (1 - rate) for rate in (self.win_rate_a, self.win_rate_b))
        return unpaired_variance / paired_variance if paired_variance > 0 else None

    def verdict(self, margin: float) -> str:
        return str(verdict(self.only_a, self.only_b, self.games, margin))


class Stopping(NamedTuple):
    """Where a comparison stopped, and the rule by which it did."""

    pairs: Pairs
    margin: float
    most_games: int
    interrupted: bool  # by Ctrl-C
