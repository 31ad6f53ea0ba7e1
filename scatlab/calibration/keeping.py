"""What a calibration keeps: whether its network replaces the one before it, and the file from which it can go on."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple, NotRequired

from msgspec import Meta

from scatlab.agents.base import fingerprint
from scatlab.calibration.request import Request
from scatlab.errors import ScatlabError, at
from scatlab.hint.net.model import FORMAT, Model, StoredModel, build_model
from scatlab.stats import Estimate
from scatlab.versioned import StoredFormat

EARLIER = "earlier"  # the model that was in the file
SHIPPED = "shipped"
STARTING = "starting"  # one that was named to start from, and stays in its own file


class Kept(NamedTuple):
    """What was kept; see `Calibration`."""

    network_replaced: bool
    card_replaced: bool
    gain: float | None
    gain_error: float | None
    compared_with: str = EARLIER


def replaces(gain: Estimate, compared_with: str, other_rules: bool) -> bool:
    """A user's model gives way only to a surely better one. The shipped one gives way more easily: nothing is lost."""
    least_gain = gain.low if compared_with == EARLIER else gain.value
    return other_rules or compared_with == STARTING or least_gain > 0


def comparison_text(verdict: Kept, field: Sequence[str]) -> str | None:
    """How the new network did against the one before it, and which of them is in the model."""
    if verdict.gain is None or verdict.gain_error is None:
        return None
    other = f"the {verdict.compared_with} one"
    gain = Estimate.around(verdict.gain, verdict.gain_error).points
    spec = ".1f" if gain.margin >= 0.2 else ".2f"
    if gain.low > 0:
        word, lead = "stronger than", f"is {gain.in_words(spec, 'points higher')}"
    elif gain.high < 0:
        word, lead = "weaker than", f"is {(-gain).in_words(spec, 'points lower')}"
    else:
        word, lead = "level with", f"differs by {gain.in_words('+' + spec, 'points')}"
    against = ", ".join(field) or "strong and simple opponents"
    found = f"The new Hint is {word} {other}: against {against} its win rate {lead}."
    if not verdict.network_replaced:
        return f"{found} The model keeps {other}. More --minutes may help."
    if verdict.gain > 0 or verdict.compared_with == STARTING:
        return f"{found} The model holds the new one."
    return f"{found} The model holds the new one, because its chances of winning were learnt under your rules."


class _Stored(StoredModel):
    request: str
    seconds: Annotated[float, Meta(ge=0)]
    verdict: NotRequired[Kept | None]


_FORMAT = StoredFormat(FORMAT.name, FORMAT.version, FORMAT.description, _Stored, FORMAT.max_bytes)


class Checkpoint(NamedTuple):
    """Its file is also a model that plays."""

    model: Model  # the last entry of its history is this calibration so far
    seconds: float  # of training
    verdict: Kept | None = None  # once the model is stored, and only its pages are left to write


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
    checkpoint.model.save(request.checkpoint, notes)


def load_checkpoint(request: Request) -> Checkpoint | None:
    path = request.checkpoint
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
