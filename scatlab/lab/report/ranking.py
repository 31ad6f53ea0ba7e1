"""Who is ranked in a plot or a table, what each is called, and who leads."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from scatlab.engine.layout import Array
from scatlab.lab.play.cells import Cell
from scatlab.lab.report.cell_filters import varying_values
from scatlab.lab.spec.swept import describe
from scatlab.lab.stats.differences import Contest
from scatlab.lab.stats.measures import WIN_RATE, Measure
from scatlab.stats import pairwise_z, share

if TYPE_CHECKING:
    from scatlab.lab.results import Results


class Player(NamedTuple):
    """A row of a plot: an agent at one table, the subject of one cell, or an agent at all its round-robin tables."""

    label: str
    seats: list[tuple[Cell, int]]  # each cell that it played in, with its position there

    @property
    def games(self) -> int:
        return sum(cell.counts.games for cell, _ in self.seats)

    @property
    def win_rate(self) -> float:
        return sum(int(cell.counts.totals.wins[position]) for cell, position in self.seats) / self.games

    @property
    def above_par(self) -> float:
        first_cell, _ = self.seats[0]
        return self.win_rate - 1 / first_cell.seats


def seat_labels(cell: Cell) -> list[str]:
    """The agents, numbered where a label repeats, and with their lives if those differ."""
    labels = []
    for position, agent in enumerate(cell.labels):
        label = agent
        if cell.labels.count(agent) > 1:
            label += f" #{cell.labels[: position + 1].count(agent)}"
        if len(set(cell.start_lives)) > 1:
            lives = cell.start_lives[position]
            label += " (1 life)" if lives == 1 else f" ({lives} lives)"
        labels.append(label)
    return labels


def ranked_players(results: Results, cells: Sequence[Cell]) -> list[Player]:
    """The best comes first."""
    if len(cells) == 1:
        players = [Player(label, [(cells[0], position)]) for position, label in enumerate(seat_labels(cells[0]))]
    elif results.kind == "round robin":
        seats: dict[str, list[tuple[Cell, int]]] = {}
        for cell in cells:
            for position, label in enumerate(cell.labels):
                seats.setdefault(label, []).append((cell, position))
        players = [Player(label, its_seats) for label, its_seats in seats.items()]
    else:
        varying = varying_values(cells)
        players = [Player(describe({name: cell.swept[name] for name in varying}), [(cell, 0)]) for cell in cells]
    return sorted(players, key=lambda player: -player.above_par)


def above_par(cell: Cell) -> float:
    """The subject's win rate minus par."""
    return Player("", [(cell, 0)]).above_par


def highest_first(cells: Sequence[Cell], measure: Measure) -> list[Cell]:
    """Win rates count by how far they are above par."""
    return sorted(cells, key=above_par if measure is WIN_RATE else lambda cell: measure.of(cell).value, reverse=True)


def leaders(cell: Cell) -> list[int]:
    """The position that won most at a table, and then those that cannot be told from it."""
    wins = cell.counts.totals.wins
    is_close = wins.max() - wins <= 1 + pairwise_z(cell.seats) * np.sqrt(wins.max() + wins)
    return [int(position) for position in np.argsort(-wins, kind="stable") if is_close[position]]


def tied_cells(results: Results, contest: Contest) -> list[int]:
    """The cells that cannot be told from the best. The highest comes first."""
    return sorted(contest.tied, key=lambda number: -above_par(results.cells[number]))


def win_rate_interval(cell: Cell, position: int = 0) -> Array:
    """A win rate, and the low and high ends of its interval."""
    return np.array(share(cell.counts.totals.wins[position], cell.counts.games))
