"""A model and the shapes of its network, as the plain data that the JavaScript port reads."""

import base64
from typing import Any

from scatlab.engine.layout import Array
from scatlab.hint.net import equity, inputs, last_turn, layout, network, player
from scatlab.hint.net.model import Model


def _encoded(numbers: Array) -> str:
    return base64.b64encode(numbers.astype(numbers.dtype.newbyteorder("<")).tobytes()).decode()


def _layers(part: Array) -> list[dict[str, str]]:
    count = len(part.dtype.names or ()) // 2
    return [{kind: _encoded(part[f"{kind}{layer}"]) for kind in ("weights", "bias")} for layer in range(count)]


def _constants() -> dict[str, float]:
    """Every public number of the modules that the port mirrors."""
    constants = {}
    for module in (inputs, layout, network, last_turn, equity, player):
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
            "slacks": model.slacks,
            "equity": {name: model.equity[name][0].tolist() for name in layout.EQUITY.names or ()},
        },
        "PARTS": {name: _layers(model.network[name]) for name in model.weights.parts},
    }
