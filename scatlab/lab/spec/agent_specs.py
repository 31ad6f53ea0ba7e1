"""The agents that an experiment names, built once for each setting of their parameters."""

import copy
import inspect
from collections.abc import Mapping, Sequence
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

from scatlab.agents.base import Agent
from scatlab.errors import ScatlabError, at, shown, unknown
from scatlab.lab.spec.swept import Value, text_of
from scatlab.lab.spec.value_lists import listed
from scatlab.registry import NAMED, AgentLike, agent_name, make_agent, with_parameters


class AgentSpec:
    """An agent as it was written, at `key`. Paths in it start from `home`."""

    def __init__(self, given: AgentLike, key: str, home: Path | None, name: str | None = None) -> None:
        if isinstance(given, bool | int | float | list | Mapping) or given is None:
            raise ScatlabError(f'{key}: an agent is a text such as "threshold:knock=25", not {shown(given)}')
        self.key = key
        self._given = given
        self._home = home
        self._name = name
        self._made: dict[str, Agent] = {}

    @property
    def label(self) -> str:
        if isinstance(self._given, str):
            return self._name or self._given.strip()
        return self._name or getattr(self._given, "__name__", None) or make_agent(self._given).label

    def agent(self, parameters: Mapping[str, Value]) -> Agent:
        suffix = ",".join(f"{name}={text_of(value)}" for name, value in parameters.items())
        if suffix not in self._made:
            given = self._given
            agent = self._from_text(given, parameters) if isinstance(given, str) else _from_object(given, parameters)
            if self._name or not isinstance(given, str):
                agent.label = f"{self.label}:{suffix}" if suffix else self.label
            self._made[suffix] = agent
        return self._made[suffix]

    def _from_text(self, given: str, parameters: Mapping[str, Value]) -> Agent:
        spec = with_parameters(given, {name: text_of(value) for name, value in parameters.items()})
        label = spec if parameters else given.strip()
        if self._home is None:
            return make_agent(label)
        if agent_name(spec.partition(":")[0]) in NAMED:
            with chdir(self._home):  # for the path of a model
                return make_agent(label)
        agent = make_agent(label if label.startswith("~") or Path(label).is_absolute() else f"{self._home}/{label}")
        agent.label = label
        return agent


def _from_object(given: Any, parameters: Mapping[str, Value]) -> Agent:
    if not parameters:
        return copy.copy(given) if isinstance(given, Agent) else make_agent(given)
    if not inspect.isclass(given) and not inspect.isroutine(getattr(given, "func", given)):
        raise ScatlabError(f"{shown(given)} is already made: to sweep its parameters, give its class")
    accepted = inspect.signature(given).parameters
    if not any(parameter.kind == parameter.VAR_KEYWORD for parameter in accepted.values()):
        for name in parameters.keys() - accepted.keys():
            raise unknown("parameter", name, list(accepted)[not inspect.isclass(given) :])
    return make_agent(given(**parameters) if inspect.isclass(given) else partial(given, **parameters))


def read_agent_specs(given: object, key: str, home: Path | None) -> list[AgentSpec]:
    """From one agent, a list, or a mapping that gives each a name. Equal ones become one spec."""
    if isinstance(given, Mapping):
        found = [AgentSpec(agent, f"{key}.{name}", home, str(name)) for name, agent in given.items()]
    else:
        made: dict[object, AgentSpec] = {}
        found = [
            made.setdefault(agent if isinstance(agent, str) else id(agent), AgentSpec(agent, key, home))
            for agent in listed(given)
        ]
    if not found:
        raise ScatlabError(f"{key}: give at least one agent")
    return found


def distinct_labels(specs: Sequence[AgentSpec]) -> list[str]:
    """Refuses two agents with one name, where the name is all that tells their results apart."""
    labels: dict[str, None] = {}
    for spec in specs:
        with at(spec.key):
            label = spec.label
            if label in labels:
                raise ScatlabError(f"two agents are called {shown(label)}. List each once, or give them names.")
        labels[label] = None
    return list(labels)
