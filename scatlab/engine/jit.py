"""Every numba option in one place."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core.ccallback import CFunc

from scatlab.engine.cache import DiskCache
from scatlab.engine.compilers import SeparateArguments, WideVectors

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "_nrt": False}
_INTERNAL = {**_OPTIONS, "pipeline_class": WideVectors, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def inline(function: Function) -> Function:
    """A small helper for compiled code, folded into its caller so that the caller's loop can be vectorised."""
    return cast(Function, numba.njit(forceinline=True, **_INTERNAL)(function))


def macro(function: Function) -> Function:
    """A few lines that are pasted into their caller before it is compiled, so that they can use its stack."""
    return cast(Function, numba.njit(inline="always", **_INTERNAL)(function))


def kernel(function: Function) -> Function:
    """A loop for compiled code to call."""
    return cast(Function, numba.njit(**_INTERNAL)(function))


def entry(function: Function) -> Function:
    """Compiled code that Python calls. It is cached on disk and releases the GIL."""
    dispatcher = numba.njit(nogil=True, pipeline_class=WideVectors, **_OPTIONS)(function)
    dispatcher._cache = DiskCache(function)
    return cast(Function, dispatcher)


@cache
def _callback(function: Callable[..., None], variant: str, records: tuple[Any, ...]) -> Any:
    arguments = tuple(map(numba.from_dtype, records)) or (types.voidptr, types.voidptr)
    compiler = SeparateArguments if records else WideVectors
    callback = CFunc(function, (arguments, types.void), locals={}, options=dict(_OPTIONS), pipeline_class=compiler)
    callback._cache = DiskCache(function, variant)
    callback.compile()
    return callback


def address_of(function: Callable[..., None], variant: str = "", records: tuple[Any, ...] = ()) -> int:
    """Compiles `function(view_pointer, settings_pointer)`, or else a function of separate `records` with these dtypes.

    The loop calls agents by address, so it stays cached, and only the agents at the table are compiled.
    A closure needs a `variant` that describes its contents.
    """
    return int(_callback(function, variant, records).address)
