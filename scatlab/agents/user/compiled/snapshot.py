"""Copies a user's function with all that it reaches: its helpers, its constants and its tables.

The copy is what gets compiled, so the user's helpers need no decorator, and an index is checked even in a helper that
has one. The digest of the copy names the compiled code in the cache, so any edit compiles it again.
"""

import builtins
import dis
import inspect
import sys
from collections.abc import Callable, Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.extending import is_jitted

from scatlab.agents.user.code_identity import Description, code_objects
from scatlab.agents.user.compiled.tables import constant_table
from scatlab.errors import ScatlabError

_KNOWN_TO_NUMBA = {*sys.stdlib_module_names, "numpy", "numba", "scipy"} - {"__main__"}
_NEED_PYTHON = ("print", "breakpoint", "input")
DEBUG_ADVICE = "To run it uncompiled, write @scatlab.compiled_agent(compile=False)."


def _is_users(module: str | None) -> bool:
    return (module or "").partition(".")[0] not in _KNOWN_TO_NUMBA


def _outside_names(code: CodeType) -> Iterator[tuple[list[str], int | None]]:
    """Each name that a function reads from outside itself, with the attributes that follow it, and its line."""
    for part in code_objects(code):
        path: list[str] = []
        line = None
        for step in dis.get_instructions(part):
            if path and step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                path.append(step.argval)
            elif step.opname != "EXTENDED_ARG":
                if path:
                    yield path, line
                is_outside = step.opname == "LOAD_GLOBAL" or (
                    step.opname == "LOAD_DEREF" and step.argval in code.co_freevars
                )
                path = [step.argval] if is_outside else []
                line = step.positions.lineno if step.positions else None


class Snapshot:
    """`function` is the copy. Each function in it has been passed through `prepare`, which may compile it."""

    def __init__(self, function: Callable[..., Any], prepare: Callable[[FunctionType], Any]) -> None:
        self.words: set[str] = set()  # every name and text in its code
        self.files: set[str] = set()
        self._prepare = prepare
        self._contents: list[Any] = []
        self._copies: dict[FunctionType, FunctionType] = {}
        self._prepared: dict[FunctionType, Any] = {}
        self.function = self._value(function)
        self.digest = Description(self._contents).digest[:24]
        for number, copy in enumerate(self._copies.values()):
            # Compiled code from the cache is linked by name, so different code must never share one.
            copy.__qualname__ = f"{copy.__name__}_{number}_{self.digest}"

    def _value(self, thing: Any) -> Any:
        if is_jitted(thing):
            thing = thing.py_func
        if inspect.isfunction(thing) and _is_users(thing.__module__):
            return self._function(thing)
        if isinstance(thing, list | tuple):
            self._contents.append((len(thing), getattr(thing, "_fields", None)))
            items = [self._value(item) for item in thing]
            return type(thing)(*items) if hasattr(thing, "_fields") else tuple(items)
        self._contents.append((getattr(thing, "__module__", None), thing))
        return constant_table(thing) if isinstance(thing, np.ndarray) else thing

    def _function(self, function: FunctionType) -> Any:
        code = function.__code__
        if function not in self._copies:
            self._prepared[function] = self._prepare(self._copy(function))
        if function not in self._prepared:
            # Runaway recursion in compiled code would end the whole process.
            place = f"{code.co_filename}, line {code.co_firstlineno}"
            raise ScatlabError(f"{function.__name__} ({place}) calls itself, which a compiled agent may not do")
        self._contents.append(list(self._copies).index(function))
        return self._prepared[function]

    def _copy(self, function: FunctionType) -> FunctionType:
        code = function.__code__
        self._note_code(code)
        scope: dict[str, Any] = {"__name__": __name__, "__builtins__": builtins}
        cells = {name: CellType() for name in code.co_freevars}
        # numba passes every argument by position.
        positional = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
        copy = FunctionType(positional, scope, function.__name__, None, tuple(cells.values()))
        self._copies[function] = copy
        copy.__defaults__ = self._defaults(function)
        closure = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        originals = {**function.__globals__, **{name: cell.cell_contents for name, cell in closure.items()}}
        for path, line in _outside_names(code):
            if path[0] in originals:
                self._copy_name(path, originals, scope)
            elif path[0] in _NEED_PYTHON:
                place = f"{code.co_filename}, line {line}"
                raise ScatlabError(f"compiled code cannot call {path[0]} ({place}). {DEBUG_ADVICE}")
        for name, cell in cells.items():
            cell.cell_contents = scope.get(name)
        return copy

    def _defaults(self, function: FunctionType) -> tuple[Any, ...]:
        if not self._prepared and len(self._copies) == 1:
            return ()  # the agent's own are its parameters, which must not be part of its code
        defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
        return tuple(self._value(defaults))

    def _note_code(self, code: CodeType) -> None:
        self.files.add(code.co_filename)
        for part in code_objects(code):
            self._contents.append((part, part.co_varnames, part.co_freevars, part.co_exceptiontable))
            self.words.update(part.co_names)
            self.words.update(constant for constant in part.co_consts if isinstance(constant, str))

    def _copy_name(self, path: list[str], originals: dict[str, Any], scope: dict[str, Any]) -> None:
        """Of a user's module, as in `helpers.best_throw`, only what is named gets copied."""
        name, *attributes = path
        thing = originals[name]
        if inspect.ismodule(thing) and _is_users(thing.__name__):
            module = scope.setdefault(name, ModuleType(thing.__name__))
            if attributes and hasattr(thing, attributes[0]):
                self._copy_name(attributes, {attributes[0]: getattr(thing, attributes[0])}, vars(module))
        elif name not in scope:
            scope[name] = self._value(thing)
