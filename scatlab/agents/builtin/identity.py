"""The identity of a rule-based agent. Stored experiments hold it, so it may change only when the agent's play does."""

import json
from collections.abc import Mapping
from typing import Any

from scatlab.agents.base import fingerprint
from scatlab.agents.builtin.strategy import Part, Values
from scatlab.game.settings import resolve

# For each part of the first release: the flag that stands for it, if any, and the settings that it had then.
# A new part or parameter needs no entry here.
_FIRST_RELEASE = {
    "knocking=threshold": ("", "knock_at"),
    "knocking=tips": ("", "knock_at"),
    "knocking=card": ("shifts", "knock_at last_life mixed_suits good_top wanted_top chase_from"),
    "knocking=random": ("knock_by_chance", "knock_chance"),
    "collecting=greedy": ("", "min_gain reach"),
    "collecting=suit": ("commits", "commit_cards commit_value commit_turn switch min_gain reach"),
    "collecting=count": ("counts", "loose pair min_gain reach"),
    "collecting=random": ("draw_by_chance", ""),
    "discarding=best": ("", ""),
    "discarding=guard": ("", "guard_penalty"),
    "discarding=weigh": ("", "caution"),
    "discarding=random": ("throw_by_chance", ""),
}


def _identifying(name: str, part: Part, settings: Values) -> dict[str, Any]:
    """A later setting counts only when it is not at its default, which must therefore play as the part did before."""
    flag, first_settings = _FIRST_RELEASE.get(name, (name, ""))
    at_defaults = part.settings(resolve(part.parameters, {}))
    found: dict[str, Any] = {flag: True} if flag else {}
    for key, value in settings.items():
        if key in first_settings.split():
            found[key] = value
        elif value != at_defaults[key]:
            found[f"{name}:{key}"] = value
    return found


def identity(parts: Mapping[str, tuple[Part, Values]]) -> str:
    """`parts` holds each part and its settings, under a name such as "knocking=tips"."""
    found: dict[str, Any] = {}
    for name, (part, settings) in parts.items():
        found |= _identifying(name, part, settings)
    return fingerprint("rules", json.dumps(found, sort_keys=True).encode())
