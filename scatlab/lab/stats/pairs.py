"""The games of a comparison. They come in pairs: A plays a deal, and B plays the same deal from the same seat."""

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
