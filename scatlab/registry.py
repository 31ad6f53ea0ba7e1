"""Turns what a user wrote, or a user's own function, into an agent."""

import re
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from scatlab import values
from scatlab.agents.base import Agent
from scatlab.agents.builtin.parts import PRESETS
from scatlab.errors import ScatlabError, at, shown, unknown
from scatlab.game.settings import Setting
from scatlab.hint.net.card_agent import CardKind
from scatlab.hint.net.hint_agent import HintKind
from scatlab.players.agent import PlayerKind

# What the API takes as an agent: `NAME[:key=value,…]`, `file.py:Name[:key=value,…]`, or a function, class or object.
AgentLike = str | Agent | Callable[..., Any] | object
_FILE = re.compile(r"(?P<path>.+?\.py)(?::(?P<name>[^:]*)(?::(?P<parameters>.*))?)?", re.IGNORECASE | re.DOTALL)


class Kind(Protocol):
    """A built-in agent before its parameters are given."""

    @property
    def meaning(self) -> str: ...

    def parameters(self, given: Mapping[str, Any]) -> list[Setting]: ...

    def build(self, label: str, given: Mapping[str, Any]) -> Agent: ...


# The agents that can play with no parameters, and then every agent that has a name.
BUILT_IN: dict[str, Kind] = {**PRESETS, "card": CardKind(), "hint": HintKind()}
NAMED: dict[str, Kind] = {**BUILT_IN, "player": PlayerKind()}


def _parameters(text: str | None) -> dict[str, object]:
    return values.assignments([item for item in (text or "").split(",") if item.strip()], "parameter")


def agent_name(text: str) -> str:
    """A built-in agent's name in its one spelling."""
    return text.strip().lower().replace("_", "-")


def _split(spec: str) -> tuple[str, dict[str, object], re.Match[str] | None]:
    """The spec without its parameters, the parameters, and the match if it names a file."""
    name, _, parameters = spec.partition(":")
    name = agent_name(name)
    if name in NAMED:
        return name, _parameters(parameters), None
    if file := _FILE.fullmatch(spec):
        if not file["name"]:
            raise ScatlabError(f"name the agent in the file, as in {file['path']}:MyAgent")
        return f"{file['path']}:{file['name']}", _parameters(file["parameters"]), file
    raise unknown("agent", spec.partition(":")[0], NAMED)


def make_agent(agent: AgentLike) -> Agent:
    if isinstance(agent, Agent):
        return agent
    if not isinstance(agent, str):
        from scatlab.agents.user.adapters import ObjectAgent

        return ObjectAgent(agent)
    spec = agent.strip()
    name, given, file = _split(spec)
    with at(f"agent {shown(spec)}"):
        if file:
            from scatlab.agents.user.adapters import FileAgent

            return FileAgent(spec, file["path"], file["name"].strip(), given)
        return NAMED[name].build(spec, given)


def with_parameters(spec: str, changes: Mapping[str, object]) -> str:
    """The spec with some parameters set, as a sweep needs."""
    name, given, _ = _split(spec.strip())
    given |= values.keyed(changes.items(), "parameter")
    texts = {
        key: "/".join(map(str, value)) if isinstance(value, list | tuple) else value for key, value in given.items()
    }
    return f"{name}:{','.join(f'{key}={text}' for key, text in texts.items())}" if texts else name
