"""Sees the files that Python code really opens and imports, through an audit hook.

The lab imports this for its own process. A Python program that it starts finds this file on its PYTHONPATH, runs it
before its own code, and reports to the file that SCATLAB_FILE_LIST names. That may be any Python from 3.8 on.
"""

from __future__ import annotations

import os
import sys
import sysconfig
import threading
from collections.abc import Callable
from functools import lru_cache
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from types import FrameType
from typing import Any

PACKAGE_FOLDER = f"{Path(__file__).parents[3]}{os.sep}"
_SYSTEM_FOLDERS = ("/proc", "/sys", "/dev", "/etc", "/usr/lib", "/usr/share")
_EVENTS = frozenset({"open", "exec", "import", "ctypes.dlopen", "os.rename"})
# These read files for their own ends: compiled code from a cache, and source to show in a message.
_TOOLS = frozenset({"numba", "linecache"})


@lru_cache(None)
def _library_folders() -> tuple[str, ...]:
    """With links followed. On Homebrew, `sys.base_prefix` is a link, and the modules' paths are not."""
    folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "scripts")]
    folders += [f"{sys.base_prefix}/DLLs", f"{sys.base_prefix}/share", PACKAGE_FOLDER, *_SYSTEM_FOLDERS]
    return tuple(os.path.realpath(folder) + os.sep for folder in folders)


@lru_cache(4096)
def is_installed(path: str) -> bool:
    """Whether a file is part of the system, of scatlab or of an installed package, and so not the user's own."""
    if path.startswith("<"):
        return path.startswith("<frozen")
    if f"-packages{os.sep}" in path or f"{os.sep}node_modules{os.sep}" in path:
        return True
    return (os.path.realpath(path) + os.sep).startswith(_library_folders())


def _access(event: str, arguments: tuple[Any, ...]) -> tuple[object, str]:
    """The file that an event is about, and whether it is "read", "written", "updated" (either may happen) or "run"."""
    if event == "open":
        if arguments[2] & (os.O_WRONLY | os.O_CREAT):
            return arguments[0], "written"
        return arguments[0], "updated" if arguments[2] & os.O_RDWR else "read"
    if event == "exec":  # a module may come from cached bytecode, and then its source is never opened
        return getattr(arguments[0], "co_filename", None), "run"
    if event == "ctypes.dlopen":
        return arguments[0], "run"
    return arguments[1], "written" if event == "os.rename" else "run"


def _is_for_a_library(frame: FrameType | None) -> bool:
    """Whether a library is reading a file for its own ends, such as its settings as it is imported."""
    while frame and is_installed(frame.f_code.co_filename):
        name = str(frame.f_globals.get("__name__"))
        if (frame.f_code.co_name == "<module>" and name != "__main__") or name.partition(".")[0] in _TOOLS:
            return True
        frame = frame.f_back
    return False


def watch(report: Callable[[Path, str], None], is_wanted: Callable[[], bool] = lambda: True) -> None:
    """From now on, calls `report(path, access)` for each file of the user's that is opened."""
    this_thread = threading.local()

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or not is_wanted() or getattr(this_thread, "is_reporting", False):
            return
        this_thread.is_reporting = True
        try:
            name, access = _access(event, arguments)
            if isinstance(name, (str, bytes, os.PathLike)):
                path = os.path.abspath(os.fsdecode(name))  # noqa: PTH100 (links are not followed)
                if not ("__pycache__" in path or is_installed(path) or _is_for_a_library(sys._getframe().f_back)):
                    report(Path(path), access)
        except (OSError, ValueError):
            pass  # the code that named such a file gets an error of its own
        finally:
            this_thread.is_reporting = False

    sys.addaudithook(hook)


_LETTERS = {"read": b"r", "run": b"r", "written": b"w", "updated": b"u", "edited": b"e"}
_first_stamps: dict[Path, tuple[int, int]] = {}


@lru_cache(None)
def _tell_the_lab(path: Path, access: str, to: str = os.environ.get("SCATLAB_FILE_LIST", "")) -> None:
    with Path(to).open("ab") as file_list:
        file_list.write(_LETTERS[access] + os.fsencode(path) + b"\0")


def _report_from_a_program(path: Path, access: str) -> None:
    _tell_the_lab(path, access)
    if access == "read":
        status = path.stat()
        stamp = (status.st_mtime_ns, status.st_size)
        if _first_stamps.setdefault(path, stamp) != stamp:
            _tell_the_lab(path, "edited")


if __name__ == "sitecustomize":
    sys.path[:] = [folder for folder in sys.path if Path(folder) != Path(__file__).parent]
    # The system may have a file of this name too.
    _hidden = PathFinder.find_spec(__name__)
    if _hidden and _hidden.loader:
        _hidden.loader.exec_module(module_from_spec(_hidden))
    watch(_report_from_a_program)
