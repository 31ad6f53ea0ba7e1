"""A folder of results: loading it, and opening it for one command to add to safely."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from scatlab.errors import ScatlabError, in_the_way
from scatlab.files import PathLike, expanded
from scatlab.folders import writing_in
from scatlab.lab import frames, parquet, row_tables
from scatlab.lab.forecast import check_room
from scatlab.lab.plans import Plan
from scatlab.lab.play.cells import Counts, Key
from scatlab.lab.play.workers import Threads, Workers
from scatlab.lab.results import Results
from scatlab.lab.spec.table import Table
from scatlab.lab.storage import growth
from scatlab.lab.storage.checkpoints import Checkpoints
from scatlab.lab.storage.folder import COUNTS, MANIFEST, STAGED, StudyFolder, recover
from scatlab.lab.storage.inputs import Inputs
from scatlab.lab.storage.manifest import Manifest, read_manifest, write_manifest
from scatlab.lab.storage.same_agents import IDENTIFIED_BY, StoredGames, compare_agents


def _read(folder: Path) -> tuple[Manifest, Checkpoints, Results]:
    manifest = read_manifest(folder)
    checkpoints = Checkpoints(folder, manifest.results.signature)
    return manifest, checkpoints, manifest.results.with_counts(checkpoints.read(manifest.results.cells))


def load(folder: PathLike) -> Results:
    """The results that a run or an experiment stored in a folder, finished or not. It runs no agent's code."""
    folder = expanded(folder)
    recover(folder)
    manifest, _, results = _read(folder)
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


def with_stored_games(plan: Plan) -> Results:
    """The plan's results with the games that they would start from. Nothing is written."""
    wanted = plan.results
    if wanted.folder is None or not (wanted.folder / MANIFEST).is_file():
        return wanted
    return wanted.with_counts(earlier_games(wanted.folder, plan, Threads(1)).counts)


def stored_games(table: Table, seed: int, counts: Counts) -> StoredGames:
    return StoredGames(table, seed, counts.games, counts.wins, counts.samples, counts.group_wins)


class Earlier(NamedTuple):
    """Stored games that a plan can start from."""

    place: Path
    results: Results
    is_finished: bool
    checkpoints: Checkpoints
    sources: dict[int, int]  # the stored number of each of the plan's cells
    files: list[Path]  # that their agents read

    @property
    def counts(self) -> dict[Key, Counts]:
        """By the plan's cells."""
        return growth.renumbered(self.results.counts(), self.sources)


def _earlier_in(place: Path, plan: Plan, workers: Workers) -> Earlier:
    wanted = plan.results
    manifest, checkpoints, stored = _read(place)
    sources = growth.sources(stored, wanted, trust_identities=manifest.identified_by == IDENTIFIED_BY)
    games = [stored_games(plan.tables[cell], stored.seed, stored.cells[old].counts) for cell, old in sources.items()]
    change, files = compare_agents(games, manifest.inputs or Inputs(), place, plan.origins, workers)
    if change:
        raise growth.refusal(wanted, change)
    return Earlier(place, stored, manifest.complete and stored.complete, checkpoints, sources, files)


def earlier_games(folder: Path, plan: Plan, workers: Workers) -> Earlier:
    """The folder's own, unless these very results were being staged there when their process failed.

    It refuses if they are another experiment's or another agent's. Nothing is written.
    """
    signatures = [described and described.signature for described in map(_described, (folder / STAGED, folder))]
    if signatures[0] == plan.results.signature != signatures[1]:
        with suppress(ScatlabError):
            return _earlier_in(folder / STAGED, plan, workers)
    return _earlier_in(folder, plan, workers)


class Store:
    """Takes the games of a plan. Play ends with one of `finish`, `stop` and `abandon`.

    Games for the same cells as the folder's are added in place. Results with other cells, and those that overwrite,
    are staged, and take the place of the folder's only in `finish` or `stop`.
    """

    def __init__(self, folder: StudyFolder, plan: Plan, earlier: Earlier | None, resume: bool) -> None:
        self.counts: dict[Key, Counts] = {}  # of all the games that are stored
        self._folder = folder
        self._wanted = plan.results
        self._resumable = resume
        self._settled = False  # whether the folder is finished, and nothing has to be written
        if folder.holds_study and not earlier:
            read_manifest(folder.path)  # never delete what is not known to be ours
            folder.stage()
        self._checkpoints = Checkpoints(folder.place, self._wanted.signature)
        if earlier:
            with writing_in(folder.path):
                self._go_on_from(earlier)
        if not self._settled:
            folder.begin()
            self._describe(complete=False)

    @property
    def path(self) -> Path:
        """Where games are written."""
        return self._folder.place

    def _go_on_from(self, earlier: Earlier) -> None:
        stored = earlier.results
        wanted = self._wanted
        self.counts = earlier.counts
        self._folder.inputs.go_on_from(earlier.files)
        if stored.signature == wanted.signature:
            self._folder.place = earlier.place
            self._checkpoints = earlier.checkpoints
            self._settled = earlier.is_finished and (stored.name, stored.games) == (wanted.name, wanted.games)
        else:
            # The manifest follows, so half a copy is never used.
            self._folder.stage()
            self._checkpoints = Checkpoints(self.path, wanted.signature)
            self._checkpoints.write(self.counts)
            for name in wanted.keep:
                row_tables.copy_rows(earlier.place / name, stored, self.path / name, wanted, earlier.sources)
        self._match_rows_to_counts()

    def _match_rows_to_counts(self) -> None:
        """Drops rows written after the last checkpoint. A cell that has lost rows starts again."""
        listings = [row_tables.files_by_cell(self.path / name) for name in self._wanted.keep]
        spoilt = {}
        for key, counts in self.counts.items():
            if not key.recheck and not all(row_tables.covers(files[key.cell], counts.games) for files in listings):
                spoilt[key] = Counts.empty(self._wanted.cells[key.cell].seats)
        if spoilt:
            self._settled = False
            self.counts |= spoilt
            self._checkpoints.write(self.counts)
        for listing in listings:
            for cell, files in listing.items():
                counted = self.counts.get(Key(cell, recheck=False))
                for games, path in files:
                    if counted is None or games.start >= counted.games:
                        path.unlink()

    def _describe(self, *, complete: bool, only_new_inputs: bool = False) -> None:
        self._folder.save(partial(write_manifest, self._wanted, complete), only_new_inputs=only_new_inputs)

    def _games(self) -> int:
        return sum(counts.games for key, counts in self.counts.items() if not key.recheck)

    def checkpoint(self, changed: Mapping[Key, Counts]) -> None:
        """The files that these games needed are noted first, so that counted games always have theirs."""
        if not self._settled:
            self._describe(complete=False, only_new_inputs=True)
            self._checkpoints.write(changed)
            self.counts |= changed

    def finish(self, results: Results) -> None:
        """Gathers the counts in one file, and writes the tidy tables for other programs to read."""
        self.checkpoint(results.counts())
        for name, rows in (("summary", frames.summary(results)), ("tables", frames.tables(results))):
            path = self.path / f"{name}.parquet"
            if not path.exists():
                parquet.write(path, [parquet.table_of(rows)], self._wanted.signature)
        if not self._settled:
            # A comparison knows its games only once it has stopped.
            self._wanted = replace(
                self._wanted, games=results.games, stopping=results.stopping, caveats=results.caveats
            )
            self._describe(complete=True)
        self._folder.commit()

    def stop(self, changed: Mapping[Key, Counts]) -> None:
        """After Ctrl-C, stores the games that finished."""
        self.checkpoint(changed)
        if self._games():
            self._folder.commit()
        elif self._folder.is_staged:
            self._folder.discard()

    def abandon(self, changed: Mapping[Key, Counts]) -> str:
        """After a failure, stores what it can without replacing earlier results, and says what the folder holds."""
        with suppress(ScatlabError):
            self.checkpoint(changed)
        games = self._games()
        path = self._folder.path
        if self._folder.is_staged:
            unchanged = f"The earlier results in {path} are unchanged."
            if games and self._resumable:
                kept = f"The {games:,} games of this experiment are kept aside"
                return f"{unchanged} {kept}, and the same command without --overwrite goes on from them."
            self._folder.discard()
            return unchanged
        if games:
            return f"The {games:,} games that finished are stored in {path}."
        self._folder.discard()  # so that the folder is free once the fault is mended
        return "No game had finished, so nothing was stored."


@contextmanager
def open_store(plan: Plan, workers: Workers, *, resume: bool, overwrite: bool) -> Iterator[Store | None]:
    """Holds the plan's folder, if it has one. `resume` lets it add to the games that are stored there."""
    wanted = plan.results
    if wanted.folder is None:
        check_room(plan, wanted)
        yield None
        return
    with StudyFolder.claimed(wanted.folder, MANIFEST, plan.origins, workers) as folder:
        earlier = None
        if folder.holds_study and not overwrite:
            if not resume:
                raise in_the_way(f"{folder.path} already holds results", "folder")
            earlier = earlier_games(folder.path, plan, workers)
        check_room(plan, wanted.with_counts(earlier.counts) if earlier else wanted)
        yield Store(folder, plan, earlier, resume)
