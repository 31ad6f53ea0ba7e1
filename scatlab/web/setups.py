"""What a player chooses before a game: a name, opponents, house rules and perhaps a seed."""

import secrets
import unicodedata
from dataclasses import dataclass
from typing import Any

from scatlab import values
from scatlab.errors import ScatlabError, shown
from scatlab.game.records import fields
from scatlab.game.rules import HOUSE_RULES, Rules, check_seats, parse_rules

PLAYER = 0  # the seat of the person at the browser
MAX_NAME = 40
OPPONENT_NAMES = ("Fox", "Owl", "Bear", "Frog", "Hare", "Panda", "Tiger", "Koala")


@dataclass(frozen=True)
class Setup:
    name: str
    opponents: tuple[str, ...]  # keys of the server's `Opponents`, from the player's left
    rules: Rules
    seed: int

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *OPPONENT_NAMES[: len(self.opponents)])

    def write(self, *, with_seed: bool) -> dict[str, Any]:
        # As text, since JavaScript rounds a number this long.
        seed = {"seed": str(self.seed)} if with_seed else {}
        return {"name": self.name, "opponents": list(self.opponents), "rules": self.rules.changes(), **seed}


def _name(given: object) -> str:
    if not isinstance(given, str | None):
        raise ScatlabError(f"a name must be text, not {shown(given)}")
    name = " ".join((given or "").split())
    if len(name) > MAX_NAME:
        raise ScatlabError(f"a name has at most {MAX_NAME} characters, and this one has {len(name)}")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise ScatlabError(f"a name cannot hold control characters, as {shown(name)} does")
    return name or "You"


def read_setup(data: object) -> Setup:
    """With no seed given, it picks one that cannot be guessed."""
    found = fields(data, "table", ("opponents",), ("name", "rules", "seed"))
    opponents = found["opponents"]
    seed = found.get("seed")
    if not isinstance(opponents, list) or not all(isinstance(key, str) for key in opponents):
        raise ScatlabError(f"'opponents' must be a list of names, not {shown(opponents)}")
    check_seats(len(opponents) + 1)
    if seed is None or not str(seed).strip():
        seed = secrets.randbelow(values.MAX_SEED + 1)
    return Setup(
        _name(found.get("name")),
        tuple(opponents),
        parse_rules(found.get("rules")),
        values.whole(seed, "the seed", 0, values.MAX_SEED),
    )


def rule_fields(start: Rules) -> list[dict[str, Any]]:
    """The house rules as the fields of a form, filled in with `start`."""
    form = []
    for key, value in start.as_dict().items():
        field = HOUSE_RULES[key].as_dict()
        field["value"] = value
        if field["kind"] == "whole":
            field["kind"] = "number"
        if field["kind"] == "choice":
            field["choices"] = [str(choice) for choice in field["choices"]]
        form.append(field)
    return form
