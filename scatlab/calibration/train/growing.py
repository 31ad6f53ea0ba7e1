"""Makes a network to start training from: a random one, or an earlier one grown to today's size and outputs."""

import numpy as np

from scatlab.engine.layout import Array, Record, new_record
from scatlab.hint.net.inputs import ONE
from scatlab.hint.net.last_turn import STEP_TO_31
from scatlab.hint.net.layout import (
    DRAW_STOCK,
    FIRST_EXTRA,
    FIRST_OUTCOME,
    FIXED_ONE,
    KNOCK_NOW,
    MOVES,
    NETWORK,
    OUTCOMES,
    PARTS,
    SAFE_OUTCOMES,
)
from scatlab.hint.net.older import OUTLOOK

# The spread of each layer's random weights. The first layer's are whole numbers.
_SPREADS = (0.08 * FIXED_ONE / ONE, 0.12, 0.16, 0.005)
_IDLE = 0.01  # a unit whose outgoing weights are all smaller than this does nothing
_FIRST_STEP = 0.2  # so each point starts at 0.04 stakes, and all of them come to about one
_LOG_ODDS_A_STAKE = {"general": 3.0, "heads_up": 2.0, "last_turn": 4.0}  # roughly, of being safe


def _start_last_turn(part: Record) -> None:
    """At first it plays for the highest mean score."""
    part["weights3"][:, :MOVES] = 0
    part["bias3"][:MOVES] = 0
    part["bias3"][FIRST_EXTRA : STEP_TO_31 + 1] = _FIRST_STEP


def _add_outcomes(network: Array) -> None:
    """Gives an older network outcomes that rank its moves as before: the better the move, the safer it is."""
    for name, scale in _LOG_ODDS_A_STAKE.items():
        part = network[name][0]
        for layer in (part["weights3"], part["bias3"][None]):
            safety = layer[:, :MOVES] - layer[:, :1]
            if name == "last_turn":
                safety[:, KNOCK_NOW] = 0
                layer[:, FIRST_EXTRA:STEP_TO_31] *= np.sqrt(scale)
            else:
                safety += layer[:, [OUTLOOK]]
            by_outcome = scale * safety[:, :, None] * (np.arange(OUTCOMES) < SAFE_OUTCOMES)
            layer[:, FIRST_OUTCOME:] = by_outcome.reshape(len(layer), -1)
            layer[:, :FIRST_EXTRA] = 0
    network["has_outcomes"] = True


def random_network(seed: int) -> Array:
    network = new_record(NETWORK)
    network["specialised"] = True
    generator = np.random.default_rng(seed)
    for name in PARTS:
        part = network[name][0]
        for layer, spread in enumerate(_SPREADS):
            part[f"weights{layer}"] = generator.normal(0, spread, part[f"weights{layer}"].shape)
        # A beginner that knocks at once keeps its first hands short. One that only takes discards would never end them.
        part["bias3"][DRAW_STOCK] = 0.1
        part["bias3"][KNOCK_NOW] = 0.2
    _start_last_turn(network["last_turn"][0])
    _add_outcomes(network)
    return network


def _wake_idle_units(part: Record, generator: np.random.Generator) -> None:
    """Gives them random incoming weights and no outgoing ones, so that they can learn but change nothing yet."""
    for layer, spread in enumerate(_SPREADS[:-1]):
        incoming = part[f"weights{layer}"]
        outgoing = part[f"weights{layer + 1}"]
        idle = abs(outgoing).max(axis=1) < _IDLE
        incoming[:, idle] = generator.normal(0, spread / 2, (len(incoming), idle.sum()))
        part[f"bias{layer}"][idle] = 0
        outgoing[idle] = 0


def _copy_general(network: Array, name: str) -> None:
    general = network["general"][0]
    part = network[name][0]
    for field in general.dtype.names:
        corner = tuple(slice(size) for size in general[field].shape)
        part[field] = 0
        part[field][corner] = general[field]


def heads_up_from_general(network: Array, seed: int) -> Array:
    """A heads-up part that plays as the general one does."""
    changed = network.copy()
    _copy_general(changed, "heads_up")
    _wake_idle_units(changed["heads_up"][0], np.random.default_rng(seed))
    return changed["heads_up"]


def grown(network: Array, seed: int) -> Array:
    """The network with every part, and with all the units that each can have."""
    generator = np.random.default_rng(seed)
    larger = new_record(NETWORK)
    larger[:] = network
    if not network["specialised"][0]:
        _copy_general(larger, "heads_up")
        _copy_general(larger, "last_turn")
        _start_last_turn(larger["last_turn"][0])
        larger["specialised"] = True
    if not network["has_outcomes"][0]:
        _add_outcomes(larger)
    for name in PARTS:
        _wake_idle_units(larger[name][0], generator)
    return larger
