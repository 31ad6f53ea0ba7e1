"""The file that `run` streams its hand records to. It ends with a whole game, however the run ends."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from types import TracebackType

from scatlab.errors import ScatlabError
from scatlab.lab.play.chunks import Chunk, Played
from scatlab.lab.play.recording import record_lines


class RecordFile:
    """Opening it proves that it can be written. An earlier file stays as it is until the first hands are ready."""

    def __init__(self, path: Path, overwrite: bool) -> None:
        self._path = path
        self._ends = {0: 0}  # the file's length after the last two chunks, by games
        self._begun = False
        with self._writing():
            self._made = not path.exists()
            if path.is_file() and path.stat().st_size and not overwrite:
                raise ScatlabError(
                    f"{path} already exists. Choose another record file, or ask to overwrite it (--overwrite)."
                )
            if not path.parent.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("xb" if self._made else "ab", buffering=0)
            self._regular = stat.S_ISREG(os.fstat(self._file.fileno()).st_mode)  # and not a pipe or a device

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ScatlabError(f"cannot write {self._path}: {error.strerror or error}") from None

    def add(self, chunk: Chunk, played: Played) -> None:
        lines = record_lines(chunk, played)
        start = end = self._ends[chunk.games.start]
        with self._writing():
            if not self._begun:
                self._begun = True
                self.end_at(0)
            while content := memoryview("".join(islice(lines, 1024)).encode()):
                end += len(content)
                while content:
                    content = content[self._file.write(content) :]
        self._ends = {chunk.games.start: start, chunk.games.stop: end}

    def end_at(self, games: int) -> None:
        """Drops any hands after those of the games that were counted."""
        self._ends = {games: self._ends[games]}
        if self._regular and self._begun:
            with self._writing():
                self._file.truncate(self._ends[games])

    def __enter__(self) -> "RecordFile":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        with suppress(ScatlabError, OSError), self._file:
            self.end_at(max(self._ends))
        if self._made and not max(self._ends):
            self._path.unlink(missing_ok=True)
