"""Writes the command, or the Python call, that gives a study's results again."""

import shlex
from collections.abc import Iterable, Mapping
from functools import partial

from scatlab.game.rules import Rules
from scatlab.lab.spec.swept import describe


def rule_arguments(rules: Rules) -> list[str]:
    return [word for name, value in rules.changes().items() for word in ("--rule", describe({name: value}))]


def shell_command(name: str, words: Iterable[object], games: int, seed: int) -> str:
    return shlex.join(map(str, ["scatlab", name, *words, "--games", games, "--seed", seed]))


def _as_python(value: object) -> str:
    """Python that would give the value, with functions and classes by name."""
    if isinstance(value, Mapping):
        items = (f"{key!r}: {_as_python(item)}" for key, item in value.items())
        return "{" + ", ".join(items) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_as_python, value)) + "]"
    if isinstance(value, partial):
        return _call("partial", [value.func, *value.args], value.keywords)
    if type(value).__repr__ is object.__repr__:  # which would show an address that changes from run to run
        return f"{type(value).__name__}(...)"
    return getattr(value, "__name__", None) or repr(value)


def _call(name: str, arguments: Iterable[object], keywords: Mapping[str, object]) -> str:
    parts = [_as_python(argument) for argument in arguments]
    parts += [f"{key}={_as_python(value)}" for key, value in keywords.items() if value is not None]
    return f"{name}({', '.join(parts)})"


def python_call(function: str, *arguments: object, **keywords: object) -> str:
    """Keywords that are None are left out."""
    return _call(f"scatlab.{function}", arguments, keywords)
