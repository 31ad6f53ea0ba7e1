"""Turns what a user wrote, or a user's own function, into an agent."""

import copy
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from scatlab import values
from scatlab.agents.base import Agent
from scatlab.agents.builtin.parts import PRESETS
from scatlab.agents.user.sources import absolute
from scatlab.errors import ScatlabError, at, shown, unknown
from scatlab.files import expanded
from scatlab.game.settings import Setting
from scatlab.hint.agents.card import CardKind
from scatlab.hint.agents.hint import HintKind
from scatlab.profiles.agent import PlayerKind

# What the API takes as an agent: a function, class or object, or one of the texts `NAME[:key=value,…]`,
# `file.py:Name[:key=value,…]`, `file.mjs:NAME[:key=value,…]` and `exec:[key=value …] COMMAND`.
AgentLike = str | Agent | Callable[..., Any] | object
# Says where a path that was written in an agent is to be found.
Find = Callable[[str], Path]
_FILE_PARAMETERS = ("model", "file")
_FILE = re.compile(
    r"(?P<path>.+?\.(?:py|[mc]?[jt]s))(?::(?P<name>[^:]*)(?::(?P<parameters>.*))?)?", re.IGNORECASE | re.DOTALL
)
_LEADING_SETTING = re.compile(r"""\s*(?P<key>[\w-]+)=(?P<value>(?:'[^']*'|"[^"]*"|\S)*)""")
# A comma ends a parameter, unless the value is in quotes.
_PARAMETER = re.compile(r"""[^,=]*=\s*(?:'[^']*'|"[^"]*")\s*(?=,|$)|[^,]+""")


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
    with at(f"in the parameters {shown(text)}"):
        return values.assignments([item for item in _PARAMETER.findall(text or "") if item.strip()], "parameter")


def agent_name(text: str) -> str:
    """A built-in agent's name in its one spelling."""
    return text.strip().lower().replace("_", "-")


class _Spec(NamedTuple):
    """An agent's text in its parts. It has a `name` alone, a `name` in the file at `path`, or a `command`."""

    parameters: dict[str, object]
    name: str = ""
    path: str = ""
    command: str | None = None

    def changed(self, changes: Mapping[str, object]) -> "_Spec":
        texts = {
            key: "/".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
            for key, value in values.keyed(changes.items(), "parameter").items()
        }
        return self._replace(parameters=self.parameters | texts)

    def written(self) -> str:
        """A text that can be typed to make the same agent."""
        if self.command is not None:
            settings = [f"{key}={shlex.quote(str(value))}" for key, value in self.parameters.items()]
            return f"exec:{' '.join([*settings, self.command])}"
        settings = [f"{key}={value}" for key, value in self.parameters.items()]
        for place, (key, value) in enumerate(self.parameters.items()):
            if not _PARAMETER.fullmatch(settings[place]):
                settings[place] = f"{key}={value!r}"
        return ":".join(part for part in (self.path, self.name, ",".join(settings)) if part)


def _unquoted(value: str) -> str:
    return re.sub(r"""(['"])(.*?)\1""", r"\2", value)


def _split(text: str) -> _Spec:
    first, _, rest = text.partition(":")
    if agent_name(first) in NAMED:
        return _Spec(_parameters(rest), agent_name(first))
    if agent_name(first) == "exec":
        settings = []
        while setting := _LEADING_SETTING.match(rest):
            settings.append((setting["key"], _unquoted(setting["value"])))
            rest = rest[setting.end() :]
        return _Spec(values.keyed(settings, "parameter"), command=rest.strip())
    if file := _FILE.fullmatch(text):
        if not file["name"]:
            raise ScatlabError(f"name the agent in the file, as in {file['path']}:MyAgent")
        return _Spec(_parameters(file["parameters"]), file["name"].strip(), file["path"])
    raise unknown("agent", first, NAMED)


def make_agent(agent: AgentLike, find: Find = expanded, changes: Mapping[str, object] | None = None) -> Agent:
    """Starts no program and compiles nothing. The label stays as it was written, wherever `find` looks for files.

    `changes` are laid over the parameters of a text, as a sweep needs.
    """
    if isinstance(agent, Agent):
        return agent
    if not isinstance(agent, str):
        from scatlab.agents.user.python_agents import ObjectAgent

        return ObjectAgent(agent)
    label = agent.strip()
    spec = _split(label)
    if changes:
        spec = spec.changed(changes)
        label = spec.written()
    with at(f"agent {shown(label)}"):
        if spec.command is not None or spec.path:
            return _users_agent(label, spec, find)
        paths = {key: find(str(spec.parameters[key])) for key in _FILE_PARAMETERS if spec.parameters.get(key)}
        made = NAMED[spec.name].build(label, spec.parameters | {key: str(path) for key, path in paths.items()})
        made.model_files = tuple(absolute(path) for path in paths.values())
        return made


def _users_agent(label: str, spec: _Spec, find: Find) -> Agent:
    # These need numba, which listing the built-in agents does not.
    from scatlab.agents.user.programs.command import CommandAgent
    from scatlab.agents.user.programs.javascript import JavaScriptAgent
    from scatlab.agents.user.python_agents import FileAgent

    if spec.command is not None:
        return CommandAgent(label, spec.command, spec.parameters, find)
    kind = FileAgent if spec.path.lower().endswith(".py") else JavaScriptAgent
    return kind(label, absolute(find(spec.path)), spec.name, spec.parameters)


def named_apart(agents: Sequence[Agent]) -> list[Agent]:
    """The agents, with a copy under a new label wherever two different ones have the same label.

    `partial(steady, knock=10)` becomes `steady:knock=10`. Where that does not help, the second is `steady #2`.
    """
    namesakes: dict[str, dict[object, Agent]] = {}
    for agent in agents:
        namesakes.setdefault(agent.label, {}).setdefault(agent.likeness, agent)
    taken = {label for label, different in namesakes.items() if len(different) == 1}
    labels = {}
    for label, different in namesakes.items():
        if len(different) == 1:
            continue
        for likeness, agent in different.items():
            wanted = getattr(agent, "label_with_parameters", label)
            choices = chain([wanted], (f"{wanted} #{number}" for number in count(2)))
            labels[label, likeness] = next(choice for choice in choices if choice not in taken)
            taken.add(labels[label, likeness])
    copies = {}
    for agent in agents:
        label = labels.get((agent.label, agent.likeness), agent.label)
        if label != agent.label and agent not in copies:
            copies[agent] = copy.copy(agent)
            copies[agent].label = label
    return [copies.get(agent, agent) for agent in agents]


def is_built_in(text: str) -> bool:
    return agent_name(text.partition(":")[0]) in NAMED


def without_unused(text: str, changes: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """A strategy's text and changes to it, less the parameters of the parts that it would not have."""
    spec = _split(text.strip())
    if spec.path or spec.name not in PRESETS or not changes:
        return text, dict(changes)
    keys = {setting.key for setting in PRESETS[spec.name].parameters(spec.changed(changes).parameters)}
    if not keys.issuperset(spec.parameters):
        text = spec._replace(parameters={key: value for key, value in spec.parameters.items() if key in keys}).written()
    return text, {key: value for key, value in changes.items() if key in keys}


def with_parameters(text: str, changes: Mapping[str, object]) -> str:
    """An agent's text with some parameters set, as a sweep needs."""
    return _split(text.strip()).changed(changes).written()
