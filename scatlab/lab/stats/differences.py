"""Paired differences between cells, and the best cell of a sweep.

Cells share their deals, so their errors go together. The groups of games in `Counts.group_wins` are independent of
one another and hold the same deals in every cell, so they are the sample.
"""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

from scatlab.lab.play.cells import Cell, Counts
from scatlab.lab.spec.value_lists import Value
from scatlab.stats import MISS, Estimate, paired_difference, pairwise_miss


class Contest(NamedTuple):
    """The cells of a sweep that were played under the same conditions, by number."""

    conditions: Mapping[str, Value]
    cells: tuple[int, ...]
    best: int
    tied: tuple[int, ...]  # the other cells that cannot be told from the best


def paired(first: Counts, second: Counts, miss: float = MISS) -> Estimate:
    """The first agent's win rate in `first` minus that in `second`. The interval misses with chance `miss`."""
    return paired_difference(first.group_wins, second.group_wins, first.group_sizes, second.group_sizes, miss)


def rivals(cells: Sequence[Cell], choices: Sequence[str]) -> dict[tuple[tuple[str, Value], ...], list[int]]:
    """Cell numbers by conditions. Cells compete if they differ only in `choices`; with no choices, all do."""
    found: dict[tuple[tuple[str, Value], ...], list[int]] = {}
    for number, cell in enumerate(cells):
        conditions = tuple(item for item in cell.swept.items() if choices and item[0] not in choices)
        found.setdefault(conditions, []).append(number)
    return found


def contests(cells: Sequence[Cell], choices: Sequence[str]) -> list[Contest]:
    """Among the cells that have games. The best is the one furthest above par."""
    found = []
    for conditions, numbers in rivals(cells, choices).items():
        played = [number for number in numbers if cells[number].counts.games]
        if played:
            found.append(_contest(cells, dict(conditions), played))
    return found


def _contest(cells: Sequence[Cell], conditions: Mapping[str, Value], numbers: list[int]) -> Contest:
    best = max(numbers, key=lambda number: cells[number].above_par)
    miss = pairwise_miss(len(numbers))

    def is_tied(cell: Cell) -> bool:
        gap_in_par = 1 / cells[best].seats - 1 / cell.seats
        return paired(cells[best].counts, cell.counts, miss).low <= gap_in_par

    tied = tuple(number for number in numbers if number != best and is_tied(cells[number]))
    return Contest(conditions, tuple(numbers), best, tied)


def recheck_seed(seed: int) -> int:
    """The seed on which a sweep's best cells are measured again."""
    return int.from_bytes(sha256(f"recheck {seed}".encode()).digest()[:6], "big")


class Edge(NamedTuple):
    """A best value at an end of the range that was searched, beyond which a better one may lie."""

    name: str  # of the parameter
    value: float
    at_top: bool

    def warning(self) -> str:
        end = "top" if self.at_top else "bottom"
        further = "higher" if self.at_top else "lower"
        return (
            f"The best {self.name}, {self.value:g}, is at the {end} of the range that was tried. "
            f"If {self.name} can go {further}, widen the range: a better value may lie beyond it."
        )


def find_edge(name: str, value: float, low: float, high: float, near: float = 0.0) -> Edge | None:
    """`near` is the share of the range that counts as its end, for a search that seldom lands exactly there."""
    slack = near * (high - low)
    if low == high or low + slack < value < high - slack:
        return None
    return Edge(name, value, at_top=value >= high - slack)
