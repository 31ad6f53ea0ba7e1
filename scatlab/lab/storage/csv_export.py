"""Results as CSV files that a spreadsheet opens safely."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from scatlab.errors import ScatlabError
from scatlab.files import replacing
from scatlab.folders import make_folder
from scatlab.lab.stats.raw_results import RawResults
from scatlab.lab.storage.row_tables import row_batches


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


def export(results: RawResults, frames: Mapping[str, pd.DataFrame], folder: Path, overwrite: bool) -> list[Path]:
    """Writes a file for each of `frames`, and for each table of rows that the results keep."""
    files: dict[Path, Iterable[pd.DataFrame]] = {folder / f"{name}.csv": [frame] for name, frame in frames.items()}
    for name in results.keep:
        files[folder / f"{name[:-1]}_rows.csv"] = row_batches(results, name)
    make_folder(folder)
    for path in files:
        if path.exists() and not overwrite:
            raise ScatlabError(f"{path} already exists. Choose another folder, or ask to overwrite it (--overwrite).")
    for path, parts in files.items():
        _write(path, parts)
    return list(files)
