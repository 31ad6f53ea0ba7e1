"""Logs of hands: a file of records, or records given from Python. Each hand is refereed as it is read."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from scatlab.errors import ScatlabError, note, shown
from scatlab.files import STDIN, PathLike, expanded, read_text, source_name
from scatlab.game.json_values import json_values
from scatlab.game.records import record_fields, referee_record
from scatlab.game.referee import Hand

Log = PathLike | Mapping[str, Any] | Iterable[Mapping[str, Any]]
MAX_FILE_BYTES = 2_000_000_000
_MOST_KEYS_NAMED = 12
_FREE_KEYS = {"agents", "note", "seed", "game", "number"}  # which may hold any text


def log_name(log: Log) -> str:
    """The log, as a message names it."""
    return source_name(log) if isinstance(log, str | os.PathLike) else "the list"


def player_names(record: Mapping[str, Any], hand: Hand) -> list[str | None]:
    """The name in each seat, or None where the record gives none."""
    names = record.get("agents") or [None] * len(hand.lives)
    return [None if name is None else str(name) for name in names]


def _storable(value: Any) -> Any:
    """JavaScript that shortens a name can leave half of an emoji, which no table or page can hold. It becomes "?"."""
    if isinstance(value, list):
        return [_storable(item) if isinstance(item, str) else item for item in value]
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _numbered(log: Log) -> Iterable[tuple[int, object]]:
    if isinstance(log, str | os.PathLike):
        return json_values(read_text(log, MAX_FILE_BYTES))
    if not isinstance(log, Iterable):
        raise ScatlabError(f"give a file, a record or a list of records, not {shown(log)}")
    return enumerate([log] if isinstance(log, Mapping) else log, 1)


def count_records(log: Log, most: int) -> int | None:
    """Counts up to `most` records without refereeing them. Gives None for a log that can be read only once."""
    readable_twice = expanded(log).is_file() if isinstance(log, str | os.PathLike) else isinstance(log, Collection)
    return sum(1 for _ in islice(_numbered(log), most)) if readable_twice and log != STDIN else None


def _note_ignored(keys: set[str], log: Log) -> None:
    names = [shown(key) for key in sorted(keys)[:_MOST_KEYS_NAMED]]
    more = f" and {len(keys) - len(names):,} more" if len(keys) > len(names) else ""
    note(f"These keys in {log_name(log)} mean nothing to scatlab and were ignored: {', '.join(names)}{more}.")


def read_records(log: Log, *, skip_bad: bool = False) -> Iterator[tuple[int, dict[str, Any], Hand]]:
    """For each record: its line (or its place in a list), its fields by lower-case key, and the finished hand.

    The text `-` means standard input. After the last record come the notes on ignored keys and skipped hands.
    """
    in_file = isinstance(log, str | os.PathLike)
    ignored: set[str] = set()
    skipped: list[str] = []
    good = 0
    for number, value in _numbered(log):
        try:
            if isinstance(value, ScatlabError):
                raise value
            record = record_fields(value, ignored)
            hand = referee_record(record)
        except ScatlabError as error:
            fault = f"line {number}: {error}" if in_file else f"record {number}: {error}"
            if not skip_bad:
                raise ScatlabError(f"{log_name(log)}, {fault}" if in_file else fault) from None
            skipped.append(fault)
        else:
            good += 1
            yield number, record | {key: _storable(record[key]) for key in record.keys() & _FREE_KEYS}, hand
    if skipped and not good:
        raise ScatlabError(f"every hand in {log_name(log)} is bad, starting with {skipped[0]}")
    if in_file and not good:
        raise ScatlabError(f"{log_name(log)} holds no records")
    if ignored:
        _note_ignored(ignored, log)
    if skipped:
        heading = f"Skipped {len(skipped):,} of the {good + len(skipped):,} hands in {log_name(log)}:"
        note("\n  ".join([heading, *skipped]))
