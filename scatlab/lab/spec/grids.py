"""The dimensions of a sweep: what each one changes, and the values that it takes."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

from scatlab import values
from scatlab.errors import ScatlabError, at, shown
from scatlab.game.rules import HOUSE_RULES, MAX_LIVES, MAX_SEATS, MIN_SEATS, parse_rules
from scatlab.lab.spec.swept import Value, text_of

MAX_CELLS = 5_000
START_LIVES = "start_lives"
# The columns that stand beside swept dimensions, whose names a dimension must therefore avoid.
COLUMNS = frozenset(
    """cell players position agent role name rules games hands wins win_rate low high par mean_place place share seat
    cause lost per_game ending lost_lowest lost_knocking lost_to_31 lost_no_knock thirty_ones knocks knocks_safe
    knocks_tied knocks_lowest knocks_thirty_one hands_per_game turns_per_hand thirty_one_rate knock_rate
    double_loss_rate turn_limit_rate reshuffles_per_hand tied standing best_cell gap gap_low gap_high recheck_seed
    recheck_games recheck_win_rate recheck_low recheck_high""".split()  # noqa: SIM905
)
_NUMBER = r"\s*([-+]?\d{1,15}(?:\.\d{1,15})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?:(?::|step){_NUMBER})?", re.IGNORECASE)
_TARGET = re.compile(r"agent[1-9]?|field|rules")
_SYNONYMS = {"agents": "agent", "agent1": "agent", "subject": "agent", "rule": "rules"}


class Dimension(NamedTuple):
    key: str  # the place in the file
    target: str  # "players", "rules", "field", "agent" (the subject), or "agent2" and so on
    setting: str  # the target's rule or parameter, or nothing if the values replace the target
    values: Sequence[Any]

    @property
    def name(self) -> str:
        """Its column in the results."""
        if not self.setting:
            return "subject" if self.target == "agent" else self.target
        taken = self.setting in (*COLUMNS, *HOUSE_RULES, "subject", "field")
        short = self.target == "rules" or (self.target == "agent" and not taken)
        return self.setting if short else f"{self.target}.{self.setting}"

    @property
    def is_choice(self) -> bool:
        """Whether it is the subject's to choose, and not a condition that the subject plays under."""
        return self.target == "agent" and self.setting != START_LIVES

    def shown_values(self) -> list[Value]:
        """Of one type, as a column must be."""
        kinds = set(map(type, self.values))
        if kinds == {int, float}:
            return [float(value) for value in self.values]
        return list(self.values) if len(kinds) == 1 else [text_of(value) for value in self.values]


def listed(given: object) -> list[Any]:
    """One thing or several, as a list."""
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        return [given]
    return _limited(given)


def _limited(items: Iterable[Any]) -> list[Any]:
    found = [item for _, item in zip(range(MAX_CELLS + 1), items, strict=False)]
    if len(found) > MAX_CELLS:
        raise ScatlabError(f"there are too many values for the limit of {MAX_CELLS:,} cells")
    return found


def _plain(value: object) -> Value:
    """A parameter's value as a number, a switch or a text, however it was written."""
    if isinstance(value, Mapping):
        raise ScatlabError(f"{shown(value)} is not a value")
    text = "/".join(map(str, value)) if isinstance(value, list | tuple) else str(value).strip()
    for kind in (int, float):
        with suppress(ValueError):
            if abs(number := kind(text)) < 2**53:
                return number
    return {"true": True, "false": False}.get(text.lower(), text)


def _range(first: object, last: object, step: object) -> Iterator[Value]:
    start, stop, stride = (
        Decimal(str(values.number(end, "each part of a range", -1e15, 1e15))) for end in (first, last, step)
    )
    if stride <= 0 or stop < start:
        raise ScatlabError(f"a range must go up, in steps above 0; this is {first} to {last} in steps of {step}")
    while start <= stop:
        yield int(start) if start == start.to_integral_value() else float(start)
        start += stride


def _expanded(given: object) -> Iterator[Value]:
    for item in [part for part in given.split(",") if part.strip()] if isinstance(given, str) else listed(given):
        if isinstance(item, Mapping):
            ends = values.keyed(item.items(), "key")
            if not {"from", "to"} <= ends.keys() <= {"from", "to", "step"}:
                raise ScatlabError("write a range as { from = 17, to = 31 }, with a step if it is not 1")
            yield from _range(ends["from"], ends["to"], ends.get("step", 1))
        elif isinstance(item, str) and (match := _RANGE.fullmatch(item)):
            yield from _range(match[1], match[2], match[3] or 1)
        else:
            yield _plain(item)


def _checked(target: str, setting: str, value: Value) -> Value:
    if target == "players":
        return values.whole(value, "players", MIN_SEATS, MAX_SEATS)
    if target == "rules":
        rule: Value = parse_rules({setting: value}).as_dict()[setting]
        return rule
    if setting == START_LIVES:
        return values.whole(value, START_LIVES, 1, MAX_LIVES)
    if isinstance(value, str) and "," in value:
        raise ScatlabError(f"a parameter's value cannot hold a comma, as {shown(value)} does")
    return value


def _aim(name: str) -> tuple[str, str]:
    first, dot, setting = name.partition(".")
    target = _SYNONYMS.get(first, first)
    if name in ("players", "field") or (target == "agent" and not dot):
        return target, ""
    if not dot and not _TARGET.fullmatch(target):
        return "rules" if name in HOUSE_RULES else "agent", name
    if not setting or not _TARGET.fullmatch(target):
        raise ScatlabError(
            "sweep a parameter (knock, field.knock, agent2.knock), a house rule (bus), players, agent or field"
        )
    return target, setting


def _entries(sweep: Mapping[Any, Any]) -> Iterator[tuple[str, object]]:
    """TOML reads `field.knock = …` as a table within a table."""
    for name, given in values.keyed(sweep.items(), "key").items():
        if isinstance(given, Mapping) and _TARGET.fullmatch(_SYNONYMS.get(name, name)):
            yield from ((f"{name}.{inner}", item) for inner, item in values.keyed(given.items(), "key").items())
        else:
            yield name, given


def read_dimensions(sweep: object) -> list[Dimension]:
    if not isinstance(sweep, Mapping):
        raise ScatlabError(f'sweep must map what to vary to its values, like knock = "17..31", not {shown(sweep)}')
    with at("sweep"):
        entries = list(_entries(sweep))
    dimensions: dict[str, Dimension] = {}
    for name, given in entries:
        with at(key := f"sweep.{name}"):
            target, setting = _aim(name)
            if setting or target == "players":
                found = [_checked(target, setting, value) for value in _limited(_expanded(given))]
                if len(set(map(text_of, found))) < len(found):
                    raise ScatlabError("a value is given twice")
            else:
                found = listed(given)
            if not found:
                raise ScatlabError("give at least one value")
            dimension = Dimension(key, target, setting, found)
            if dimension.name in dimensions:
                raise ScatlabError(f"{dimensions[dimension.name].key} sweeps the same thing")
            dimensions[dimension.name] = dimension
    return list(dimensions.values())
