"""Plays the games that a run or an experiment lacks, storing them as it goes."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

from scatlab.engine.faults import AgentFault
from scatlab.engine.loop import KEEP_TURNS
from scatlab.errors import ScatlabError, note_new, notes_so_far
from scatlab.files import PathLike
from scatlab.lab import row_tables
from scatlab.lab.options import Options, Progress, open_workers
from scatlab.lab.plans import Plan
from scatlab.lab.play import seating
from scatlab.lab.play.cells import Counts, Key
from scatlab.lab.play.chunks import Chunk, Played
from scatlab.lab.play.record_file import RecordFile, open_record_file
from scatlab.lab.play.splitting import in_rounds
from scatlab.lab.play.workers import Workers
from scatlab.lab.results import Results
from scatlab.lab.stats.differences import recheck_seed
from scatlab.lab.storage.store import Store, open_store

# Checkpoints come less often where the disk is slow, so that they never take more than this share of the time.
_CHECKPOINT_SHARE = 0.01
_CHECKPOINT_SECONDS = 1.0
_LONGEST_CHECKPOINT_GAP = 30.0


class Stopped(KeyboardInterrupt):
    """Ctrl-C during a run or an experiment. `results` holds the games that finished."""

    def __init__(self, results: Results) -> None:
        super().__init__(
            f"stopped after {results.games_played:,} games. They are in this exception's `results`: "
            "in a notebook or at the prompt, `sys.last_value.results`."
        )
        self.results = results


def add_to_message(error: BaseException, line: str) -> None:
    if isinstance(error, AgentFault):
        error.details = f"{error.details}\n{line}".lstrip("\n")
    elif isinstance(error, ScatlabError):
        error.args = (f"{error}\n{line}",)
    else:
        error.add_note(line)


def name_seed(error: BaseException, seed: int) -> None:
    """Some games have a seed that is derived from the user's, but it is the user's that meets a fault again."""
    if isinstance(error, AgentFault):
        error.command_seed = seed


@dataclass
class Runner:
    plan: Plan
    workers: Workers
    store: Store | None
    record: RecordFile | None
    progress: Progress | None

    def __post_init__(self) -> None:
        self._counts: dict[Key, Counts] = dict(self.store.counts) if self.store else {}
        self._unstored: dict[Key, Counts] = {}
        self._seconds = 0.0
        self._scratch = row_tables.ScratchFolder() if self.plan.results.keep and not self.store else None

    def play(self) -> Results:
        """Raises Stopped on Ctrl-C. The message of any other failure ends by saying what was stored."""
        try:
            self._play_all()
            results = self._results()
            if self.store:
                self.store.finish(results)
        except KeyboardInterrupt:
            results = self._results()
            if self.store:
                self.store.stop(self._unstored)
            if self.record:
                self.record.commit(results.games_played)
            raise Stopped(results) from None
        except Exception as error:
            name_seed(error, self.plan.results.seed)
            add_to_message(error, self._abandon())
            raise
        if self.record:
            self.record.commit(results.games_played)
        return results

    def _results(self) -> Results:
        results = self.plan.results.with_counts(self._counts)
        return replace(results, seconds=self._seconds, caveats=notes_so_far(*results.caveats), scratch=self._scratch)

    def _abandon(self) -> str:
        sentences = []
        if self.store:
            sentences.append(self.store.abandon(self._unstored))
        if self.record:
            sentences.append(self.record.abandon())
        return " ".join(sentences) or "Nothing was stored."

    def _play_all(self) -> None:
        wanted = self.plan.results
        note_new(wanted.caveats)
        missing = self._missing(Key(cell, recheck=False) for cell in range(len(wanted.cells)))
        self.workers.warm_up(whole.table for whole in missing.values())
        self._play(missing, later=wanted.games * wanted.recheck_count)
        best_cells = wanted.with_counts(self._counts).cells_to_recheck()
        self._play(self._missing(Key(cell, recheck=True) for cell in best_cells), later=0)

    def _missing(self, keys: Iterable[Key]) -> dict[Key, Chunk]:
        """All the games that each key still lacks, as one chunk."""
        wanted = self.plan.results
        keep = KEEP_TURNS if self.record else row_tables.kept(wanted.keep)
        missing = {}
        for key in keys:
            table = self.plan.tables[key.cell]
            played = self._counts[key].games if key in self._counts else 0
            games = range(played, seating.rounded(wanted.games, table.seats))
            if games and key.recheck:
                missing[key] = Chunk(table, recheck_seed(wanted.seed), games)
            elif games:
                missing[key] = Chunk(table, wanted.seed, games, keep)
        return missing

    def _play(self, missing: dict[Key, Chunk], later: int) -> None:
        """`later` is roughly how many games are to follow these, for the progress bar."""
        keys = list(missing)
        awaited: deque[tuple[Key, Chunk]] = deque()  # results come in the order of their chunks

        def chunks() -> Iterator[Chunk]:
            for index, chunk in in_rounds(list(missing.values()), self.workers.count):
                awaited.append((keys[index], chunk))
                yield chunk

        done = sum(counts.games for counts in self._counts.values())
        total = done + sum(len(whole.games) for whole in missing.values()) + later
        if self.progress and missing:
            self.progress(done, total)
        started = time.perf_counter()
        checkpoint_at = started + _CHECKPOINT_SECONDS
        try:
            with closing(self.workers.play(chunks())) as results:
                for played in results:
                    self._take(*awaited.popleft(), played)
                    done += played.counts.games
                    if self.progress:
                        self.progress(done, total)
                    if self.store and time.perf_counter() >= checkpoint_at:
                        checkpoint_at = self._checkpoint(self.store)
        finally:
            self._seconds += time.perf_counter() - started

    def _take(self, key: Key, chunk: Chunk, played: Played) -> None:
        """Rows are written before their games are counted, so that counted games always have theirs."""
        counts = played.counts
        if chunk.keep and self.record:
            self.record.add(chunk, played)
        if chunk.keep and (home := self.store or self._scratch):
            row_tables.write_rows(home.path, self.plan.results, key.cell, chunk.games, played)
        if key in self._counts:
            counts = self._counts[key] + counts
        self._counts[key] = counts
        self._unstored[key] = counts

    def _checkpoint(self, store: Store) -> float:
        """Returns the time for the next."""
        started = time.perf_counter()
        store.checkpoint(self._unstored)
        self._unstored = {}
        ended = time.perf_counter()
        affordable_gap = min((ended - started) / _CHECKPOINT_SHARE, _LONGEST_CHECKPOINT_GAP)
        return ended + max(_CHECKPOINT_SECONDS, affordable_gap)


def play_plan(plan: Plan, options: Options, *, resume: bool = True, record: PathLike | None = None) -> Results:
    """`resume` lets it add to the games in the plan's folder."""
    overwrite = options.get("overwrite", False)
    with (
        open_workers(options.get("threads"), options.get("client")) as workers,
        open_record_file(record, overwrite) as record_file,
        open_store(plan, workers, resume=resume, overwrite=overwrite) as store,
    ):
        results = Runner(plan, workers, store, record_file, options.get("progress")).play()
    note_new(results.edge_warnings())
    return results
