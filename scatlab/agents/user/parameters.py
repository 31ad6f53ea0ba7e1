"""Reads the parameters of a user's agent, which declares no types for them."""

import ast
import inspect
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


def spelt_for(function: Any, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Keys are read in lower case. This gives each the spelling that the function or class has, such as `minGain`."""
    try:
        names = inspect.signature(function).parameters
    except ValueError:  # a function written in C may have no signature
        return dict(parameters)
    spellings = {name.lower(): name for name in names} | {name: name for name in names}
    return {spellings.get(key, key): value for key, value in parameters.items()}
