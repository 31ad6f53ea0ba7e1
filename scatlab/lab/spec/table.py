"""The description of one table: who plays, and by which rules."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import TypeVar

from scatlab import values
from scatlab.agents.base import Agent
from scatlab.errors import ScatlabError, at
from scatlab.game.rules import MAX_SEATS, MIN_SEATS, Rules, RulesLike, check_seats, parse_rules
from scatlab.registry import AgentLike, make_agent, named_apart

DEFAULT_PLAYERS = 4
Opponent = TypeVar("Opponent")


def read_players(players: object) -> int | None:
    return None if players is None else values.whole(players, "players", MIN_SEATS, MAX_SEATS)


def check_field(size: int, players: int | None) -> None:
    """Refuses a field that has more agents than there are seats for."""
    check_seats(max(size + 1, MIN_SEATS))
    if players and size >= players:
        raise ScatlabError(f"{size} agents and the subject do not fit a table of {players} players")


def opponents(field: Sequence[Opponent], players: int | None, first: int = 0) -> list[Opponent]:
    """The field from its `first`, repeated to fill the seats beside the subject. By default, several take one each."""
    if players is None:
        players = len(field) + 1 if len(field) > 1 else DEFAULT_PLAYERS
    return list(islice(cycle(field), first, first + players - 1))


def counted(labels: Sequence[str], separator: str) -> str:
    """Such as `tips v 3 × random`."""
    return separator.join(label if count == 1 else f"{count} × {label}" for label, count in Counter(labels).items())


@dataclass(frozen=True)
class Table:
    agents: tuple[Agent, ...]
    rules: Rules
    start_lives: tuple[int, ...]  # by agent, with the bus counted as a life

    @classmethod
    def of(
        cls,
        agents: Iterable[AgentLike],
        rules: RulesLike = None,
        lives: Sequence[object] | None = None,
        make: Callable[[AgentLike], Agent] = make_agent,
    ) -> "Table":
        """Checks all that a user gave. `lives` starts some agents with fewer lives than the rules give."""
        given = [agents] if isinstance(agents, str) else list(agents)
        parsed = parse_rules(rules)
        check_seats(len(given))
        if lives is None:
            lives = [parsed.lives] * len(given)
        if len(lives) != len(given):
            raise ScatlabError(f"there are {len(given)} agents but {len(lives)} numbers of lives")
        start_lives = tuple(values.whole(count, "an agent's lives", 1, parsed.lives) + parsed.bus for count in lives)
        made: dict[object, Agent] = {}
        seated = []
        for agent in given:
            key = agent if isinstance(agent, str) else id(agent)  # an agent that is given twice is made once
            if key not in made:
                made[key] = make(agent)
            seated.append(made[key])
        return cls(tuple(named_apart(seated)), parsed, start_lives)

    @classmethod
    def against(cls, subject: Agent, field: Sequence[Agent], players: int | None, rules: RulesLike = None) -> "Table":
        """The subject is agent 0."""
        with at("field"):
            check_field(len(field), players)
        return cls.of([subject, *opponents(field, players)], rules)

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
        found = (agent.caveat(self.rules) for agent in self.agents)
        return list(dict.fromkeys(filter(None, found)))
