"""The file that `run` streams its hand records to. It ends with a whole game, however the run ends."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path

from scatlab.errors import ScatlabError
from scatlab.files import STDIN, PathLike, expanded
from scatlab.folders import claimed_file
from scatlab.lab.play.chunks import Chunk, Played
from scatlab.lab.play.recording import record_lines

_LINES_AT_ONCE = 1024


class RecordFile:
    """Opening it proves that it can be written. To replace an earlier file, it writes beside it until `commit`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._ends = {0: 0}  # the file's length after each of the last two chunks, by the games recorded
        with self._writing():
            self._replacing = path.is_file() and path.stat().st_size > 0
            if self._replacing:
                path.open("ab").close()  # a read-only file is refused now, and is not replaced later
            self._written = path.resolve().with_name(f".{path.name}.scatlab.tmp") if self._replacing else path
            self._made = self._replacing or not path.exists()
            self._file = self._written.open("wb" if self._made else "ab", buffering=0)
            self._regular = stat.S_ISREG(os.fstat(self._file.fileno()).st_mode)  # and not a pipe or a device

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ScatlabError(f"cannot write {self._path}: {error.strerror or error}") from None

    def add(self, chunk: Chunk, played: Played) -> None:
        lines = record_lines(chunk, played)
        start = self._ends[chunk.games.start]
        end = start
        with self._writing():
            while content := memoryview("".join(islice(lines, _LINES_AT_ONCE)).encode()):
                end += len(content)
                while content:
                    content = content[self._file.write(content) :]
        self._ends = {chunk.games.start: start, chunk.games.stop: end}

    def _end_at(self, games: int) -> None:
        """Drops any hands after those of the games that were counted."""
        self._ends = {games: self._ends[games]}
        if self._regular:
            with self._writing():
                self._file.truncate(self._ends[games])

    def commit(self, games: int) -> None:
        """Ends the file with this many games. If there are any, it takes the place of the earlier file."""
        self._end_at(games)
        self._file.close()
        if self._replacing and games:
            with self._writing():
                shutil.copymode(self._path, self._written)
                self._written.replace(self._path.resolve())

    def abandon(self) -> str:
        """After a failure, says what the file holds."""
        games = max(self._ends)
        if self._replacing:
            return f"The earlier records in {self._path} are unchanged."
        return f"The hands of {games:,} games are recorded in {self._path}." if games else "No hands were recorded."

    def close(self) -> None:
        games = max(self._ends)
        if not self._file.closed:
            with suppress(ScatlabError, OSError), self._file:
                self._end_at(games)
        if self._replacing or (self._made and not games):
            self._written.unlink(missing_ok=True)


@contextmanager
def open_record_file(file: PathLike | None, overwrite: bool) -> Iterator[RecordFile | None]:
    if file is None:
        yield None
        return
    if file in ("", STDIN):
        raise ScatlabError(f"record must name a file, not {file!r}")
    # A pipe or an empty file holds nothing to lose.
    holds_data = os.path.isfile(expanded(file)) and expanded(file).stat().st_size > 0  # noqa: PTH113 (pathlib's may raise)
    with claimed_file(file, overwrite or not holds_data, "record file") as path, closing(RecordFile(path)) as record:
        yield record
