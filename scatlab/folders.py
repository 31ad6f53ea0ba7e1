"""Making the folders that results go in."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from scatlab.errors import ScatlabError, in_the_way
from scatlab.files import PathLike, expanded

RUNS = Path("runs")
LOCK = ".lock"


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = "it is a file, not a folder" if isinstance(error, FileExistsError) else error.strerror or error
        raise ScatlabError(f"cannot write in {folder}: {reason}") from None


@contextmanager
def exclusively(lock_file: Path, guarded: Path) -> Iterator[None]:
    """Holds `guarded` against other processes. The system lets go of it if this one is killed."""
    lock = FileLock(lock_file, timeout=0)
    with writing_in(lock_file.parent):
        try:
            lock.acquire()
        except Timeout:
            raise ScatlabError(f"{guarded} is in use by another scatlab process") from None
    try:
        yield
    finally:
        lock.release()


def read_folder(folder: PathLike | None) -> Path | None:
    if folder == "":  # most likely a shell variable that is not set
        raise ScatlabError("the folder's name is empty")
    return None if folder is None else expanded(folder)


def make_folder(folder: Path) -> None:
    with writing_in(folder):
        folder.mkdir(parents=True, exist_ok=True)


def check_replaceable(path: Path, overwrite: bool, other: str = "file") -> None:
    """Refuses to write over a folder, or over a file without `overwrite`. `other` is what to choose instead."""
    if path.is_dir():
        raise ScatlabError(f"{path} already exists, and is a folder. Choose another {other}.")
    if path.exists() and not overwrite:
        raise in_the_way(f"{path} already exists", other)


def check_new_file(file: PathLike, overwrite: bool) -> Path:
    """Finds out before long work that its result could not be written, or would replace an earlier one."""
    path = expanded(file)
    check_replaceable(path, overwrite)
    make_folder(path.parent)
    with writing_in(path.parent):
        tempfile.TemporaryFile(dir=path.parent).close()
    return path


def new_folder(kind: str) -> Path:
    """A folder under ./runs that no other run has, even one started in the same second."""
    make_folder(RUNS)
    name = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{kind}"
    folders = (RUNS / (name if copy == 1 else f"{name}-{copy}") for copy in count(1))
    with writing_in(RUNS):
        while True:
            try:
                (folder := next(folders)).mkdir()
            except FileExistsError:
                continue
            return folder


def discard_if_unused(folder: Path) -> None:
    """Takes back a `new_folder` in which nothing was stored. Raises OSError if something was."""
    (folder / LOCK).unlink(missing_ok=True)
    folder.rmdir()
    RUNS.rmdir()


@contextmanager
def fresh_folder(kind: str) -> Iterator[Path]:
    """A `new_folder` that is taken back if the block fails before it has stored anything."""
    folder = new_folder(kind)
    try:
        yield folder
    except BaseException:
        with suppress(OSError):
            discard_if_unused(folder)
        raise
