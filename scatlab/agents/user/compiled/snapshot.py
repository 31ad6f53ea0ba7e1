"""Copies a user's function with all that it reaches: its helpers, its constants and its tables.

The copy is what gets compiled, so the user's helpers need no decorator, and an index is checked even in a helper that
has one. Nothing is in the copy unless it is in the copy's digest, which names the compiled code in the cache. If the
copy holds something that cannot be described in full, it is not cached.
"""

import builtins
import dis
import hashlib
import inspect
import secrets
import sys
from collections.abc import Callable, Iterator
from enum import Enum
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.typing.templates import builtin_registry
from numba.extending import is_jitted

from scatlab.agents.user.compiled.tables import constant_table
from scatlab.agents.user.sources import is_own_module
from scatlab.agents.user.watchers.sitecustomize import is_installed
from scatlab.errors import ScatlabError

_KNOWN_TO_NUMBA = {*sys.stdlib_module_names, "numpy", "numba", "scipy"} - {"__main__"}
_CONSTANTS = (type(None), bool, int, float, complex, str, bytes)
_NEED_PYTHON = ("print", "breakpoint", "input")
DEBUG_ADVICE = "To run it uncompiled, write @scatlab.compiled_agent(compile=False)."


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """A function's code, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def code_text(constant: object) -> str:
    """All of a code object, or of one of its constants, but its file and lines. It is the same in every process."""
    if isinstance(constant, CodeType):
        code = constant
        arguments = (code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags)
        names = (code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars)
        return code_text((code.co_code, code.co_exceptiontable, code.co_consts, arguments, names))
    if isinstance(constant, tuple):
        return f"({','.join(map(code_text, constant))})"
    if isinstance(constant, frozenset):
        return f"{{{','.join(sorted(map(code_text, constant)))}}}"
    return repr(constant)


def _is_users(module: str | None) -> bool:
    return (module or "").partition(".")[0] not in _KNOWN_TO_NUMBA or is_own_module(module)


def _text_of(thing: Any) -> str | None:
    """All that compiled code can take from a value. None if that is not known."""
    if isinstance(thing, Enum):
        return _text_of(type(thing)) and f"{_text_of(type(thing))} {thing.name}"
    if isinstance(thing, type) and issubclass(thing, Enum):
        members = [(name, _text_of(member.value)) for name, member in thing.__members__.items()]
        return repr((thing.__mro__[1:], members)) if all(text for _, text in members) else None
    if isinstance(thing, type) and issubclass(thing, tuple) and hasattr(thing, "_fields"):
        defaults = [_text_of(default) for default in thing.__new__.__defaults__ or ()]
        return repr((thing._fields, defaults)) if all(defaults) else None
    if isinstance(thing, np.ndarray | np.generic) and not thing.dtype.hasobject:
        return f"{type(thing)} {thing.dtype!r} {thing.shape} {hashlib.sha256(thing.tobytes()).hexdigest()}"
    if (
        isinstance(thing, np.dtype)
        or type(thing) in _CONSTANTS
        or isinstance(thing, numba.types.Number | numba.types.Boolean)
    ):
        return f"{type(thing)} {thing!r}"
    name = getattr(thing, "__name__", "")
    # A library's function or class is one that its module really has under that name.
    home = getattr(thing, "__module__", None)
    for module in () if home and _is_users(home) else (home, "random", "numpy", "numpy.random"):
        if not _is_users(module) and getattr(sys.modules.get(module or ""), name, None) is thing:
            return f"{module}.{name}"
    return name if inspect.ismodule(thing) and not _is_users(name) else None


def _user_has_extended_numba() -> bool:
    """With `numba.extending.overload`, a user may have changed what any library's function means."""
    for template in (*builtin_registry.functions, *builtin_registry.attributes):
        code = getattr(getattr(template, "_overload_func", None), "__code__", None)
        if code and not is_installed(code.co_filename):
            return True
    return False


def _outside_names(code: CodeType) -> Iterator[tuple[list[str], int | None]]:
    """Each name that a function reads from outside itself, with the attributes that follow it, and its line."""
    for part in nested_code(code):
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
        self.throws_dice = False  # whether it uses `random` or `np.random`
        self._contents: list[object] = []
        self._copies: dict[FunctionType, FunctionType] = {}
        self._prepared: dict[FunctionType, Any] = {}
        self.function = self._value(function)
        self.description = repr(self._contents)
        self.is_complete = None not in self._contents and not _user_has_extended_numba()
        described = f"{self.description} {np.__version__}".encode()
        self.digest = hashlib.sha256(described).hexdigest()[:24] if self.is_complete else secrets.token_hex(12)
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
        self._note_value(thing)
        return constant_table(thing) if isinstance(thing, np.ndarray) else thing

    def _note_value(self, thing: Any) -> None:
        text = _text_of(thing)
        self._contents.append(text)
        self.throws_dice |= f"{text}.".startswith(("random.", "numpy.random."))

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
        for part in nested_code(code):
            self._contents.append(code_text(part))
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
            return
        if name not in scope:
            self._contents.append(name)
            scope[name] = self._value(thing)
        # A library's module is not copied, so what is read from it is noted, since even that can be changed.
        while inspect.ismodule(thing) and attributes:
            thing = getattr(thing, attributes.pop(0), None)
            self._note_value(thing)
