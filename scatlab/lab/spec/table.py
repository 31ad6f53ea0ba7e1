"""The description of one table: who plays, and by which rules."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import TypeVar

from scatlab import values
from scatlab.agents.base import Agent
from scatlab.errors import ScatlabError
from scatlab.game.rules import MAX_SEATS, MIN_SEATS, Rules, check_seats, parse_rules
from scatlab.registry import AgentLike, make_agent

DEFAULT_PLAYERS = 4
Opponent = TypeVar("Opponent")


def read_players(players: object) -> int | None:
    return None if players is None else values.whole(players, "players", MIN_SEATS, MAX_SEATS)


def check_field(size: int, players: int | None) -> None:
    """Refuses a field that has more agents than there are seats for."""
    check_seats(max(size + 1, MIN_SEATS))
    if players and size >= players:
        raise ScatlabError(f"{size} agents and the subject do not fit a table of {players} players")


def opponents(field: Sequence[Opponent], players: int | None) -> list[Opponent]:
    """The field, repeated to fill the seats beside the subject. By default, several agents take one seat each."""
    if players is None:
        players = len(field) + 1 if len(field) > 1 else DEFAULT_PLAYERS
    return list(islice(cycle(field), players - 1))


@dataclass(frozen=True)
class Table:
    agents: tuple[Agent, ...]
    rules: Rules
    start_lives: tuple[int, ...]  # by agent, the bus counted

    @classmethod
    def of(cls, agents: Iterable[AgentLike], rules: object = None, lives: Sequence[object] | None = None) -> "Table":
        """Checks all that a user gave. `lives` starts some agents with fewer lives than the rules give."""
        listed = [agents] if isinstance(agents, str) else list(agents)
        parsed = parse_rules(rules)
        check_seats(len(listed))
        if lives is not None and len(lives) != len(listed):
            raise ScatlabError(f"there are {len(listed)} agents but {len(lives)} numbers of lives")
        start = [
            values.whole(count, "an agent's lives", 1, parsed.lives) for count in lives or [parsed.lives] * len(listed)
        ]
        made: dict[object, Agent] = {}
        keys = [agent if isinstance(agent, str) else id(agent) for agent in listed]
        for key, agent in zip(keys, listed, strict=True):
            if key not in made:
                made[key] = make_agent(agent)
        return cls(tuple(made[key] for key in keys), parsed, tuple(count + parsed.bus for count in start))

    @property
    def seats(self) -> int:
        return len(self.agents)

    @property
    def labels(self) -> list[str]:
        return [agent.label for agent in self.agents]

    @property
    def thread_safe(self) -> bool:
        return all(agent.thread_safe for agent in self.agents)

    @property
    def cost(self) -> float:
        """Roughly the seconds of one core that a game takes."""
        return sum(agent.cost for agent in self.agents) * self.seats / 4 * self.rules.total_lives / 3

    def caveats(self) -> list[str]:
        return list(dict.fromkeys(caveat for agent in self.agents if (caveat := agent.caveat(self.rules))))
