"""What a person sees and can do while code is compiled: a notice, a line of progress, and Ctrl-C."""

import gc
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import count

_CLEAR_LINE = "\r" + " " * 60 + "\r"
_functions = count(1)
_interrupted = threading.Event()
_line_is_shown = threading.Event()


@cache
def announce() -> None:
    print("Compiling for this machine. It takes some seconds, once.", file=sys.stderr, flush=True)


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _stop_if_interrupted() -> None:
    if _interrupted.is_set() and _in_main_thread():
        _interrupted.clear()
        raise KeyboardInterrupt


def _clear_line() -> None:
    if _line_is_shown.is_set():
        _line_is_shown.clear()
        print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)


def begin_function(name: str) -> None:
    """Called as each function is taken up. It is safe to stop here."""
    _stop_if_interrupted()
    if sys.stderr and sys.stderr.isatty():
        _line_is_shown.set()
        print(f"{_CLEAR_LINE}  function {next(_functions)}: {name[:40]}", end="", file=sys.stderr, flush=True)


@contextmanager
def compiling() -> Iterator[None]:
    """Surrounds compiling a function, or loading it from the cache.

    Ctrl-C is put off until the next function. LLVM calls back into Python, where the exception would be swallowed and
    leave the code half made. Collecting garbage is put off too, as it finds little and takes much time.
    """
    with ExitStack() as afterwards:
        afterwards.callback(_stop_if_interrupted)
        afterwards.callback(_clear_line)
        if gc.isenabled():
            gc.disable()
            afterwards.callback(gc.enable)
        if _in_main_thread() and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, lambda number, frame: _interrupted.set())
            afterwards.callback(signal.signal, signal.SIGINT, signal.default_int_handler)
        yield
