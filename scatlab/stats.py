"""Confidence intervals for shares, and how much wider they must be when the best of several is picked."""

import math
from statistics import NormalDist
from typing import Any

import numpy as np

MISS = 0.05  # the chance that a 95% interval misses the truth
Z95 = 1.959963984540054


def pairwise_miss(rivals: int) -> float:
    """Bonferroni's correction. Any of the rivals might have come out best, so all their pairs share the 5%."""
    return MISS / max(1, math.comb(rivals, 2))


def pairwise_z(rivals: int) -> float:
    """The standard errors by which the best of the rivals must lead another to be told from it."""
    return NormalDist().inv_cdf(1 - pairwise_miss(rivals) / 2)


def wilson(successes: Any, trials: Any, z: float = Z95) -> tuple[Any, Any]:
    """Wilson's score interval, for numbers or arrays. With no trials it is 0 to 1."""
    successes = np.asarray(successes, float)
    trials = np.asarray(trials, float)
    centre = (successes + z * z / 2) / (trials + z * z)
    half = z * np.sqrt(successes * (trials - successes) / np.maximum(trials, 1) + z * z / 4) / (trials + z * z)
    low = np.where(successes > 0, centre - half, 0.0)
    high = np.where(successes < trials, centre + half, 1.0)
    return low[()], high[()]  # numbers, if it was given numbers
