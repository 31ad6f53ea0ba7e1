"""Describes a user's function or object by what it does, the same way in every process.

A stored experiment uses this to refuse an agent that was edited. Pickles will not serve: they hold a notebook
cell's temporary file name, or only the name of an importable function.
"""

import dis
import hashlib
import inspect
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from types import CellType, CodeType, FunctionType
from typing import Any

import numpy as np
from numba.extending import is_jitted

from scatlab.agents.user.blame import blamed
from scatlab.agents.user.sources import is_installed, is_own_module

_DEEPEST = 60


def code_objects(code: CodeType) -> Iterator[CodeType]:
    """A function's code, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_objects(constant)


def names_in(code: CodeType) -> list[str]:
    """The names of the globals and attributes that a function uses."""
    return [name for part in code_objects(code) for name in part.co_names]


def _own_imports(code: CodeType) -> Iterator[str]:
    """The user's own modules that a function imports inside its body."""
    for part in code_objects(code):
        for instruction in dis.get_instructions(part):
            if instruction.opname == "IMPORT_NAME" and _is_own_file(instruction.argval.partition(".")[0]):
                yield instruction.argval


def _is_own_file(name: str) -> bool:
    spec = find_spec(name) if name not in ("", "__main__", "scatlab") else None
    if spec is None:
        return False
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations
    return any(not is_installed(str(place)) for place in places or ())


class Description:
    """`digest` covers the code and the values that an agent reaches. Installed code counts by its name alone."""

    def __init__(self, decider: Any) -> None:
        self.names: set[str] = set()  # of the globals and attributes that its code uses
        self.late_imports: set[str] = set()  # the user's modules that its functions import as they run
        self._home = getattr(getattr(decider, "func", decider), "__module__", None)
        # Each object is described once, however often it is reached. Holding it keeps its id from being reused.
        self._seen: dict[int, tuple[Any, str]] = {}
        self.digest = self._text(decider, 0)

    def _text(self, thing: Any, depth: int) -> str:
        if thing is None or isinstance(thing, str | bytes | int | float | range | np.generic):
            return repr(thing)
        if id(thing) not in self._seen:
            self._seen[id(thing)] = (thing, "…")
            if depth < _DEEPEST:
                text = ",".join(self._parts(thing, depth + 1))
                self._seen[id(thing)] = (thing, hashlib.sha256(text.encode()).hexdigest())
        return self._seen[id(thing)][1]

    def _parts(self, thing: Any, depth: int) -> Iterable[str]:
        if isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
            return [f"{thing.dtype}{thing.shape}", hashlib.sha256(thing.tobytes()).hexdigest()]
        if isinstance(thing, np.ndarray):
            return [self._text(thing.tolist(), depth)]
        if isinstance(thing, Mapping | set | frozenset):
            members = thing.items() if isinstance(thing, Mapping) else thing
            return sorted(self._text(member, depth) for member in members)
        if type(thing) in (list, tuple):
            return [self._text(item, depth) for item in thing]
        items = list(thing) if isinstance(thing, list | tuple) else []
        return [self._text(self._contents(thing), depth), self._text(items, depth)]

    def _contents(self, thing: Any) -> Any:
        """What makes `thing` what it is."""
        if isinstance(thing, CodeType):
            return [thing.co_code, thing.co_consts, thing.co_names]
        if isinstance(thing, partial):
            return [thing.func, thing.args, thing.keywords]
        if inspect.ismethod(thing):
            return [thing.__func__, thing.__self__]
        if isinstance(thing, property | staticmethod | classmethod):
            return getattr(thing, "fget", None) or getattr(thing, "__func__", None)
        if is_jitted(thing):
            return thing.py_func
        if inspect.isfunction(thing) and self._is_users(thing):
            return self._function_contents(thing)
        if inspect.isclass(thing) and self._is_users(thing):
            members = vars(thing).items()
            own = {name: member for name, member in members if name[:2] != "__" or inspect.isfunction(member)}
            return [thing.__bases__, own]
        if inspect.ismodule(thing) and is_own_module(thing.__name__):
            return {name: member for name, member in vars(thing).items() if name[:2] != "__"}
        if inspect.isroutine(thing) or inspect.isclass(thing) or inspect.ismodule(thing):
            return getattr(thing, "__name__", None)
        return [type(thing), object.__getstate__(thing)]

    def _is_users(self, thing: Any) -> bool:
        return thing.__module__ in (self._home, "__main__") or is_own_module(thing.__module__)

    def _function_contents(self, function: FunctionType) -> list[Any]:
        names = names_in(function.__code__)
        self.names.update(names)
        used = {name: function.__globals__[name] for name in names if name in function.__globals__}
        for name in _own_imports(function.__code__):
            self.late_imports.add(name)
            with blamed(f"importing {name}"):
                used[f"import {name}"] = import_module(name)
        closure = [cell.cell_contents for cell in function.__closure__ or () if cell != CellType()]
        return [function.__code__, function.__defaults__, function.__kwdefaults__, closure, used]
