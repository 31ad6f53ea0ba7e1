"""The optional tables of rows, such as one for each turn: a Parquet file for each chunk, written as it ends."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from scatlab.errors import ScatlabError, unknown
from scatlab.folders import make_folder
from scatlab.lab import parquet
from scatlab.lab.play.cells import Cell
from scatlab.lab.play.chunks import Played
from scatlab.lab.row_columns import ROW_TABLES, named

if TYPE_CHECKING:
    from pandas import DataFrame

    from scatlab.lab.results import Results

_FILE_NAME = re.compile(r"cell-(\d+)-games-(\d+)-(\d+)\.parquet")
_MAY_BE_NULL = ("knocker", "card", "throw")


def _file_name(cell: int, games: range) -> str:
    return f"cell-{cell:04}-games-{games.start:013}-{games.stop:013}.parquet"


def _write(path: Path, table: parquet.ArrowTable, signed: str) -> None:
    """These settings write twice as fast as the usual ones."""
    schema = pa.schema(column.with_nullable(column.name in _MAY_BE_NULL) for column in table.schema)
    coded = [column.name for column in schema if not pa.types.is_integer(column.type)]
    options = {"compression": "lz4", "use_dictionary": coded, "write_statistics": ["cell", "game"]}
    parquet.write(path, [pa.Table.from_arrays(table.columns, schema=schema)], signed, **options)


def write_rows(folder: Path, signed: str, number: int, cell: Cell, games: range, played: Played) -> None:
    """`folder` is named for its table, and `number` is the cell's."""
    make_folder(folder)
    _write(folder / _file_name(number, games), ROW_TABLES[folder.name].of(played, number, cell), signed)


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
        for games, path in files[stored_cell]:
            with parquet.opened(path, stored_signature) as file:
                table = file.read()
            columns = dict(zip(table.column_names, table.columns, strict=True))
            columns["cell"] = np.full(len(table), cell, "i4")
            if "agent" in columns:
                columns["agent"] = named(columns["position"].to_numpy(), wanted.cells[cell].labels)
            _write(target / _file_name(cell, games), pa.table(columns), wanted_signature)


def _tables(
    results: Results, name: str, only: int | None, columns: Sequence[str] | None
) -> Iterator[parquet.ArrowTable]:
    if name not in results.keep or results.folder is None:
        raise ScatlabError(f'these results have no row for each {name[:-1]}: set keep = ["{name}"] in the experiment')
    files = files_by_cell(results.folder / name)
    signed = results.signature
    for number in range(len(results.cells)) if only is None else [only]:
        games = results.cells[number].counts.games
        if not covers(files[number], games):
            raise ScatlabError(
                f"{results.folder / name} is damaged: files of cell {number} are missing. "
                "The experiment's command will play their games again."
            )
        for part, path in files[number]:
            if part.start < games:
                with parquet.opened(path, signed) as file:
                    stored = file.schema_arrow.names
                    table = file.read(columns and [column for column in columns if column in stored])
                for column in set(columns or ()) - set(stored):
                    raise unknown("column", column, stored)
                yield table


def _frame(table: parquet.ArrowTable) -> DataFrame:
    frame: DataFrame = table.to_pandas()
    return frame.astype({"knocker": "Int16"}) if "knocker" in frame else frame


def row_batches(results: Results, name: str) -> Iterator[DataFrame]:
    return map(_frame, _tables(results, name, None, None))


def read_rows(results: Results, name: str, cell: int | None, columns: Sequence[str] | None) -> DataFrame:
    if not results.games_played:
        raise ScatlabError("no games have been played yet")
    return _frame(pa.concat_tables(_tables(results, name, cell, columns), promote_options="default"))
