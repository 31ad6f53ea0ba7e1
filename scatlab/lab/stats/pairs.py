"""The games of a comparison. They come in pairs: A plays a deal, and B plays the same deal from the same seat."""

import math
from typing import NamedTuple

import numpy as np

from scatlab.engine.layout import Array
from scatlab.lab.stats import sequential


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
        return sequential.interval(self.only_a, self.only_b, self.games)

    @property
    def pairing_gain(self) -> float | None:
        """How many times as many games unpaired deals would need; None if no pair differed."""
        paired_variance = (self.only_a + self.only_b) / self.games - self.difference**2
        unpaired_variance = sum(rate * (1 - rate) for rate in (self.win_rate_a, self.win_rate_b))
        return unpaired_variance / paired_variance if paired_variance > 0 else None

    def verdict(self, margin: float) -> str:
        return str(sequential.verdict(self.only_a, self.only_b, self.games, margin))


class Stopping(NamedTuple):
    """Where a comparison stopped, and the rule by which it did."""

    pairs: Pairs
    margin: float
    most_games: int
    interrupted: bool  # by Ctrl-C

    def sentence(self, label_a: str, label_b: str) -> str:
        """The verdict, with the difference in percentage points."""
        a = f"A ({label_a})"
        b = f"B ({label_b})"
        difference = 100 * self.pairs.difference
        low, high = (100 * end for end in self.pairs.interval)
        digits = max(2, 1 - math.floor(math.log10(high - low)))

        def lead(points: float, least: float, most: float, sign: str = "") -> str:
            style = f"{sign}.{digits}f"
            return f"{points:{style}} points of win rate (95% interval {least:{style}} to {most:{style}})"

        verdict = self.pairs.verdict(self.margin)
        if verdict == "A":
            return f"{a} beats {b} by {lead(difference, low, high)}."
        if verdict == "B":
            return f"{b} beats {a} by {lead(-difference, -high, -low)}."
        gap = f"A minus B is {lead(difference, low, high, '+')}"
        if verdict == "equal":
            return f"{a} and {b} are equal within a margin of {100 * self.margin:g} percentage points: {gap}."
        return f"Undecided between {a} and {b} after {self.pairs.games:,} games each: {gap}."
