"""The strategy card: a rule-based agent whose few numbers a person can learn, and a calibration can tune.

A card is a plain dict with a value for each of `CARD_PARAMETERS`. A model file holds one.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from scatlab.agents.base import Agent, Parameter, resolve
from scatlab.agents.parts import CHOICES, Preset, RuleAgent
from scatlab.errors import ScatlabError, at, shown
from scatlab.game.rules import Rules

if TYPE_CHECKING:
    from scatlab.hint.model import Model

_PRESET = Preset(
    "Plays a strategy card that a person can learn, tuned by calibration.",
    ("card", "count", "weigh"),
    {"caution": 0.33},
)
_MODEL = Parameter("model", None, "a file", "Play the card of this calibrated model, not of the shipped one", str)
CARD_PARAMETERS = [parameter for parameter in _PRESET.parameters({}) if parameter.name not in CHOICES]


def checked_card(card: object) -> dict[str, Any]:
    """The card with every value checked, as JSON holds it."""
    with at("strategy card"):
        if not isinstance(card, Mapping):
            raise ScatlabError(f"it must map parameters to values, not {shown(card)}")
        checked = resolve(CARD_PARAMETERS, card)
        if missing := [name for name in checked if name not in card]:
            raise ScatlabError(f"it lacks {', '.join(missing)}")
    return {name: list(value) if isinstance(value, tuple) else value for name, value in checked.items()}


STARTING_CARD = checked_card({parameter.name: parameter.default for parameter in CARD_PARAMETERS})


def card_agent(card: Mapping[str, Any], label: str = "card") -> Agent:
    return _PRESET.build(label, checked_card(card))


class _ModelsCard(RuleAgent):
    def __init__(self, agent: RuleAgent, model: "Model") -> None:
        super().__init__(agent.label, agent.settings)
        self._tuned_for = model.rules

    def caveat(self, rules: Rules) -> str | None:
        if replace(rules, bus=self._tuned_for.bus) == self._tuned_for:
            return None
        return f"The strategy card was tuned for {self._tuned_for}; `scatlab calibrate` tunes one for other rules."


def _model(given: Mapping[str, Any]) -> "Model":
    from scatlab.hint.model import load_model

    return load_model(given.get(_MODEL.name))


def _preset(model: "Model") -> Preset:
    return replace(_PRESET, defaults=resolve(CARD_PARAMETERS, model.card))


class CardKind:
    """The agent `card`: its defaults are a model's card."""

    meaning = _PRESET.meaning

    def parameters(self, given: Mapping[str, Any]) -> list[Parameter]:
        return [_MODEL, *_preset(_model(given)).parameters(given)]

    def build(self, label: str, given: Mapping[str, Any]) -> Agent:
        model = _model(given)
        resolve([_MODEL, *_PRESET.parameters(given)], given)  # so that a misspelt `model` gets its suggestion
        own = {name: value for name, value in given.items() if name != _MODEL.name}
        return _ModelsCard(_preset(model).build(label, own), model)
