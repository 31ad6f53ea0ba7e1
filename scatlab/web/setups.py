"""What a player chooses before a game: a name, opponents, house rules and perhaps a seed."""

import secrets
import unicodedata
from dataclasses import dataclass
from typing import Any

from scatlab import values
from scatlab.errors import ScatlabError, shown
from scatlab.game.records import fields
from scatlab.game.rules import Rules, check_seats, parse_rules

PLAYER = 0  # the seat of the person at the browser
MAX_NAME = 40
OPPONENT_NAMES = ("Fox", "Owl", "Bear", "Frog", "Hare", "Panda", "Tiger", "Koala")
# What each of those is called when the player has taken its name.
SPARE_NAMES = ("Vixen", "Owlet", "Grizzly", "Toad", "Rabbit", "Bamboo", "Tigress", "Joey")


@dataclass(frozen=True)
class Setup:
    name: str
    opponents: tuple[str, ...]  # keys of the server's `OfferedOpponents`, from the player's left
    rules: Rules
    seed: int

    @property
    def names(self) -> tuple[str, ...]:
        """By seat. No two are alike."""
        own = unicodedata.normalize("NFKC", self.name).lower()
        pairs = zip(OPPONENT_NAMES, SPARE_NAMES, strict=True)
        others = [spare if name.lower() == own else name for name, spare in pairs]
        return (self.name, *others[: len(self.opponents)])

    @property
    def agents(self) -> list[str]:
        """The seats as a record names them. Summaries go by name, so the player must not pass for an opponent."""
        own = f"{self.name} (player)" if self.name in self.opponents else self.name
        return [own, *self.opponents]

    def write(self, *, with_seed: bool) -> dict[str, Any]:
        written = {"name": self.name, "opponents": list(self.opponents), "rules": self.rules.changes()}
        if with_seed:
            written["seed"] = str(self.seed)  # as text, since JavaScript rounds a number this long
        return written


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
