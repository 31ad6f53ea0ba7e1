"""Plays the games that a run or an experiment lacks, storing them as it goes."""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace

from scatlab.engine.loop import KEEP_HANDS, KEEP_NOTHING, KEEP_TURNS
from scatlab.errors import ScatlabError
from scatlab.lab.frames import rows
from scatlab.lab.play import seating, threads
from scatlab.lab.play.cells import Counts, Finished
from scatlab.lab.play.chunks import Chunk
from scatlab.lab.play.record_file import RecordFile
from scatlab.lab.play.workers import Workers, parts_per_table
from scatlab.lab.stats.differences import recheck_seed
from scatlab.lab.stats.raw_results import Key
from scatlab.lab.storage.store import Store
from scatlab.results import Results
from scatlab.studies.plans import Plan

Progress = Callable[[float, float], None]  # games done, games in all
# Checkpoints come less often where the disk is slow, so that they never take more than this share of the time.
_CHECKPOINT_SHARE = 0.01
LONGEST_CHECKPOINT_GAP = 30.0
# Kept hands wait in memory to be written, so more workers get smaller chunks.
_HANDS_IN_FLIGHT = 400_000
_FEWEST_HANDS_A_FILE = 20_000


class Stopped(KeyboardInterrupt):
    """Ctrl-C during a run or an experiment. `results` holds the games that finished."""

    def __init__(self, results: Results) -> None:
        super().__init__(
            f"stopped after {results.games_played:,} games. They are in this exception's `results`: "
            "in a notebook or at the prompt, `sys.last_value.results`."
        )
        self.results = results


class CaveatWarning(UserWarning):
    """An agent is asked to play by rules that it was not made for."""


@dataclass
class Runner:
    plan: Plan
    workers: Workers
    store: Store | None = None
    record: RecordFile | None = None
    progress: Progress | None = None
    checkpoint_seconds: float = 1.0

    def __post_init__(self) -> None:
        self._counts: dict[Key, Counts] = dict(self.store.counts) if self.store else {}
        self._unstored: dict[Key, Counts] = {}
        self._seconds = 0.0

    def play(self) -> Results:
        """Raises Stopped on Ctrl-C. Whatever goes wrong, the games that finished are stored if that can be done."""
        for caveat in self.plan.results.caveats:
            warnings.warn(caveat, CaveatWarning, stacklevel=3)
        try:
            self._play_all()
        except KeyboardInterrupt:
            if self.store:
                self.store.checkpoint(self._unstored)
            raise Stopped(self._results()) from None
        except Exception:
            with suppress(ScatlabError, OSError):
                if self.store and self._counts:
                    self.store.checkpoint(self._unstored)
                elif self.store:
                    self.store.clear()  # so that the folder is free once the fault is mended
            raise
        results = self._results()
        if self.store:
            self.store.finish(self._counts, {"summary": rows.summary(results), "tables": rows.tables(results)})
        return results

    def _results(self) -> Results:
        results = replace(self.plan.results.with_counts(self._counts), seconds=self._seconds)
        if self.record:
            self.record.end_at(results.games_played)
        return results

    def _missing(self, keys: Iterable[Key]) -> dict[Key, range]:
        """The blocks that each still lacks."""
        missing = {}
        for key in keys:
            seats = self.plan.tables[key.cell].seats
            games = self._counts[key].games if key in self._counts else 0
            missing[key] = range(seating.blocks_for(games, seats), seating.blocks_for(self.plan.results.games, seats))
        return {key: blocks for key, blocks in missing.items() if blocks}

    def _play_all(self) -> None:
        wanted = self.plan.results
        cells = [Key(number, False) for number in range(len(wanted.cells))]
        missing = self._missing(cells)
        self.workers.warm_up(self.plan.tables[key.cell] for key in missing)
        self._play(missing, later=wanted.games * wanted.recheck_count)
        self._play(self._missing(Key(n, True) for n in wanted.with_counts(self._counts).cells_to_recheck()), later=0)

    def _chunks(self, missing: dict[Key, range]) -> Iterator[Chunk]:
        wanted = self.plan.results
        keep = KEEP_TURNS if self.record else KEEP_HANDS if wanted.keep else KEEP_NOTHING
        shares = parts_per_table(len(missing), self.workers)
        hands_a_chunk = max(_HANDS_IN_FLIGHT // (self.workers.count + 2), _FEWEST_HANDS_A_FILE)
        for key, blocks in missing.items():
            table = self.plan.tables[key.cell]
            if key.recheck:
                yield from threads.split(table, recheck_seed(wanted.seed), blocks, shares)
            else:
                hands = len(blocks) * seating.block_size(table.seats) * sum(table.start_lives)
                parts = max(shares, hands // hands_a_chunk) if wanted.keep else shares
                yield from threads.split(table, wanted.seed, blocks, parts, keep)

    def _play(self, missing: dict[Key, range], later: int) -> None:
        """`later` is roughly how many games are to follow these, for the progress bar."""
        done = sum(counts.games for counts in self._counts.values())
        sizes = (len(blocks) * seating.block_size(self.plan.tables[key.cell].seats) for key, blocks in missing.items())
        total = done + sum(sizes) + later
        keys = iter(missing)
        if self.progress and missing:
            self.progress(done, total)
        started = time.perf_counter()
        checkpoint_at = started + self.checkpoint_seconds
        try:
            with closing(self.workers.play(self._chunks(missing))) as results:
                key = next(keys, Key(0, False))
                for finished in results:
                    self._take(key, finished)
                    if finished.chunk.blocks.stop == missing[key].stop:
                        key = next(keys, key)
                    done += finished.counts.games
                    if self.progress:
                        self.progress(done, total)
                    if self.store and time.perf_counter() >= checkpoint_at:
                        checkpoint_at = self._checkpoint(self.store)
        finally:
            self._seconds += time.perf_counter() - started

    def _take(self, key: Key, finished: Finished) -> None:
        """Rows are written before their games are counted, so that counted games always have theirs."""
        chunk, counts, played = finished
        if played and self.record:
            self.record.add(chunk, played)
        elif played and self.store:
            self.store.add_rows(key.cell, chunk.games, played.hands)
        self._counts[key] = self._unstored[key] = self._counts[key] + counts if key in self._counts else counts

    def _checkpoint(self, store: Store) -> float:
        """Returns the time for the next."""
        started = time.perf_counter()
        store.checkpoint(self._unstored)
        self._unstored = {}
        ended = time.perf_counter()
        return ended + max(self.checkpoint_seconds, min((ended - started) / _CHECKPOINT_SHARE, LONGEST_CHECKPOINT_GAP))
