"""Which cells a plot shows, and what its rows are called."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from scatlab.engine.layout import Array
from scatlab.errors import ScatlabError, shown, unknown
from scatlab.lab.frames.ratings import check_round_robin
from scatlab.lab.play.cells import Cell
from scatlab.lab.spec.swept import Value, describe
from scatlab.lab.stats.differences import Contest
from scatlab.lab.stats.intervals import wilson
from scatlab.lab.stats.league import League, leagues
from scatlab.lab.stats.raw_results import RawResults

# A cell's number, or swept values that cells must have, such as {"players": 4}. None is every cell.
Where = int | Mapping[str, Value] | None


class Entrant(NamedTuple):
    """A row of a plot: an agent at one table, the subject of one cell, or an agent at all its round-robin tables."""

    label: str
    seats: list[tuple[Cell, int]]

    @property
    def games(self) -> int:
        return sum(cell.counts.games for cell, _ in self.seats)

    @property
    def win_rate(self) -> float:
        return sum(int(cell.counts.totals.wins[position]) for cell, position in self.seats) / self.games

    @property
    def edge(self) -> float:
        """The win rate less par."""
        return self.win_rate - 1 / self.seats[0][0].seats


def select(results: RawResults, where: Where) -> list[Cell]:
    """The cells asked for that have any games."""
    if where is None or isinstance(where, Mapping):
        for name in (where or {}).keys() - results.dimensions:
            raise unknown("dimension", name, results.dimensions)
        cells = [cell for cell in results.cells if (where or {}).items() <= cell.swept.items()]
        if where and not cells:
            raise ScatlabError(f"no cell has {describe(where)}")
    elif where in range(len(results.cells)):
        cells = [results.cells[where]]
    else:
        raise ScatlabError(f"there is no cell {shown(where)}; they are numbered 0 to {len(results.cells) - 1}")
    if played := [cell for cell in cells if cell.counts.games]:
        return played
    raise ScatlabError("there is nothing to plot: those cells have no games yet")


def league(results: RawResults, where: Where) -> League:
    check_round_robin(results)
    first, *others = leagues(select(results, where))
    if others:
        raise ScatlabError(
            f"this round robin was played under several conditions; pick one, as in where={first.conditions}"
        )
    return first


def levels(cells: Sequence[Cell]) -> dict[str, list[Value]]:
    """The values of each dimension that has more than one among these cells."""
    found = {name: list(dict.fromkeys(cell.swept[name] for cell in cells)) for name in cells[0].swept}
    return {name: sorted(values) if numeric(values) else values for name, values in found.items() if len(values) > 1}


def numeric(values: Sequence[Value]) -> bool:
    return all(isinstance(value, int | float) and not isinstance(value, bool) for value in values)


def written(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def seat_labels(cell: Cell) -> list[str]:
    """The agents, numbered where a label repeats, and with their lives if those differ."""
    repeats = Counter(cell.labels)
    labels = []
    for position, (label, lives) in enumerate(zip(cell.labels, cell.start_lives, strict=True)):
        number = f" #{cell.labels[: position + 1].count(label)}" if repeats[label] > 1 else ""
        handicap = f" ({lives} {'life' if lives == 1 else 'lives'})" if len(set(cell.start_lives)) > 1 else ""
        labels.append(label + number + handicap)
    return labels


def entrants(results: RawResults, cells: Sequence[Cell]) -> list[Entrant]:
    """The best first."""
    if len(cells) == 1:
        found = [Entrant(label, [(cells[0], position)]) for position, label in enumerate(seat_labels(cells[0]))]
    elif results.kind == "round robin":
        seats: dict[str, list[tuple[Cell, int]]] = {}
        for cell in cells:
            for position, label in enumerate(cell.labels):
                seats.setdefault(label, []).append((cell, position))
        found = [Entrant(*item) for item in seats.items()]
    else:
        varying = levels(cells)
        found = [Entrant(describe({name: cell.swept[name] for name in varying}), [(cell, 0)]) for cell in cells]
    return sorted(found, key=lambda entrant: -entrant.edge)


def edge(cell: Cell) -> float:
    """The subject's win rate less par."""
    return Entrant("", [(cell, 0)]).edge


def rivals(results: RawResults, contest: Contest) -> list[int]:
    """The cells that cannot be told from the best, the highest first."""
    return sorted(contest.tied, key=lambda number: -edge(results.cells[number]))


def estimate(cell: Cell, position: int = 0) -> Array:
    """A win rate, and the low and high ends of its interval."""
    wins = cell.counts.totals.wins[position]
    games = cell.counts.games
    return np.array([wins / games, *wilson(wins, games)])
