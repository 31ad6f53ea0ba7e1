"""Finds how much slack makes each level win its stated share of games against `tips`."""

import math

import numpy as np

from scatlab.calibration.matches import Trials
from scatlab.engine.layout import Array
from scatlab.hint.net.hint_agent import NetworkAgent
from scatlab.hint.net.model import LEVELS
from scatlab.registry import make_agent

_LEAST_SLACK = 0.002
_MOST_SLACK = 2.0
_HALVINGS = 8


def find_slacks(network: Array, trials: Trials, seconds: float) -> dict[str, float]:
    """Bisects on shared deals. A level that the network cannot reach gets the nearest strength that it has."""
    field = [make_agent("tips")] * 3
    games = trials.games_in(seconds / (_HALVINGS * len(LEVELS)), [NetworkAgent("hint", network), *field])
    slacks = {}
    for level, win_rate in LEVELS.items():
        low = _LEAST_SLACK
        high = _MOST_SLACK
        for _ in range(_HALVINGS):
            slack = math.sqrt(low * high)
            too_strong = np.mean(trials.wins([NetworkAgent(level, network, slack), *field], games)) > win_rate
            low, high = (slack, high) if too_strong else (low, slack)
        slacks[level] = round(math.sqrt(low * high), 5)
    return slacks
