"""How long an experiment will take."""

import time
from random import Random
from typing import NamedTuple

from scatlab.lab.play import seating
from scatlab.lab.play.chunks import Chunk, play_chunk
from scatlab.lab.play.workers import Threads
from scatlab.lab.storage.manifest import MANIFEST
from scatlab.lab.storage.store import Store
from scatlab.results import Results
from scatlab.studies.plans import Plan
from scatlab.threads import thread_count

_SAMPLED_CELLS = 8
_SAMPLE_SECONDS = 0.05


class Estimate(NamedTuple):
    results: Results  # with the games that are stored already
    games: int  # still to play, the rechecks included
    seconds: float
    cores: int


def estimate(plan: Plan, threads: object, overwrite: bool) -> Estimate:
    """Times a few games of some cells on this machine. Nothing is written."""
    results = plan.results
    cores = min(thread_count(threads), thread_count())
    if results.folder and (results.folder / MANIFEST).is_file() and not overwrite:
        store = Store(results.folder, results)
        store.read()
        results = results.with_counts(store.counts)
    missing = [cell.rounded(results.games) - cell.counts.games for cell in results.cells]
    if not any(missing) and results.complete:
        return Estimate(results, 0, 0.0, cores)
    missing = [games + results.games * results.recheck_count // len(missing) for games in missing]
    expected = measured = 0.0
    for table in Random(0).sample(plan.tables, min(len(plan.tables), _SAMPLED_CELLS)):
        Threads(1).warm_up([table])
        games = min(results.games, int(_SAMPLE_SECONDS / table.cost) + 1)
        chunk = Chunk(table, results.seed, range(seating.blocks_for(games, table.seats)))
        started = time.perf_counter()
        play_chunk(chunk)
        measured += time.perf_counter() - started
        expected += table.cost * len(chunk.games)
    work = sum(
        table.cost * games / (cores if table.thread_safe else 1)
        for table, games in zip(plan.tables, missing, strict=True)
    )
    return Estimate(results, sum(missing), work * measured / expected, cores)
