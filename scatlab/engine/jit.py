"""Every numba option in one place."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core.ccallback import CFunc

from scatlab.engine.cache import DiskCache
from scatlab.engine.compilers import ByAddress, Entry, Helper, SeparateArguments, check_numba
from scatlab.engine.progress import compiling

check_numba()

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS = {"error_model": "numpy", "_nrt": False}


def inline(function: Function) -> Function:
    """A small helper for compiled code, folded into its caller so that the caller's loop can be vectorised."""
    return cast(Function, Helper(function, {**OPTIONS, "forceinline": True}))


def macro(function: Function) -> Function:
    """A few lines that are pasted into their caller before it is compiled, so that they can use its stack."""
    return cast(Function, Helper(function, {**OPTIONS, "inline": "always"}))


def kernel(function: Function) -> Function:
    """A loop for compiled code to call."""
    return cast(Function, Helper(function, OPTIONS))


def entry(function: Function) -> Function:
    """Compiled code that Python calls. It is cached on disk and releases the GIL."""
    return cast(Function, Entry(function, {**OPTIONS, "nogil": True}, DiskCache(function)))


@cache
def _callback(function: Callable[..., None], variant: str, records: tuple[Any, ...], cached: bool) -> Any:
    arguments = tuple(map(numba.from_dtype, records)) or (types.voidptr, types.voidptr)
    compiler = SeparateArguments if records else ByAddress
    callback = CFunc(function, (arguments, types.void), locals={}, options=dict(OPTIONS), pipeline_class=compiler)
    if cached:
        callback._cache = DiskCache(function, variant)
    with compiling():
        callback.compile()
    return callback


def address_of(
    function: Callable[..., None], variant: str = "", records: tuple[Any, ...] = (), cached: bool = True
) -> int:
    """Compiles `function(view_pointer, settings_pointer)`, or else a function of separate `records` with these dtypes.

    The loop calls agents by address, so it stays cached, and only the agents at the table are compiled.
    A function that calls code from outside scatlab needs a `variant` that describes that code.
    """
    return int(_callback(function, variant, records, cached).address)


_entry_points: dict[object, Any] = {}


def bound(function: Any, *arguments: Any) -> Callable[[], Any]:
    """An `entry` with these arguments. A call skips numba's look at their types, which takes some microseconds."""
    kinds = [(each.dtype, each.ndim, each.flags.num) if hasattr(each, "dtype") else type(each) for each in arguments]
    key = (function, *kinds)
    if key not in _entry_points:
        _entry_points[key] = function.compile(tuple(map(numba.typeof, arguments)))
    return partial(_entry_points[key], *arguments)
