"""Writes the command, or the Python call, that gives a study's results again."""

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from scatlab.game.rules import Rules


def command(name: str, /, *arguments: object, **options: object) -> str:
    """A shell command if all of it can be typed, and otherwise a Python call. Both take what the function takes.

    A list becomes a word for each item, and a dict a KEY=VALUE for each. An option that is not set is left out.
    """
    given = {key: value.changes() if isinstance(value, Rules) else value for key, value in options.items()}
    given = {key: value for key, value in given.items() if value or (value == 0 and value is not False)}
    if not _can_be_typed([*arguments, *given.values()]):
        return python_call(name, *arguments, **given)
    words = ["scatlab", name, *_words(arguments)]
    for key, value in given.items():
        flag = "--rule" if key == "rules" else f"--{key.replace('_', '-')}"
        words += [flag] if value is True else [each for word in _words(value) for each in (flag, word)]
    return shlex.join(words)


def _can_be_typed(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_can_be_typed, value))
    if isinstance(value, Mapping):
        return all(isinstance(item, str | int | float) for item in value.values())
    return isinstance(value, str | int | float | os.PathLike)


def _words(value: object) -> Iterator[str]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _words(item)
    elif isinstance(value, Mapping):
        yield from (f"{key}={word}" for key, item in value.items() for word in _words(item))
    else:
        yield str(value).lower() if isinstance(value, bool) else str(value)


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
    parts += [f"{key}={_as_python(value)}" for key, value in keywords.items()]
    return f"{name}({', '.join(parts)})"


def python_call(function: str, /, *arguments: object, **keywords: object) -> str:
    return _call(f"scatlab.{function}", arguments, keywords)
