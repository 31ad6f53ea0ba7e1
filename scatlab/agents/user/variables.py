"""Finds the variables that a Python agent can change, so that a change can be seen and undone."""

import gc
import hashlib
import io
import sys
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum
from functools import cached_property, partial
from operator import is_
from types import BuiltinMethodType, CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, TypeGuard

import numpy as np

from scatlab.agents.user.dice import COMMON_DICE, Dice, dice_of
from scatlab.agents.user.sources import is_own_module
from scatlab.agents.user.watchers.sitecustomize import is_installed

# A container with more items is taken for a table that is only read. An array's items count a tenth each.
MOST_ITEMS = 5000
_MOST_VARIABLES = 1000
_MOST_STEPS = 50_000
_PLAIN = (type(None), int, float, complex, str, bytes, range, Enum, np.generic)
_EMPTY_CELL = CellType()
_CONTAINERS = (dict, list, deque, set, bytearray)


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


class Variable(ABC):
    """Something that code can change in place. Its value is a shallow copy of what it holds."""

    def __init__(self, holder: Any, is_live: bool) -> None:
        self.holder = holder
        self.is_live = is_live  # whether it is the caller's own, and not something that the lab loaded or created
        self.start = self.read()
        self.base = self.start  # what it holds between moves

    @abstractmethod
    def read(self) -> Any: ...

    @abstractmethod
    def write(self, value: Any) -> None: ...

    @property
    def is_long_log(self) -> bool:
        return False

    def changed_value(self) -> Any:
        """Its value if that is not `base`, or else None."""
        value = self.read()
        if isinstance(value, dict) and not _are_same(value, self.base):
            self._accept_loads(value)
        return None if _are_same(value, self.base) else value

    def _accept_loads(self, value: dict[Any, Any]) -> None:
        """A model or a file that fills an empty variable was loaded late, and is to stay."""
        loaded = {name: item for name, item in value.items() if self.base.get(name) is None and _is_resource(item)}
        if loaded:
            self.base = self.base | loaded
            self.start = self.start | loaded


def _is_array(thing: object) -> TypeGuard[np.ndarray[Any, Any]]:
    return isinstance(thing, np.ndarray) and not thing.dtype.hasobject


def _are_same(value: Any, other: Any) -> bool:
    if len(value) != len(other):
        return False
    if isinstance(value, dict):
        with suppress(KeyError):
            return all(map(is_, value.values(), map(other.__getitem__, value)))
        return False
    return all(map(is_, value, other)) if isinstance(value, list) else bool(value == other)


def _is_resource(thing: object) -> bool:
    """Whether something is too large to make again for each game, or belongs to a library, as an open file does."""
    package = type(thing).__module__.partition(".")[0]
    if isinstance(thing, (*_PLAIN, FunctionType, MethodType)) or package == "scatlab":
        return False
    is_data = isinstance(thing, (*_CONTAINERS, tuple, frozenset, np.ndarray, SimpleNamespace, Iterator)) or dice_of(
        thing
    )
    if isinstance(thing, io.IOBase) or not (is_data or _is_users(type(thing).__module__)):
        return True
    size = 0
    seen = set()
    waiting = [thing]
    while waiting and size <= MOST_ITEMS:
        part = waiting.pop()
        size += 1 + (part.size // 10 if isinstance(part, np.ndarray) else 0)
        is_elsewhere = isinstance(part, type | ModuleType | FunctionType) or type(part).__module__[:8] == "scatlab."
        if not is_elsewhere and id(part) not in seen:
            seen.add(id(part))
            waiting += gc.get_referents(part)
    return size > MOST_ITEMS


def _is_users(module: str | None) -> bool:
    name = module or "__main__"
    if name.partition(".")[0] in sys.stdlib_module_names:
        return name == "__main__" or is_own_module(name)
    return not is_installed(getattr(sys.modules.get(name), "__file__", None) or "<made in memory>")


class _Container(Variable):
    def read(self) -> Any:
        holder = self.holder
        return dict(holder) if isinstance(holder, dict) else set(holder) if isinstance(holder, set) else list(holder)

    def write(self, value: Any) -> None:
        self.holder.clear()
        (self.holder.extend if isinstance(value, list) else self.holder.update)(value)

    @property
    def is_long_log(self) -> bool:
        return self.is_live and len(self.holder) > MOST_ITEMS


class _Array(Variable):
    def read(self) -> Any:
        return self.holder.tobytes()

    def write(self, value: Any) -> None:
        self.holder[...] = np.frombuffer(value, self.holder.dtype).reshape(self.holder.shape)


class _Globals(Variable):
    """Only those that the agent's code names, since a notebook has many more."""

    def __init__(self, holder: dict[str, Any], names: Iterable[str], is_live: bool) -> None:
        self._names = [name for name in names if not name.startswith("__")]
        super().__init__(holder, is_live)

    def read(self) -> Any:
        return {name: self.holder[name] for name in self._names if name in self.holder}

    def write(self, value: Any) -> None:
        for name in self.read().keys() - value.keys():
            del self.holder[name]
        self.holder.update(value)


class _Attributes(Variable):
    """Those of a class, the slots of an object, or the contents of a closure's cell."""

    def read(self) -> Any:
        if isinstance(self.holder, type):
            return {name: member for name, member in vars(self.holder).items() if not name.startswith("__")}
        if isinstance(self.holder, CellType):
            return {} if self.holder == _EMPTY_CELL else {"cell_contents": self.holder.cell_contents}
        state = object.__getstate__(self.holder)
        return state[1] if isinstance(state, tuple) else {}

    def write(self, value: Any) -> None:
        now = self.read()
        for name in now.keys() - value.keys():
            delattr(self.holder, name)
        for name, member in value.items():
            if name not in now or now[name] is not member:
                setattr(self.holder, name, member)


class Reach:
    """What can be reached from an agent's function or object, nearest first. It stops at libraries' objects."""

    def __init__(self, package: str) -> None:
        self.variables: list[Variable] = []
        self.dice: list[Dice] = list(COMMON_DICE)
        self.functions: list[CodeType] = []
        self.modules: list[ModuleType] = []
        self.has_iterator = False  # which keeps a place that cannot be read
        self._package = package  # the agent's own, which may have been installed
        self._values: list[Any] = []
        self.unread: list[int] = []  # the ids of the libraries' objects and the large containers
        self._seen: dict[int, Any] = {}  # holding each keeps its id from being reused
        self._names: dict[str, None] = {}
        self._namespaces: list[dict[str, Any]] = []

    @property
    def imported(self) -> list[str]:
        """The user's modules whose names are in the code."""
        return [name for name in self._names if is_own_module(name)]

    def text(self) -> str:
        """The code, and the small values that it reaches. Agents with different texts are not the same agent."""
        values = [hashlib.sha256(each.tobytes()).digest() if _is_array(each) else each for each in self._values]
        return repr([*map(code_text, self.functions), *values])

    def add(self, roots: Iterable[Any], is_live: bool) -> None:
        """What was added before stays as it was."""
        first_namespace = len(self._namespaces)
        waiting = deque(roots)
        followed: set[tuple[int, str]] = set()
        steps = 0
        while waiting and steps < _MOST_STEPS:
            thing = waiting.popleft()
            steps += 1
            if isinstance(thing, _PLAIN):
                self._values.append(thing)
            elif id(thing) not in self._seen:
                self._seen[id(thing)] = thing
                counts = (len(self._names), len(self._namespaces))
                waiting.extend(self._inside(thing, is_live))
                if counts != (len(self._names), len(self._namespaces)):
                    waiting.extendleft(self._newly_named(followed))
        self.variables += [_Globals(each, self._names, is_live) for each in self._namespaces[first_namespace:]]

    def _newly_named(self, followed: set[tuple[int, str]]) -> Iterator[Any]:
        """Any name in the code may be a global, a member of one of the user's modules, or a module to be imported."""
        for name in self._names:
            for namespace in self._namespaces:
                if name in namespace and not name.startswith("__") and (id(namespace), name) not in followed:
                    followed.add((id(namespace), name))
                    yield namespace[name]
            if name in sys.modules and id(sys.modules[name]) not in self._seen and is_own_module(name):
                yield sys.modules[name]

    def _is_users(self, module: str | None) -> bool:
        return (module or "").partition(".")[0] == self._package or _is_users(module)

    def _watch(self, kind: type[Variable], holder: Any, is_live: bool) -> list[Any]:
        variable = kind(holder, is_live)
        if len(self.variables) < _MOST_VARIABLES:
            self.variables.append(variable)
        value = variable.start
        if isinstance(value, dict):
            return [*value, *value.values()]
        return sorted(value, key=repr) if isinstance(value, set) else list(value) if isinstance(value, list) else []

    def _add_namespace(self, namespace: dict[str, Any]) -> None:
        if not any(namespace is other for other in self._namespaces):
            self._namespaces.append(namespace)

    def _inside(self, thing: Any, is_live: bool) -> list[Any]:
        if isinstance(thing, FunctionType):
            return self._inside_function(thing)
        if isinstance(thing, partial):
            return [thing.func, *thing.args, *thing.keywords.values()]
        if isinstance(thing, MethodType | BuiltinMethodType):
            return [getattr(thing, "__func__", None), thing.__self__]
        if isinstance(thing, property | cached_property):
            return [getattr(thing, name, None) for name in ("fget", "fset", "func")]
        if isinstance(thing, CellType):
            return self._watch(_Attributes, thing, is_live)
        if isinstance(thing, ModuleType):
            if self._is_users(thing.__name__) and thing.__name__ != "__main__":
                self.modules.append(thing)
                self._add_namespace(vars(thing))
            return []
        if isinstance(thing, type):
            if not self._is_users(thing.__module__) or issubclass(thing, Enum):
                return []
            methods = [member for member in vars(thing).values() if isinstance(member, FunctionType)]
            return [*thing.__bases__, *methods, *self._watch(_Attributes, thing, is_live)]
        return self._inside_object(thing, is_live)

    def _inside_function(self, function: FunctionType) -> list[Any]:
        cells = function.__closure__ or ()
        if not self._is_users(function.__globals__.get("__name__")):  # such as a library's decorator
            return [cell.cell_contents for cell in cells if cell != _EMPTY_CELL and callable(cell.cell_contents)]
        self.functions.append(function.__code__)
        self._names.update(dict.fromkeys(name for code in nested_code(function.__code__) for name in code.co_names))
        self._add_namespace(function.__globals__)
        return [*cells, vars(function), function.__defaults__, *(function.__kwdefaults__ or {}).values()]

    def _inside_object(self, thing: Any, is_live: bool) -> list[Any]:
        found = []
        if dice := dice_of(thing):
            self.dice.append(dice)
        elif _is_array(thing):
            self._values.append(thing)
            if thing.size <= 10 * MOST_ITEMS and thing.flags.writeable:
                self._watch(_Array, thing, is_live)
        elif isinstance(thing, (*_CONTAINERS, tuple, frozenset)) and len(thing) <= MOST_ITEMS:
            if isinstance(thing, _CONTAINERS):
                found = self._watch(_Container, thing, is_live)
            else:
                found = list(thing) if isinstance(thing, tuple) else sorted(thing, key=repr)
        elif isinstance(thing, Iterator) and not isinstance(thing, io.IOBase):
            self.has_iterator = True
        elif not self._is_users(type(thing).__module__):
            self.unread.append(id(thing))
        if self._is_users(type(thing).__module__) or isinstance(thing, SimpleNamespace):
            slots = self._watch(_Attributes, thing, is_live) if hasattr(thing, "__slots__") else []
            return [type(thing), getattr(thing, "__dict__", None), *slots, *found]
        # A cache, numba and `staticmethod` all keep the function that they wrap under this name.
        is_wrapper = callable(thing) or isinstance(thing, classmethod)
        return [getattr(thing, "__wrapped__", None)] if is_wrapper else found
