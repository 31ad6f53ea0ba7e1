"""What every agent is: a name, validated parameters, and a way to seat it at the engine."""

import hashlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from scatlab.game.rules import Rules

if TYPE_CHECKING:
    from scatlab.engine.lanes import Policy


def fingerprint(kind: str, content: bytes) -> str:
    return f"{kind}-{hashlib.sha256(content).hexdigest()[:16]}"


class Agent(ABC):
    """An agent ready to play. It pickles, so it can be sent to another process."""

    label: str  # as the user wrote it
    text: str | None = None  # that makes it again, if it was made from a text for a study
    # Roughly how many seconds of one core its seat costs a game. It sizes the chunks of work, and changes no result.
    cost: float = 2e-7
    # Whether several threads may play it at once.
    thread_safe: bool = True
    model_files: tuple[Path, ...] = ()  # those that a built-in agent's parameters name

    @property
    @abstractmethod
    def identity(self) -> str:
        """The same for an unchanged agent, in any process and folder. For a user's agent, it may miss an edit."""

    @property
    def likeness(self) -> object:
        """Equal for two agents in this process whose results may share a name."""
        return self.identity

    @property
    def files(self) -> tuple[Path, ...]:
        """The user's own files that it has read so far."""
        return self.model_files

    @property
    def files_as_read(self) -> dict[Path, bytes]:
        """What its files held when it first read them. Large ones are left out."""
        return {}

    @property
    def edited_files(self) -> list[Path]:
        """Those that it has been seen to read both before and after an edit."""
        return []

    @property
    def remembers_game(self) -> bool:
        """Whether it has been seen to look back at earlier hands of its game."""
        return False

    @abstractmethod
    def policy(self) -> "Policy":
        """The agent as the engine calls it. This is where numba is first needed."""

    @property
    def state_holder(self) -> object:
        """Seats that share this would share what the agent keeps from move to move."""
        return self

    def twin(self, number: int) -> "Agent":
        """The agent for its first seat at a table (0), its second, and so on. Each has its own state."""
        return self

    def caveat(self, rules: Rules) -> str | None:
        """What a user should be told before this agent plays by these rules."""
        return None

    def take_stderr(self) -> str:
        """What its program has written to standard error since the last call."""
        return ""

    def __repr__(self) -> str:
        return f"<agent {self.label}>"


def policies_of(agents: Iterable[Agent]) -> list["Policy"]:
    """For the seats of one table."""
    seats_taken: Counter[int] = Counter()
    policies = []
    for agent in agents:
        policies.append(agent.twin(seats_taken[id(agent.state_holder)]).policy())
        seats_taken[id(agent.state_holder)] += 1
    return policies
