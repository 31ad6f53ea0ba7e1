"""The results of a run or an experiment as plain data: what was asked for, and what its games have come to."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from scatlab.lab.play.cells import Cell, Counts
from scatlab.lab.stats import differences
from scatlab.lab.stats.differences import Contest
from scatlab.version import __version__


class Key(NamedTuple):
    """Names one series of games: those of a cell, or those that measure the cell again on a new seed."""

    cell: int
    recheck: bool


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RawResults:
    """Storage, frames and reports all work from this. The public `Results` adds the DataFrames."""

    name: str
    kind: str  # one of KINDS
    seed: int
    games: int  # asked for in each cell, which rounds it up to balance the seats
    command: str  # that makes these results
    cells: tuple[Cell, ...]
    # What was swept, slowest first: `subject`, a parameter of the subject (`knock`), `start_lives`, `field`,
    # a parameter of another agent (`field.knock`, `agent2.knock`), `players`, or a house rule (`bus`).
    dimensions: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()  # the dimensions that the subject chooses; the others are conditions
    rechecks: Mapping[int, Counts] = field(default_factory=dict)  # best cells on new seeds, by cell number
    keep: tuple[str, ...] = ()  # of KEEPS: the stored tables with a row for each
    caveats: tuple[str, ...] = ()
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

    def with_counts(self, counts: Mapping[Key, Counts]) -> Self:
        cells = tuple(
            replace(cell, counts=counts.get(Key(number, recheck=False), cell.counts))
            for number, cell in enumerate(self.cells)
        )
        rechecks = {key.cell: found for key, found in counts.items() if key.recheck}
        return replace(self, cells=cells, rechecks=rechecks)
