"""The opponents on offer. The list is fixed at start-up, so a request can pick from it but never name a file."""

from collections.abc import Sequence
from typing import NamedTuple

from scatlab.agents.base import Agent
from scatlab.agents.seated import Earlier, SeatedAgent
from scatlab.errors import ScatlabError, shown, unknown
from scatlab.game.referee import Hand
from scatlab.hint.agents.expert_agent import EXPERT
from scatlab.hint.net.model import Levels, ModelLike, load_model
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


def _level_meaning(levels: Levels, level: str) -> str:
    field = " and ".join(dict.fromkeys(levels.field))
    return (
        f"It wins about {levels.targets[level]:.0%} of games at a table of {levels.players}, where an even share is "
        f"{1 / levels.players:.0%}. That is against the computer player “{field}”."
    )


class OfferedOpponents:
    """They are compiled at start-up, so that no move waits for the compiler.

    The expert alone waits until a game seats it, since it takes longest and most games do without it.
    """

    def __init__(self, model: ModelLike = None, extra: Sequence[AgentLike] = ()) -> None:
        self.offers: list[Offer] = []
        self._agents: dict[str, Agent] = {}
        self._seated: dict[str, SeatedAgent] = {}
        added = [make_agent(spec) for spec in extra]  # first, so that a mistake in one is found at once
        with_model = {"model": str(model)} if model else {}
        levels = load_model(model).levels
        meanings = {level: _level_meaning(levels, level) for level in levels.targets}
        meanings[EXPERT] = "It works out what you may hold from your moves, and tries each close move before it plays."
        for level, meaning in meanings.items():
            agent = BUILT_IN["hint"].build(f"hint:level={level}", {"level": level, **with_model})
            self._offer(agent, level.capitalize(), "Levels of the Hint", meaning)
        for name, kind in BUILT_IN.items():
            agent = kind.build(name, with_model if name in _TAKE_A_MODEL else {})
            self._offer(agent, name.capitalize(), "The lab's agents", kind.meaning)
        for spec, agent in zip(extra, added, strict=True):
            # The same text means the same agent, but two functions can share a name.
            if agent.label in self._agents and not isinstance(spec, str):
                raise ScatlabError(f"two opponents are called {shown(agent.label)}: give one of them another name")
            meaning = "This opponent was added when the server was started."
            self._offer(agent, agent.label, "Added with --agent", meaning)
        self.seat([key for key in self._agents if key != f"hint:level={EXPERT}"])

    def _offer(self, agent: Agent, title: str, group: str, meaning: str) -> None:
        if agent.label not in self._agents:
            self._agents[agent.label] = agent
            self.offers.append(Offer(agent.label, title, group, meaning))

    def seat(self, keys: Sequence[str]) -> None:
        """Makes these opponents ready to play, and refuses any that is not on offer."""
        for key in keys:
            if key not in self._agents:
                raise unknown("opponent", key, self._agents)
            if key not in self._seated:
                self._seated[key] = SeatedAgent(self._agents[key])

    def move(self, key: str, hand: Hand, noise: int, earlier: Earlier) -> str:
        """A move that the referee allows."""
        if key not in self._agents:
            raise AgentFailed(
                f"this game has the opponent {shown(key)}: to go on, give it to scatlab play with --agent"
            )
        self.seat([key])
        agent = self._seated[key]
        try:
            if hand.drawn:
                return f"throw {agent.throw(hand, noise, earlier)}"
            return agent.action(hand, noise, earlier)
        except ScatlabError as error:
            # The cause may name the agent's cards, so it is for the terminal and not for the page.
            raise AgentFailed(f"the opponent {shown(key)} failed, and the server's terminal says how") from error
