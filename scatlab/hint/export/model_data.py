"""A model and the shapes of its network, as the plain data that the JavaScript port reads."""

import string
from typing import Any

from scatlab.engine.layout import Array
from scatlab.hint.net import inputs, last_turn, layout, manners, network, older, outcomes, player
from scatlab.hint.net.model import Model
from scatlab.hint.net.weights import FINEST

_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"


def _letters(number: int) -> str:
    """As a source map writes it: five bits a letter from the lowest, of which the first is the sign."""
    rest = abs(number) << 1 | (number < 0)
    letters = ""
    while rest >= 32:
        letters += _DIGITS[32 + rest % 32]
        rest //= 32
    return letters + _DIGITS[rest]


def _packed(numbers: Array) -> str:
    return "".join(map(_letters, numbers.ravel().tolist()))


def _layer(part: Array, number: int, outputs: int) -> dict[str, Any]:
    """Most weights are small whole numbers, or multiples of a `unit`. Other floats are written by their bits."""
    arrays = {kind: part[f"{kind}{number}"][..., :outputs] for kind in ("weights", "bias")}
    if number == 0:
        return {kind: _packed(array) for kind, array in arrays.items()}
    if any((array * FINEST % 1).any() for array in arrays.values()):
        return {kind: _packed(array.view("u4")) for kind, array in arrays.items()}
    return {"unit": 1 / FINEST} | {kind: _packed((array * FINEST).astype(int)) for kind, array in arrays.items()}


def _constants() -> dict[str, float]:
    """Every public number of the modules that the port mirrors."""
    constants = {}
    for module in (inputs, layout, network, last_turn, manners, outcomes, older, player):
        for name, value in vars(module).items():
            if name.isupper() and not name.startswith("_") and isinstance(value, int | float):
                constants[name] = value
    return constants


def model_data(model: Model) -> dict[str, Any]:
    """Each key becomes an export of `hint/model.mjs`.

    An export is published, so this lists what play needs. The rest of a model can name commands, files and people.
    """
    return {
        "LAYOUT": _constants(),
        "INPUTS": {
            name: {"offset": inputs.INPUT_OFFSETS[name], "width": shape[1] if len(shape) > 1 else 1}
            for name, shape in inputs.INPUT_SHAPES.items()
        },
        "MODEL": {
            "rules": model.rules.as_dict(),
            "mostPlayers": model.most_players,
            "hasOutcomes": model.weights.has_outcomes,
            "slacks": model.slacks,
            "equity": {name: model.equity[name][0].tolist() for name in layout.EQUITY.names or ()},
        },
        "PARTS": {
            name: [_layer(model.network[name], number, size) for number, size in enumerate(part.sizes)]
            for name, part in model.weights.parts.items()
        },
    }
