"""The folder of a study: results or a tuning. It replaces and deletes only files that scatlab wrote.

A study that is to replace a folder's own is played in its subfolder STAGED. Renaming that to READY is the one step
that decides the matter: until then the old study stands, and after it whoever opens the folder completes the move.
"""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from scatlab.errors import ScatlabError
from scatlab.folders import claimed_folder, writing_in
from scatlab.lab.play.workers import MAX_STDERR_BYTES, Workers
from scatlab.lab.row_tables import KEEPS, files_by_cell
from scatlab.lab.spec.origins import Origins
from scatlab.lab.storage.inputs import INPUTS, InputCollector, Inputs, Source

# A study has one of these two, which says what it is.
MANIFEST = "manifest.json"
TUNING_FILE = "tuning.json"
REPORT = "report.html"
COUNTS = "counts"
STDERR = "agents-stderr.txt"
STAGED = ".new"
_READY = ".ready"
_NEW_COPIES = f".{INPUTS}.new.tmp"
_DERIVED = ("summary.parquet", "tables.parquet", REPORT)
_HALF_WRITTEN = re.compile(r"\.(.+\.parquet|manifest\.json|tuning\.json|report\.html)\.[0-9a-f]{8}\.tmp")
_STDERR_HEADING = f"scatlab keeps here the first {MAX_STDERR_BYTES:,} bytes that programs wrote to standard error.\n"


def holds_tuning(folder: Path) -> bool:
    return os.path.exists(folder / TUNING_FILE)  # noqa: PTH110 (pathlib's raises for a folder that cannot be read)


def is_foreign(path: Path) -> bool:
    """Whether a file has a name that scatlab uses, but not the mark that all of scatlab's files have."""
    return path.exists() and not (path.is_file() and b"scatlab" in path.read_bytes())


def count_files(place: Path) -> list[Path]:
    return [path for path in (place / COUNTS).glob("*.parquet") if re.fullmatch("[0-9]{6,}", path.stem)]


def _copies(place: Path) -> list[Path]:
    for name in (MANIFEST, TUNING_FILE):
        with suppress(FileNotFoundError, ValueError, LookupError, TypeError):
            inputs = msgspec.convert(json.loads((place / name).read_bytes())["inputs"], Inputs)
            return [place / INPUTS / copy for copy in sorted(inputs.copies())]
    return []


def _own_files(place: Path) -> list[Path]:
    """The study's description is last, so that a folder that a crash leaves half emptied is still known as ours."""
    marked = [place / name for name in (*_DERIVED, STDERR) if not is_foreign(place / name)]
    rows = [path for name in KEEPS for files in files_by_cell(place / name).values() for _, path in files]
    found = [*marked, *count_files(place), *rows, *_copies(place), place / MANIFEST, place / TUNING_FILE]
    return [path for path in found if path.is_file()]


def _tidy(place: Path, emptied: Path) -> None:
    """Takes away the subfolders of `place` that a file has left empty."""
    with suppress(OSError):
        for parent in emptied.relative_to(place).parents[:-1]:
            (place / parent).rmdir()


def _delete(place: Path, files: Iterable[Path]) -> None:
    for path in files:
        if path.is_file():
            path.unlink()
            _tidy(place, path)


def _move(files: Iterable[Path], source: Path, target: Path) -> None:
    for path in files:
        moved = target / path.relative_to(source)
        moved.parent.mkdir(parents=True, exist_ok=True)
        path.replace(moved)
        _tidy(source, path)


def _delete_half_written(place: Path) -> None:
    shutil.rmtree(place / _NEW_COPIES, ignore_errors=True)
    for name in ("", COUNTS, *KEEPS):
        _delete(place, [path for path in (place / name).glob(".*.tmp") if _HALF_WRITTEN.fullmatch(path.name)])


def _clear(place: Path) -> None:
    _delete_half_written(place)
    _delete(place, _own_files(place))
    for name in (COUNTS, *KEEPS) if place.name in (STAGED, _READY) else ():
        with suppress(OSError):
            (place / name).rmdir()


def _holds_study(place: Path) -> bool:
    return (place / MANIFEST).exists() or holds_tuning(place)


def _finish_replacing(folder: Path) -> None:
    """Safe to repeat after a crash at any point, because each study's description goes last."""
    ready = folder / _READY
    if _holds_study(ready):
        if _holds_study(folder):
            _clear(folder)
        _move(_own_files(ready), ready, folder)
    if ready.is_dir():
        _clear(ready)
        ready.rmdir()


def recover(folder: Path) -> None:
    """Before a folder is read, completes a replacement that a crash cut short."""
    with suppress(PermissionError):  # which reading will report
        if (folder / _READY).exists():
            with claimed_folder(folder), writing_in(folder):
                _finish_replacing(folder)


class StudyFolder:
    """A folder that this command holds. `place` is where its study is written: the folder itself, or STAGED."""

    def __init__(self, path: Path, origins: Origins, workers: Workers) -> None:
        self.path = path
        self.place = path
        self.inputs = InputCollector(origins)
        self.origins = origins
        self.workers = workers
        self._stored_inputs: Inputs | None = None

    @classmethod
    @contextmanager
    def claimed(cls, path: Path, kind: str, origins: Origins, workers: Workers) -> Iterator["StudyFolder"]:
        """`kind` is MANIFEST or TUNING_FILE. The folder holds a study of that kind, or else none."""
        with claimed_folder(path):
            with writing_in(path):
                _finish_replacing(path)
                _check_usable(path, kind)
            try:
                yield cls(path, origins, workers)
            finally:
                with suppress(OSError):
                    (path / STAGED).rmdir()

    @property
    def holds_study(self) -> bool:
        return _holds_study(self.path)

    @property
    def is_staged(self) -> bool:
        return self.place != self.path

    def discard_staged(self) -> None:
        staged = self.path / STAGED
        if staged.exists():
            _clear(staged)
            if any(staged.iterdir()):
                raise ScatlabError(f"{staged} is in the way: it holds files that scatlab did not write.")
            staged.rmdir()

    def stage(self) -> None:
        """Starts afresh, and leaves the folder's study as it is until `commit`."""
        with writing_in(self.path):
            self.discard_staged()
            self.place = self.path / STAGED
            self.place.mkdir()

    def begin(self) -> None:
        """Takes away what more games will make out of date."""
        with writing_in(self.path):
            _delete_half_written(self.place)
            _delete(self.place, [self.place / name for name in _DERIVED])
            if not self.is_staged:
                self.discard_staged()

    def save(self, describe: Callable[[Path, Inputs], None], *, only_new_inputs: bool = False) -> None:
        """Stores what the agents have read and written so far. `describe` writes the study's description in a place."""
        with writing_in(self.path):
            inputs, sources = self.inputs.collect(self.origins.files() | self.workers.files_read)
            if inputs != self._stored_inputs:
                self._replace_copies(inputs, sources, describe)
            elif not only_new_inputs:
                describe(self.place, inputs)
            if text := self.workers.take_stderr():
                self._add_stderr(text)

    def _replace_copies(
        self, inputs: Inputs, sources: dict[str, Source], describe: Callable[[Path, Inputs], None]
    ) -> None:
        """The sources may be the earlier copies themselves, so those go only when the new ones are whole."""
        earlier = _copies(self.place)
        new = self.place / _NEW_COPIES
        try:
            for copy, source in sources.items():
                (new / copy).parent.mkdir(parents=True, exist_ok=True)
                if isinstance(source, bytes):
                    (new / copy).write_bytes(source)
                else:
                    shutil.copy(source, new / copy)
            describe(self.place, inputs)
            _move([new / copy for copy in sources], new, self.place / INPUTS)
        finally:
            shutil.rmtree(new, ignore_errors=True)
        _delete(self.place, set(earlier) - {self.place / INPUTS / copy for copy in sources})
        self.inputs.copied(self.place)
        self._stored_inputs = inputs

    def _add_stderr(self, text: str) -> None:
        with (self.place / STDERR).open("ab") as file:
            content = (text if file.tell() else _STDERR_HEADING + text).encode(errors="replace")
            file.write(content[: max(0, MAX_STDERR_BYTES - file.tell())])

    def commit(self) -> None:
        """A staged study takes the place of the folder's."""
        if self.is_staged:
            with writing_in(self.path):
                self.place.rename(self.path / _READY)
                _finish_replacing(self.path)
            self.place = self.path

    def discard(self) -> None:
        """Deletes the study that this command began."""
        with suppress(OSError, ScatlabError):
            if self.is_staged:
                self.discard_staged()
            else:
                _clear(self.path)


def _check_usable(folder: Path, kind: str) -> None:
    if kind == MANIFEST and holds_tuning(folder):
        raise ScatlabError(f"{folder} holds a tuning. Choose another folder.")
    if kind == TUNING_FILE and (folder / MANIFEST).exists():
        raise ScatlabError(f"{folder} holds results that are not a tuning. Choose another folder.")
    for name in (*_DERIVED, STDERR):
        if is_foreign(folder / name):
            raise ScatlabError(f"{folder / name} is in the way: scatlab did not write it. Move it elsewhere.")
    if not _holds_study(folder):
        others = [path for name in (INPUTS, STAGED) for path in (folder / name).rglob("*") if path.is_file()]
        for path in (*_own_files(folder), *others):
            raise ScatlabError(f"{path} is in the way, with no {kind}. Choose another folder.")
