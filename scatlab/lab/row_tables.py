"""The optional tables with a row for each hand and each knock: a Parquet file for each chunk, written as it ends."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from scatlab.engine.layout import NOBODY, Array
from scatlab.engine.tallies import ENDINGS, KNOCK_OUTCOMES
from scatlab.errors import ScatlabError
from scatlab.folders import make_folder
from scatlab.lab import parquet

if TYPE_CHECKING:
    from pandas import DataFrame

    from scatlab.lab.results import Results

_FILE_NAME = re.compile(r"cell-(\d+)-games-(\d+)-(\d+)\.parquet")


def _file_name(cell: int, games: range) -> str:
    return f"cell-{cell:04}-games-{games.start:013}-{games.stop:013}.parquet"


def _named(codes: Array, names: Sequence[str]) -> Any:
    distinct = list(dict.fromkeys(names))
    return pa.DictionaryArray.from_arrays(np.array([distinct.index(name) for name in names], "i1")[codes], distinct)


def _at_seat(hands: Array, name: str, seats: Array) -> Array:
    return np.asarray(hands[name][np.arange(len(hands)), seats], "i2")


def _leading(cell: int, hands: Array) -> dict[str, Any]:
    return {"cell": np.full(len(hands), cell, "i4"), "game": hands["game"], "number": hands["number"].astype("i4")}


def _hand_columns(cell: int, labels: Sequence[str], hands: Array) -> dict[str, Any]:
    still_in = hands["lives"] > 0
    no_knock = hands["knocker"] == NOBODY
    return {
        **_leading(cell, hands),
        "players": hands["players"].astype("i2"),
        "dealer": _at_seat(hands, "agents", hands["dealer"]),
        "knocker": pa.array(_at_seat(hands, "agents", np.where(no_knock, 0, hands["knocker"])), mask=no_knock),
        "turns": hands["turns"].astype("i2"),
        "ending": _named(hands["ending"], ENDINGS),
        "low_score": hands["points"].min(axis=1, where=still_in, initial=NOBODY).astype("f4") / 2,
        "high_score": hands["points"].max(axis=1, where=still_in, initial=0).astype("f4") / 2,
        "lost": hands["lost"].sum(axis=1, dtype="i2"),
    }


def _knock_columns(cell: int, labels: Sequence[str], hands: Array) -> dict[str, Any]:
    hands = hands[hands["knocker"] != NOBODY]
    position = _at_seat(hands, "agents", hands["knocker"])
    return {
        **_leading(cell, hands),
        "position": position,
        "agent": _named(position, labels),
        "players": hands["players"].astype("i2"),
        "turn": hands["knock_round"].astype("i2") + 1,
        "score": _at_seat(hands, "points", hands["knocker"]).astype("f4") / 2,
        "outcome": _named(hands["knock_outcome"], KNOCK_OUTCOMES),
        "lost": _at_seat(hands, "lost", hands["knocker"]),
    }


def write_rows(folder: Path, signed: str, cell: int, labels: Sequence[str], games: range, hands: Array) -> None:
    """`folder` is named for its table, and `hands` are KEPT_HAND."""
    make_folder(folder)
    columns = (_hand_columns if folder.name == "hands" else _knock_columns)(cell, labels, hands)
    parquet.write(folder / _file_name(cell, games), [pa.table(columns)], signed)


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
                columns["agent"] = _named(columns["position"].to_numpy(), wanted.cells[cell].labels)
            parquet.write(target / _file_name(cell, games), [pa.table(columns)], wanted_signature)


def _tables(results: Results, name: str, only: int | None) -> Iterator[parquet.ArrowTable]:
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
                    table = file.read()
                yield table


def _frame(table: parquet.ArrowTable) -> DataFrame:
    frame: DataFrame = table.to_pandas()
    return frame.astype({"knocker": "Int16"}) if "knocker" in frame else frame


def row_batches(results: Results, name: str) -> Iterator[DataFrame]:
    return map(_frame, _tables(results, name, None))


def read_rows(results: Results, name: str, cell: int | None) -> DataFrame:
    tables = list(_tables(results, name, cell))
    if not tables:
        raise ScatlabError("no games have been played yet")
    return _frame(pa.concat_tables(tables))
