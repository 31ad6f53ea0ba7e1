"""The file from which a stopped calibration goes on. It is also a model that plays."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from scatlab import values
from scatlab.agents.base import fingerprint
from scatlab.calibration.request import Request
from scatlab.calibration.verdict import Verdict
from scatlab.errors import ScatlabError, at
from scatlab.hint.net.model import Model, model_from_json, read_json


class Checkpoint(NamedTuple):
    model: Model  # the last entry of its history is this calibration so far
    seconds: float  # of training
    verdict: Verdict | None = None  # once the model is stored, and only its pages are left to write


def checkpoint_path(request: Request) -> Path:
    return request.out.with_name(f"{request.out.name}.partial")


def _identity(request: Request, rules: dict[str, Any]) -> str:
    """What must not change when a calibration goes on. `rules` are as the checkpoint lists them."""
    task = [rules, [agent.identity for agent in request.field], request.sizes, request.from_scratch]
    return fingerprint("calibration", json.dumps(task).encode())


def save_checkpoint(request: Request, checkpoint: Checkpoint) -> None:
    notes = {
        "request": _identity(request, request.rules.as_dict()),
        "seconds": checkpoint.seconds,
        "verdict": checkpoint.verdict,
    }
    checkpoint.model.save(checkpoint_path(request), notes)


def _read_verdict(data: object) -> Verdict | None:
    match data:
        case None:
            return None
        case [bool() as network, bool() as card, float() | None as gain, float() | None as error, *rest]:
            return Verdict(network, card, gain, error, *map(str, rest[:1]))
    raise ScatlabError("its verdict is damaged")


def load_checkpoint(request: Request) -> Checkpoint | None:
    path = checkpoint_path(request)
    if not path.exists():
        return None
    data = read_json(path)
    with at(f"the stopped calibration in {path} (delete it to start again)"):
        model = model_from_json(data)
        if not model.history:
            raise ScatlabError("it has no history")
        run = model.history[-1]
        same_task = model.rules == request.rules and data.get("request") == _identity(request, data["rules"])
        if not same_task or request.seed not in (None, run["seed"]):
            raise ScatlabError(f"it is a different one, which this finishes: {run['command']}")
        seconds = values.number(data.get("seconds"), "seconds", 0, float("inf"))
        verdict = _read_verdict(data.get("verdict"))
    history = [*model.history[:-1], run | {"command": request.command(run["seed"])}]
    return Checkpoint(replace(model, history=history), seconds, verdict)
