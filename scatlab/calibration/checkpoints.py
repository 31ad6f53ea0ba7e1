"""The file from which a stopped calibration goes on. It is also a model that plays."""

import json
from pathlib import Path
from typing import Annotated, Any, NamedTuple, NotRequired

from msgspec import Meta

from scatlab.agents.base import fingerprint
from scatlab.calibration.request import Request
from scatlab.calibration.verdict import Verdict
from scatlab.errors import ScatlabError, at
from scatlab.hint.net.model import FORMAT, Model, StoredModel, build_model
from scatlab.versioned import StoredFormat


class _Stored(StoredModel):
    request: str
    seconds: Annotated[float, Meta(ge=0)]
    verdict: NotRequired[Verdict | None]


_FORMAT = StoredFormat(FORMAT.name, FORMAT.version, FORMAT.description, _Stored, FORMAT.max_bytes)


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


def load_checkpoint(request: Request) -> Checkpoint | None:
    path = checkpoint_path(request)
    if not path.exists():
        return None
    with at("the stopped calibration (delete its file to start again)"):
        data, model = _FORMAT.read(path, lambda data: (data, build_model(data)))
        if not model.history:
            raise ScatlabError(f"{path} has no history")
        run = model.history[-1]
        same_task = model.rules == request.rules and data["request"] == _identity(request, data["rules"])
        if not same_task or request.seed not in (None, run["seed"]):
            raise ScatlabError(f"{path} is a different one, which this finishes: {run['command']}")
    run["command"] = request.command(run["seed"])
    return Checkpoint(model, data["seconds"], data.get("verdict"))
