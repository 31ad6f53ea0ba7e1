"""A log of hands: files of records, folders of them, or records given from Python. Each is refereed as it is read."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from scatlab.errors import ScatlabError, note, shown
from scatlab.files import STDIN, PathLike, expanded, read_text, reading, source_name
from scatlab.game.json_values import json_values
from scatlab.game.records import WrittenRecord, read_record
from scatlab.game.referee import Hand, Result
from scatlab.game.rules import MAX_SEATS

LogLike = PathLike | Iterable[PathLike] | Mapping[str, Any] | Iterable[Mapping[str, Any]]
MAX_FILE_BYTES = 2_000_000_000  # unpacked
_LOG_ENDINGS = {".json", ".jsonl", ".ndjson", ".log", ".gz"}
_MOST_NAMED = 12
_decode_plain = msgspec.json.Decoder(WrittenRecord).decode


class LoggedHand(msgspec.Struct, frozen=True):
    file: str | None  # if the log has several
    line: int  # or the place in a list, from 1
    seed: Any
    game: Any
    game_id: str | None  # the same for a game that is written as a number and as text
    number: Any  # of the hand in its game
    note: Any
    names: tuple[str | None, ...]  # by seat
    seats: list[int]  # those that are still in
    hand: Hand
    result: Result | None  # None if it depends on cards that the log hides


def _storable(value: Any) -> Any:
    """JavaScript that shortens a name can leave half of an emoji, which no table or page can hold. It becomes "?"."""
    return value.encode(errors="replace").decode() if isinstance(value, str) and not value.isascii() else value


def _names(agents: list[Any]) -> tuple[str | None, ...]:
    try:
        if "".join(agents).isascii():
            return tuple(agents)
    except TypeError:
        pass
    return tuple(None if name is None else _storable(str(name)) for name in agents)


def _count_from_zero(value: Any) -> Any:
    """A game's or hand's number as an integer, if it was written as "3" or 3.0."""
    if type(value) is int:
        return value
    if isinstance(value, str | float) and (digits := re.fullmatch(r"(0|[1-9][0-9]{0,14})(\.0)?", str(value))):
        return int(digits[1])
    return _storable(value)


def _logged(file: str | None, line: int, value: object, ignored: set[str]) -> LoggedHand:
    if isinstance(value, ScatlabError):
        raise value
    record, hand, result = read_record(value, ignored)
    game = record.game if type(record.game) is not float else _count_from_zero(record.game)
    return LoggedHand(
        file=file,
        line=line,
        seed=_storable(record.seed),
        game=_storable(game),
        game_id=None if game is None else str(game).strip(),
        number=_count_from_zero(record.number),
        note=_storable(record.note),
        names=_names(record.agents or [None] * len(hand.lives)),
        seats=list(compress(range(MAX_SEATS), hand.lives)),
        hand=hand,
        result=result,
    )


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _natural_order(path: Path) -> list[str | int]:
    """Puts day2 before day10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split("([0-9]+)", str(path)))]


def _is_ours(path: Path) -> bool:
    """Whether scatlab stored this file, as when the fitted players are saved in the folder of their log."""
    with reading(path) as stream:
        return re.match(rb'\{\s*"format": "scatlab-', stream.read(40)) is not None


def _files_in(folder: Path) -> list[PathLike]:
    """The logs in a folder and those below it. A rotated log, such as hands.jsonl.1, is one too."""
    visible = (path for path in folder.rglob("*") if not any(part[0] == "." for part in path.relative_to(folder).parts))
    files = sorted(filter(Path.is_file, visible), key=_natural_order)
    logs: list[PathLike] = []
    others = []
    for path in files:
        if _LOG_ENDINGS.isdisjoint(map(str.lower, path.suffixes)):
            others.append(str(path.relative_to(folder)))
        elif not _is_ours(path):
            logs.append(path)
    if not logs:
        raise ScatlabError(f"{folder} holds no log: no name in it ends in {', '.join(sorted(_LOG_ENDINGS))}")
    if others:
        note(f"These files in {folder} were not read, since they are not named as logs are: {_some(others)}.")
    return logs


def _files_at(path: object) -> list[PathLike]:
    if not isinstance(path, str | os.PathLike):
        raise ScatlabError(f"give either files or records, not a file and {shown(path)}")
    if path == STDIN:
        return [path]
    if path == "" or not expanded(path).exists():
        raise ScatlabError(f"cannot read {path or 'a file with no name'}: there is no such file or folder")
    return _files_in(expanded(path)) if expanded(path).is_dir() else [path]


class _Repeats:
    """Finds the hands that a log gives twice. It keeps only a hash of each."""

    def __init__(self) -> None:
        self._hands: set[int] = set()
        self._places: set[int] = set()
        self.repeated: list[tuple[str | None, int]] = []
        self.clashing: list[tuple[str | None, int]] = []  # each claims the place of an earlier hand that differs

    def is_new(self, logged: LoggedHand) -> bool:
        hand = logged.hand
        place = logged.game_id, str(logged.number), logged.names
        # The seed is left out, since the table's download has it only once the game is over.
        lost = logged.result and tuple(logged.result.lost)
        content = hash((place, hand.rules, hand.lives, hand.dealer, hand.upcard, lost, *hand.dealt, *hand.turns))
        if content in self._hands:
            self.repeated.append((logged.file, logged.line))
            return False
        self._hands.add(content)
        if logged.game is not None and logged.number is not None:
            claim = hash((str(logged.seed), place))
            if claim in self._places:
                self.clashing.append((logged.file, logged.line))
            self._places.add(claim)
        return True


class Log:
    """`given` are the files and folders as they were named. `files` is empty for records given from Python."""

    def __init__(self, source: LogLike, *, skip_bad: bool = False) -> None:
        items: Any = [source] if isinstance(source, str | os.PathLike | Mapping) else source
        if not isinstance(items, Iterable):
            raise ScatlabError(f"give a file, a folder, a record or a list of them, not {shown(source)}")
        rest = iter(items)
        first = list(islice(rest, 1))
        self.given: list[PathLike] = []
        self._records: Iterable[object] = ()
        if first and isinstance(first[0], str | os.PathLike):
            self.given = [*first, *rest]
        else:
            self._records = items if isinstance(items, Collection) else chain(first, rest)
        self.files = [file for path in self.given for file in _files_at(path)]
        self.skip_bad = skip_bad
        self.repeats = _Repeats()  # among the hands read so far

    def __str__(self) -> str:
        """The log, as a message names it."""
        if len(self.given) > 1:
            return f"{source_name(self.given[0])} and {len(self.given) - 1:,} more"
        return source_name(self.given[0]) if self.given else "the list"

    def _values(self) -> Iterator[tuple[str | None, int, object]]:
        for file in self.files:
            name = None if self.files == self.given[:1] else _storable(source_name(file))
            for line, value in json_values(read_text(file, MAX_FILE_BYTES), _decode_plain):
                yield name, line, value
        for place, value in enumerate(self._records, 1):
            yield None, place, value

    def count(self, most: int) -> int | None:
        """Counts up to `most` records without refereeing them. Gives None for a log that can be read only once."""
        are_files = all(file != STDIN and expanded(file).is_file() for file in self.files)
        if not are_files or not isinstance(self._records, Collection):
            return None
        return sum(1 for _ in islice(self._values(), most))

    def _place(self, file: str | None, line: int) -> str:
        if not self.files:
            return f"record {line}"
        return f"line {line}" if file is None else f"{file}, line {line}"

    def hands(self, *, game: str | int | None = None, keep_unnumbered_repeats: bool = False) -> Iterator[LoggedHand]:
        """Each hand once, in the log's order, of one game or of all. After the last come the notes on the log."""
        self.repeats = _Repeats()
        wanted = None if game is None else str(_count_from_zero(game)).strip()
        has_game = False
        ignored: set[str] = set()
        skipped: list[str] = []
        good = 0
        for file, line, value in self._values():
            try:
                logged = _logged(file, line, value, ignored)
            except ScatlabError as error:
                fault = f"{self._place(file, line)}: {error}"
                if not self.skip_bad:
                    raise ScatlabError(f"{self}, {fault}" if self.files and not file else fault) from None
                skipped.append(fault)
                continue
            good += 1
            if wanted is not None and wanted != logged.game_id:
                continue
            has_game = True
            is_unnumbered = logged.game is None and logged.number is None
            if (keep_unnumbered_repeats and is_unnumbered) or self.repeats.is_new(logged):
                yield logged
        if skipped and not good:
            raise ScatlabError(f"every hand in {self} is bad, starting with {skipped[0]}")
        if self.files and not good:
            raise ScatlabError(f"{self} holds no records")
        if wanted is not None and not has_game:
            raise ScatlabError(f"{self} holds no hand of game {shown(wanted)}")
        if ignored:
            keys = _some([shown(key) for key in sorted(ignored)])
            note(f"These keys in {self} mean nothing to scatlab and were ignored: {keys}.")
        self._note_repeats(good)
        if skipped:
            heading = f"Skipped {len(skipped):,} of the {good + len(skipped):,} hands in {self}:"
            note("\n  ".join([heading, *skipped]))

    def _note_repeats(self, hands: int) -> None:
        repeats = self.repeats
        if repeats.repeated:
            note(
                f"Left out {len(repeats.repeated):,} of the {hands:,} hands in {self} as repeats, so that each hand "
                f"counts once. The first is {self._place(*repeats.repeated[0])}."
            )
        if repeats.clashing:
            note(
                f"For {len(repeats.clashing):,} of the {hands:,} hands in {self}, an earlier hand has the same game, "
                "number and players, but different cards or moves. Both are counted. "
                f"The first is {self._place(*repeats.clashing[0])}."
            )


def with_seen_seats(hands: Iterable[LoggedHand]) -> Iterator[LoggedHand]:
    """Leaves out of each hand's `seats` those whose cards are hidden, since their moves cannot be judged."""
    seen = 0
    hidden = 0
    for logged in hands:
        seats = [seat for seat in logged.seats if seat not in logged.hand.hidden_seats]
        seen += len(seats)
        hidden += len(logged.seats) - len(seats)
        yield replace(logged, seats=seats)
    if hidden and not seen:
        raise ScatlabError("a move can be judged only if the log shows its player's cards, and here they are hidden")
    if hidden:
        note(
            f"The log hides a player's cards in {hidden:,} of the {seen + hidden:,} hands that were dealt to these "
            "players. Moves made with those hands are left out."
        )
