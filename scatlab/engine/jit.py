"""Every numba option in one place."""

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core.ccallback import CFunc

from scatlab.engine.cache import DiskCache
from scatlab.engine.compilers import ByAddress, Entry, Helper, SeparateArguments, check_numba
from scatlab.engine.progress import compiling
from scatlab.threads import thread_count

check_numba()

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "_nrt": False}


def inline(function: Function) -> Function:
    """A small helper for compiled code, folded into its caller so that the caller's loop can be vectorised."""
    return cast(Function, Helper(function, {**_OPTIONS, "forceinline": True}))


def macro(function: Function) -> Function:
    """A few lines that are pasted into their caller before it is compiled, so that they can use its stack."""
    return cast(Function, Helper(function, {**_OPTIONS, "inline": "always"}))


def kernel(function: Function) -> Function:
    """A loop for compiled code to call."""
    return cast(Function, Helper(function, _OPTIONS))


def entry(function: Function) -> Function:
    """Compiled code that Python calls. It is cached on disk and releases the GIL."""
    return cast(Function, Entry(function, {**_OPTIONS, "nogil": True}, DiskCache(function)))


def _argument_types(records: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(map(numba.from_dtype, records)) or (types.voidptr, types.voidptr)


@cache
def _callback(function: Callable[..., None], variant: str, records: tuple[Any, ...], cached: bool) -> Any:
    arguments = _argument_types(records)
    compiler = SeparateArguments if records else ByAddress
    callback = CFunc(function, (arguments, types.void), locals={}, options=dict(_OPTIONS), pipeline_class=compiler)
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


_ASSISTANT = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
from scatlab.engine.jit import address_of
for function, record in pickle.load(sys.stdin.buffer):
    address_of(function, records=(record,))
"""


@contextmanager
def compiled_alongside(functions: Sequence[Callable[..., None]], record: Any) -> Iterator[None]:
    """Meanwhile, another process puts these functions of one record in the cache, from the last to the first.

    numba compiles on one thread. The caller goes on from the first, and finds the rest done where the two meet. It
    never waits for the other process, so it loses nothing if that fails.
    """
    signature = types.void(*_argument_types((record,)))
    missing = [function for function in functions if not DiskCache(function).holds(signature)]
    with ExitStack() as afterwards:
        # In a frozen program, `sys.executable` is the program itself.
        if len(missing) > 1 and thread_count() > 1 and sys.executable and not hasattr(sys, "frozen"):
            with suppress(OSError):
                command = [sys.executable, "-P", "-c", _ASSISTANT]
                assistant = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
                )
                afterwards.callback(assistant.wait)
                afterwards.callback(assistant.terminate)
                with cast(Any, assistant.stdin) as pipe:
                    pickle.dump(sys.path, pipe)
                    pickle.dump([(function, record) for function in reversed(missing)], pipe)
        yield


_entry_points: dict[object, Any] = {}


def bound(function: Any, *arguments: Any) -> Callable[[], Any]:
    """An `entry` with these arguments. A call skips numba's look at their types, which takes some microseconds."""
    kinds = [(each.dtype, each.ndim, each.flags.num) if hasattr(each, "dtype") else type(each) for each in arguments]
    key = (function, *kinds)
    if key not in _entry_points:
        _entry_points[key] = function.compile(tuple(map(numba.typeof, arguments)))
    return partial(_entry_points[key], *arguments)
