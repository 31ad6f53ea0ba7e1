"""The values of a sweep or a tuning: lists such as `21,23,25`, and ranges such as `17..31` or `0..1:0.25`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from scatlab import values
from scatlab.errors import ScatlabError, note, shown

Value = bool | int | float | str
MAX_CELLS = 5_000
_LARGEST = 1e15
_NUMBER = r"\s*([-+]?(?:\d{1,16}(?:\.\d{1,20})?|\.\d{1,20})(?:e[-+]?\d{1,3})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.(?!\.){_NUMBER}(?:(?::|step){_NUMBER})?", re.IGNORECASE)
_BROKEN_RANGE = re.compile(r"[-+\d.:\s]*(\.\.|…)[-+\d.:\s]*")
# No one writes a value of a list with a leading zero, so in 1,000 and 0,05 the comma belongs to the number.
_COMMA_IN_A_NUMBER = re.compile(r"\d,0\d")
_LIST_OR_THOUSANDS = re.compile(r"\s*([1-9]),(\d{3})\s*")
_DOTTED_THOUSAND = re.compile(r"(?<![\w/])[1-9]\d{0,2}\.000(?!\d)")
_FRACTION = re.compile(r"\d\.\d*[1-9]")


def text_of(value: object) -> str:
    """As a user would type it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def describe(swept: Mapping[str, Value]) -> str:
    """Such as `knock=25, players=4`."""
    return ", ".join(str(value) if name == "subject" else f"{name}={text_of(value)}" for name, value in swept.items())


class Span(NamedTuple):
    """A range as it was written."""

    first: Decimal
    last: Decimal
    step: Decimal | None
    is_whole: bool  # whether both ends were written as whole numbers

    def values(self) -> Iterator[Value]:
        """In steps of 1, if it has no step."""
        if self.step is None and 0 < self.last - self.first < 1:
            example = f"{self.first}..{self.last}:{(self.last - self.first) / 4:g}"
            raise ScatlabError(
                f"steps of 1 from {self.first} to {self.last} give only one value. Add a step, like {example}"
            )
        if self.step is None and not self.is_whole:
            note(f"The range {self.first}..{self.last} has no step, so it goes in steps of 1.")
        value = self.first
        while value <= self.last:
            yield int(value) if value == value.to_integral_value() else float(value)
            value += self.step or 1


def listed(given: object) -> list[Any]:
    """One thing or several, as a list."""
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        return [given]
    return _limited(given)


def _limited(items: Iterable[Any]) -> list[Any]:
    found = list(islice(items, MAX_CELLS + 1))
    if len(found) > MAX_CELLS:
        raise ScatlabError(f"there are too many values for the limit of {MAX_CELLS:,} cells")
    return found


def _plain(value: object) -> Value:
    """A parameter's value as a number, a switch or a text, however it was written."""
    if isinstance(value, Mapping):
        raise ScatlabError(f"{shown(value)} is not a value")
    if isinstance(value, int | float) and type(value) in (bool, int, float) and abs(value) < 2**53:
        return value
    text = "/".join(map(str, value)) if isinstance(value, list | tuple) else str(value).strip()
    for kind in (int, float):
        with suppress(ValueError):
            number = kind(text)
            if abs(number) < 2**53:
                return number
    return {"true": True, "false": False}.get(text.lower(), text)


def _exact(part: object) -> Decimal:
    number = values.number(part, "each part of a range", -_LARGEST, _LARGEST)
    return Decimal(int(number) if _is_whole(part) else str(number))


def _is_whole(part: object) -> bool:
    return str(part).strip().lstrip("+-").isdigit()


def _span(first: object, last: object, step: object) -> Span:
    span = Span(
        _exact(first), _exact(last), None if step is None else _exact(step), _is_whole(first) and _is_whole(last)
    )
    if span.last < span.first or (span.step is not None and span.step <= 0):
        raise ScatlabError(f"a range must go up, in steps above 0; this is {first} to {last} in steps of {step or 1}")
    return span


def _split(text: str) -> list[str]:
    if _COMMA_IN_A_NUMBER.search(text):
        raise ScatlabError(
            f"{shown(text)} is ambiguous, because commas separate the values of a list. "
            "Write a thousand as 1000, and a decimal with a point."
        )
    if match := _LIST_OR_THOUSANDS.fullmatch(text):
        note(f"{match[0]} is read as the two values {match[1]} and {match[2]}. For one, write {match[1]}{match[2]}.")
    return [part for part in text.split(",") if part.strip()]


def _check_dots(items: list[Any]) -> None:
    """Among whole numbers, 20.000 may mean twenty thousand. Beside 0.125, it is plainly a decimal."""
    written = " ".join(map(str, items))
    if (match := _DOTTED_THOUSAND.search(written)) and not _FRACTION.search(written):
        values.whole(match[0], "a value", 0, values.MAX_SEED)  # which refuses it, and names both readings


def _item(item: object) -> Span | Value:
    if isinstance(item, Mapping):
        ends = values.keyed(item.items(), "key")
        if not {"from", "to"} <= ends.keys() <= {"from", "to", "step"}:
            raise ScatlabError("write a range as { from = 17, to = 31 }, with a step if it is not 1")
        return _span(ends["from"], ends["to"], ends.get("step"))
    if isinstance(item, str) and (match := _RANGE.fullmatch(item)):
        return _span(*match.groups())
    if isinstance(item, str) and _BROKEN_RANGE.fullmatch(item):
        raise ScatlabError(f"write a range like 17..31, or with a step like 0..1:0.25, not {shown(item)}")
    return _plain(item)


def read_items(given: object) -> list[Span | Value]:
    """From a text, one value, a range, or a list of values and ranges."""
    if isinstance(given, range) and given and given.step > 0:
        return [_span(given[0], given[-1], None if given.step == 1 else given.step)]
    items = _split(given) if isinstance(given, str) else listed(given)
    _check_dots(items)
    return [_item(item) for item in items]


def every_value(items: Iterable[Span | Value]) -> list[Value]:
    found = _limited(value for item in items for value in (item.values() if isinstance(item, Span) else [item]))
    if len(set(map(text_of, found))) < len(found):
        raise ScatlabError("a value is given twice")
    return found
