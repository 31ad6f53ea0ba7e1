"""The optional tables of rows, such as one for each turn: a Parquet file for each chunk, written as it ends."""

from __future__ import annotations

import re
import shutil
import tempfile
import time
import weakref
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from scatlab import values
from scatlab.engine.loop import KEEP_NOTHING
from scatlab.errors import ScatlabError, at, unknown
from scatlab.folders import make_folder
from scatlab.lab import parquet
from scatlab.lab.play.cells import Cell
from scatlab.lab.play.chunks import Played
from scatlab.lab.row_columns import ROW_TABLES, named
from scatlab.lab.spec.value_lists import listed

if TYPE_CHECKING:
    from pandas import DataFrame

    from scatlab.lab.results import Results

KEEPS = tuple(ROW_TABLES)
_FILE_NAME = re.compile(r"cell-(\d+)-games-(\d+)-(\d+)\.parquet")
_MAY_BE_NULL = ("knocker", "card", "throw")


def _file_name(cell: int, games: range) -> str:
    return f"cell-{cell:04}-games-{games.start:013}-{games.stop:013}.parquet"


def read_keep(keep: object) -> tuple[str, ...]:
    """From names of tables, in a list or with commas between them."""
    given = [] if keep is None else listed(keep)
    names = [name for item in given for name in str(item).split(",") if name.strip()]
    with at("keep"):
        return tuple(sorted({values.choice(name, "table", KEEPS) for name in names}))


def kept(names: Sequence[str]) -> int:
    """What the engine must keep for these tables."""
    return max((ROW_TABLES[name].keep for name in names), default=KEEP_NOTHING)


class ScratchFolder:
    """Holds the rows of results that have no folder. It is deleted when they are no longer in use."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="scatlab-rows-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


def _to_write(table: parquet.ArrowTable) -> tuple[parquet.ArrowTable, dict[str, Any]]:
    """The table, and settings that write it twice as fast as the usual ones."""
    schema = pa.schema(column.with_nullable(column.name in _MAY_BE_NULL) for column in table.schema)
    coded = [column.name for column in schema if not pa.types.is_integer(column.type)]
    options: dict[str, Any] = {"compression": "lz4", "use_dictionary": coded, "write_statistics": ["cell", "game"]}
    options["write_batch_size"] = 16_384
    return pa.Table.from_arrays(table.columns, schema=schema), options


def _write(path: Path, table: parquet.ArrowTable, signed: str) -> None:
    table, options = _to_write(table)
    parquet.write(path, [table], signed, **options)


def write_rows(place: Path, results: Results, cell: int, games: range, played: Played) -> None:
    """Writes one chunk's rows of each table that the results keep."""
    for name in results.keep:
        make_folder(place / name)
        rows = ROW_TABLES[name].of(played, cell, results.cells[cell])
        _write(place / name / _file_name(cell, games), rows, results.signature)


def trial_write(name: str, cell: Cell, played: Played) -> tuple[int, float]:
    """The bytes that a chunk's rows add to a file, and the seconds that they take to write."""
    table, options = _to_write(ROW_TABLES[name].of(played, 0, cell))
    overhead = parquet.size_of(table[:1], **options)
    started = time.perf_counter()  # only now, since the first call compiles
    table, options = _to_write(ROW_TABLES[name].of(played, 0, cell))
    return parquet.size_of(table, **options) - overhead, time.perf_counter() - started


def files_by_cell(folder: Path) -> defaultdict[int, list[tuple[range, Path]]]:
    """Each file with the games in it, in order."""
    found = defaultdict(list)
    for path in sorted(folder.glob("*.parquet")):
        if match := _FILE_NAME.fullmatch(path.name):
            cell, start, stop = map(int, match.groups())
            found[cell].append((range(start, stop), path))
    return found


def covers(files: Sequence[tuple[range, Path]], games: int) -> bool:
    """Whether the files hold each of the first `games` once. Later files, left by a crash, do not count."""
    parts = [part for part, _ in files if part.start < games]
    return [0, *(part.stop for part in parts)] == [*(part.start for part in parts), games]


def copy_rows(source: Path, stored: Results, target: Path, wanted: Results, cells: Mapping[int, int]) -> None:
    """Copies a table of rows for an experiment that has grown. `cells` gives the stored number of each wanted cell."""
    make_folder(target)
    files = files_by_cell(source)
    stored_signature = stored.signature
    wanted_signature = wanted.signature
    for cell, stored_cell in cells.items():
        renamed = dict(zip(stored.cells[stored_cell].labels, wanted.cells[cell].labels, strict=True))
        for games, path in files[stored_cell]:
            with parquet.opened(path, stored_signature) as file:
                table = file.read()
            columns = dict(zip(table.column_names, table.columns, strict=True))
            columns["cell"] = np.full(len(table), cell, "i4")
            if "agent" in columns:
                agents = table["agent"].combine_chunks()
                labels = [renamed[label] for label in agents.dictionary.to_pylist()]
                columns["agent"] = named(agents.indices.to_numpy(), labels or wanted.cells[cell].labels)
            _write(target / _file_name(cell, games), pa.table(columns), wanted_signature)


def _paths(results: Results, name: str, only: int | None) -> Iterator[Path]:
    folder = results.scratch.path if results.scratch else results.folder
    if name not in results.keep or folder is None:
        raise ScatlabError(
            f'these results have no row for each {name[:-1]}: play with keep=["{name}"], or --keep {name}'
        )
    files = files_by_cell(folder / name)
    for number in range(len(results.cells)) if only is None else [only]:
        games = results.cells[number].counts.games
        if not covers(files[number], games):
            raise ScatlabError(
                f"{folder / name} is damaged: files of cell {number} are missing. "
                "The experiment's command will play their games again."
            )
        yield from (path for part, path in files[number] if part.start < games)


def _read(paths: Sequence[Path], signed: str, columns: Sequence[str] | None) -> DataFrame:
    """Fills the frame file by file. Joining the files first would take twice the memory, and half as long again."""
    import pandas as pd

    starts = [0]
    for path in paths:
        with parquet.opened(path, signed) as file:
            starts.append(starts[-1] + file.metadata.num_rows)
            stored = file.schema_arrow.names
    for name in set(columns or ()) - set(stored):
        raise unknown("column", name, stored)
    whole: dict[str, Any] = {}
    categories: dict[str, dict[str, int]] = defaultdict(dict)
    for path, (start, stop) in zip(paths, pairwise(starts), strict=True):
        with parquet.opened(path, signed) as file:
            table = file.read(columns)
        for name, column in zip(table.column_names, table.columns, strict=True):
            part = parquet.numbers(column, categories[name])
            if name not in whole:
                whole[name] = np.empty(starts[-1], part.dtype)
            whole[name] = whole[name].astype(part.dtype, copy=False)  # codes widen if there come to be many agents
            whole[name][start:stop] = part
    for name, known in categories.items():
        if pa.types.is_dictionary(table[name].type):
            whole[name] = pd.Categorical.from_codes(whole[name], pd.Index(list(known)), validate=False)
        elif name in _MAY_BE_NULL:
            whole[name] = pd.arrays.IntegerArray(whole[name], whole[name] < 0)
    return pd.DataFrame(whole, copy=False)


def row_batches(results: Results, name: str) -> Iterator[DataFrame]:
    signed = results.signature
    return (_read([path], signed, None) for path in _paths(results, name, None))


def read_rows(results: Results, name: str, cell: int | None, columns: Sequence[str] | None) -> DataFrame:
    paths = list(_paths(results, name, cell))
    if not paths:
        raise ScatlabError("no games have been played yet")
    return _read(paths, results.signature, columns)
