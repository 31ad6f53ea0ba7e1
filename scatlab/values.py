"""Reads numbers, switches and names the way people type them, from text or from parsed JSON and TOML."""

import math
import secrets
from collections.abc import Iterable, Sequence
from decimal import Decimal, InvalidOperation

from scatlab.errors import ScatlabError, shown, unknown

MAX_SEED = 2**63 - 1
_SWITCHES = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def whole(value: object, name: str, low: int, high: int) -> int:
    """A whole number in a range. Takes `10_000` and `1e6` too."""
    if type(value) is int and low <= value <= high:
        return value
    try:
        exact = Decimal(str(value).strip())
        if low <= exact <= high and exact == exact.to_integral_value():
            return int(exact)
    except (InvalidOperation, ValueError):
        pass
    raise ScatlabError(f"{name} must be a whole number from {low:,} to {high:,}, not {shown(value)}")


def number(value: object, name: str, low: float, high: float) -> float:
    try:
        parsed = float(str(value))
    except ValueError:
        parsed = math.nan
    if not low <= parsed <= high:
        raise ScatlabError(f"{name} must be a number from {low:g} to {high:g}, not {shown(value)}")
    return parsed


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
