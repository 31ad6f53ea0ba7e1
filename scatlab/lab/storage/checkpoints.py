"""The counts/ folder: the stored state of each cell.

A checkpoint is one new file with a row for each cell that has moved on. A row holds all of the cell's games so far,
so of several rows for a cell the one with most games stands, and a crash between any two steps loses nothing stored.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from scatlab.engine.tallies import AGENT_COUNTS
from scatlab.folders import make_folder
from scatlab.lab.play.cells import GROUPS, Cell, Counts, knock_shape
from scatlab.lab.play.tally import Tally
from scatlab.lab.stats.raw_results import Key
from scatlab.lab.storage import parquet

COUNTS_FOLDER = "counts"
_NUMBERS = ("games", "turns", "reshuffles", "double_losses")
_ARRAYS = ("endings", "seat_wins", "places", "counts")
_ROWS_AT_ONCE = 64


def _row(key: Key, counts: Counts) -> dict[str, Any]:
    return {
        **key._asdict(),
        **{name: getattr(counts.totals, name) for name in (*_NUMBERS, *_ARRAYS)},
        **{name: getattr(counts, name) for name in ("knock_places", "knock_counts", "group_wins")},
    }


def _rows(file: Any) -> Iterator[dict[str, Any]]:
    for batch in file.iter_batches(_ROWS_AT_ONCE, use_threads=False):
        for row in range(len(batch)):
            yield {
                name: np.array(item.values) if hasattr(item := column[row], "values") else item.as_py()
                for name, column in zip(batch.schema.names, batch.columns, strict=True)
            }


def _counts(row: dict[str, Any], cell: Cell) -> Counts:
    empty = Counts.empty(cell.seats).totals
    by_agent = dict(zip(AGENT_COUNTS, row["counts"].reshape(cell.seats, -1).T, strict=False))
    totals = Tally.from_named(row | by_agent, cell.seats).replace(knocks=empty.knocks)
    counts = Counts(totals, row["knock_places"], row["knock_counts"], row["group_wins"].reshape(GROUPS))
    np.unravel_index(counts.knock_places, knock_shape(cell.seats))
    if not totals.wins.sum() == totals.games == cell.rounded(totals.games) or counts.group_wins.sum() != totals.wins[0]:
        raise ValueError("its counts do not add up")
    return counts


class Checkpoints:
    def __init__(self, folder: Path, signature: str) -> None:
        self._folder = folder / COUNTS_FOLDER
        self._signature = signature
        self._homes: dict[Key, Path] = {}
        self._standing: dict[Path, set[Key]] = {}
        self._last = 0

    def read(self, cells: Sequence[Cell]) -> dict[Key, Counts]:
        found: dict[Key, Counts] = {}
        tried: set[Path] = set()
        # A running experiment may replace a file while this reads, so look again until nothing is new.
        while paths := sorted({path for path in self._folder.glob("*.parquet") if path.stem.isdecimal()} - tried):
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
        if not changed:
            return
        self._last += 1
        path = self._folder / f"{self._last:06}.parquet"
        rows = [_row(*item) for item in changed.items()]
        make_folder(self._folder)
        starts = range(0, len(rows), _ROWS_AT_ONCE)
        parquet.write(path, (parquet.table_of(rows[i : i + _ROWS_AT_ONCE]) for i in starts), self._signature)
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
