"""Whether stored games are those of today's agents. No reading of their code can tell, so they are watched.

Some of the games are played again, which shows a change of any cause. The files that the agents read are compared
too, for an edit that seldom shows in play.
"""

import math
import platform
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain, zip_longest
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from scatlab.engine.layout import Array
from scatlab.errors import note
from scatlab.lab.play.cells import GROUPS, Counts, Sample
from scatlab.lab.play.chunks import Chunk
from scatlab.lab.play.workers import Workers
from scatlab.lab.spec.origins import Origins
from scatlab.lab.spec.table import Table, counted
from scatlab.lab.storage.inputs import Inputs, locate
from scatlab.version import __version__

# Identities can be compared only if they were worked out by the same scatlab and the same Python.
IDENTIFIED_BY = f"scatlab {__version__}, Python {platform.python_version().rpartition('.')[0]}"
_SECONDS = 1.0
_ENOUGH_GAMES = 1000  # which are given more time
_LONGEST_SECONDS = 4.0
_FEWEST_GROUPS = 24  # one group's wins may agree by chance
_REPEATS = 3
_MOST_STANDARD_ERRORS = 4.5
_PARAMETER = re.compile(r"[\w-]+=[^,\s]*")


@dataclass(frozen=True, eq=False)
class StoredGames:
    """What is known of the first games of one table, which today's agents now sit at."""

    table: Table
    seed: int
    games: int
    wins: int  # of the first agent
    samples: Sequence[Sample]  # earlier formats have none
    group_wins: Array | None = None


class _Probe(NamedTuple):
    stored: StoredGames
    games: range
    expected: object
    measure: Callable[[Counts], object]

    @property
    def chunk(self) -> Chunk:
        return Chunk(self.stored.table, self.stored.seed, self.games)


def _probes(stored: StoredGames) -> tuple[list[_Probe], int]:
    """Games whose result is known, and how many of these probes it takes to say anything."""
    if stored.samples:
        parts = [(range(sample.start, sample.stop), (sample,)) for sample in stored.samples]
        return [_Probe(stored, *part, lambda counts: counts.samples) for part in parts], 1
    if stored.group_wins is None:
        return [_Probe(stored, range(stored.games), stored.wins, attrgetter("wins"))], 1
    group_wins = stored.group_wins.tolist()
    if stored.games * stored.table.cost < _SECONDS:
        return [_Probe(stored, range(stored.games), group_wins, lambda counts: counts.group_wins.tolist())], 1
    groups = range(min(GROUPS, stored.games))
    return [
        _Probe(stored, range(group, stored.games, GROUPS), group_wins[group], attrgetter("wins")) for group in groups
    ], _FEWEST_GROUPS


def _in_turn(all_stored: Sequence[StoredGames]) -> tuple[list[_Probe], Iterator[_Probe]]:
    """The probes that seat every agent once, whatever its parameters; and then the rest, from each table in turn."""
    seen: set[str] = set()
    needed = []
    others = []
    for stored in all_stored:
        names = _names(stored.table)
        probes, fewest = _probes(stored)
        count = 0 if names <= seen else fewest
        seen |= names
        needed += probes[:count]
        others.append(probes[count:])
    return needed, filter(None, chain.from_iterable(zip_longest(*others)))


def _played_again(all_stored: Sequence[StoredGames], workers: Workers) -> list[tuple[_Probe, Counts]]:
    """Ends when the time is up."""
    needed, rest = _in_turn(all_stored)
    probes = [*needed, *rest]
    workers.warm_up(probe.stored.table for probe in needed)
    played = []
    games = 0
    began = time.monotonic()
    with closing(workers.play(probe.chunk for probe in probes)) as results:
        for probe, result in zip(probes, results, strict=False):
            played.append((probe, result.counts))
            games += len(probe.games)
            seconds = _SECONDS if games >= _ENOUGH_GAMES else _LONGEST_SECONDS
            if len(played) >= len(needed) and time.monotonic() - began > seconds:
                break
    return played


def _is_repeatable(chunk: Chunk, counts: Counts, workers: Workers) -> bool:
    with closing(workers.play([chunk] * _REPEATS)) as results:
        return all(result.counts.samples == counts.samples for result in results)


def _other_games(all_stored: Sequence[StoredGames], workers: Workers) -> str | None:
    played = _played_again(all_stored, workers)
    differing = [(probe, counts) for probe, counts in played if probe.measure(counts) != probe.expected]
    erratic: list[Table] = []
    # The longest probe is the likeliest to show that an agent has chance of its own.
    for probe, counts in sorted(differing, key=lambda pair: -len(pair[0].games)):
        table = probe.stored.table
        if any(_names(other) <= _names(table) for other in erratic):
            continue
        if _is_repeatable(probe.chunk, counts, workers):
            return f"an agent has changed: {counted(table.labels, ' v ')} now plays other games than those stored"
        erratic.append(table)
    if not erratic:
        return None
    labels = counted(erratic[0].labels, " v ")
    surplus = 0.0
    variance = 0.0
    for probe, counts in played:
        rate = (probe.stored.wins + 1) / (probe.stored.games + 2)
        surplus += counts.wins - rate * counts.games
        variance += counts.games * rate * (1 - rate) * (1 + counts.games / probe.stored.games)
    if abs(surplus) > _MOST_STANDARD_ERRORS * math.sqrt(variance):
        return f"an agent has changed: {labels} now has another win rate than that stored"
    note(
        f"{labels} does not play the same games twice, so an agent has chance or a memory of its own. "
        "Only its files and its win rate could be compared with those of the stored games."
    )
    return None


def _names(table: Table) -> set[str]:
    """Of its agents, whatever their parameters."""
    return {_PARAMETER.sub("", agent.text or agent.label) for agent in table.agents}


def _last_written(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None


def compare_agents(
    all_stored: Sequence[StoredGames], inputs: Inputs, folder: Path, origins: Origins, workers: Workers
) -> tuple[str | None, list[Path]]:
    """What has changed since the games in `folder` were played, if anything; and where their files are now."""
    if not all_stored:
        return None, []
    located = locate(inputs, folder, origins, origins.files())
    before = {path: _last_written(path) for paths in located.values() for path in paths}
    other_games = _other_games(all_stored, workers)
    read = origins.files() | workers.files_read
    unchanged = []
    for file, paths in locate(inputs, folder, origins, read).items():
        if not paths and file.path and file.copy and not any(map(file.matches, read)):
            return f"{file.path}, which an agent read, is no longer there", []
        for path in paths:
            if path in before and before[path] != _last_written(path):
                continue  # it changed during those games, so an agent writes it
            if not file.matches(path):
                return f"{path}, which an agent reads, has changed", []
            unchanged.append(path)
    return other_games, unchanged
