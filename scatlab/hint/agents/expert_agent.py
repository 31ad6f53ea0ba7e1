"""The agent `hint:level=expert`."""

import json
from typing import TYPE_CHECKING

from scatlab.agents.base import Agent, fingerprint
from scatlab.game.rules import Rules

if TYPE_CHECKING:
    from scatlab.engine.lanes import Policy
    from scatlab.hint.net.model import Model

EXPERT = "expert"


class ExpertAgent(Agent):
    cost = 1.0
    remembers_game = True

    def __init__(self, label: str, model: "Model") -> None:
        self.label = label
        self.model = model

    @property
    def identity(self) -> str:
        model = self.model
        card = json.dumps(model.card, sort_keys=True).encode()
        return fingerprint(EXPERT, model.weights.content + model.equity.tobytes() + card)

    def policy(self) -> "Policy":
        from scatlab.hint.agents.expert import expert_policy

        return expert_policy(self.label, self.model)

    def caveat(self, rules: Rules) -> str | None:
        return self.model.caveat(rules)
