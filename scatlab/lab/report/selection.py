"""Which cells and players a plot or a table shows, what each is called, and who leads."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from scatlab.errors import ScatlabError, shown, unknown
from scatlab.lab.frames import check_round_robin
from scatlab.lab.play.cells import Cell
from scatlab.lab.spec.value_lists import Value, describe
from scatlab.lab.stats.differences import Contest
from scatlab.lab.stats.league import League, leagues
from scatlab.lab.stats.measures import WIN_RATE, Measure
from scatlab.stats import pairwise_z

if TYPE_CHECKING:
    from scatlab.lab.results import Results

# A cell's number, or swept values that cells must have, such as {"players": 4}. None is every cell.
Where = int | Mapping[str, Value] | None


def having(cells: Sequence[Cell], swept: Mapping[str, Value]) -> list[Cell]:
    return [cell for cell in cells if swept.items() <= cell.swept.items()]


def cells_at(results: Results, where: Where) -> Sequence[Cell]:
    if where is None:
        return results.cells
    if not isinstance(where, Mapping):
        if where not in range(len(results.cells)):
            raise ScatlabError(f"there is no cell {shown(where)}; they are numbered 0 to {len(results.cells) - 1}")
        return [results.cells[where]]
    for name in where.keys() - results.dimensions:
        raise unknown("dimension", name, results.dimensions)
    return having(results.cells, where)


def select_cells(results: Results, where: Where = None) -> list[Cell]:
    """The cells asked for that have any games."""
    cells = cells_at(results, where)
    if not cells and isinstance(where, Mapping):
        raise ScatlabError(f"no cell has {describe(where)}")
    played = [cell for cell in cells if cell.counts.games]
    if not played:
        raise ScatlabError("there is nothing to plot: those cells have no games yet")
    return played


def select_league(results: Results, where: Where) -> League:
    check_round_robin(results)
    first, *others = leagues(select_cells(results, where))
    if others:
        raise ScatlabError(
            f"this round robin was played under several conditions; pick one, as in where={first.conditions}"
        )
    return first


def varying_values(cells: Sequence[Cell]) -> dict[str, list[Value]]:
    """The values of each dimension that has more than one among these cells. Numbers are sorted."""
    varying = {}
    for name in cells[0].swept:
        values = list(dict.fromkeys(cell.swept[name] for cell in cells))
        if len(values) > 1:
            varying[name] = sorted(values) if all_numbers(values) else values
    return varying


def all_numbers(values: Sequence[Value]) -> bool:
    return all(isinstance(value, int | float) and not isinstance(value, bool) for value in values)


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


def highest_first(cells: Sequence[Cell], measure: Measure) -> list[Cell]:
    """Win rates count by how far they are above par."""
    return sorted(cells, key=lambda cell: -(cell.above_par if measure is WIN_RATE else measure.of(cell).value))


def leaders(cell: Cell) -> list[int]:
    """The position that won most at a table, and then those that cannot be told from it."""
    wins = cell.counts.totals.wins
    is_close = wins.max() - wins <= 1 + pairwise_z(cell.seats) * np.sqrt(wins.max() + wins)
    return [int(position) for position in np.argsort(-wins, kind="stable") if is_close[position]]


def tied_cells(results: Results, contest: Contest) -> list[int]:
    """The cells that cannot be told from the best. The highest comes first."""
    return sorted(contest.tied, key=lambda number: -results.cells[number].above_par)
