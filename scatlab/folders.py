"""Claims the files and folders that a command writes, so that two commands never replace each other's output."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from scatlab.errors import ScatlabError, in_the_way
from scatlab.files import PathLike, expanded

RUNS = Path("runs")
_LOCK = ".lock"
_held: set[tuple[int, Path]] = set()  # each lock file, with the thread that holds it


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = "it is a file, not a folder" if isinstance(error, FileExistsError) else error.strerror or error
        raise ScatlabError(f"cannot write in {folder}: {reason}") from None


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


@contextmanager
def _locked(lock_file: Path, guarded: Path) -> Iterator[None]:
    """The system lets go if this process is killed. A command and the function that it calls may both hold it."""
    holder = threading.get_ident(), lock_file
    if holder in _held:
        yield
        return
    lock = FileLock(lock_file, timeout=0)
    with writing_in(lock_file.parent):
        try:
            lock.acquire()
        except Timeout:
            raise ScatlabError(f"{guarded} is in use by another scatlab process") from None
    _held.add(holder)
    try:
        yield
    finally:
        _held.remove(holder)
        with suppress(OSError):  # Windows keeps an open file, and there `release` deletes it
            lock_file.unlink()
        lock.release()


@contextmanager
def claimed_file(file: PathLike, overwrite: bool, other: str = "file") -> Iterator[Path]:
    """Holds a file that the block will write. Finds out first if it cannot be written, or would replace another."""
    path = expanded(file)
    make_folder(path.parent)
    with writing_in(path.parent):
        real = path.resolve()
        is_special = path.exists() and not path.is_file()  # such as a pipe, beside which no lock can lie
    with nullcontext() if is_special else _locked(real.with_name(f".{real.name}{_LOCK}"), path):
        check_replaceable(path, overwrite, other)
        yield path


@contextmanager
def claimed_folder(folder: Path) -> Iterator[Path]:
    """Holds a folder that the block will write in, and makes it if need be."""
    make_folder(folder)
    with _locked(folder.resolve() / _LOCK, folder):
        yield folder


def _new_folder(kind: str) -> Path:
    """A folder under ./runs that no other command has, even one started in the same second."""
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


@contextmanager
def output_folder(kind: str, out: PathLike | None = None) -> Iterator[Path]:
    """Claims the folder `out`, or else a new one under ./runs. A folder made here is taken back if it stays empty."""
    folder = read_folder(out)
    with writing_in(folder or RUNS):
        made = [path for path in ([folder] if folder else [RUNS]) if not path.exists()]
    if folder is None:
        folder = _new_folder(kind)
        made.insert(0, folder)
    try:
        with claimed_folder(folder):
            yield folder
    finally:
        with suppress(OSError):
            for path in made:
                path.rmdir()
