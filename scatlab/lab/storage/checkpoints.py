"""The counts/ folder: the stored state of each cell.

A checkpoint is one new file with a row for each cell that has moved on. A row holds all of the cell's games so far,
so of several rows for a cell the one with most games stands, and a crash between any two steps loses nothing stored.

Each tally has a column of its own name. So a file stays readable when a tally is added, and that tally is then unknown.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from scatlab.engine.layout import Array
from scatlab.engine.tallies import ENDINGS, KNOCK_OUTCOMES
from scatlab.folders import make_folder
from scatlab.lab import parquet
from scatlab.lab.play.cells import GROUPS, Cell, Counts, Key, Sample, knock_shape
from scatlab.lab.play.tally import Tally
from scatlab.lab.storage.folder import COUNTS, count_files

Row = dict[str, Any]
_ROWS_AT_ONCE = 64


def _row(key: Key, counts: Counts) -> Row:
    tallies = counts.totals.named()
    del tallies["knocks"]  # the next columns hold those that are not zero
    return {
        **key._asdict(),
        **tallies,
        "knock_places": counts.knock_places,
        "knock_counts": counts.knock_counts,
        "group_wins": counts.group_wins,
        "samples": np.array(counts.samples, "i8"),
        "ending_names": " ".join(ENDINGS),
        "knock_outcome_names": " ".join(KNOCK_OUTCOMES),
    }


def _from_format_1(row: Row) -> Row:
    """Format 1 had the agents' tallies in one column, and knew endings and outcomes only by their order."""
    names = ("lost_lowest", "lost_knocking", "lost_to_31", "lost_no_knock", "thirty_ones")
    return {
        **row,
        **dict(zip(names, row["counts"].reshape(-1, len(names)).T, strict=True)),
        "ending_names": "knock thirty_one turn_limit empty_stock",
        "knock_outcome_names": "safe tied lowest thirty_one",
    }


def _rows(file: Any) -> Iterator[Row]:
    for batch in file.iter_batches(_ROWS_AT_ONCE, use_threads=False):
        for index in range(len(batch)):
            row = {}
            for name, column in zip(batch.schema.names, batch.columns, strict=True):
                item = column[index]
                row[name] = np.array(item.values) if hasattr(item, "values") else item.as_py()
            yield row if "ending_names" in row else _from_format_1(row)


def _places_now(stored_names: str, names: Sequence[str]) -> Array:
    return np.array([names.index(name) for name in stored_names.split()])


def _counts(row: Row, cell: Cell) -> Counts:
    endings = np.zeros(len(ENDINGS), "i8")
    endings[_places_now(row["ending_names"], ENDINGS)] = row["endings"]
    totals = Tally.from_named(row | {"endings": endings}, cell.seats).replace(knocks=np.zeros(0, "i8"))

    shape = knock_shape(cell.seats)
    outcomes = _places_now(row["knock_outcome_names"], KNOCK_OUTCOMES)
    *others, outcome = np.unravel_index(row["knock_places"], (*shape[:-1], len(outcomes)))
    knock_places = np.ravel_multi_index((*others, outcomes[outcome]), shape).astype("i4")

    samples = tuple(map(Sample._make, np.reshape(row.get("samples", ()), (-1, len(Sample._fields))).tolist()))
    counts = Counts(totals, knock_places, row["knock_counts"], row["group_wins"].reshape(GROUPS), samples)
    if not totals.wins.sum() == totals.games == cell.rounded(totals.games) or counts.group_wins.sum() != totals.wins[0]:
        raise ValueError("its counts do not add up")
    return counts


class Checkpoints:
    def __init__(self, folder: Path, signature: str) -> None:
        self._folder = folder / COUNTS
        self._signature = signature
        self._homes: dict[Key, Path] = {}  # the file with each key's latest row
        self._standing: dict[Path, set[Key]] = {}  # the reverse; a file with no such rows can go
        self._last = 0

    def read(self, cells: Sequence[Cell]) -> dict[Key, Counts]:
        found: dict[Key, Counts] = {}
        tried: set[Path] = set()
        # A running experiment may replace a file while this reads, so look again until nothing is new.
        while paths := sorted(set(count_files(self._folder.parent)) - tried):
            for path in paths:
                tried.add(path)
                self._last = max(self._last, int(path.stem))
                self._standing[path] = set()
                with suppress(FileNotFoundError), parquet.opened(path, self._signature) as file:
                    for row in _rows(file):
                        key = Key(row["cell"], row["recheck"])
                        if key not in found or row["games"] > found[key].games:
                            found[key] = _counts(row, cells[key.cell])
                            self._move(key, path)
        return found

    def write(self, changed: Mapping[Key, Counts]) -> None:
        # Older games may lack a tally that newer ones have, and the rows of a file must have the same columns.
        by_columns: dict[tuple[str, ...], dict[Key, Counts]] = defaultdict(dict)
        for key, counts in changed.items():
            by_columns[tuple(counts.totals.named())][key] = counts
        for alike in by_columns.values():
            self._write_file(alike)

    def _write_file(self, changed: Mapping[Key, Counts]) -> None:
        self._last += 1
        path = self._folder / f"{self._last:06}.parquet"
        rows = [_row(key, counts) for key, counts in changed.items()]
        batches = (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE))
        make_folder(self._folder)
        parquet.write(path, map(parquet.table_of, batches), self._signature)
        for key in changed:
            self._move(key, path)
        for spent in [path for path, keys in self._standing.items() if not keys]:
            del self._standing[spent]
            with suppress(OSError):
                spent.unlink()

    def _move(self, key: Key, path: Path) -> None:
        if key in self._homes:
            self._standing[self._homes[key]].discard(key)
        self._homes[key] = path
        self._standing.setdefault(path, set()).add(key)
