"""Reads numbers, switches and names the way people type them, from text or from parsed JSON and TOML."""

import re
import secrets
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation

from scatlab.errors import ScatlabError, shown, unknown

MAX_SEED = 2**63 - 1
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,.'’\s])\d{3}(\1\d{3})*")
# Much of Europe writes twenty thousand as 20.000.
_DOTTED_THOUSAND = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_SWITCHES = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def _without_grouping(value: object, name: str) -> str:
    """The text of a number without the separators in 1,000,000, 1 000 000 or 1.000.000."""
    text = str(value).strip()
    if _DOTTED_THOUSAND.fullmatch(text):
        thousands = text.replace(".", "")
        raise ScatlabError(
            f"{name} is ambiguous: {text} could mean {float(text):g} or {thousands}. Write it without the dot."
        )
    return re.sub(r"[^-+\d]", "", text) if _GROUPED.fullmatch(text) else text


def whole(value: object, name: str, low: int, high: int) -> int:
    """A whole number in a range. It may be written as `10,000`, `10_000` or `1e4` too."""
    if type(value) is int and low <= value <= high:
        return value
    text = _without_grouping(value, name)
    with suppress(InvalidOperation, ValueError):
        exact = Decimal(text)
        if low <= exact <= high and exact == exact.to_integral_value():
            return int(exact)
    raise ScatlabError(f"{name} must be a whole number from {low:,} to {high:,}, not {shown(value)}")


def number(value: object, name: str, low: float, high: float) -> float:
    text = str(value).strip()
    with suppress(ValueError):
        if low <= float(text) <= high:
            return float(text)
    advice = ". Write decimals with a point, and thousands with no separator." if "," in text else ""
    raise ScatlabError(f"{name} must be a number from {low:g} to {high:g}, not {shown(value)}{advice}")


def read_seed(seed: object) -> int:
    """The seed given, or a fresh one that is short enough to type and exact in any JSON reader."""
    return secrets.randbelow(10**9) if seed is None else whole(seed, "seed", 0, MAX_SEED)


def switch(value: object, name: str) -> bool:
    parsed = _SWITCHES.get(str(value).strip().lower())
    if parsed is None:
        raise ScatlabError(f"{name} must be true or false, not {shown(value)}")
    return parsed


def choice(value: object, name: str, choices: Sequence[str]) -> str:
    text = str(value).strip().lower()
    if text not in choices:
        raise unknown(name, value, choices)
    return text


def key(text: object) -> str:
    """A key in its one spelling: lower case, with underscores."""
    return str(text).strip().lower().replace("-", "_")


def keyed(pairs: Iterable[tuple[object, object]], kind: str) -> dict[str, object]:
    """A mapping by `key`, refusing one given twice."""
    result: dict[str, object] = {}
    for name, value in pairs:
        if key(name) in result:
            raise ScatlabError(f"{kind} {shown(key(name))} is given twice")
        result[key(name)] = value
    return result


def assignments(texts: Iterable[str], kind: str) -> dict[str, object]:
    """Reads `key=value` texts."""
    pairs = []
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise ScatlabError(f"write a {kind} as key=value, not {shown(text)}")
        pairs.append((name, value.strip()))
    return keyed(pairs, kind)
