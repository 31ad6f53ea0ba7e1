"""Results as CSV files that a spreadsheet opens safely."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from scatlab.errors import ScatlabError
from scatlab.files import replacing
from scatlab.folders import make_folder
from scatlab.lab.storage.row_tables import row_batches
from scatlab.results import Results

_FRAMES = ("summary", "tables", "places", "lives_lost", "knocks", "endings", "seat_effect")


def _as_text(value: object) -> object:
    """A spreadsheet would run a text that starts like a formula, unless an apostrophe leads."""
    if isinstance(value, list):
        return " ".join(map(str, value))
    formula = isinstance(value, str) and (value.lstrip()[:1] in tuple("=+-@") or value[:1] in tuple("\t\r\n"))
    return f"'{value}" if formula else value


def _write(path: Path, parts: Iterable[pd.DataFrame]) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        for number, part in enumerate(parts):
            texts = {str(name): part[name].map(_as_text) for name in part.select_dtypes(exclude=["number", "bool"])}
            header = [str(_as_text(name)) for name in part.columns] if number == 0 else False
            part.assign(**texts).to_csv(file, index=False, header=header, lineterminator="\r\n")


def export(results: Results, folder: Path, overwrite: bool) -> list[Path]:
    names = [*_FRAMES, *(("best", "ranking") if results.contests else ())]
    files: dict[Path, Iterable[pd.DataFrame]] = {folder / f"{name}.csv": [getattr(results, name)] for name in names}
    for name in results.keep:
        files[folder / f"{name[:-1]}_rows.csv"] = row_batches(results, name)
    make_folder(folder)
    for path in files:
        if path.exists() and not overwrite:
            raise ScatlabError(f"{path} already exists. Choose another folder, or ask to overwrite it (--overwrite).")
    for path, parts in files.items():
        _write(path, parts)
    return list(files)
