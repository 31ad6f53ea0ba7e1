"""Confidence intervals for shares."""

from typing import Any

import numpy as np

Z95 = 1.959963984540054


def wilson(successes: Any, trials: Any, z: float = Z95) -> tuple[Any, Any]:
    """Wilson's score interval, for numbers or arrays. With no trials it is 0 to 1."""
    successes = np.asarray(successes, float)
    trials = np.asarray(trials, float)
    centre = (successes + z * z / 2) / (trials + z * z)
    half = z * np.sqrt(successes * (trials - successes) / np.maximum(trials, 1) + z * z / 4) / (trials + z * z)
    return np.where(successes > 0, centre - half, 0.0)[()], np.where(successes < trials, centre + half, 1.0)[()]
