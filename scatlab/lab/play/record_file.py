"""The file that `run` streams its hand records to (see docs/reference/records.md).

It ends with a whole game, however the run ends.
"""

import json
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path

from scatlab.engine.layout import PACKED
from scatlab.errors import ScatlabError
from scatlab.files import STDIN, PathLike
from scatlab.folders import check_replaceable, claimed_file
from scatlab.game.cards import DECK
from scatlab.game.public import ACTIONS
from scatlab.game.rules import write_lives
from scatlab.lab.play.chunks import Chunk, Played

_LINES_AT_ONCE = 1024
_CARDS = {packed: f'"{card}"' for packed, card in zip(PACKED.tolist(), DECK, strict=True)}
_COLUMNS = ("game", "number", "agents", "dealer", "lives", "cards", "upcard", "first_turn", "turns", "points", "lost")


class _TurnTexts(dict[int, str]):
    """The JSON of a turn, by its four bytes. Each text is made once."""

    def __missing__(self, code: int) -> str:
        seat, action, card, throw = code.to_bytes(4, "little")
        cards = f', "card": {_CARDS[card]}, "throw": {_CARDS[throw]}' if card else ""
        self[code] = f'{{"seat": {seat}, "action": "{ACTIONS[action]}"{cards}}}'
        return self[code]


_TURNS = _TurnTexts()


def record_lines(chunk: Chunk, played: Played) -> Iterator[str]:
    """A line of JSON for each hand of a chunk played with KEEP_TURNS. Joining texts is far quicker than `json`."""
    rules = chunk.table.rules
    seats = chunk.table.seats
    labels = [json.dumps(label) for label in chunk.table.labels]
    lives_texts = [json.dumps(write_lives(lives, rules)) for lives in range(rules.total_lives + 1)]
    house_rules = f', "rules": {json.dumps(rules.changes())}' if rules.changes() else ""
    codes = played.turns.view("<u4").ravel()
    for start in range(0, len(played.hands), _LINES_AT_ONCE):
        hands = played.hands[start : start + _LINES_AT_ONCE]
        columns = [(hands[name][:, :seats] if hands[name].ndim > 1 else hands[name]).tolist() for name in _COLUMNS]
        for game, number, agents, dealer, lives, cards, upcard, first, count, points, lost in zip(
            *columns, strict=True
        ):
            dealt = [
                f"[{_CARDS[a]}, {_CARDS[b]}, {_CARDS[c]}]" if left else "null"
                for (a, b, c), left in zip(cards, lives, strict=True)
            ]
            scores = [f"{half / 2:g}" if left else "null" for half, left in zip(points, lives, strict=True)]
            turns = [_TURNS[code] for code in codes[first : first + count].tolist()]
            yield (
                f'{{"seed": {chunk.seed}, "game": {game}, "number": {number}, '
                f'"agents": [{", ".join([labels[agent] for agent in agents])}]{house_rules}, "dealer": {dealer}, '
                f'"lives": [{", ".join([lives_texts[left] for left in lives])}], "hands": [{", ".join(dealt)}], '
                f'"upcard": {_CARDS[upcard]}, "turns": [{", ".join(turns)}], '
                f'"scores": [{", ".join(scores)}], "lost": {lost}}}\n'
            )


class RecordFile:
    """Opening it proves that it can be written. To replace an earlier file, it writes beside it until `commit`."""

    def __init__(self, path: Path, overwrite: bool) -> None:
        self._path = path
        self._ends = {0: 0}  # the file's length after each of the last two chunks, by the games recorded
        with self._writing():
            self._replacing = path.is_file() and path.stat().st_size > 0
            if self._replacing:  # a pipe or an empty file holds nothing to lose
                check_replaceable(path, overwrite, "record file")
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
    with (
        claimed_file(file, overwrite=True, other="record file") as path,
        closing(RecordFile(path, overwrite)) as record,
    ):
        yield record
