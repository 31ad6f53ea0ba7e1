"""What a calibration is asked to do, checked before it starts, and the checkpoint from which it goes on."""

import json
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from scatlab import values
from scatlab.agents.base import Agent, fingerprint
from scatlab.errors import ScatlabError, at
from scatlab.game.rules import MAX_SEATS, MIN_SEATS, Rules
from scatlab.hint.net.model import Model, model_from_json, read_json
from scatlab.registry import AgentLike, make_agent
from scatlab.studies.tournament import rule_arguments

MAX_MINUTES = 100_000
EVERY_SIZE = tuple(range(MIN_SEATS, MAX_SEATS + 1))


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def read_field(field: AgentLike | Iterable[AgentLike] | None) -> tuple[Agent, ...]:
    return tuple(make_agent(agent) for agent in _listed(field))


def read_sizes(players: object) -> tuple[int, ...]:
    sizes = [size for item in _listed(players) for size in str(item).split(",")]
    return tuple(sorted({values.whole(size, "players", MIN_SEATS, MAX_SEATS) for size in sizes})) or EVERY_SIZE


class Verdict(NamedTuple):
    """What was kept; see `Calibration`."""

    network_replaced: bool
    card_replaced: bool
    gain: float | None
    gain_error: float | None


def _read_verdict(data: object) -> Verdict | None:
    match data:
        case None:
            return None
        case [bool() as network, bool() as card, float() | None as gain, float() | None as error]:
            return Verdict(network, card, gain, error)
    raise ScatlabError("its verdict is damaged")


class Checkpoint(NamedTuple):
    model: Model  # the last entry of its history is this calibration so far
    seconds: float  # of training
    verdict: Verdict | None = None  # once the model is stored, and only its pages are left to write


@dataclass(frozen=True)
class Request:
    out: Path
    rules: Rules
    field: tuple[Agent, ...]
    sizes: tuple[int, ...]
    minutes: float
    positions: int | None
    from_scratch: bool
    threads: int
    seed: int | None  # None takes a stopped calibration's, or else a new one

    def beside(self, ending: str) -> Path:
        return self.out.with_name(self.out.name.removesuffix(".json") + ending)

    @property
    def checkpoint_path(self) -> Path:
        return self.out.with_name(f"{self.out.name}.partial")

    def command(self, seed: int) -> str:
        words = ["--out", self.out.name, *rule_arguments(self.rules), "--minutes", f"{self.minutes:g}"]
        words += ["--positions", str(self.positions)] if self.positions else []
        words += [word for agent in self.field for word in ("--field", agent.label)]
        words += ["--players", ",".join(map(str, self.sizes))] if self.sizes != EVERY_SIZE else []
        words += ["--from-scratch"] * self.from_scratch
        return f"scatlab calibrate {shlex.join(words)} --threads {self.threads} --seed {seed}"

    @property
    def _identity(self) -> str:
        """The budget and the threads may change when a calibration goes on."""
        task = [self.rules.as_dict(), [agent.identity for agent in self.field], self.sizes, self.from_scratch]
        return fingerprint("calibration", json.dumps(task).encode())

    def save_checkpoint(self, checkpoint: Checkpoint) -> None:
        """A checkpoint is also a model that plays."""
        notes = {"request": self._identity, "seconds": checkpoint.seconds, "verdict": checkpoint.verdict}
        checkpoint.model.save(self.checkpoint_path, notes)

    def load_checkpoint(self) -> Checkpoint | None:
        path = self.checkpoint_path
        if not path.exists():
            return None
        data = read_json(path)
        with at(f"the stopped calibration in {path} (delete it to start again)"):
            model = model_from_json(data)
            if not model.history:
                raise ScatlabError("it has no history")
            run = model.history[-1]
            if data.get("request") != self._identity or self.seed not in (None, run["seed"]):
                raise ScatlabError(f"it is a different one, which this finishes: {run['command']}")
            seconds = values.number(data.get("seconds"), "seconds", 0, float("inf"))
            verdict = _read_verdict(data.get("verdict"))
        history = [*model.history[:-1], run | {"command": self.command(run["seed"])}]
        return Checkpoint(replace(model, history=history), seconds, verdict)
