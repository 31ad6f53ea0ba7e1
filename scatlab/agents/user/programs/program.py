"""A program that several agents share: its process, the files that it has read, and its standard error."""

import os
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import RLock, Timer

from scatlab.agents.user import watchers
from scatlab.agents.user.programs.process import Process
from scatlab.agents.user.sources import Sources
from scatlab.agents.user.watchers.sitecustomize import is_installed

MAX_RUNNING = 12  # more than a table has seats
_LINGER_SECONDS = 60
_WATCHERS = Path(watchers.__file__).parent
# A program itself tells of a file that it reads again after an edit, since its reports are read late.
_ACCESSES = {b"r": "run", b"w": "written", b"u": "updated", b"e": "edited"}
_ONE_AT_A_TIME = RLock()
_programs: "weakref.WeakValueDictionary[object, Program]" = weakref.WeakValueDictionary()
_running: list[Process] = []  # the one that has waited longest is first
_lingering: "deque[Program]" = deque(maxlen=MAX_RUNNING)
_linger_timer = Timer(0, _lingering.clear)

# The words that start a program, and the folder to run it in.
Command = tuple[Sequence[str], Path | None]


def _watching_environment(file_list: Path) -> dict[str, str]:
    """Has a Python or a Node program report the files that it opens. No other program reads these variables."""
    python_path = [str(_WATCHERS), os.environ.get("PYTHONPATH")]
    node_option = f'--require "{(_WATCHERS / "watch.cjs").as_posix()}"'
    return os.environ | {
        "SCATLAB_FILE_LIST": str(file_list),
        "PYTHONPATH": os.pathsep.join(filter(None, python_path)),
        "NODE_OPTIONS": f"{os.environ.get('NODE_OPTIONS', '')} {node_option}".strip(),
    }


class Program:
    """Its process starts when it is first needed, and again after a fault."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._process: Process | None = None
        self._errors = bytearray()
        self._file_list = Path()
        self._bytes_listed = 0

    @contextmanager
    def process(self, command: Callable[[], Command]) -> Iterator[Process]:
        """If anything goes wrong inside, Ctrl-C included, the process ends: its answers would be out of step."""
        with _ONE_AT_A_TIME:
            if self._process is None or self._process.is_closed:
                self._process = self._start(command)
            process = self._process
            _running[:] = [*(other for other in _running if other is not process and not other.is_closed), process]
            if len(_running) > MAX_RUNNING:
                _running.pop(0).close()
            try:
                yield process
            except BaseException:
                process.close()
                raise
            finally:
                self._read_file_list()

    def _start(self, command: Callable[[], Command]) -> Process:
        words, folder = command()
        room = TemporaryDirectory(prefix="scatlab-program-", ignore_cleanup_errors=True)
        self._file_list = Path(room.name, "files")
        self._file_list.touch()
        self._bytes_listed = 0
        weakref.finalize(self, room.cleanup)
        process = Process(words, folder, _watching_environment(self._file_list), self._errors)
        weakref.finalize(self, process.close)
        return process

    def _read_file_list(self) -> None:
        """Each entry is a letter of `_ACCESSES`, then a path, and then a zero byte."""
        with suppress(OSError):
            if self._file_list.stat().st_size > self._bytes_listed:
                *entries, _ = self._file_list.read_bytes()[self._bytes_listed :].split(b"\0")
                for entry in entries:
                    self._bytes_listed += len(entry) + 1
                    path = os.fsdecode(entry[1:])
                    if not is_installed(path):
                        self.sources.watch(Path(path), _ACCESSES[entry[:1]])

    def take_errors(self) -> str:
        """At most MAX_ERROR_BYTES."""
        if self._process:
            self._process.wait_for_errors()
        taken = bytes(self._errors)
        del self._errors[: len(taken)]
        return taken.decode(errors="replace")


def program_for(key: object, sources: Sources, is_copy: bool = False) -> Program:
    """A program that is running is shared only if it has read the same files, and none has been edited since."""
    with _ONE_AT_A_TIME:
        program = _programs.get(key)
        has_read_these = program is not None and sources.contents.items() <= program.sources.contents.items()
        if not (program and has_read_these and (is_copy or program.sources.are_in_place())) or program.sources.edited:
            program = Program(sources)
            _programs[key] = program
        return program


def keep_for_a_while(program: Program) -> None:
    """A Dask worker drops its agents after each task, and should not start the program again for the next."""
    global _linger_timer
    with _ONE_AT_A_TIME:
        if program not in _lingering:
            _lingering.append(program)
        _linger_timer.cancel()
        _linger_timer = Timer(_LINGER_SECONDS, _lingering.clear)
        _linger_timer.daemon = True
        _linger_timer.start()
