"""The results of a run or an experiment as plain data: what was asked for, and what its games have come to."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from scatlab.lab.play.cells import Cell, Counts
from scatlab.lab.spec.swept import describe
from scatlab.lab.stats import differences
from scatlab.lab.stats.differences import Contest
from scatlab.lab.stats.edges import Edge, find_edge
from scatlab.lab.stats.pairs import Stopping
from scatlab.version import __version__


class Key(NamedTuple):
    """Names one series of games: those of a cell, or those that measure the cell again on a new seed."""

    cell: int
    recheck: bool


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RawResults:
    """Storage, frames and reports all work from this. The public `Results` adds the DataFrames."""

    name: str
    kind: str  # "table", "round robin", "gauntlet", "sweep" or "comparison"
    seed: int
    games: int  # asked for in each cell, which rounds it up to balance the seats
    command: str  # that makes these results
    cells: tuple[Cell, ...]
    # What was swept, slowest first: `subject`, a parameter of the subject (`knock`), `start_lives`, `field`,
    # a parameter of another agent (`field.knock`, `agent2.knock`), `players`, or a house rule (`bus`).
    dimensions: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()  # the dimensions that the subject chooses; the others are conditions
    rechecks: Mapping[int, Counts] = field(default_factory=dict)  # best cells on new seeds, by cell number
    keep: tuple[str, ...] = ()  # "hands" and "knocks", if a row is stored for each
    caveats: tuple[str, ...] = ()
    stopping: Stopping | None = None  # of a comparison
    version: str = __version__  # of the package that played
    seconds: float = 0.0  # of playing and tallying in this call; 0 when loaded
    folder: Path | None = None

    @cached_property
    def contests(self) -> list[Contest]:
        """The sets of cells that compete in a sweep or gauntlet, each with its best."""
        return differences.contests(self.cells, self.choices) if self.kind in ("sweep", "gauntlet") else []

    @property
    def complete(self) -> bool:
        """False if it was stopped before every game was played."""
        if any(cell.counts.games < cell.rounded(self.games) for cell in self.cells):
            return False
        return all(
            number in self.rechecks and self.rechecks[number].games == self.cells[number].counts.games
            for number in self.cells_to_recheck()
        )

    def cells_to_recheck(self) -> list[int]:
        """The best of several looks better than it is, so it is measured again."""
        return [contest.best for contest in self.contests if len(contest.cells) > 1]

    @property
    def recheck_count(self) -> int:
        """How many cells will be measured again, known before any is played."""
        rivals = differences.rivals(self.cells, self.choices) if self.kind in ("sweep", "gauntlet") else {}
        return sum(len(numbers) > 1 for numbers in rivals.values())

    @property
    def games_played(self) -> int:
        """In all cells, without the rechecks."""
        return sum(cell.counts.games for cell in self.cells)

    @property
    def hands_played(self) -> int:
        """In all cells, without the rechecks."""
        return sum(cell.counts.totals.hands for cell in self.cells)

    def _edges(self) -> dict[Edge, list[Contest]]:
        """Each best value that is the least or the greatest tried, with the contests in which it is best."""
        found: dict[Edge, list[Contest]] = {}
        for name in self.choices:
            tried: list[Any] = [cell.swept[name] for cell in self.cells]
            if not all(type(value) in (int, float) for value in tried):
                continue
            low = min(tried)
            high = max(tried)
            for contest in self.contests:
                if edge := find_edge(name, tried[contest.best], low, high):
                    found.setdefault(edge, []).append(contest)
        return found if self.complete else {}

    @property
    def at_edge(self) -> list[str]:
        """The swept parameters whose best value is at an end of the range tried."""
        return list(dict.fromkeys(edge.name for edge in self._edges()))

    def edge_warnings(self) -> list[str]:
        warnings = []
        for edge, contests in self._edges().items():
            warning = edge.warning()
            if len(contests) < len(self.contests):
                others = f", and in {len(contests) - 1:,} more of the conditions" if len(contests) > 1 else ""
                warning += f" This is so with {describe(contests[0].conditions)}{others}."
            warnings.append(warning)
        return warnings

    def counts(self) -> dict[Key, Counts]:
        found = {Key(number, recheck=False): cell.counts for number, cell in enumerate(self.cells)}
        return found | {Key(number, recheck=True): counts for number, counts in self.rechecks.items()}

    def with_counts(self, counts: Mapping[Key, Counts]) -> Self:
        cells = tuple(
            replace(cell, counts=counts.get(Key(number, recheck=False), cell.counts))
            for number, cell in enumerate(self.cells)
        )
        rechecks = {key.cell: found for key, found in counts.items() if key.recheck}
        return replace(self, cells=cells, rechecks=rechecks)
