"""Compiling on a second core. numba uses one thread, so another process does a share and leaves it in the cache.

If that process fails, this one compiles the share itself.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, cast

import numba
from llvmlite.binding import parse_bitcode
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.serialize import dumps
from numba.core.typing.templates import make_concrete_template

from scatlab.engine.cache import DiskCache
from scatlab.engine.compilers import Helper, LinkedOnly
from scatlab.engine.fingerprint import fingerprint
from scatlab.engine.jit import OPTIONS, Function, address_of
from scatlab.threads import thread_count

_ASSISTANT = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
for function, arguments in pickle.load(sys.stdin.buffer):
    function(*arguments)
"""


def _start_assistant(calls: list[tuple[Callable[..., Any], tuple[Any, ...]]]) -> subprocess.Popen[bytes] | None:
    # In a frozen program, `sys.executable` is the program itself.
    if thread_count() > 1 and sys.executable and not hasattr(sys, "frozen"):
        with suppress(OSError):
            command = [sys.executable, "-P", "-c", _ASSISTANT]
            quiet = subprocess.DEVNULL
            assistant = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet)
            with cast(Any, assistant.stdin) as pipe:
                pipe.write(pickle.dumps(sys.path) + pickle.dumps(calls))
            return assistant
    return None


@contextmanager
def compiled_alongside(functions: Sequence[Callable[..., None]], record: Any) -> Iterator[None]:
    """Meanwhile, the assistant compiles these functions of one record, from the last to the first.

    The caller goes on from the first, and finds the rest done where the two meet.
    """
    signature = types.void(numba.from_dtype(record))
    missing = [function for function in reversed(functions) if not DiskCache(function).holds(signature)]
    assistant = _start_assistant([(address_of, (each, "", (record,))) for each in missing]) if missing[1:] else None
    try:
        yield
    finally:
        if assistant:
            assistant.terminate()
            assistant.wait()


def _store_kernel(module: str, name: str, arguments: tuple[Any, ...]) -> None:
    with global_compiler_lock:
        getattr(import_module(module), name).store(arguments)


class _LargeKernel(Helper):
    """numba first works out a caller's types, and only then needs the callee's code. The assistant works in between."""

    def __init__(self, function: Callable[..., None]) -> None:
        super().__init__(function, OPTIONS)
        self._disk = DiskCache(function, fingerprint(_LargeKernel.store))  # the form in which it is stored
        self._assistants: dict[tuple[Any, ...], subprocess.Popen[bytes] | None] = {}
        self._entry_points: dict[tuple[Any, ...], Any] = {}

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        arguments = tuple(map(types.unliteral, arguments))
        if arguments not in self._assistants:
            call = (_store_kernel, (self.py_func.__module__, self.__name__, arguments))
            self._assistants[arguments] = None if self._disk.holds(arguments) else _start_assistant([call])
        template = make_concrete_template(self.__name__, self.__name__, [types.none(*arguments)])
        return template, numba.core.utils.pysignature(self.py_func), arguments, keywords

    def store(self, arguments: tuple[Any, ...]) -> bytes:
        """Compiles the kernel to LLVM's code, and puts that in the cache."""
        self.compile(arguments)
        result = self.overloads[arguments]
        result.fndesc.typemap = result.fndesc.calltypes = None  # callers need neither, and they do not pickle
        stored: bytes = dumps((result.fndesc, result.library._get_module_for_linking().as_bitcode()))
        if not result.library.has_dynamic_globals:
            self._disk.write(arguments, stored)
        return stored

    def get_overload(self, arguments: Any) -> Any:
        if arguments not in self._entry_points:
            if assistant := self._assistants[arguments]:
                assistant.wait()
            description, code = pickle.loads(self._disk.read(arguments) or self.store(arguments))
            library = LinkedOnly(self.targetctx.codegen(), self.__name__)
            library._final_module = parse_bitcode(code)
            library.finalize()
            self.targetctx.insert_user_function(description, description, [library])
            self._entry_points[arguments] = description
        return self._entry_points[arguments]


def large_kernel(function: Function) -> Function:
    """A `kernel` that returns nothing, and takes seconds to compile. That is done alongside its caller, and once."""
    return cast(Function, _LargeKernel(function))
