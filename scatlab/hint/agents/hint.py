"""The agent `hint`."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from scatlab.agents.base import Agent, fingerprint
from scatlab.game.rules import Rules
from scatlab.game.settings import Setting, resolve
from scatlab.hint.agents.expert_agent import EXPERT, ExpertAgent

if TYPE_CHECKING:
    from scatlab.engine.lanes import Policy
    from scatlab.engine.layout import Array
    from scatlab.hint.net.model import Model
    from scatlab.hint.net.weights import Weights

BEST = "best"
_PARAMETERS = [
    Setting(
        "level",
        "choice",
        BEST,
        choices={"easy": "Easy", "medium": "Medium", "hard": "Hard", BEST: "Best", EXPERT: "Expert"},
        label="Level",
        meaning="Below best, it sometimes plays a move that is worse than its best. "
        "Expert reads the other hands and plays its close moves out",
    ),
    Setting(
        "model",
        "text",
        None,
        example="a file",
        label="Model",
        meaning="A model from `scatlab calibrate`, in place of the shipped one",
    ),
]


class NetworkAgent(Agent):
    cost = 4e-5

    def __init__(self, label: str, network: "Array", slack: float = 0.0, heads_up_slack: float = 0.0) -> None:
        self.label = label
        self.network = network
        self.slack = slack
        self.heads_up_slack = heads_up_slack

    @property
    def identity(self) -> str:
        slacks = repr(float(self.slack)) + (f" {self.heads_up_slack}" if self.heads_up_slack else "")
        return fingerprint("hint", self._weight_bytes() + slacks.encode())

    def _weight_bytes(self) -> bytes:
        return self.network.tobytes()

    def policy(self) -> "Policy":
        from scatlab.hint.net.player import hint_policy, new_player

        return hint_policy(self.label, new_player(self.network, self.slack, self.heads_up_slack))


@lru_cache(8)
def _shared_player(weights: "Weights", equity: bytes, slack: float, heads_up_slack: float) -> "Array":
    """Seats with the same model read one copy of it. A copy for each would not fit in the processor's cache."""
    import numpy as np

    from scatlab.hint.net.layout import EQUITY
    from scatlab.hint.net.player import new_player

    return new_player(weights.network(np.frombuffer(equity, EQUITY)), slack, heads_up_slack)


class HintAgent(NetworkAgent):
    def __init__(self, label: str, model: "Model", level: str = BEST) -> None:
        super().__init__(label, model.network, *(() if level == BEST else model.slacks[level]))
        self.model = model

    def _weight_bytes(self) -> bytes:
        """As in the model's file, so that they stay the same when the network gains inputs or units."""
        weights = self.model.weights
        return weights.content + (self.model.equity.tobytes() if weights.has_outcomes else b"")

    def policy(self) -> "Policy":
        from scatlab.hint.net.player import hint_policy

        player = _shared_player(self.model.weights, self.model.equity.tobytes(), self.slack, self.heads_up_slack)
        return hint_policy(self.label, player)

    def caveat(self, rules: Rules) -> str | None:
        return self.model.caveat(rules)


class HintKind:
    meaning = "The Hint: a small network that values each move by the chance of winning the game."

    def parameters(self, given: Mapping[str, Any]) -> list[Setting]:
        return _PARAMETERS

    def build(self, label: str, given: Mapping[str, Any]) -> Agent:
        from scatlab.hint.net.model import load_model

        chosen = resolve(_PARAMETERS, given)
        model = load_model(chosen["model"])
        if chosen["level"] == EXPERT:
            return ExpertAgent(label, model)
        return HintAgent(label, model, chosen["level"])
