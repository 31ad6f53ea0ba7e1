"""The strategy card: a rule-based agent whose few numbers a person can learn, and a calibration can tune.

A card is a plain dict with a value for each of `CARD_PARAMETERS`. A model file holds one.
"""

from collections.abc import Mapping
from typing import Any

from scatlab.agents.base import Agent
from scatlab.agents.builtin.parts import CHOICES, Preset
from scatlab.errors import ScatlabError, at, shown
from scatlab.game.settings import resolve

CARD_PRESET = Preset(
    "Plays a strategy card that a person can learn, tuned by calibration.",
    ("card", "count", "weigh"),
    {"caution": 0.33},
)
CARD_PARAMETERS = [parameter for parameter in CARD_PRESET.parameters({}) if parameter.key not in CHOICES]

# Every stored card has these. One that lacks a later parameter gets its default, and so plays as it always did.
_FIRST_RELEASE = (
    "first_turn later_turns last_life mixed_suits good_top wanted_top chase_from loose pair min_gain reach caution"
)


def checked_card(card: object) -> dict[str, Any]:
    """The card with every value checked, as JSON holds it."""
    with at("strategy card"):
        if not isinstance(card, Mapping):
            raise ScatlabError(f"it must map parameters to values, not {shown(card)}")
        checked = resolve(CARD_PARAMETERS, card)
        missing = [key for key in _FIRST_RELEASE.split() if key not in card]
        if missing:
            raise ScatlabError(f"it lacks {', '.join(missing)}")
    return {parameter.key: parameter.write(checked[parameter.key]) for parameter in CARD_PARAMETERS}


STARTING_CARD = checked_card({parameter.key: parameter.default for parameter in CARD_PARAMETERS})


def card_agent(card: Mapping[str, Any], label: str = "card") -> Agent:
    return CARD_PRESET.build(label, checked_card(card))
