"""A model's strategy card, as the constants of `card.js`."""

from typing import Any

from scatlab.game.rules import HOUSE_RULES
from scatlab.hint.advice.phrases import CARD_ENGLISH
from scatlab.hint.net.model import Model

# How often each level has a lapse, with 2, 3, 4 or more players in. They give the shipped card's levels the usual aims,
# which `experiments/advice.py` checks.
LAPSES = {"easy": [0.44, 0.41, 0.53, 0.61], "medium": [0.16, 0.19, 0.29, 0.37], "hard": [0.03, 0.04, 0.07, 0.14]}


def _rules() -> dict[str, Any]:
    rules: dict[str, Any] = {}
    for key, rule in HOUSE_RULES.items():
        if rule.kind == "whole":
            rules[key] = {"usual": rule.default, "low": rule.low, "high": rule.high}
            continue
        others = [choice for choice in rule.choices or (False, True) if choice != rule.default]
        rules[key] = [rule.write(choice) for choice in (rule.default, *others)]
    return rules


def card_data(model: Model) -> dict[str, dict[str, Any]]:
    """By the name of the constant. The two shares are rounded as the agent's parts round them."""
    loose = round(256 * round(24 * model.card["loose"]) / 24) / 256
    caution = round(16 * model.card["caution"]) / 16
    return {
        "CARD": model.card | {"loose": loose, "caution": caution},
        "LAPSES": LAPSES,
        "PHRASES": dict(CARD_ENGLISH),
        "RULES": _rules(),
    }
