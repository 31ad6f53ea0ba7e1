"""Results as CSV files that a spreadsheet opens safely."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from scatlab.files import replacing
from scatlab.folders import claimed_file


def _as_text(value: object) -> object:
    """A spreadsheet would run a text that starts like a formula, unless an apostrophe leads."""
    if isinstance(value, list):
        return " ".join(map(str, value))
    if not isinstance(value, str):
        return value
    is_formula = value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r", "\n"))
    return f"'{value}" if is_formula else value


def _write(path: Path, parts: Iterable[pd.DataFrame]) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        for number, part in enumerate(parts):
            texts = {str(name): part[name].map(_as_text) for name in part.select_dtypes(exclude=["number", "bool"])}
            header = [str(_as_text(name)) for name in part.columns] if number == 0 else False
            part.assign(**texts).to_csv(file, index=False, header=header, lineterminator="\r\n")


def write_csv_files(tables: Mapping[str, Iterable[pd.DataFrame]], folder: Path, overwrite: bool) -> list[Path]:
    """Writes each table, which comes in parts, as NAME.csv."""
    files = {folder / f"{name}.csv": parts for name, parts in tables.items()}
    with ExitStack() as claims:
        for path in files:
            claims.enter_context(claimed_file(path, overwrite, "folder"))
        for path, parts in files.items():
            _write(path, parts)
    return list(files)
