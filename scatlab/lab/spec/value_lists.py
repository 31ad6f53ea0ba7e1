"""Reads the values of a sweep: lists such as `21,23,25`, and ranges such as `17..31` or `0..1:0.25`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import Any

from scatlab import values
from scatlab.errors import ScatlabError, note, shown
from scatlab.lab.spec.swept import Value

MAX_CELLS = 5_000
_NUMBER = r"\s*([-+]?\d{1,15}(?:\.\d{1,15})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?:(?::|step){_NUMBER})?", re.IGNORECASE)
_BROKEN_RANGE = re.compile(r"[-+\d.:\s]*(\.\.|…)[-+\d.:\s]*")
# No one writes a value of a list with a leading zero, so in 1,000 and 0,05 the comma belongs to the number.
_COMMA_IN_A_NUMBER = re.compile(r"\d,0\d")
_LIST_OR_THOUSANDS = re.compile(r"\s*([1-9]),(\d{3})\s*")
_DOTTED_THOUSAND = re.compile(r"(?<![\w/])[1-9]\d{0,2}\.000(?!\d)")
_FRACTION = re.compile(r"\d\.\d*[1-9]")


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
    text = "/".join(map(str, value)) if isinstance(value, list | tuple) else str(value).strip()
    for kind in (int, float):
        with suppress(ValueError):
            number = kind(text)
            if abs(number) < 2**53:
                return number
    return {"true": True, "false": False}.get(text.lower(), text)


def _exact(part: object) -> Decimal:
    return Decimal(str(values.number(part, "each part of a range", -1e15, 1e15)))


def _range(first: object, last: object, step: object) -> Iterator[Value]:
    value = _exact(first)
    stop = _exact(last)
    stride = _exact(1 if step is None else step)
    if stride <= 0 or stop < value:
        raise ScatlabError(f"a range must go up, in steps above 0; this is {first} to {last} in steps of {step or 1}")
    if step is None and 0 < stop - value < 1:
        example = f"{first}..{last}:{(stop - value) / 4:g}"
        raise ScatlabError(f"steps of 1 from {first} to {last} give only one value. Add a step, like {example}")
    while value <= stop:
        yield int(value) if value == value.to_integral_value() else float(value)
        value += stride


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


def _expanded(item: object) -> Iterator[Value]:
    if isinstance(item, Mapping):
        ends = values.keyed(item.items(), "key")
        if not {"from", "to"} <= ends.keys() <= {"from", "to", "step"}:
            raise ScatlabError("write a range as { from = 17, to = 31 }, with a step if it is not 1")
        yield from _range(ends["from"], ends["to"], ends.get("step"))
    elif isinstance(item, str) and (match := _RANGE.fullmatch(item)):
        yield from _range(*match.groups())
    elif isinstance(item, str) and _BROKEN_RANGE.fullmatch(item):
        raise ScatlabError(f"write a range like 17..31, or with a step like 0..1:0.25, not {shown(item)}")
    else:
        yield _plain(item)


def read_values(given: object) -> list[Value]:
    """From a text, one value, a range, or a list of values and ranges."""
    items = _split(given) if isinstance(given, str) else listed(given)
    _check_dots(items)
    return _limited(value for item in items for value in _expanded(item))
