"""A model and the shapes of its network, as the plain data that the JavaScript port reads."""

import base64
from typing import Any

from scatlab.hint.net import layout, player
from scatlab.hint.net.model import Model


def _layers(model: Model) -> list[dict[str, str]]:
    network = model.network.astype(layout.NETWORK.newbyteorder("<"))
    return [
        {part: base64.b64encode(network[f"{part}{layer}"].tobytes()).decode() for part in ("weights", "bias")}
        for layer in range(len(layout.NETWORK.names or ()) // 2)
    ]


def model_data(model: Model) -> dict[str, Any]:
    """Each key becomes an export of `hint/model.mjs`."""
    sizes = {name: value for name, value in vars(layout).items() if name.isupper() and isinstance(value, int)}
    return {
        "LAYOUT": sizes | {"MOST_SLACKS": player.MOST_SLACKS, "MOST_POINTS_MISSED": player.MOST_POINTS_MISSED},
        "INPUTS": {
            name: {"offset": offset, "width": (*layout.INPUTS[name].shape, 1)[1]}
            for name, offset in layout.INPUT_OFFSETS.items()
        },
        "MODEL": {
            "madeBy": [run["command"] for run in model.history],
            "rules": model.rules.as_dict(),
            "mostPlayers": model.most_players,
            "slacks": model.slacks,
            "standing": model.as_json()["standing"],
        },
        "LAYERS": _layers(model),
    }
