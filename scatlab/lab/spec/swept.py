"""The values that a sweep gives to a cell, and how they are written."""

from collections.abc import Mapping

Value = bool | int | float | str


def text_of(value: object) -> str:
    """As a user would type it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def describe(swept: Mapping[str, Value]) -> str:
    """Such as `knock=25, players=4`."""
    return ", ".join(str(value) if name == "subject" else f"{name}={text_of(value)}" for name, value in swept.items())
