"""Turns what a user wrote, or a user's own function, into an agent."""

import copy
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any, Protocol

from scatlab import values
from scatlab.agents.base import Agent
from scatlab.agents.builtin.parts import PRESETS
from scatlab.agents.user.sources import absolute
from scatlab.errors import ScatlabError, at, shown, unknown
from scatlab.files import expanded
from scatlab.game.settings import Setting
from scatlab.hint.net.card_agent import CardKind
from scatlab.hint.net.hint_agent import HintKind
from scatlab.players.agent import PlayerKind

# What the API takes as an agent: `NAME[:key=value,…]`, `file.py:Name[:key=value,…]`, or a function, class or object.
AgentLike = str | Agent | Callable[..., Any] | object
# Says where a path that was written in an agent is to be found.
Find = Callable[[str], Path]
_FILE_PARAMETERS = ("model", "file")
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


def make_agent(agent: AgentLike, find: Find = expanded) -> Agent:
    """Starts no program and compiles nothing. The label stays as it was written, wherever `find` looks for files."""
    if isinstance(agent, Agent):
        return agent
    # Users' agents are imported late, since they need numba.
    if not isinstance(agent, str):
        from scatlab.agents.user.python_agents import ObjectAgent

        return ObjectAgent(agent)
    spec = agent.strip()
    name, given, file = _split(spec)
    with at(f"agent {shown(spec)}"):
        if file:
            from scatlab.agents.user.python_agents import FileAgent

            return FileAgent(spec, absolute(find(file["path"])), file["name"].strip(), given)
        return _named_agent(spec, name, given, find)


def _named_agent(label: str, name: str, given: Mapping[str, object], find: Find) -> Agent:
    paths = {key: find(str(given[key])) for key in _FILE_PARAMETERS if given.get(key)}
    agent = NAMED[name].build(label, {**given, **{key: str(path) for key, path in paths.items()}})
    agent.files = tuple(absolute(path) for path in paths.values())
    return agent


def named_apart(agents: Sequence[Agent]) -> list[Agent]:
    """The agents, with a copy under a new label wherever two different ones have the same label.

    `partial(steady, knock=10)` becomes `steady:knock=10`. Where that does not help, the second is `steady #2`.
    """
    namesakes: dict[str, dict[str, Agent]] = {}
    for agent in agents:
        namesakes.setdefault(agent.label, {}).setdefault(agent.identity, agent)
    taken = {label for label, different in namesakes.items() if len(different) == 1}
    labels = {}
    for label, different in namesakes.items():
        for identity, agent in different.items() if len(different) > 1 else ():
            wanted = getattr(agent, "label_with_parameters", label)
            choices = chain([wanted], (f"{wanted} #{number}" for number in count(2)))
            labels[label, identity] = next(choice for choice in choices if choice not in taken)
            taken.add(labels[label, identity])
    copies = {}
    for agent in agents:
        label = labels.get((agent.label, agent.identity), agent.label)
        if label != agent.label and agent not in copies:
            copies[agent] = copy.copy(agent)
            copies[agent].label = label
    return [copies.get(agent, agent) for agent in agents]


def with_parameters(spec: str, changes: Mapping[str, object]) -> str:
    """The spec with some parameters set, as a sweep needs."""
    name, given, _ = _split(spec.strip())
    given |= values.keyed(changes.items(), "parameter")
    texts = {
        key: "/".join(map(str, value)) if isinstance(value, list | tuple) else value for key, value in given.items()
    }
    return f"{name}:{','.join(f'{key}={text}' for key, text in texts.items())}" if texts else name
