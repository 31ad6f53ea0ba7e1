"""What every agent is: a name, validated parameters, and a way to seat it at the engine."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from scatlab import values
from scatlab.errors import ScatlabError, shown, unknown
from scatlab.game.rules import Rules

if TYPE_CHECKING:
    from scatlab.engine.lanes import Policy


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Any
    values: str
    meaning: str
    parse: Callable[[object], Any]


def whole(name: str, default: int, low: int, high: int, meaning: str) -> Parameter:
    return Parameter(name, default, f"{low} to {high}", meaning, lambda value: values.whole(value, name, low, high))


def number(name: str, default: float, low: float, high: float, meaning: str) -> Parameter:
    span = f"{low:.1f} to {high:.1f}"
    return Parameter(name, default, span, meaning, lambda value: values.number(value, name, low, high))


def choice(name: str, default: str, choices: Sequence[str], meaning: str) -> Parameter:
    return Parameter(name, default, ", ".join(choices), meaning, lambda value: values.choice(value, name, choices))


def scores(name: str, most: int, meaning: str) -> Parameter:
    """A list of scores, written 19/21/23."""

    def parse(value: object) -> tuple[int, ...]:
        items = value if isinstance(value, list | tuple) else str(value).split("/")
        if not 1 <= len(items) <= most:
            raise ScatlabError(f"{name} takes 1 to {most} scores, like 21/23/25, not {shown(value)}")
        return tuple(values.whole(item, f"each score of {name}", 0, 31) for item in items)

    return Parameter(name, None, f"up to {most} scores, like 21/23/25", meaning, parse)


def resolve(parameters: Sequence[Parameter], given: Mapping[str, object]) -> dict[str, Any]:
    """Every parameter's value: the one given, checked, or else the default."""
    by_name = {parameter.name: parameter for parameter in parameters}
    for name in given:
        if name not in by_name:
            raise unknown("parameter", name, by_name)
    return {name: found.parse(given[name]) if name in given else found.default for name, found in by_name.items()}


def fingerprint(kind: str, content: bytes) -> str:
    return f"{kind}-{hashlib.sha256(content).hexdigest()[:16]}"


class Agent(ABC):
    """An agent ready to play. It pickles, so it can be sent to another process."""

    label: str  # as the user wrote it
    # Roughly how many seconds of one core its seat costs a game. It sizes the chunks of work, and changes no result.
    cost: float = 2e-7
    # Whether several threads may play it at once.
    thread_safe: bool = True

    @property
    @abstractmethod
    def identity(self) -> str:
        """Equal for two agents that are sure to play alike, and changed by any edit to a user's code or model."""

    @abstractmethod
    def policy(self) -> "Policy":
        """The agent as the engine calls it. This is where numba is first needed."""

    def caveat(self, rules: Rules) -> str | None:
        """What a user should be told before this agent plays by these rules."""
        return None

    def __repr__(self) -> str:
        return f"<agent {self.label}>"
