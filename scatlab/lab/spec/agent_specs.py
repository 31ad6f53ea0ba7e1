"""The agents that an experiment names. Each is made once for each setting of its swept parameters."""

import copy
import inspect
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from scatlab.agents.base import Agent
from scatlab.agents.user.forms import spelt_for
from scatlab.errors import ScatlabError, at, shown, unknown
from scatlab.lab.spec.origins import Origins
from scatlab.lab.spec.value_lists import Value, listed, text_of
from scatlab.registry import AgentLike, make_agent, named_apart


class AgentSpec:
    """An agent as the user gave it, under `key`. A `name` replaces its own label."""

    def __init__(self, given: AgentLike, key: str, origins: Origins | None = None, name: str | None = None) -> None:
        if isinstance(given, bool | int | float | list | Mapping) or given is None:
            raise ScatlabError(f'{key}: an agent is a text such as "threshold:knock=25", not {shown(given)}')
        self.key = key
        self.name = name
        self._given = given
        self._origins = origins or Origins()
        self._made: dict[str, Agent] = {}

    @property
    def label(self) -> str:
        if isinstance(self._given, str):
            return self.name or self._given.strip()
        return self.name or getattr(self._given, "__name__", None) or make_agent(self._given).label

    def agent(self, parameters: Mapping[str, Value]) -> Agent:
        suffix = ",".join(f"{name}={text_of(value)}" for name, value in parameters.items())
        if suffix in self._made:
            return self._made[suffix]
        given = self._given
        if isinstance(given, str):
            switches = {name: text_of(value) for name, value in parameters.items() if isinstance(value, bool)}
            agent = self._origins.make_agent(given, {**parameters, **switches})
        else:
            agent = self._origins.make_agent(_with_arguments(given, parameters))
        if self.name or not isinstance(given, str):
            agent.label = f"{self.label}:{suffix}" if suffix else self.label
        self._made[suffix] = agent
        return agent


def _with_arguments(given: Any, parameters: Mapping[str, Value]) -> AgentLike:
    """A function or a class given from Python, with the swept parameters as its arguments."""
    if not parameters:
        return copy.copy(given) if isinstance(given, Agent) else given
    is_class = inspect.isclass(given)
    if not is_class and not inspect.isroutine(getattr(given, "func", given)):
        raise ScatlabError(f"{shown(given)} is already made: to sweep its parameters, give its class")
    parameters = spelt_for(given, parameters)
    accepted = inspect.signature(given).parameters
    if not any(parameter.kind == parameter.VAR_KEYWORD for parameter in accepted.values()):
        choices = list(accepted) if is_class else list(accepted)[1:]  # a function's first argument is the view
        for name in parameters.keys() - accepted.keys():
            raise unknown("parameter", name, choices)
    return partial(given, **parameters)


def _name_apart(objects: Mapping[AgentSpec, AgentLike]) -> None:
    """Gives names to functions and objects that would share a label, such as two partials of one function."""
    labels = {spec: spec.label for spec in objects}
    uses = Counter(labels.values())
    clashing = [spec for spec in objects if uses[labels[spec]] > 1]
    agents = named_apart([make_agent(objects[spec]) for spec in clashing])
    for spec, agent in zip(clashing, agents, strict=True):
        spec.name = agent.label


def read_agent_specs(given: object, key: str, origins: Origins | None) -> list[AgentSpec]:
    """From one agent, a list, or a mapping that gives each a name. An agent that is listed twice has one spec."""
    if isinstance(given, Mapping):
        found = [AgentSpec(agent, f"{key}.{name}", origins, str(name)) for name, agent in given.items()]
    else:
        made: dict[object, AgentSpec] = {}
        found = []
        objects = {}
        for agent in listed(given):
            spec = made.setdefault(agent if isinstance(agent, str) else id(agent), AgentSpec(agent, key, origins))
            found.append(spec)
            if not isinstance(agent, str):
                objects[spec] = agent
        with at(key):
            _name_apart(objects)
    if not found:
        raise ScatlabError(f"{key}: give at least one agent")
    return found


def read_field(field: object, origins: Origins | None = None) -> list[Agent]:
    """The opponents that a user names: one agent, or several."""
    specs = read_agent_specs(field, "field", origins)
    with at("field"):
        return [spec.agent({}) for spec in specs]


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
