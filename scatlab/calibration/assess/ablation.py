"""What each group of the network's inputs is worth: the win rate that is lost without it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from scatlab.agents.base import Agent
from scatlab.calibration.matches import Matches
from scatlab.engine.layout import Array
from scatlab.hint.agents.hint import NetworkAgent
from scatlab.hint.net.inputs import INPUT_GROUPS, INPUT_OFFSETS, INPUTS
from scatlab.hint.net.layout import PARTS
from scatlab.stats import paired_difference


def _rows_of(group: str) -> Array:
    return np.concatenate([INPUT_OFFSETS[name] + np.arange(INPUTS[name].itemsize) for name, _ in INPUT_GROUPS[group]])


def _blinded(network: Array, rows: Array, samples: Array) -> Array:
    """The network with these inputs held at their means in the samples."""
    changed = network.copy()
    for number, name in enumerate(PARTS):
        inputs = samples["inputs"][samples["part"] == number]
        if len(inputs):
            part = changed[name][0]
            bias = part["bias0"] + inputs[:, rows].mean(axis=0) @ part["weights0"][rows]
            part["bias0"] = np.rint(bias).clip(-32768, 32767)
            part["weights0"][rows] = 0
    return changed


def input_worths(
    network: Array, samples: Array, matches: Matches, field: Sequence[Agent], seconds: float
) -> pd.DataFrame:
    """A row for each group of inputs that the network uses. It is not trained again, so these are upper bounds."""
    hint = NetworkAgent("hint", network)
    games = matches.games_in(seconds / (len(INPUT_GROUPS) + 1), [hint, *field])
    whole = matches.wins([hint, *field], games)
    rows = []
    for group in INPUT_GROUPS:
        inputs = _rows_of(group)
        if any(network[name]["weights0"][0, inputs].any() for name in PARTS):
            blind = NetworkAgent(group, _blinded(network, inputs, samples))
            worth = paired_difference(whole, matches.wins([blind, *field], games))
            rows.append((group, *worth))
    worths = pd.DataFrame(rows, columns=["inputs", "worth", "low", "high"])
    return worths.sort_values("worth", ascending=False, ignore_index=True)
