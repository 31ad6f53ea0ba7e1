"""Reads the parameters of a user's agent, which declares no types for them."""

import ast
from collections.abc import Mapping
from typing import Any

_SWITCHES = {"true": "True", "false": "False"}


def _typed(text: object) -> object:
    try:
        return ast.literal_eval(_SWITCHES.get(str(text).lower(), str(text)))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return text


def typed_values(parameters: Mapping[str, object]) -> dict[str, Any]:
    """`24` becomes a number and `true` a switch. What is no Python literal, such as `easy`, stays text."""
    return {key: _typed(value) for key, value in parameters.items()}
