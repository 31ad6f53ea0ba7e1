"""Every numba option in one place, with the disk cache."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])
_PACKAGE = Path(__file__).parent.parent
_OPTIONS = {"error_model": "numpy", "_nrt": False}
_INTERNAL = {**_OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


@cache
def _cache_root() -> Path:
    chosen = os.environ.get("SCATLAB_CACHE") or numba.config.CACHE_DIR
    root = Path(chosen or platformdirs.user_cache_dir("scatlab"))
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError:
        return Path(_temporary_folder().name)
    return root


@cache
def _temporary_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="scatlab-", ignore_cleanup_errors=True)


@cache
def _cache_folder(subpackage: str) -> str:
    """Named by the sources that kernels can reach, since numba misses changes to a callee in another file."""
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for folder in sorted({"engine", subpackage}):
        for path in sorted((_PACKAGE / folder).rglob("*.py")):
            source = path.read_bytes()
            if b"engine.jit import" in source or path.name in ("jit.py", "layout.py", "intrinsics.py"):
                digest.update(source)
    return str(_cache_root() / f"{subpackage}-{digest.hexdigest()[:16]}")


@contextmanager
def _caching(function: Callable[..., Any]) -> Iterator[None]:
    """numba reads its cache folder when it wraps a function, so the user's own setting can be put back at once."""
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = _cache_folder(function.__module__.split(".")[1])
    try:
        yield
    finally:
        numba.config.CACHE_DIR = users_folder


def inline(function: Function) -> Function:
    """A small helper for compiled code, folded into its caller so that the caller's loop can be vectorised."""
    return cast(Function, numba.njit(forceinline=True, **_INTERNAL)(function))


def kernel(function: Function) -> Function:
    """A loop for compiled code to call."""
    return cast(Function, numba.njit(**_INTERNAL)(function))


def entry(function: Function) -> Function:
    """Compiled code that Python calls. It is cached on disk and releases the GIL."""
    with _caching(function):
        return cast(Function, numba.njit(nogil=True, cache=True, **_OPTIONS)(function))


@cache
def _callback(function: Callable[[Any, Any], None]) -> Any:
    with _caching(function):
        return numba.cfunc("void(voidptr, voidptr)", cache=True, **_OPTIONS)(function)


def address_of(function: Callable[[Any, Any], None]) -> int:
    """Compiles `function(view_pointer, settings_pointer)`. The loop calls agents by address: it stays cached, and
    only the agents at the table are compiled."""
    return int(_callback(function).address)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    told = False

    def on_start(self, compiling: Any) -> None:
        if not self.told and compiling.data["dispatcher"].py_func.__module__.startswith("scatlab."):
            self.told = True
            print("Compiling for this machine. It takes some seconds, once.", file=sys.stderr, flush=True)

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
