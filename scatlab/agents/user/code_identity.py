"""Describes a user's function or object by what it does, the same way in every process.

A stored experiment uses this to refuse an agent that was edited. Pickles will not serve: they hold a notebook
cell's temporary file name, or only the name of an importable function.
"""

import hashlib
import inspect
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from types import CellType, CodeType
from typing import Any

import numpy as np

_DEEPEST = 60


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _contents(thing: Any, home: str | None) -> Any:
    """What makes `thing` what it is. Code from modules other than `home` counts by its name alone."""
    if isinstance(thing, CodeType):
        return [thing.co_code, thing.co_consts, thing.co_names]
    if isinstance(thing, partial):
        return [thing.func, thing.args, thing.keywords]
    if inspect.ismethod(thing):
        return [thing.__func__, thing.__self__]
    if isinstance(thing, property | staticmethod | classmethod):
        return getattr(thing, "fget", None) or getattr(thing, "__func__", None)
    if inspect.isfunction(thing) and thing.__module__ == home:
        used = {name: thing.__globals__[name] for name in _names(thing.__code__) if name in thing.__globals__}
        closure = [cell.cell_contents for cell in thing.__closure__ or () if cell != CellType()]
        return [thing.__code__, thing.__defaults__, thing.__kwdefaults__, closure, used]
    if inspect.isclass(thing) and thing.__module__ == home:
        own = {name: member for name, member in vars(thing).items() if name[:2] != "__" or inspect.isfunction(member)}
        return [thing.__bases__, own]
    if inspect.isroutine(thing) or inspect.isclass(thing) or inspect.ismodule(thing):
        return getattr(thing, "__name__", None)
    return [type(thing), object.__getstate__(thing)]


def describe(decider: Any) -> str:
    home = getattr(getattr(decider, "func", decider), "__module__", None)
    # Each object is described once, however often it is reached. Holding it keeps its id from being reused.
    seen: dict[int, tuple[Any, str]] = {}

    def parts(thing: Any, depth: int) -> Iterable[str]:
        if isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
            return [f"{thing.dtype}{thing.shape}", hashlib.sha256(thing.tobytes()).hexdigest()]
        if isinstance(thing, Mapping | set | frozenset):
            return sorted(text(item, depth) for item in (thing.items() if isinstance(thing, Mapping) else thing))
        if isinstance(thing, np.ndarray):
            return [text(thing.tolist(), depth)]
        if type(thing) in (list, tuple):
            return [text(item, depth) for item in thing]
        items = list(thing) if isinstance(thing, list | tuple) else []
        return [text(_contents(thing, home), depth), text(items, depth)]

    def text(thing: Any, depth: int) -> str:
        if thing is None or isinstance(thing, str | bytes | int | float | range | np.generic):
            return repr(thing)
        if id(thing) not in seen:
            seen[id(thing)] = thing, "…"
            if depth < _DEEPEST:
                seen[id(thing)] = thing, hashlib.sha256(",".join(parts(thing, depth + 1)).encode()).hexdigest()
        return seen[id(thing)][1]

    return text(decider, 0)
