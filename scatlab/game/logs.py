"""A log of hands: files of records, folders of them, or records given from Python. Each is refereed as it is read."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, compress, islice
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from scatlab.errors import ScatlabError, note, shown
from scatlab.files import STDIN, PathLike, expanded, read_in_pieces, reading, source_name
from scatlab.game.cards import UNSEEN
from scatlab.game.json_values import json_values
from scatlab.game.records import WrittenRecord, merged_record, read_record
from scatlab.game.referee import Hand, Result
from scatlab.game.rules import MAX_SEATS

LogLike = PathLike | Iterable[PathLike] | Mapping[str, Any] | Iterable[Mapping[str, Any]]
_MAX_PIECE_BYTES = 2_000_000_000  # a log that is all on one line, or is in UTF-16, is one piece
_LOG_ENDINGS = {".json", ".jsonl", ".ndjson", ".log", ".gz"}
_MOST_NAMED = 12
_decode_plain = msgspec.json.Decoder(WrittenRecord).decode
_throw = attrgetter("throw")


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
    record: WrittenRecord


def _storable(value: Any) -> Any:
    """JavaScript that shortens a name can leave half of an emoji, which no table or page can hold. It becomes "?"."""
    return value.encode(errors="replace").decode() if isinstance(value, str) and not value.isascii() else value


@lru_cache(maxsize=4096)
def plain_name(written: str) -> str:
    """Names that look the same are one player's, whatever spaces surround them and however their accents are coded."""
    return unicodedata.normalize("NFC", _storable(written)).strip()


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
    agents = record.agents or [None] * len(hand.lives)
    return LoggedHand(
        file=file,
        line=line,
        seed=_storable(record.seed),
        game=_storable(game),
        game_id=None if game is None else str(game).strip(),
        number=_count_from_zero(record.number),
        note=_storable(record.note),
        names=tuple([None if name is None else plain_name(str(name)) for name in agents]),
        seats=list(compress(range(MAX_SEATS), hand.lives)),
        hand=hand,
        result=result,
        record=record,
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


def _fits_deal(hand: Hand, deal: bytes) -> bool:
    """Whether each card that this hand shows as dealt went to the same seat in `deal`, which has three for each."""
    shown_cards = enumerate(chain.from_iterable(hand.dealt))
    return all(card is UNSEEN or deal.find(card) // 3 == place // 3 for place, card in shown_cards)


class _Repeats:
    """Finds the hands that a log gives twice, and merges the records that several players kept of one hand."""

    def __init__(self) -> None:
        self._hands: set[int] = set()
        self._places: set[int] = set()
        # A later record may show what one hides, so from the first hidden card on, the hands wait for the log's end.
        self._waiting: list[tuple[str | None, int, WrittenRecord]] = []
        # These two are by a hash of what the whole table saw.
        self._waiting_places: dict[int, list[int]] = {}
        self._deals_passed_on: dict[int, tuple[bytes, ...]] = {}
        self.repeated: list[tuple[str | None, int]] = []
        self.clashing: list[tuple[str | None, int]] = []  # each claims the place of an earlier hand that differs

    def once_each(self, hands: Iterable[LoggedHand], keep_unnumbered: bool) -> Iterator[LoggedHand]:
        for logged in hands:
            must_wait = bool(self._waiting or logged.hand.hidden_seats)
            is_kept = keep_unnumbered and logged.game is None and logged.number is None
            if not is_kept and not self._is_new(logged, must_wait):
                self.repeated.append((logged.file, logged.line))
            elif must_wait:
                self._waiting.append((logged.file, logged.line, logged.record))
            else:
                yield logged
        for file, line, record in self._waiting:
            yield _logged(file, line, record, set())

    def _is_new(self, logged: LoggedHand, must_wait: bool) -> bool:
        hand = logged.hand
        # The seed is left out, since the table's download has it only once the game is over.
        place = hash((logged.game_id, str(logged.number), logged.names))
        public = hash((place, hand.rules, hand.lives, hand.dealer, hand.upcard, *map(_throw, hand.turns)))
        deal = bytes(chain.from_iterable(hand.dealt))
        content = hash((public, deal, logged.result and tuple(logged.result.lost), *hand.turns))
        if content in self._hands:
            return False
        self._hands.add(content)
        deals = self._deals_passed_on.get(public, ())
        if not must_wait:
            self._deals_passed_on[public] = (*deals, deal)
        elif (hand.hidden_seats and any(_fits_deal(hand, each) for each in deals)) or self._merges(logged, public):
            return False
        if logged.game is not None and logged.number is not None:
            claim = hash((str(logged.seed), place))
            if claim in self._places:
                self.clashing.append((logged.file, logged.line))
            self._places.add(claim)
        return True

    def _merges(self, logged: LoggedHand, public: int) -> bool:
        """Adds what it shows to a waiting record of the same hand, if there is one."""
        places = self._waiting_places.setdefault(public, [])
        for place in places:
            file, line, record = self._waiting[place]
            if merged := merged_record(record, logged.record):
                self._waiting[place] = file, line, merged
                return True
        places.append(len(self._waiting))
        return False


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
            for line, value in json_values(read_in_pieces(file, _MAX_PIECE_BYTES), _decode_plain):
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
        """Each hand once, in the log's order, of one game or of all. The notes come once all is read."""
        self.repeats = _Repeats()
        return self.repeats.once_each(self._refereed(game), keep_unnumbered_repeats)

    def _refereed(self, game: str | int | None) -> Iterator[LoggedHand]:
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
