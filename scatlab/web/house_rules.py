"""The house rules as the page shows them. Everything here comes from their declarations."""

from typing import Any

from scatlab.game.rules import HOUSE_RULES, Rules
from scatlab.game.settings import Setting


def _value_in_words(rule: Setting, value: Any) -> str:
    if rule.kind == "switch":
        return "On" if value else "Off"
    return rule.choices[value] if rule.kind == "choice" else f"{value:,}"


def changes_in_words(rules: Rules) -> list[str]:
    """A line such as "Throwing back: Any card" for each rule that differs from the standard."""
    changed = [HOUSE_RULES[key] for key in rules.changes()]
    return [f"{rule.label}: {_value_in_words(rule, getattr(rules, rule.key))}" for rule in changed]


def rule_fields(start: Rules) -> list[dict[str, Any]]:
    """The house rules as the fields of a form, filled in with `start`."""
    form = []
    for key, value in start.as_dict().items():
        rule = HOUSE_RULES[key]
        field = rule.as_dict()
        field["value"] = value
        field["default_label"] = _value_in_words(rule, rule.default)
        if rule.kind == "whole":
            field["kind"] = "number"
        if rule.kind == "choice":
            field["choices"] = [str(choice) for choice in field["choices"]]
        form.append(field)
    return form
