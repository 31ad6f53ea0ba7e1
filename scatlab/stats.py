"""A measured figure with its 95% interval: how one is worked out, and how it is written."""

import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

MISS = 0.05  # the chance that a 95% interval misses the truth
Z95 = 1.959963984540054


class Estimate(NamedTuple):
    """A figure, and the two ends of its 95% interval.

    It takes a format, as a number does: `f"{estimate:.1%}"` gives "25.0% (24.2% to 25.8%)".
    """

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, error: float, freedom: float = math.inf, miss: float = MISS) -> "Estimate":
        """From a standard error. `freedom` is its degrees of freedom, if it was measured on a small sample."""
        margin = quantile(freedom, miss) * error
        return cls(float(value), float(value - margin), float(value + margin))

    @classmethod
    def in_row(cls, row: Mapping[Any, Any], name: str, prefix: str = "") -> "Estimate":
        """The reverse of `columns`."""
        return cls(row[name], row[f"{prefix}low"], row[f"{prefix}high"])

    def columns(self, name: str, prefix: str = "") -> dict[str, float]:
        """As three columns of a frame, such as `win_rate`, `low` and `high`."""
        return {name: self.value, f"{prefix}low": self.low, f"{prefix}high": self.high}

    @property
    def difference(self) -> float:
        """The value, by the name that suits the answer of `Results.difference`."""
        return self.value

    @property
    def ci95(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def margin(self) -> float:
        """The longer way from the value to an end of the interval."""
        return max(self.high - self.value, self.value - self.low)

    @property
    def points(self) -> "Estimate":
        """A share of games as percentage points."""
        return Estimate(100 * self.value, 100 * self.low, 100 * self.high)

    def __neg__(self) -> "Estimate":
        return Estimate(-self.value, -self.high, -self.low)

    def plus(self, amount: float) -> "Estimate":
        return Estimate(self.value + amount, self.low + amount, self.high + amount)

    def within(self, least: float, most: float) -> "Estimate":
        """Cut off at the values that the figure cannot pass, such as 0 and 1 for a share."""
        return Estimate(*(float(np.clip(number, least, most)) for number in self))

    def figure(self, spec: str) -> str:
        """The value alone."""
        return written(self.value, spec)

    def interval(self, spec: str) -> str:
        """Such as "24.2% to 25.8%"."""
        if math.isnan(self.low):
            return "–"
        return f"{written(self.low, spec)} to {written(self.high, spec)}"

    def in_words(self, spec: str, unit: str = "", aside: str = "") -> str:
        """For a sentence, such as "26.0% of games (95% interval 25.2% to 26.8%; par is 25%)"."""
        figure = f"{self.figure(spec)} {unit}".rstrip()
        if math.isnan(self.low):
            return figure
        return f"{figure} (95% interval {self.interval(spec)}{aside and '; '}{aside})"

    def __format__(self, spec: str) -> str:
        if not spec:
            return repr(self)
        if math.isnan(self.low):
            return self.figure(spec)
        return f"{self.figure(spec)} ({self.interval(spec)})"


def written(number: float, spec: str) -> str:
    """A number in a format such as "+.1f". It is never minus zero, and a missing one is a dash."""
    if math.isnan(number):
        return "–"
    if spec.endswith(("f", "%")):
        sign = "+" if spec.startswith("+") else ""
        spec = f"{sign}z{spec.removeprefix(sign)}"
    return format(number, spec)


def quantile(freedom: float = math.inf, miss: float = MISS) -> float:
    """How many standard errors an interval reaches each way: Student's quantile, or else the normal one."""
    if freedom == math.inf:
        return NormalDist().inv_cdf(1 - miss / 2)
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - miss / 2))


def pairwise_miss(rivals: int) -> float:
    """Bonferroni's correction. Any of the rivals might have come out best, so all their pairs share the 5%."""
    return MISS / max(1, math.comb(rivals, 2))


def pairwise_z(rivals: int) -> float:
    """The standard errors by which the best of the rivals must lead another to be told from it."""
    return quantile(miss=pairwise_miss(rivals))


def wilson(successes: Any, trials: Any, z: float = Z95) -> tuple[Any, Any]:
    """Wilson's score interval, for numbers or arrays. With no trials it is 0 to 1."""
    successes = np.asarray(successes, float)
    trials = np.asarray(trials, float)
    centre = (successes + z * z / 2) / (trials + z * z)
    half = z * np.sqrt(successes * (trials - successes) / np.maximum(trials, 1) + z * z / 4) / (trials + z * z)
    low = np.where(successes > 0, centre - half, 0.0)
    high = np.where(successes < trials, centre + half, 1.0)
    return low[()], high[()]  # numbers, if it was given numbers


def share(successes: float, trials: float) -> Estimate:
    """The share of independent trials that succeeded."""
    low, high = wilson(successes, trials)
    return Estimate(float(successes / trials) if trials else math.nan, float(low), float(high))


def group_errors(totals: ArrayLike, sizes: ArrayLike) -> NDArray[np.float64]:
    """What each group of rows adds to the error of the mean over all the rows."""
    rows = np.sum(sizes, dtype=float)
    return np.asarray((totals - np.sum(totals) / rows * np.asarray(sizes)) / rows, float)


def mean(values: ArrayLike, groups: ArrayLike | None = None) -> Estimate:
    """The mean of rows that are independent only if their `groups` differ, such as turns by their game.

    The mean of True and False is a share, and its interval stays between 0 and 1.
    """
    rows = np.asarray(values)
    places = np.arange(len(rows)) if groups is None else np.unique(groups, return_inverse=True)[1]
    return mean_of_groups(np.bincount(places, rows), np.bincount(places), is_share=rows.dtype == bool)


def mean_of_groups(totals: ArrayLike, sizes: ArrayLike, *, is_share: bool = False) -> Estimate:
    """As `mean`, from the total and the number of rows of each group."""
    counts = np.asarray(sizes, float)
    rows = counts.sum()
    value = float(np.sum(totals) / rows) if rows else math.nan
    if np.count_nonzero(counts) < 2:
        return Estimate(value, 0.0, 1.0) if is_share else Estimate(value, math.nan, math.nan)
    # A group pulls the mean towards itself, which hides part of its error. A few large groups count as fewer still.
    variance = float(np.sum(group_errors(totals, counts) ** 2 / (1 - counts / rows)))
    equal_groups = rows**2 / np.sum(counts**2)
    freedom = max(1.0, equal_groups - 1)
    if not is_share:
        return Estimate.around(value, math.sqrt(variance), freedom)
    # As many independent rows as would give this variance, and no more than there are.
    worth = min(rows, value * (1 - value) / variance) if variance > 0 else equal_groups
    low, high = wilson(value * worth, worth, quantile(freedom))
    return Estimate(value, float(low), float(high))


def paired_difference(
    wins: ArrayLike, other_wins: ArrayLike, games: ArrayLike = 1, other_games: ArrayLike = 1, miss: float = MISS
) -> Estimate:
    """One win rate minus another, from wins by deal, or from wins and games by matching groups of deals."""
    sizes = np.broadcast_to(games, np.shape(wins))
    other_sizes = np.broadcast_to(other_games, np.shape(other_wins))
    errors = group_errors(wins, sizes) - group_errors(other_wins, other_sizes)
    groups = int(np.count_nonzero(np.minimum(sizes, other_sizes)))
    # One imagined game each way keeps the interval honest where the two seldom differ.
    variance = np.sum(errors**2) * groups / (groups - 1) + 2 / min(sizes.sum(), other_sizes.sum()) ** 2
    difference = np.sum(wins) / sizes.sum() - np.sum(other_wins) / other_sizes.sum()
    return Estimate.around(difference, math.sqrt(variance), groups - 1, miss).within(-1, 1)
