"""A calibrated model and its file: plain JSON, so that loading one never runs code. It needs no numba."""

import json
import os
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from scatlab import values
from scatlab.agents.builtin.card import checked_card
from scatlab.engine.layout import Array
from scatlab.errors import ScatlabError, at, shown
from scatlab.files import expanded, read_text, write_file
from scatlab.game.rules import MAX_SEATS, MIN_SEATS, Rules, parse_rules
from scatlab.hint.net.layout import EQUITY
from scatlab.hint.net.weights import TooNew, Weights, read_weights
from scatlab.version import __version__

FORMAT = "scatlab-hint-model"
FORMAT_VERSION = 2
MAX_FILE_BYTES = 10_000_000
SHIPPED = Path(__file__).with_name("shipped.json")
# Unless a calibration asks otherwise, each level is made to win this share of games against three `tips`.
LEVELS = {"easy": 0.25, "medium": 0.35, "hard": 0.45}
LEVELS_FIELD = "tips"
USUAL_PLAYERS = 4
USUAL_CURVE = "3 × threshold:knock=25"  # whom the learning curve is measured against
CAVEAT = (
    "The Hint was not calibrated for {others}. Its moves are legal, but may be weaker and its chances wrong; "
    "`scatlab calibrate` makes a model for these rules."
)

ModelLike = str | os.PathLike[str] | None


class Level(NamedTuple):
    slack: float  # see `player`
    target: float  # the share of games that it was made to win
    # How it then did on new deals. Files of format 1 do not say.
    games: int = 0
    wins: int = 0


class Levels(NamedTuple):
    by_name: dict[str, Level]
    field: tuple[str, ...] = (LEVELS_FIELD,)
    players: int = USUAL_PLAYERS

    @property
    def targets(self) -> dict[str, float]:
        return {name: level.target for name, level in self.by_name.items()}

    def as_json(self) -> dict[str, Any]:
        by_name = {name: level._asdict() for name, level in self.by_name.items()}
        return {"field": self.field, "players": self.players, **by_name}


@dataclass(frozen=True, eq=False)
class Model:
    weights: Weights
    equity: Array  # one EQUITY
    card: dict[str, Any]
    levels: Levels
    rules: Rules  # it is trained both with and without the bus
    most_players: int
    history: list[dict[str, Any]]  # each calibration that made it: command, seed, rules, positions, learning curve

    @cached_property
    def network(self) -> Array:
        """An array of one NETWORK."""
        return self.weights.network()

    @property
    def slacks(self) -> dict[str, float]:
        return {name: level.slack for name, level in self.levels.by_name.items()}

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
        return {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "scatlab_version": __version__,
            "rules": self.rules.as_dict(),
            "most_players": self.most_players,
            "card": self.card,
            "levels": self.levels.as_json(),
            "history": self.history,
            "equity": {name: self.equity[name][0].tolist() for name in EQUITY.names or ()},
            **self.weights.as_json(),
        }

    def save(self, path: Path, notes: dict[str, Any] | None = None) -> None:
        fields = self.as_json() | (notes or {})
        lines = (f"{json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in fields.items())
        write_file(path, "{\n" + ",\n".join(lines) + "\n}\n")


def _equity(data: dict[str, Any]) -> Array:
    stored = data["standing" if data["format_version"] == 1 else "equity"]
    equity = np.zeros(1, EQUITY)
    for name in EQUITY.names or ():
        equity[name] = np.array(stored[name], float).reshape(EQUITY[name].shape)
    by_lives = equity["by_lives"][0]
    by_order = equity["by_order"][0]
    rises = (by_lives[:, 0] == 0).all() and (np.diff(by_lives) > 0).all()
    if not (rises and (by_order > 0).all() and (equity.view("f8") < 1e100).all()):
        raise ValueError("its table of chances is impossible")
    return equity


def _count(value: object) -> int:
    return values.whole(value, "a count", 0, 10**15)


def _slack(value: object) -> float:
    return values.number(value, "a slack", 0, 100)


def _levels(data: dict[str, Any]) -> Levels:
    if data["format_version"] == 1:
        return Levels({name: Level(_slack(data["slacks"][name]), target) for name, target in LEVELS.items()})
    stored = data["levels"]
    by_name = {}
    for name in LEVELS:
        level = stored[name]
        target = values.number(level["target"], "a level's target", 0, 1)
        by_name[name] = Level(_slack(level["slack"]), target, _count(level["games"]), _count(level["wins"]))
    field = tuple(str(agent) for agent in stored["field"])
    if not field:
        raise ValueError("its levels name no opponents")
    return Levels(by_name, field, values.whole(stored["players"], "players", MIN_SEATS, MAX_SEATS))


def _calibration(run: dict[str, Any]) -> dict[str, Any]:
    """An entry of the history. A point of its learning curve is the positions learnt from, the wins and the games."""
    return {
        "command": str(run["command"]),
        "seed": values.whole(run["seed"], "seed", 0, values.MAX_SEED),
        "field": [str(agent) for agent in run["field"]],
        "rules": None if run.get("rules") is None else dict(run["rules"]),
        "positions": _count(run["positions"]),
        "curve": [[_count(count) for count in np.reshape(point, 3).tolist()] for point in run["curve"]],
        "curve_against": str(run.get("curve_against", USUAL_CURVE)),
    }


def model_from_json(data: object) -> Model:
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise ScatlabError("it is not a model from `scatlab calibrate`")
    version = data.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ScatlabError(
            f"its format version is {version}, and this scatlab reads up to {FORMAT_VERSION}: upgrade scatlab"
        )
    try:
        if type(version) is not int or version < 1:
            raise ValueError(f"its format version is {shown(version)}")
        return Model(
            weights=read_weights(data),
            equity=_equity(data),
            card=checked_card(data["card"]),
            levels=_levels(data),
            rules=parse_rules(data["rules"]),
            most_players=values.whole(data["most_players"], "most_players", MIN_SEATS, MAX_SEATS),
            history=[_calibration(run) for run in data["history"]],
        )
    except TooNew as error:
        raise ScatlabError(f"{error}, which this scatlab does not know: upgrade scatlab") from None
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
