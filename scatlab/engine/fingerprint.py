"""A digest of all that goes into a compiled function, which names its file in the cache.

numba takes a function's globals as constants, and compiles in the functions that it calls. So the digest follows each
name that the code uses to its present value, wherever that was worked out. An edit to a file that holds no compiled
code changes the digest only if it changes one of those values.
"""

import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_COMPILER = ("scatlab.engine.compilers", "scatlab.engine.jit")


@cache
def _source(module: str) -> bytes:
    """A module's text also covers its decorators, and what it registers with numba."""
    with suppress(OSError, KeyError, AttributeError):
        return Path(sys.modules[module].__file__ or "").read_bytes()
    return b""


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


class _Digest:
    def __init__(self, packages: set[str]) -> None:
        self.hash = hashlib.sha256()
        self.modules = set(_COMPILER)  # those that define what has been added
        self._packages = packages
        self._functions: dict[FunctionType, int] = {}

    def _is_followed(self, module: str | None) -> bool:
        return (module or "").partition(".")[0] in self._packages

    def _write(self, *facts: object) -> None:
        self.hash.update(repr(facts).encode())

    def add(self, value: Any) -> None:
        # numba keeps the function behind a dispatcher or an intrinsic as `__wrapped__`.
        value = inspect.unwrap(value) if callable(value) else value
        module = getattr(value, "__module__", None)
        if self._is_followed(module):
            self.modules.add(str(module))
        if isinstance(value, FunctionType):
            self._write(module, value.__qualname__)
            if self._is_followed(module):
                self._add_function(value)
        elif isinstance(value, CodeType):
            self._write(value.co_code, value.co_names, value.co_varnames)
            self.add(value.co_consts)
        elif isinstance(value, np.ndarray):
            self._write(value.dtype, value.shape)
            self.hash.update(value.tobytes())
        elif isinstance(value, tuple | list | dict):
            self._write(type(value), len(value), getattr(value, "_fields", None))
            for item in value.items() if isinstance(value, dict) else value:
                self.add(item)
        elif isinstance(value, set | frozenset):
            self._write(sorted(map(repr, value)))
        elif isinstance(value, ModuleType):
            self._write(value.__name__)
        else:
            self._write(value, getattr(value, "_fields", None))

    def _add_function(self, function: FunctionType) -> None:
        is_new = function not in self._functions
        self._write(self._functions.setdefault(function, len(self._functions)))
        if is_new:
            self.add((function.__code__, function.__defaults__, function.__kwdefaults__))
            names = sorted({name for code in _nested(function.__code__) for name in code.co_names})
            cells = [cell.cell_contents for cell in function.__closure__ or ()]
            self._add_named(function.__globals__, names, cells)

    def _add_named(self, namespace: dict[str, Any], names: list[str], more: list[Any]) -> None:
        """Adds what these names stand for in a module, and in the modules that they lead to, as in `rows.fill`."""
        values = [*more, *(namespace[name] for name in names if name in namespace)]
        for value in values:
            self.add(value)
            if isinstance(value, ModuleType) and self._is_followed(value.__name__):
                found = [vars(value)[name] for name in names if name in vars(value)]
                values += [each for each in found if not any(each is other for other in values)]


def fingerprint(function: Callable[..., Any]) -> str:
    """Follows the code of scatlab and of the function's own package. Other packages' functions count by name."""
    digest = _Digest({"scatlab", function.__module__.partition(".")[0]})
    digest.add(function)
    for module in sorted(digest.modules):
        digest.hash.update(_source(module))
    return digest.hash.hexdigest()
