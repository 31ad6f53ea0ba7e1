"""The house rules, and how lives are written."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from typing import Any

from scatlab import values
from scatlab.errors import ScatlabError, shown, unknown
from scatlab.game.settings import Kind, Setting

MIN_SEATS = 2
MAX_SEATS = 9
MAX_LIVES = 20
MAX_TURN_LIMIT = 1000
BUS = "bus"


def _rule(kind: Kind, default: object, **declaration: Any) -> Any:
    """A field of `Rules`. It takes the arguments of `Setting`, whose key is the field's name."""
    return field(default=default, metadata={"kind": kind, "default": default, **declaration})


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The rules of a table. Each field declares one house rule, and `scatlab rules` lists them."""

    lives: int = _rule(
        "whole",
        3,
        low=1,
        high=MAX_LIVES,
        label="Lives",
        meaning="How many lives each player starts with",
    )
    bus: bool = _rule(
        "switch",
        False,
        label="On the bus",
        meaning="A player who loses their last life plays on, and is out at the next loss",
    )
    trips: float | None = _rule(
        "choice",
        30,
        choices={30: "Scores 30", 30.5: "Scores 30½", None: "Nothing special"},
        is_score=True,
        label="Three of a kind",
        meaning="What three cards of one rank score",
    )
    knock_penalty: int = _rule(
        "whole",
        2,
        low=1,
        high=3,
        label="Knock penalty",
        meaning="How many lives a knocker loses for having the lowest hand alone",
    )
    knock_tie: str = _rule(
        "choice",
        "safe",
        choices={"safe": "Is safe", "shares": "Loses a life too", "loses": "Alone pays the penalty"},
        label="A knocker who ties",
        meaning="A knocker who ties for lowest is safe, loses a life like the others, or alone pays the knock penalty",
    )
    min_knock: int = _rule(
        "whole",
        0,
        low=0,
        high=30,
        is_score=True,
        label="Least score to knock",
        meaning="A player needs at least this score to knock",
    )
    first_round_knock: bool = _rule(
        "switch",
        True,
        label="Knocking in the first round",
        meaning="A player may knock on their first turn of a hand",
    )
    pat: bool = _rule(
        "switch",
        False,
        label="Standing pat",
        meaning="After a knock, a player may keep their hand and draw nothing",
    )
    throw_back: str = _rule(
        "choice",
        "stock",
        choices={"stock": "Only a stock card", "any": "Any card", "none": "Never"},
        label="Throwing back",
        meaning="Which card may be thrown on the turn that it was drawn",
    )
    empty_stock: str = _rule(
        "choice",
        "reshuffle",
        choices={"reshuffle": "Shuffle the discards", "showdown": "Show hands"},
        label="Empty stock",
        meaning="When the stock runs out, the discards become a new stock, or hands are shown",
    )
    turn_limit: int = _rule(
        "whole",
        200,
        low=20,
        high=MAX_TURN_LIMIT,
        label="Turn limit",
        meaning="Hands are shown after this many turns without a knock",
    )
    tie_break: str = _rule(
        "choice",
        "none",
        choices={"none": "Nothing", "high_card": "The higher cards"},
        label="What breaks a tie",
        meaning="A tie for lowest stands, or the tied players compare the ranks of their cards, highest first",
    )
    thirty_one: str = _rule(
        "choice",
        "others",
        choices={
            "others": "Everyone else",
            "knocker_pays": "Everyone else, the knocker more",
            "lowest": "Only the lowest",
        },
        label="Who pays for a 31",
        meaning="Who loses lives when a player makes 31. A knocker who pays more loses the knock penalty",
    )
    first_knock: str = _rule(
        "choice",
        "plays",
        choices={"plays": "The others get a turn", "shows": "Hands are shown at once"},
        label="A knock on the very first turn",
        meaning="After a knock on the very first turn of a hand, the others have their last turn, or hands are shown",
    )

    def __post_init__(self) -> None:
        for key, rule in HOUSE_RULES.items():
            object.__setattr__(self, key, rule.parse(getattr(self, key)))

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """A log asks for it several times a hand. Unlike the hash of a text, it is the same in every process."""
        return zlib.crc32(repr(self).encode())

    @property
    def total_lives(self) -> int:
        """Lives at the start, counting the bus as one. All code counts lives this way; 0 is out."""
        return self.lives + self.bus

    def as_dict(self) -> dict[str, Any]:
        """Every rule, as it is written in JSON and TOML."""
        return {key: rule.write(getattr(self, key)) for key, rule in HOUSE_RULES.items()}

    def changes(self) -> dict[str, Any]:
        """The rules that differ from the default."""
        default = DEFAULT_RULES.as_dict()
        return {name: value for name, value in self.as_dict().items() if value != default[name]}

    def __str__(self) -> str:
        return ", ".join(f"{name}={str(value).lower()}" for name, value in self.changes().items()) or "default rules"


RulesLike = Rules | Mapping[str, Any] | None
HOUSE_RULES = {rule.name: Setting(rule.name, **rule.metadata) for rule in fields(Rules)}
DEFAULT_RULES = Rules()
_shared_rules = lru_cache(64, typed=True)(Rules)  # every record of a file repeats its rules


def parse_rules(rules: object) -> Rules:
    """Takes `Rules`, a mapping of house rules, or None for the default."""
    if rules is None:
        return DEFAULT_RULES
    if isinstance(rules, Rules):
        return rules
    if not isinstance(rules, Mapping):
        raise ScatlabError(f'rules must map house rules to values, like {{"bus": true}}, not {shown(rules)}')
    given: dict[str, Any] = values.keyed(rules.items(), "house rule")
    for name in given:
        if name not in HOUSE_RULES:
            raise unknown("house rule", name, HOUSE_RULES)
    try:
        return _shared_rules(**given)
    except TypeError:  # a value such as a list, which cannot be a key
        return Rules(**given)


def check_seats(seats: int) -> None:
    if not MIN_SEATS <= seats <= MAX_SEATS:
        raise ScatlabError(f"a table needs {MIN_SEATS} to {MAX_SEATS} players, not {seats}")


def write_lives(total: int, rules: Rules) -> int | str:
    """Lives as records and people show them: the bus is "bus" and is not counted."""
    if not rules.bus or total == 0:
        return total
    return BUS if total == 1 else total - 1


def read_lives(written: object, rules: Rules) -> int:
    """The reverse of `write_lives`."""
    if type(written) is int and 0 < written <= rules.lives:
        return written + rules.bus
    if isinstance(written, str) and written.strip().lower() == BUS:
        if not rules.bus:
            raise ScatlabError("a seat is on the bus, but the house rule bus is off")
        return 1
    lives = values.whole(written, "lives", 0, MAX_LIVES)
    if lives > rules.lives:
        raise ScatlabError(f"a seat has {lives} lives, but the house rule lives is {rules.lives}")
    return lives + rules.bus if lives else 0
