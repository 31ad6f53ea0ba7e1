"""The agent `player`."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from scatlab.agents.base import Agent, fingerprint
from scatlab.errors import ScatlabError
from scatlab.files import expanded
from scatlab.game.settings import Setting, resolve
from scatlab.hint.agents.hint import HintAgent

if TYPE_CHECKING:
    from scatlab.engine.lanes import Policy
    from scatlab.profiles.file import Players

_PARAMETERS = [
    Setting("file", "text", None, example="a file", label="File", meaning="The file that `scatlab profile` wrote"),
    Setting(
        "name",
        "text",
        None,
        example="a name in the log",
        label="Name",
        meaning="The person to play like. Without a name, it plays like everyone in the log taken together",
    ),
]


class PlayerAgent(Agent):
    cost = 4e-6

    def __init__(self, label: str, players: "Players", name: str | None) -> None:
        self.label = label
        self._person = players.find(name)
        self._hint = None
        if players.model and self._person.needs_hint:
            self._hint = HintAgent(label, players.model)
            self.cost += self._hint.cost

    @property
    def identity(self) -> str:
        # Zeros are left out, so that a trait added later does not change an old file's players.
        weights = [weight for weight in self._person.weights.tolist() if weight]
        return fingerprint("player", json.dumps([weights, self._hint and self._hint.identity]).encode())

    def policy(self) -> "Policy":
        from scatlab.profiles.kernel import player_policy

        return player_policy(self.label, self._person.weights, self._hint.network if self._hint else None)


class PlayerKind:
    meaning = "Plays like a person, or like all the people, whose logged hands `scatlab profile` has read."

    def parameters(self, given: Mapping[str, Any]) -> list[Setting]:
        return _PARAMETERS

    def build(self, label: str, given: Mapping[str, Any]) -> Agent:
        from scatlab.profiles.file import load_players

        chosen = resolve(_PARAMETERS, given)
        if not chosen["file"]:
            raise ScatlabError("name the file that `scatlab profile LOG --out FILE` wrote, as in player:file=FILE")
        agent = PlayerAgent(label, load_players(chosen["file"]), chosen["name"])
        agent.model_files = (expanded(chosen["file"]).absolute(),)
        return agent
