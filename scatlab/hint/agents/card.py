"""The agent `card`, which plays the strategy card of a model."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from scatlab.agents.base import Agent
from scatlab.agents.builtin.card import CARD_PARAMETERS, CARD_PRESET
from scatlab.agents.builtin.parts import Preset, RuleAgent
from scatlab.game.rules import Rules
from scatlab.game.settings import Setting, resolve
from scatlab.hint.net.model import Model, load_model

_MODEL = Setting(
    "model",
    "text",
    None,
    example="a file",
    label="Model",
    meaning="Play the card of this calibrated model, not of the shipped one",
)


class _ModelsCard(RuleAgent):
    def __init__(self, agent: RuleAgent, model: Model) -> None:
        super().__init__(agent.label, agent.settings)
        self._tuned_for = model.rules

    def caveat(self, rules: Rules) -> str | None:
        if replace(rules, bus=self._tuned_for.bus) == self._tuned_for:
            return None
        return f"The strategy card was tuned for {self._tuned_for}; `scatlab calibrate` tunes one for other rules."


def _model(given: Mapping[str, Any]) -> Model:
    return load_model(given.get(_MODEL.key))


def _preset(model: Model) -> Preset:
    return replace(CARD_PRESET, defaults=resolve(CARD_PARAMETERS, model.card))


class CardKind:
    """The agent `card`: its defaults are a model's card."""

    meaning = CARD_PRESET.meaning

    def parameters(self, given: Mapping[str, Any]) -> list[Setting]:
        return [_MODEL, *_preset(_model(given)).parameters(given)]

    def build(self, label: str, given: Mapping[str, Any]) -> Agent:
        model = _model(given)
        resolve([_MODEL, *CARD_PRESET.parameters(given)], given)  # so that a misspelt `model` gets its suggestion
        own = {name: value for name, value in given.items() if name != _MODEL.key}
        return _ModelsCard(_preset(model).build(label, own), model)
