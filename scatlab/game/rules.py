"""The house rules, and how lives are written."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from scatlab import values
from scatlab.errors import ScatlabError, shown, unknown

MIN_SEATS = 2
MAX_SEATS = 9
MAX_LIVES = 20
MAX_TURN_LIMIT = 1000
KNOCK_TIES = ("safe", "shares", "loses")
THROW_BACKS = ("stock", "any", "none")
EMPTY_STOCKS = ("reshuffle", "showdown")
BUS = "bus"


class HouseRule(NamedTuple):
    values: str
    meaning: str
    parse: Callable[[object, str], object]


def _range(low: int, high: int, meaning: str) -> HouseRule:
    return HouseRule(f"{low} to {high}", meaning, lambda value, name: values.whole(value, name, low, high))


def _choice(choices: tuple[str, ...], meaning: str) -> HouseRule:
    return HouseRule(", ".join(choices), meaning, lambda value, name: values.choice(value, f"{name} value", choices))


def _trips(value: object, name: str) -> float | None:
    scores = {"30": 30, "30.0": 30, "30.5": 30.5, "none": None}
    text = str(value).strip().lower()
    if text not in scores:
        raise ScatlabError(f"{name} must be 30, 30.5 or none, not {shown(value)}")
    return scores[text]


HOUSE_RULES = {
    "lives": _range(1, MAX_LIVES, "Lives at the start"),
    "bus": HouseRule("false, true", "On the bus: play on after the last life, until the next is lost", values.switch),
    "trips": HouseRule("30, 30.5, none", "The score of three of a kind", _trips),
    "knock_penalty": _range(1, 3, "Lives that a knocker loses for being lowest alone"),
    "knock_tie": _choice(KNOCK_TIES, "A knocker tied for lowest is safe, loses one too, or pays the penalty alone"),
    "min_knock": _range(0, 30, "The least score that may knock"),
    "first_round_knock": HouseRule("true, false", "Whether a seat may knock on its first turn", values.switch),
    "pat": HouseRule("false, true", "Whether a seat may keep its hand without drawing after a knock", values.switch),
    "throw_back": _choice(THROW_BACKS, "Which card just drawn may be thrown at once"),
    "empty_stock": _choice(EMPTY_STOCKS, "When the stock runs out: rebuild it, or show hands"),
    "turn_limit": _range(20, MAX_TURN_LIMIT, "Turns without a knock before hands are shown"),
}


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The rules of a table. `scatlab rules` explains each field."""

    lives: int = 3
    bus: bool = False
    trips: float | None = 30
    knock_penalty: int = 2
    knock_tie: str = "safe"
    min_knock: int = 0
    first_round_knock: bool = True
    pat: bool = False
    throw_back: str = "stock"
    empty_stock: str = "reshuffle"
    turn_limit: int = 200

    def __post_init__(self) -> None:
        for name, rule in HOUSE_RULES.items():
            object.__setattr__(self, name, rule.parse(getattr(self, name), name))

    @property
    def total_lives(self) -> int:
        """Lives at the start, counting the bus as one. All code counts lives this way; 0 is out."""
        return self.lives + self.bus

    def as_dict(self) -> dict[str, Any]:
        """Every rule, as it is written in JSON and TOML."""
        return {name: "none" if value is None else value for name, value in vars(self).items()}

    def changes(self) -> dict[str, Any]:
        """The rules that differ from the default."""
        default = DEFAULT_RULES.as_dict()
        return {name: value for name, value in self.as_dict().items() if value != default[name]}

    def __str__(self) -> str:
        return ", ".join(f"{name}={str(value).lower()}" for name, value in self.changes().items()) or "default rules"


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
    if isinstance(written, str) and written.strip().lower() == BUS:
        if not rules.bus:
            raise ScatlabError("a seat is on the bus, but the house rule bus is off")
        return 1
    lives = values.whole(written, "lives", 0, MAX_LIVES)
    if lives > rules.lives:
        raise ScatlabError(f"a seat has {lives} lives, but the house rule lives is {rules.lives}")
    return lives + rules.bus if lives else 0
