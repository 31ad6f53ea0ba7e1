"""The description of one table: who plays, and by which rules."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from scatlab import values
from scatlab.agents.base import Agent
from scatlab.errors import ScatlabError
from scatlab.game.rules import Rules, check_seats, parse_rules
from scatlab.registry import AgentLike, make_agent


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
