"""The rule-based agents. Each makes three separate choices, by a strategy part for each that can be swapped."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from typing import NamedTuple

from scatlab.agents.base import Agent
from scatlab.agents.builtin.identity import identity
from scatlab.agents.builtin.runner import rule_policy
from scatlab.agents.builtin.strategy import Part, Values
from scatlab.engine.lanes import Policy
from scatlab.game.settings import Setting, resolve

_QUESTIONS = {"knocking": "When it knocks", "collecting": "Which cards it keeps", "discarding": "Which card it throws"}


def _parts_in(choice: str) -> dict[str, Part]:
    """The part in each module of the folder that is named after the choice."""
    package = import_module(f"scatlab.agents.builtin.{choice}")
    names = [module.name for module in pkgutil.iter_modules(package.__path__)]
    return {name: import_module(f"{package.__name__}.{name}").PART for name in names}


CHOICES = {choice: _parts_in(choice) for choice in _QUESTIONS}


class Chosen(NamedTuple):
    """A part by its name, and the settings that its steps read."""

    name: str
    settings: Values


class RuleAgent(Agent):
    def __init__(self, label: str, settings: Mapping[str, Chosen]) -> None:
        """`settings` are by choice."""
        self.label = label
        self.settings = settings

    @cached_property
    def identity(self) -> str:
        parts = {}
        for choice, (name, settings) in self.settings.items():
            parts[f"{choice}={name}"] = (CHOICES[choice][name], settings)
        return identity(parts)

    def policy(self) -> Policy:
        parts = {choice: CHOICES[choice][chosen.name] for choice, chosen in self.settings.items()}
        settings = {choice: chosen.settings for choice, chosen in self.settings.items()}
        return rule_policy(self.label, parts, settings)


@dataclass(frozen=True)
class Preset:
    """A named agent: a part for each choice, and any defaults of its own."""

    meaning: str
    parts: tuple[str, str, str]  # knocking, collecting and discarding
    defaults: Values

    def _part_parameters(self) -> list[Setting]:
        parameters = []
        for choice, name in zip(CHOICES, self.parts, strict=True):
            labels = {key: part.label for key, part in CHOICES[choice].items()}
            label = choice.capitalize()
            parameters.append(Setting(choice, "choice", name, choices=labels, label=label, meaning=_QUESTIONS[choice]))
        return parameters

    def parameters(self, given: Values) -> list[Setting]:
        """Which parameters there are depends on the parts that are given."""
        part_parameters = self._part_parameters()
        names = resolve(part_parameters, {key: value for key, value in given.items() if key in CHOICES})
        parameters = []
        for choice, name in names.items():
            for parameter in CHOICES[choice][name].parameters:
                parameters.append(replace(parameter, default=self.defaults.get(parameter.key, parameter.default)))
        return parameters + part_parameters

    def build(self, label: str, given: Values) -> RuleAgent:
        values = resolve(self.parameters(given), given)
        settings = {}
        for choice, parts in CHOICES.items():
            part = parts[values[choice]]
            own = {parameter.key: values[parameter.key] for parameter in part.parameters}
            settings[choice] = Chosen(values[choice], part.settings(own))
        return RuleAgent(label, settings)


PRESETS = {
    "random": Preset("Makes legal moves by chance.", ("random", "random", "random"), {}),
    "threshold": Preset("Keeps the highest score and knocks at a threshold.", ("threshold", "greedy", "best"), {}),
    "suit-commit": Preset(
        "Picks a suit early and collects it, until another is clearly better.",
        ("threshold", "suit", "best"),
        {"knock": 25, "commit_turn": 2, "switch": 4},
    ),
    "opponent-aware": Preset(
        "Remembers what others picked up, and weighs its own gain against feeding the next player.",
        ("threshold", "greedy", "weigh"),
        {"knock": 25},
    ),
    "tips": Preset(
        "Follows the usual advice: collect one suit, knock at 27 and lower later on, and do not feed the next player.",
        ("tips", "suit", "guard"),
        {},
    ),
}
