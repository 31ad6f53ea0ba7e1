"""The opponents on offer. The list is fixed at start-up, so a request can pick from it but never name a file."""

from collections.abc import Sequence
from typing import NamedTuple

from scatlab.agents.base import Agent
from scatlab.agents.seated import Earlier, SeatedAgent
from scatlab.errors import ScatlabError, shown, unknown
from scatlab.game.referee import Hand
from scatlab.hint.net.model import LEVELS, ModelLike
from scatlab.registry import BUILT_IN, AgentLike, make_agent

DEFAULT_OPPONENT = "hint:level=medium"
_TAKE_A_MODEL = ("hint", "card")


class AgentFailed(ScatlabError):
    """An opponent could not move. Its cause is for the server's terminal."""


class Offer(NamedTuple):
    """An entry in the lobby's list of opponents."""

    key: str  # the agent as `scatlab run` takes it, which is what requests and saved games hold
    title: str
    group: str
    meaning: str


class Opponents:
    """Each is compiled when it is added, so that no move waits for the compiler."""

    def __init__(self, model: ModelLike = None, extra: Sequence[AgentLike] = ()) -> None:
        self.offers: list[Offer] = []
        self._seated: dict[str, SeatedAgent] = {}
        added = [make_agent(spec) for spec in extra]  # first, so that a mistake in one is found at once
        with_model = {"model": str(model)} if model else {}
        for level, share in LEVELS.items():
            key = f"hint:level={level}"
            agent = BUILT_IN["hint"].build(key, {"level": level, **with_model})
            meaning = f"It is set to win about {share:.0%} of four-player games, where an even share is 25%."
            self._add(agent, level.capitalize(), "Levels of the Hint", meaning)
        for name, kind in BUILT_IN.items():
            agent = kind.build(name, with_model if name in _TAKE_A_MODEL else {})
            self._add(agent, name.capitalize(), "The lab's agents", kind.meaning)
        for spec, agent in zip(extra, added, strict=True):
            # The same text means the same agent, but two functions can share a name.
            if agent.label in self._seated and not isinstance(spec, str):
                raise ScatlabError(f"two opponents are called {shown(agent.label)}: give one of them another name")
            self._add(agent, agent.label, "Added with --agent", "This opponent was added when the server was started.")

    def _add(self, agent: Agent, title: str, group: str, meaning: str) -> None:
        if agent.label not in self._seated:
            self._seated[agent.label] = SeatedAgent(agent)
            self.offers.append(Offer(agent.label, title, group, meaning))

    def check(self, keys: Sequence[str]) -> None:
        for key in keys:
            if key not in self._seated:
                raise unknown("opponent", key, self._seated)

    def move(self, key: str, hand: Hand, noise: int, earlier: Earlier) -> str:
        """A move that the referee allows."""
        if key not in self._seated:
            raise AgentFailed(
                f"this game has the opponent {shown(key)}: to go on, give it to scatlab play with --agent"
            )
        agent = self._seated[key]
        try:
            if hand.drawn:
                return f"throw {agent.throw(hand, noise, earlier)}"
            return agent.action(hand, noise, earlier)
        except ScatlabError as error:
            # The cause may name the agent's cards, so it is for the terminal and not for the page.
            raise AgentFailed(f"the opponent {shown(key)} failed, and the server's terminal says how") from error
