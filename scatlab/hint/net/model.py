"""A calibrated model and its file: plain JSON, so that loading one never runs code. It needs no numba."""

import base64
import hashlib
import json
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from scatlab import values
from scatlab.agents.builtin.card import checked_card
from scatlab.engine.layout import Array
from scatlab.errors import ScatlabError, at, shown
from scatlab.files import expanded, read_text, write_file
from scatlab.game.rules import MAX_SEATS, MIN_SEATS, Rules, parse_rules
from scatlab.hint.net.layout import NETWORK, STANDING
from scatlab.version import __version__

FORMAT = "scatlab-hint-model"
FORMAT_VERSION = 1
MAX_FILE_BYTES = 10_000_000
SHIPPED = Path(__file__).with_name("shipped.json")
# The share of four-player games that each level is made to win against three `tips`.
LEVELS = {"easy": 0.25, "medium": 0.35, "hard": 0.45}
CAVEAT = (
    "The Hint was not calibrated for {others}. Its moves are legal, but may be weaker and its chances wrong; "
    "`scatlab calibrate` makes a model for these rules."
)

ModelLike = str | os.PathLike[str] | None


@dataclass(frozen=True, eq=False)
class Model:
    network: Array  # one NETWORK
    standing: Array  # one STANDING
    card: dict[str, Any]
    slacks: dict[str, float]  # by level; see `player`
    rules: Rules  # it is trained both with and without the bus
    most_players: int
    history: list[dict[str, Any]]  # each calibration that made it: command, seed, positions and learning curve

    def caveat(self, rules: Rules, players: int = MIN_SEATS) -> str | None:
        """Says so if the model was not calibrated for this table."""
        own = self.rules.as_dict()
        others = [
            f"{name}={value}".lower() for name, value in rules.as_dict().items() if name != "bus" and value != own[name]
        ]
        if players > self.most_players:
            others.append(f"{players} players")
        if not others:
            return None
        return CAVEAT.format(others=", ".join(others))

    def as_json(self) -> dict[str, Any]:
        weights = self.network.astype(NETWORK.newbyteorder("<")).tobytes()
        return {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "scatlab_version": __version__,
            "rules": self.rules.as_dict(),
            "most_players": self.most_players,
            "card": self.card,
            "slacks": self.slacks,
            "history": self.history,
            "standing": {name: self.standing[name][0].tolist() for name in STANDING.names or ()},
            "network_sha256": hashlib.sha256(weights).hexdigest(),
            "network": base64.b64encode(weights).decode(),
        }

    def save(self, path: Path, notes: dict[str, Any] | None = None) -> None:
        fields = self.as_json() | (notes or {})
        lines = (f"{json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in fields.items())
        write_file(path, "{\n" + ",\n".join(lines) + "\n}\n")


def _network(data: dict[str, Any]) -> Array:
    weights = base64.b64decode(data["network"], validate=True)
    if len(weights) != NETWORK.itemsize or hashlib.sha256(weights).hexdigest() != data["network_sha256"]:
        raise ValueError("its weights do not match their checksum")
    network = np.frombuffer(weights, NETWORK.newbyteorder("<")).astype(NETWORK)
    if not all((abs(network[name].astype(float)) < 1e5).all() for name in NETWORK.names or ()):
        raise ValueError("some of its weights are out of range")
    return network


def _standing(data: dict[str, Any]) -> Array:
    standing = np.zeros(1, STANDING)
    for name in STANDING.names or ():
        standing[name] = np.array(data["standing"][name], float).reshape(STANDING[name].shape)
    by_lives = standing["by_lives"][0]
    by_order = standing["by_order"][0]
    rises = (by_lives[:, 0] == 0).all() and (np.diff(by_lives) > 0).all()
    if not (rises and (by_order > 0).all() and (standing.view("f8") < 1e100).all()):
        raise ValueError("its table of chances is impossible")
    return standing


def _history(data: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {
            "command": str(run["command"]),
            "seed": values.whole(run["seed"], "seed", 0, values.MAX_SEED),
            "field": [str(agent) for agent in run["field"]],
            "positions": values.whole(run["positions"], "positions", 0, 10**15),
            "curve": [
                [values.whole(count, "a count", 0, 10**15) for count in np.reshape(point, 3).tolist()]
                for point in run["curve"]
            ],
        }
        for run in data["history"]
    ]


def model_from_json(data: object) -> Model:
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise ScatlabError("it is not a model from `scatlab calibrate`")
    version = data.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ScatlabError(
            f"its format version is {version}, and this scatlab reads up to {FORMAT_VERSION}: upgrade scatlab"
        )
    try:
        if version != FORMAT_VERSION:
            raise ValueError(f"its format version is {shown(version)}")
        return Model(
            network=_network(data),
            standing=_standing(data),
            card=checked_card(data["card"]),
            slacks={level: values.number(data["slacks"][level], "a slack", 0, 100) for level in LEVELS},
            rules=parse_rules(data["rules"]),
            most_players=values.whole(data["most_players"], "most_players", MIN_SEATS, MAX_SEATS),
            history=_history(data),
        )
    except KeyError as error:
        raise ScatlabError(f"the file is damaged: it lacks {error}") from None
    except (ScatlabError, TypeError, ValueError, OverflowError) as error:
        raise ScatlabError(f"the file is damaged: {error}") from None


def read_json(path: Path) -> Any:
    text = read_text(path, MAX_FILE_BYTES)
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise ScatlabError(f"model {path}: the file is damaged, or is not a model from `scatlab calibrate`") from None


def _load(path: Path) -> Model:
    data = read_json(path)
    with at(f"model {path}"):
        return model_from_json(data)


@cache
def _shipped() -> Model:
    return _load(SHIPPED)


def load_model(path: ModelLike = None) -> Model:
    """None is the shipped model."""
    return _shipped() if path is None else _load(expanded(path))
