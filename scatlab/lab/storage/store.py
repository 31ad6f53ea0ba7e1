"""A folder of results: opening it for one process, adding to it safely, and loading it."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from scatlab.engine.layout import Array
from scatlab.errors import ScatlabError
from scatlab.folders import LOCK, exclusively, make_folder, writing_in
from scatlab.lab.play.cells import Counts
from scatlab.lab.spec.designs import KEEPS
from scatlab.lab.stats.raw_results import Key, RawResults
from scatlab.lab.storage import manifest, parquet, row_tables
from scatlab.lab.storage.checkpoints import COUNTS_FOLDER, Checkpoints
from scatlab.lab.storage.manifest import MANIFEST

REPORT = "report.html"
_DERIVED = ("summary.parquet", "tables.parquet", REPORT)
_FOLDERS = (COUNTS_FOLDER, *KEEPS)
# The manifest is last, so that a folder that a crash leaves half emptied is still known as ours.
_OURS = (*_DERIVED, *_FOLDERS, MANIFEST)


def read_results(path: Path) -> RawResults:
    empty, complete = manifest.read_manifest(path)
    results = empty.with_counts(Checkpoints(path, manifest.signature(empty)).read(empty.cells))
    if complete and not results.complete:
        raise ScatlabError(
            f"{path / COUNTS_FOLDER} is damaged: some of its games are missing. "
            "The experiment's command will play them again."
        )
    return results


def stored_seed(folder: Path) -> int | None:
    with suppress(ScatlabError):
        return manifest.read_manifest(folder)[0].seed
    return None


class Store:
    """The folder of `wanted`, which has no games in it. `counts` is what the folder held when it was opened."""

    def __init__(self, folder: Path, wanted: RawResults) -> None:
        self.folder = folder
        self._wanted = wanted
        self._signature = manifest.signature(wanted)
        self._checkpoints = Checkpoints(folder, self._signature)
        self._settled = False  # whether the folder is finished, and nothing has to be written
        self.counts: dict[Key, Counts] = {}

    @contextmanager
    def locked(self, *, resume: bool, overwrite: bool) -> Iterator[None]:
        make_folder(self.folder)
        with exclusively(self.folder / LOCK, self.folder):
            with writing_in(self.folder):
                self._open(resume, overwrite)
            yield

    def read(self) -> bool:
        """Takes up the stored games of the same experiment, changing nothing. Returns whether it was finished."""
        stored, complete = manifest.read_manifest(self.folder)
        if difference := manifest.difference(stored, self._wanted):
            raise self._taken(f"a different experiment: {difference}")
        self.counts = self._checkpoints.read(stored.cells)
        for key, counts in self.counts.items():
            if counts.games > stored.cells[key.cell].rounded(self._wanted.games):
                raise self._taken(f"{counts.games:,} games of a cell, and games can be raised but not lowered")
        finished = self._wanted.with_counts(self.counts).complete
        if stored.version != self._wanted.version and not finished:
            raise self._taken(f"games played by scatlab {stored.version}, to which another version cannot add")
        unchanged = (stored.name, stored.games) == (self._wanted.name, self._wanted.games)
        self._wanted = replace(self._wanted, version=stored.version)
        return complete and finished and unchanged

    def _taken(self, what: str) -> ScatlabError:
        return ScatlabError(
            f"{self.folder} already holds {what}. Choose another folder, or ask to overwrite it (--overwrite)."
        )

    def _open(self, resume: bool, overwrite: bool) -> None:
        if not (self.folder / MANIFEST).exists():
            for name in _OURS:
                if (self.folder / name).exists():
                    raise ScatlabError(
                        f"{self.folder / name} is in the way, with no {MANIFEST}. Choose another folder."
                    )
        elif overwrite:
            manifest.read_manifest(self.folder)  # never delete what is not known to be ours
            self.clear()
        elif resume:
            self._settled = self.read()
            self._match_rows_to_counts()
        else:
            raise self._taken("results")
        for pattern in (*(f".{name}.*.tmp" for name in _OURS), *(f"{name}/.*.tmp" for name in _FOLDERS)):
            for leftover in self.folder.glob(pattern):
                leftover.unlink()
        if not self._settled:
            manifest.write_manifest(self.folder, self._wanted, complete=False)
            for name in _DERIVED:
                (self.folder / name).unlink(missing_ok=True)

    def _match_rows_to_counts(self) -> None:
        """Drops rows written after the last checkpoint. A cell that has lost rows starts again."""
        listings = [row_tables.files_by_cell(self.folder / name) for name in self._wanted.keep]
        spoilt = {}
        for key, counts in self.counts.items():
            if not key.recheck and not all(row_tables.covers(files[key.cell], counts.games) for files in listings):
                spoilt[key] = Counts.empty(self._wanted.cells[key.cell].seats)
        if spoilt:
            self._settled = False
            self.counts |= spoilt
            self._checkpoints.write(self.counts)
        for cell, files in (item for listing in listings for item in listing.items()):
            games = self.counts[Key(cell, False)].games if Key(cell, False) in self.counts else 0
            for part, path in files:
                if part.start >= games:
                    path.unlink()

    def clear(self) -> None:
        for name in _OURS:
            if name not in _FOLDERS:
                (self.folder / name).unlink(missing_ok=True)
            elif (self.folder / name).exists():
                shutil.rmtree(self.folder / name)

    def add_rows(self, cell: int, games: range, hands: Array) -> None:
        for name in self._wanted.keep:
            labels = self._wanted.cells[cell].labels
            row_tables.write_rows(self.folder / name, self._signature, cell, labels, games, hands)

    def checkpoint(self, changed: Mapping[Key, Counts]) -> None:
        self._checkpoints.write(changed)

    def finish(self, counts: Mapping[Key, Counts], tidy_tables: Mapping[str, Iterable[Mapping[str, Any]]]) -> None:
        """Gathers the counts in one file, and writes the tidy tables for other programs to read."""
        if not self._settled:
            self._checkpoints.write(counts)
        for name, rows in tidy_tables.items():
            path = self.folder / f"{name}.parquet"
            if not path.exists():
                parquet.write(path, [parquet.table_of(rows)], self._signature)
        if not self._settled:
            manifest.write_manifest(self.folder, self._wanted, complete=True)
