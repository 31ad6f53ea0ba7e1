"""The files that an agent has been seen to read, held in memory so that they can travel to another machine."""

import hashlib
import os
import sys
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scatlab.agents.user.watchers.sitecustomize import is_installed, watch
from scatlab.errors import ScatlabError
from scatlab.files import reading

MAX_FILE_BYTES = 10_000_000
_MAX_TRAVELLING_BYTES = 200_000_000
_copies: dict[str, TemporaryDirectory[str]] = {}  # by digest; each is deleted when this process ends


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


def read_code(path: Path) -> bytes:
    with reading(path) as stream:
        content = stream.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise ScatlabError(f"{path} is over the limit of {MAX_FILE_BYTES:,} bytes")
    return content


class Sources:
    """Each file is kept as it was when it was first read. A large or hidden one is listed, but does not travel."""

    def __init__(self, home: Path) -> None:
        self._home = home  # the folders above it may be hidden, and that hides nothing in it
        self._read: dict[Path, bytes | None] = {}
        self._hidden: dict[Path, bytes] = {}
        self._modes: dict[Path, int] = {}
        self._written: set[Path] = set()
        self._updated: set[Path] = set()
        self._edited: set[Path] = set()
        self._stamps: dict[Path, tuple[int, int]] = {}
        self._earlier: dict[Path, None] = {}
        self._room = _MAX_TRAVELLING_BYTES
        self._copy_root: Path | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_copy_root": None, "_stamps": {}, "_hidden": {}}

    def go_on_from(self, key: object) -> None:
        """Takes in the files of the earlier agents with this key, and will pass its own on to later ones."""
        self._earlier = _read_earlier[key]
        for path in list(self._earlier):
            self.note(path)
        self._earlier.update(dict.fromkeys(self._read))

    @property
    def paths(self) -> tuple[Path, ...]:
        """A file that the agent writes is its log, even if it also reads it."""
        return tuple(self._read)

    @property
    def edited(self) -> list[Path]:
        """The files that it has read both before and after someone else changed them."""
        return sorted(self._edited - self._written - self._updated)

    def _original(self, path: Path) -> Path:
        if self._copy_root and path.is_relative_to(self._copy_root):
            return Path(self._home.anchor, path.relative_to(self._copy_root))
        return path

    def watch(self, path: Path, access: str) -> None:
        """Takes what a watcher reports. Before a "read", the file is compared with what was read earlier."""
        self.note(path, access == "written")
        original = self._original(path)
        if access == "updated":
            self._updated.add(original)
        elif original in self._read and (
            access == "edited" or (access == "read" and self._has_changed(path, original))
        ):
            self._edited.add(original)

    def _has_changed(self, path: Path, original: Path) -> bool:
        """A file whose content is not held is judged by its time and size."""
        status = path.stat()
        earlier = self._stamps.get(path)
        self._stamps[path] = (status.st_mtime_ns, status.st_size)
        if self._stamps[path] == earlier:
            return False
        content = self._hidden.get(original, self._read[original])
        return earlier is not None if content is None else path.read_bytes() != content

    def note(self, path: Path, is_written: bool = False) -> None:
        """A file in a copy is noted by the path of its original."""
        original = self._original(path)
        if is_written:
            self._written.add(original)
            self._read.pop(original, None)
            self._earlier.pop(original, None)
        elif original not in self._read and original not in self._written:
            with suppress(OSError, ValueError):
                if path.is_file():
                    self._keep(path, original)

    def note_named(self, values: Iterable[object]) -> None:
        """A parameter such as `weights=net.h5` may name a file for a library to open, where no hook can see it."""
        for value in values:
            self.note(absolute(str(value)))

    def _keep(self, path: Path, original: Path) -> None:
        status = path.stat()
        self._read[original] = None
        self._earlier[original] = None
        own_parts = [folder.name for folder in (original, *original.parents) if not self._home.is_relative_to(folder)]
        is_hidden = any(part.startswith(".") for part in own_parts)
        if status.st_size <= min(MAX_FILE_BYTES, self._room):
            (self._hidden if is_hidden else self._read)[original] = path.read_bytes()
            self._modes[original] = status.st_mode
            self._room -= status.st_size

    @property
    def contents(self) -> dict[Path, bytes]:
        return {path: content for path, content in list(self._read.items()) if content is not None}

    @property
    def as_read(self) -> dict[Path, bytes]:
        """With the hidden files."""
        return self.contents | self._hidden

    def are_in_place(self) -> bool:
        """Whether every file is still as it was read."""
        try:
            return all(path.read_bytes() == content for path, content in self.as_read.items())
        except OSError:
            return False

    def locate(self, path: Path) -> Path:
        """Where a file or a folder is to be found now: in its place if no file has changed, or else in a copy."""
        if self.are_in_place():
            return path
        digest = hashlib.sha256(repr(self._read).encode()).hexdigest()
        if digest not in _copies:
            _copies[digest] = self._copy()
        self._copy_root = Path(_copies[digest].name)
        return _inside(_copies[digest], path)

    def _copy(self) -> TemporaryDirectory[str]:
        folder = TemporaryDirectory(prefix="scatlab-agent-")
        for needed in {self._home, *(path.parent for path in (*self._read, *self._written))}:
            _inside(folder, needed).mkdir(parents=True, exist_ok=True)
        for path, content in self._read.items():
            copy = _inside(folder, path)
            if content is None:
                copy.symlink_to(path)
            else:
                copy.write_bytes(content)
                copy.chmod(self._modes[path])
        return folder


def _inside(folder: TemporaryDirectory[str], path: Path) -> Path:
    """The copy keeps whole paths, so that the files still find one another."""
    return Path(folder.name, *path.parts[1:])


# Those of the agent whose code is running on this thread.
running_sources: ContextVar[Sources | None] = ContextVar("running agent's sources", default=None)
# The files that each agent has read in this process. A helper that caches its result will not read them again.
_read_earlier: defaultdict[object, dict[Path, None]] = defaultdict(dict)


def _report(path: Path, access: str) -> None:
    if sources := running_sources.get():
        sources.watch(path, access)


@cache
def start_watching() -> None:
    """Python cannot take an audit hook away again, so it is added only once a user's agent is made."""
    watch(_report, lambda: running_sources.get() is not None)
