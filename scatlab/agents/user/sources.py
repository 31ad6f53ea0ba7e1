"""The files that an agent was made from, held in memory so that they can travel to a worker on another machine."""

import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from io import BufferedReader
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from scatlab.files import reading

MAX_FILE_BYTES = 10_000_000
PACKAGE_FOLDER = f"{Path(__file__).parents[2]}{os.sep}"
_LIBRARIES = (sysconfig.get_path("stdlib") + os.sep, PACKAGE_FOLDER, "<frozen")
_LOG_SUFFIXES = (".log", ".txt", ".jsonl", ".pid")
_copies: dict[str, TemporaryDirectory[str]] = {}  # by digest; each is deleted when this process ends


def is_installed(path: str) -> bool:
    """Whether a file is part of Python, of scatlab or of an installed package, and so not the user's own."""
    return path.startswith(_LIBRARIES) or f"-packages{os.sep}" in path


def is_own_module(name: str | None) -> bool:
    """Whether a module that has been imported is one of the user's own files."""
    module = sys.modules.get(name or "")
    places = [getattr(module, "__file__", None), *getattr(module, "__path__", ())]
    return name not in ("__main__", "scatlab") and any(
        isinstance(place, str) and not is_installed(place) for place in places
    )


def absolute(path: str | Path) -> Path:
    """Links are not followed, since an agent looks for its other files beside the link."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def files_named(texts: Iterable[str], folder: Path) -> list[Path]:
    """The files that some texts name, by a path from `folder`. Hidden files such as `.env` are left out."""
    found = []
    for text in texts:
        with suppress(OSError, ValueError):
            path = absolute(folder / text)
            if not Path(text).is_absolute() and not path.name.startswith(".") and path.is_file():
                found.append(path)
    return found


def may_be_a_log(path: Path) -> bool:
    """An agent may add to such a file as it plays, so a change to it is not a change of agent."""
    return path.suffix.lower() in _LOG_SUFFIXES or not (path.suffix or os.access(path, os.X_OK))


def content_digest(path: Path) -> str:
    with reading(path) as stream:
        return hashlib.file_digest(cast(BufferedReader, stream), "sha256").hexdigest()


class Sources:
    """Files as they were when the agent was made. One over MAX_FILE_BYTES is listed, but does not travel."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.paths = tuple(dict.fromkeys(paths))
        self._contents: dict[Path, bytes] = {}
        self._modes: dict[Path, int] = {}
        for path in self.paths:
            with reading(path) as stream:
                content = stream.read(MAX_FILE_BYTES + 1)
            if len(content) <= MAX_FILE_BYTES:
                self._contents[path] = content
                self._modes[path] = path.stat().st_mode

    @cached_property
    def digest(self) -> str:
        """It does not depend on where the files are, nor on their line ends."""
        digest = hashlib.sha256()
        for path in self.paths:
            if may_be_a_log(path):
                continue
            if path in self._contents:
                digest.update(hashlib.sha256(self._contents[path].replace(b"\r\n", b"\n")).digest())
            else:
                digest.update(content_digest(path).encode())
        return digest.hexdigest()

    def locate(self, path: Path) -> Path:
        """Where a file or a folder is to be found now: in its place if no file has changed, or else in a copy."""
        if self._are_in_place():
            return path
        digest = hashlib.sha256(repr(self._contents).encode()).hexdigest()
        if digest not in _copies:
            _copies[digest] = self._copy()
        located = _inside(_copies[digest], path)
        if path not in self.paths:
            located.mkdir(parents=True, exist_ok=True)
        return located

    def _are_in_place(self) -> bool:
        try:
            return all(
                path.exists() if may_be_a_log(path) else path.read_bytes() == content
                for path, content in self._contents.items()
            )
        except OSError:
            return False

    def _copy(self) -> TemporaryDirectory[str]:
        folder = TemporaryDirectory(prefix="scatlab-agent-")
        for path in self.paths:
            copy = _inside(folder, path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if path in self._contents:
                copy.write_bytes(self._contents[path])
                copy.chmod(self._modes[path])
            else:
                copy.symlink_to(path)
        return folder


def _inside(folder: TemporaryDirectory[str], path: Path) -> Path:
    """The copy keeps whole paths, so that the files still find one another."""
    return Path(folder.name, *path.parts[1:])
