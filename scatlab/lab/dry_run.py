"""How long an experiment will take."""

import time
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from scatlab.lab.plans import Plan
from scatlab.lab.play.chunks import Chunk, play_chunk
from scatlab.lab.play.workers import Threads
from scatlab.lab.results import Results
from scatlab.lab.spec.table import Table
from scatlab.lab.storage.store import usable_counts
from scatlab.threads import thread_count

_SAMPLED_CELLS = 8
_SAMPLE_SECONDS = 0.05


class Estimate(NamedTuple):
    results: Results  # with the games that are stored already
    games: int  # still to play, the rechecks included
    seconds: float
    cores: int


def _slowness(tables: Sequence[Table], seed: int, most_games: int) -> float:
    """How many times longer games take on this machine than the agents' stated costs say."""
    expected = 0.0
    measured = 0.0
    for table in Random(0).sample(tables, min(len(tables), _SAMPLED_CELLS)):
        Threads(1).warm_up([table])
        games = min(most_games, int(_SAMPLE_SECONDS / table.cost) + 1)
        chunk = Chunk.of(table, seed, games)
        started = time.perf_counter()
        play_chunk(chunk)
        measured += time.perf_counter() - started
        expected += table.cost * len(chunk.games)
    return measured / expected


def estimate(plan: Plan, threads: object, overwrite: bool) -> Estimate:
    """Times a few games of some cells on this machine. Nothing is written."""
    results = plan.results
    cores = min(thread_count(threads), thread_count())
    if results.folder and not overwrite:
        results = results.with_counts(usable_counts(results.folder, results))
    if results.complete:
        return Estimate(results, 0, 0.0, cores)
    # No one knows yet which cells will be measured again, so those games are spread over all.
    recheck_share = results.games * results.recheck_count // len(results.cells)
    missing = [cell.rounded(results.games) - cell.counts.games + recheck_share for cell in results.cells]
    seconds = 0.0
    for table, games in zip(plan.tables, missing, strict=True):
        seconds += table.cost * games / (cores if table.thread_safe else 1)
    return Estimate(results, sum(missing), seconds * _slowness(plan.tables, results.seed, results.games), cores)
