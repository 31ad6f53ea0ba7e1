"""A folder of results: loading it, and opening it for one process to add to safely."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from scatlab.errors import ScatlabError, in_the_way
from scatlab.files import PathLike, expanded
from scatlab.folders import claimed_folder, writing_in
from scatlab.lab import parquet, row_tables
from scatlab.lab.play.cells import Counts, Key
from scatlab.lab.play.chunks import Played
from scatlab.lab.results import Results
from scatlab.lab.spec.origins import Origins
from scatlab.lab.storage import contents, growth
from scatlab.lab.storage.checkpoints import Checkpoints
from scatlab.lab.storage.contents import COUNTS, MANIFEST, READY, STAGED
from scatlab.lab.storage.inputs import Inputs, note_rewritten_logs, store_inputs
from scatlab.lab.storage.manifest import Manifest, read_manifest, write_manifest


def _read(folder: Path) -> tuple[Manifest, Checkpoints, dict[Key, Counts]]:
    manifest = read_manifest(folder)
    checkpoints = Checkpoints(folder, manifest.results.signature)
    return manifest, checkpoints, checkpoints.read(manifest.results.cells)


def load(folder: PathLike) -> Results:
    """The results that a run or an experiment stored in a folder, finished or not. It runs no agent's code."""
    folder = expanded(folder)
    with suppress(PermissionError):  # which reading the manifest will report
        if (folder / READY).exists():
            with claimed_folder(folder), writing_in(folder):
                contents.finish_replacing(folder)
    manifest, _, counts = _read(folder)
    results = manifest.results.with_counts(counts)
    if manifest.complete and not results.complete:
        raise ScatlabError(
            f"{folder / COUNTS} is damaged: some of its games are missing. "
            "The experiment's command will play them again."
        )
    return results


def _described(folder: Path) -> Results | None:
    """What the folder's manifest describes, if it has one that can be read."""
    with suppress(ScatlabError):
        return read_manifest(folder).results
    return None


def stored_seed(folder: Path, identities: Sequence[tuple[str, ...]]) -> int | None:
    """The seed with which an experiment that gives none goes on. `identities` are its agents', by cell."""
    staged = _described(folder / STAGED)
    if staged and [cell.identities for cell in staged.cells] == list(identities):
        return staged.seed
    stored = _described(folder)
    return stored.seed if stored else None


def _place_to_resume(folder: Path, wanted: Results) -> Path:
    """The folder itself, unless these very results were being staged there when their process failed."""
    staged = _described(folder / STAGED)
    if staged is None or staged.signature != wanted.signature:
        return folder
    if [cell.origins for cell in staged.cells] != [cell.origins for cell in wanted.cells]:
        return folder
    stored = _described(folder)
    return folder if stored and stored.signature == wanted.signature else folder / STAGED


def usable_counts(folder: Path, wanted: Results) -> dict[Key, Counts]:
    """The stored games that `wanted` would start from. Nothing is changed."""
    if not (folder / MANIFEST).is_file():
        return {}
    manifest, _, counts = _read(_place_to_resume(folder, wanted))
    return growth.renumbered(counts, growth.sources(manifest.results.with_counts(counts), wanted))


class Store:
    """Takes the games of `wanted`. Play ends with one of `finish`, `stop` and `abandon`.

    Games for the same cells as the folder's are added in place. Results with other cells, and those that overwrite,
    are staged, and take the place of the folder's only in `finish` or `stop`.
    """

    def __init__(self, folder: Path, wanted: Results, origins: Origins) -> None:
        self.counts: dict[Key, Counts] = {}  # of all the games that are stored
        self._folder = folder
        self._wanted = wanted
        self._origins = origins
        self._signature = wanted.signature
        self._place = folder  # where games are written
        self._checkpoints = Checkpoints(folder, self._signature)
        self._inputs: Inputs | None = None
        self._resumable = False
        self._settled = False  # whether the folder is finished, and nothing has to be written

    @contextmanager
    def opened(self, *, resume: bool, overwrite: bool) -> Iterator["Store"]:
        """Holds the folder against other processes. `resume` lets it add to stored games."""
        self._resumable = resume
        with claimed_folder(self._folder):
            with writing_in(self._folder):
                self._open(resume, overwrite)
            yield self

    def _open(self, resume: bool, overwrite: bool) -> None:
        contents.finish_replacing(self._folder)
        if not (self._folder / MANIFEST).exists():
            contents.check_free(self._folder)
        elif overwrite:
            read_manifest(self._folder)  # never delete what is not known to be ours
            self._stage()
        elif resume:
            self._resume(_place_to_resume(self._folder, self._wanted))
            note_rewritten_logs(self._origins, self._folder)
        else:
            raise in_the_way(f"{self._folder} already holds results", "folder")
        contents.remove_leftovers(self._place)
        if self._settled:
            return
        if not (self._place / MANIFEST).exists():
            self._write_manifest(complete=False)  # first, so that whatever a crash leaves is known as ours
        self._inputs = store_inputs(self._origins, self._place)
        self._write_manifest(complete=False)
        for name in contents.DERIVED:
            contents.remove(self._place / name)

    @property
    def _is_staged(self) -> bool:
        return self._place != self._folder

    def _stage(self) -> None:
        self._place = self._folder / STAGED
        contents.remove(self._place)
        self._place.mkdir()
        self._checkpoints = Checkpoints(self._place, self._signature)

    def _resume(self, place: Path) -> None:
        manifest, checkpoints, counts = _read(place)
        stored = manifest.results.with_counts(counts)
        sources = growth.sources(stored, self._wanted)
        if stored.signature != self._signature:
            self._grow(stored, counts, sources)
            return
        self._place = place
        self._checkpoints = checkpoints
        self.counts = counts
        unchanged = (stored.name, stored.games) == (self._wanted.name, self._wanted.games)
        self._settled = manifest.complete and unchanged and stored.complete
        self._match_rows_to_counts()
        if not self._is_staged and not self._settled:
            contents.remove(self._folder / STAGED)  # it lacks the games that will be added here

    def _grow(self, stored: Results, counts: Mapping[Key, Counts], sources: Mapping[int, int]) -> None:
        """Stages the stored games under their new cell numbers. The manifest follows, so half a copy is never used."""
        self._stage()
        self.counts = growth.renumbered(counts, sources)
        self._checkpoints.write(self.counts)
        for name in self._wanted.keep:
            row_tables.copy_rows(self._folder / name, stored, self._place / name, self._wanted, sources)
        self._match_rows_to_counts()

    def _match_rows_to_counts(self) -> None:
        """Drops rows written after the last checkpoint. A cell that has lost rows starts again."""
        listings = [row_tables.files_by_cell(self._place / name) for name in self._wanted.keep]
        spoilt = {}
        for key, counts in self.counts.items():
            if not key.recheck and not all(row_tables.covers(files[key.cell], counts.games) for files in listings):
                spoilt[key] = Counts.empty(self._wanted.cells[key.cell].seats)
        if spoilt:
            self._settled = False
            self.checkpoint(self.counts | spoilt)
        for listing in listings:
            for cell, files in listing.items():
                counted = self.counts.get(Key(cell, recheck=False))
                for games, path in files:
                    if counted is None or games.start >= counted.games:
                        path.unlink()

    def _write_manifest(self, complete: bool) -> None:
        write_manifest(self._place, Manifest(self._wanted, complete, self._inputs))

    def _games(self) -> int:
        return sum(counts.games for key, counts in self.counts.items() if not key.recheck)

    def add_rows(self, cell: int, games: range, played: Played) -> None:
        for name in self._wanted.keep:
            row_tables.write_rows(self._place / name, self._signature, cell, self._wanted.cells[cell], games, played)

    def checkpoint(self, changed: Mapping[Key, Counts]) -> None:
        self._checkpoints.write(changed)
        self.counts |= changed

    def finish(self, results: Results, tidy_tables: Mapping[str, Iterable[Mapping[str, Any]]]) -> None:
        """Gathers the counts in one file, and writes the tidy tables, by name, for other programs to read."""
        if not self._settled:
            self.checkpoint(results.counts())
        for name, rows in tidy_tables.items():
            path = self._place / f"{name}.parquet"
            if not path.exists():
                parquet.write(path, [parquet.table_of(rows)], self._signature)
        if not self._settled:
            # A comparison knows these only once it has stopped.
            self._wanted = replace(self._wanted, games=results.games, stopping=results.stopping)
            self._write_manifest(complete=True)
        self._commit()

    def stop(self, changed: Mapping[Key, Counts]) -> None:
        """After Ctrl-C, stores the games that finished."""
        self.checkpoint(changed)
        self._commit()

    def _commit(self) -> None:
        with writing_in(self._folder):
            if self._is_staged and self._games():
                contents.replace_with_staged(self._folder)
            elif self._is_staged:
                contents.remove(self._place)

    def abandon(self, changed: Mapping[Key, Counts]) -> str:
        """After a failure, stores what it can without replacing earlier results, and says what the folder holds."""
        with suppress(ScatlabError):
            self.checkpoint(changed)
        games = self._games()
        if self._is_staged:
            unchanged = f"The earlier results in {self._folder} are unchanged."
            if games and self._resumable:
                kept = f"The {games:,} games of this experiment are kept aside"
                return f"{unchanged} {kept}, and the same command without --overwrite goes on from them."
            with suppress(OSError):
                contents.remove(self._place)
            return unchanged
        if games:
            return f"The {games:,} games that finished are stored in {self._folder}."
        with suppress(OSError):
            contents.clear(self._folder)  # so that the folder is free once the fault is mended
        return "No game had finished, so nothing was stored."
