"""How long a plan will take, and how much of the disk its rows will need. Both come from playing a few games."""

import math
import shutil
import tempfile
import time
from pathlib import Path
from random import Random
from typing import NamedTuple

from scatlab.errors import ScatlabError
from scatlab.lab import row_tables
from scatlab.lab.plans import Plan
from scatlab.lab.play.cells import Cell
from scatlab.lab.play.chunks import Chunk, play_chunk
from scatlab.lab.play.workers import Threads
from scatlab.lab.results import Results
from scatlab.threads import thread_count

_SAMPLED_CELLS = 8
_SAMPLE_SECONDS = 0.05
_MOST_GAMES_KEPT = 3000
_AMPLE_BYTES_A_HAND = 5000  # for all tables of rows together


class Forecast(NamedTuple):
    results: Results  # with the games that are stored already
    games: int  # still to play, the rechecks included
    seconds: float
    cores: int
    row_bytes: int  # that the rows of those games will take


def _lives_to_play(plan: Plan, results: Results) -> int:
    """A game has about a hand for each life at its table."""
    missing = (cell.rounded(results.games) - cell.counts.games for cell in results.cells)
    return sum(games * sum(table.start_lives) for games, table in zip(missing, plan.tables, strict=True))


def _measure(plan: Plan) -> tuple[float, float]:
    """How many times longer games take than the agents' stated costs say, and the bytes of rows for each life."""
    keep = plan.results.keep
    expected = measured = lives = size = 0.0
    for table in Random(0).sample(plan.tables, min(len(plan.tables), _SAMPLED_CELLS)):
        Threads(1).warm_up([table])
        games = min(plan.results.games, int(_SAMPLE_SECONDS / table.cost) + 1, _MOST_GAMES_KEPT if keep else math.inf)
        chunk = Chunk.of(table, plan.results.seed, int(games), row_tables.kept(keep))
        started = time.perf_counter()
        played = play_chunk(chunk)
        measured += time.perf_counter() - started
        for name in keep:
            rows_bytes, rows_seconds = row_tables.trial_write(name, Cell.of(table, {}), played)
            size += rows_bytes
            measured += rows_seconds
        expected += table.cost * len(chunk.games)
        lives += len(chunk.games) * sum(table.start_lives)
    return measured / expected, size / lives


def size_text(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:,.1f} TB"


def free_bytes(folder: Path) -> int:
    folder = folder.absolute()
    return shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free


def check_room(plan: Plan, results: Results) -> None:
    """Refuses to start if the rows of the games that `results` lacks cannot fit on the disk."""
    if not results.keep:
        return
    folder = results.folder or Path(tempfile.gettempdir())
    lives = _lives_to_play(plan, results)
    free = free_bytes(folder)
    if lives * _AMPLE_BYTES_A_HAND > free and (needed := lives * _measure(plan)[1]) > free:
        raise ScatlabError(
            f"the rows to keep would take about {size_text(needed)}, and the disk of {folder} has only "
            f"{size_text(free)} free. Play fewer games, keep less, or choose another folder (--out)."
        )


def forecast(plan: Plan, results: Results, threads: object) -> Forecast:
    """Of the games that `results` lacks."""
    cores = min(thread_count(threads), thread_count())
    if results.complete:
        return Forecast(results, 0, 0.0, cores, 0)
    # No one knows yet which cells will be measured again, so those games are spread over all.
    recheck_share = results.games * results.recheck_count // len(results.cells)
    missing = [cell.rounded(results.games) - cell.counts.games + recheck_share for cell in results.cells]
    seconds = 0.0
    for table, games in zip(plan.tables, missing, strict=True):
        seconds += table.cost * games / (cores if table.thread_safe else 1)
    slowness, bytes_a_life = _measure(plan)
    return Forecast(
        results, sum(missing), seconds * slowness, cores, round(bytes_a_life * _lives_to_play(plan, results))
    )
