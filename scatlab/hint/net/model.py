"""A calibrated model and its file: plain JSON, so that loading one never runs code. It needs no numba."""

import json
import os
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, NamedTuple, NotRequired, TypedDict

import numpy as np
from msgspec import Meta

from scatlab import values
from scatlab.agents.builtin.card import checked_card
from scatlab.engine.layout import Array
from scatlab.files import expanded, write_file
from scatlab.game.rules import MAX_SEATS, MIN_SEATS, Rules, parse_rules
from scatlab.hint.net.layout import EQUITY
from scatlab.hint.net.weights import StoredWeights, Weights, read_weights
from scatlab.version import __version__
from scatlab.versioned import StoredFormat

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
_Count = Annotated[int, Meta(ge=0, le=10**15)]


class Run(TypedDict):
    """One calibration in a model's history."""

    command: str
    seed: Annotated[int, Meta(ge=0)]
    field: list[str]
    rules: NotRequired[dict[str, Any] | None]
    positions: _Count
    curve: list[tuple[_Count, _Count, _Count]]  # the positions learnt from, the wins and the games
    curve_against: NotRequired[str]


class StoredModel(StoredWeights):
    rules: dict[str, Any]
    most_players: Annotated[int, Meta(ge=MIN_SEATS, le=MAX_SEATS)]
    card: dict[str, Any]
    history: list[Run]
    wins: NotRequired[dict[str, tuple[int, int]]]
    levels: NotRequired[dict[str, Any]]
    equity: NotRequired[dict[str, list[list[float]]]]
    # What format 1 had in place of those two.
    slacks: NotRequired[dict[str, float]]
    standing: NotRequired[dict[str, list[list[float]]]]


FORMAT = StoredFormat("scatlab-hint-model", 3, "a model from `scatlab calibrate`", StoredModel, 10_000_000)


class Level(NamedTuple):
    slack: float  # see `player`
    target: float  # the share of games that it was made to win
    # How it then did on new deals. Files of format 1 do not say.
    games: int = 0
    wins: int = 0
    heads_up_slack: float = 0.0  # files before format 3 have none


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
    history: list[Run]
    # For the agents `hint` and `card`: the wins and games against three `tips`. Files before format 3 do not say.
    wins: dict[str, tuple[int, int]] = field(default_factory=dict)

    @cached_property
    def network(self) -> Array:
        """An array of one NETWORK."""
        return self.weights.network(self.equity)

    @property
    def slacks(self) -> dict[str, tuple[float, float]]:
        """By level: with three or more players in, and with two."""
        return {name: (level.slack, level.heads_up_slack) for name, level in self.levels.by_name.items()}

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
            **FORMAT.heading,
            "scatlab_version": __version__,
            "rules": self.rules.as_dict(),
            "most_players": self.most_players,
            "card": self.card,
            "levels": self.levels.as_json(),
            "wins": self.wins,
            "history": self.history,
            "equity": {name: self.equity[name][0].tolist() for name in EQUITY.names or ()},
            **self.weights.as_json(),
        }

    def save(self, path: Path, notes: dict[str, Any] | None = None) -> None:
        fields = self.as_json() | (notes or {})
        lines = (f"{json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in fields.items())
        write_file(path, "{\n" + ",\n".join(lines) + "\n}\n")


def _equity(data: StoredModel) -> Array:
    stored = data["standing"] if data["format_version"] == 1 else data["equity"]
    stored = {"by_own_lives": stored["by_lives"], **stored}
    equity = np.zeros(1, EQUITY)
    for name in EQUITY.names or ():
        equity[name] = np.array(stored[name], float).reshape(EQUITY[name].shape)
    by_lives = np.concatenate([equity["by_lives"][0], equity["by_own_lives"][0]])
    by_order = equity["by_order"][0]
    rises = (by_lives[:, 0] == 0).all() and (np.diff(by_lives) > 0).all()
    if not (rises and (by_order > 0).all() and (equity.view("f8") < 1e100).all()):
        raise ValueError("its table of chances is impossible")
    return equity


def _count(value: object) -> int:
    return values.whole(value, "a count", 0, 10**15)


def _slack(value: object) -> float:
    return values.number(value, "a slack", 0, 100)


def _levels(data: StoredModel) -> Levels:
    if data["format_version"] == 1:
        return Levels({name: Level(_slack(data["slacks"][name]), target) for name, target in LEVELS.items()})
    stored = data["levels"]
    by_name = {}
    for name in LEVELS:
        level = stored[name]
        target = values.number(level["target"], "a level's target", 0, 1)
        slack = _slack(level["slack"])
        heads_up_slack = _slack(level.get("heads_up_slack", 0))
        by_name[name] = Level(slack, target, _count(level["games"]), _count(level["wins"]), heads_up_slack)
    opponents = tuple(str(agent) for agent in stored["field"])
    if not opponents:
        raise ValueError("its levels name no opponents")
    return Levels(by_name, opponents, values.whole(stored["players"], "players", MIN_SEATS, MAX_SEATS))


def _wins(wins: object, games: object) -> tuple[int, int]:
    played = values.whole(games, "a count of games", 1, 10**15)
    return values.whole(wins, "a count of wins", 0, played), played


def build_model(data: StoredModel) -> Model:
    return Model(
        weights=read_weights(data),
        equity=_equity(data),
        card=checked_card(data["card"]),
        levels=_levels(data),
        rules=parse_rules(data["rules"]),
        most_players=data["most_players"],
        history=[{"rules": None, "curve_against": USUAL_CURVE, **run} for run in data["history"]],
        wins={agent: _wins(*counts) for agent, counts in data.get("wins", {}).items()},
    )


def model_from_json(data: object) -> Model:
    return FORMAT.convert(data, build_model)


@cache
def _shipped() -> Model:
    return FORMAT.read(SHIPPED, build_model)


def load_model(path: ModelLike | Model = None) -> Model:
    """None is the shipped model. One that is loaded already is given back."""
    if isinstance(path, Model):
        return path
    return _shipped() if path is None else FORMAT.read(expanded(path), build_model)
