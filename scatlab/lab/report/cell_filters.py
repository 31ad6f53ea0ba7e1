"""Picks the cells that a plot shows, from the `where` that a user gave."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from scatlab.errors import ScatlabError, shown, unknown
from scatlab.lab.frames.ratings import check_round_robin
from scatlab.lab.play.cells import Cell
from scatlab.lab.spec.swept import Value, describe
from scatlab.lab.stats.league import League, leagues

if TYPE_CHECKING:
    from scatlab.lab.results import Results

# A cell's number, or swept values that cells must have, such as {"players": 4}. None is every cell.
Where = int | Mapping[str, Value] | None


def having(cells: Sequence[Cell], swept: Mapping[str, Value]) -> list[Cell]:
    return [cell for cell in cells if swept.items() <= cell.swept.items()]


def select_cells(results: Results, where: Where = None) -> list[Cell]:
    """The cells asked for that have any games."""
    if where is None:
        cells = list(results.cells)
    elif isinstance(where, Mapping):
        for name in where.keys() - results.dimensions:
            raise unknown("dimension", name, results.dimensions)
        cells = having(results.cells, where)
        if not cells:
            raise ScatlabError(f"no cell has {describe(where)}")
    elif where in range(len(results.cells)):
        cells = [results.cells[where]]
    else:
        raise ScatlabError(f"there is no cell {shown(where)}; they are numbered 0 to {len(results.cells) - 1}")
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
