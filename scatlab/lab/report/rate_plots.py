"""Plots of win rates and other figures: ranked, along a sweep, over a grid, and by seat."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from scatlab import values
from scatlab.engine.layout import Array
from scatlab.errors import ScatlabError, unknown
from scatlab.lab.play.cells import Cell
from scatlab.lab.report.selection import (
    Where,
    all_numbers,
    having,
    highest_first,
    leaders,
    ranked_players,
    select_cells,
    select_league,
    varying_values,
)
from scatlab.lab.spec.value_lists import Value, describe, text_of
from scatlab.lab.stats.measures import WIN_RATE
from scatlab.pages import shapes, style
from scatlab.stats import wilson, written

if TYPE_CHECKING:
    from scatlab.lab.results import Results

_ABOVE_PAR = "Win rate above par"


def _pars_differ(cells: Sequence[Cell]) -> bool:
    return len({cell.seats for cell in cells}) > 1


def _best(results: Results, *, or_tied: bool) -> set[Cell]:
    numbers: list[int] = []
    for contest in results.contests:
        if len(contest.cells) > 1:
            numbers.append(contest.best)
            numbers.extend(contest.tied if or_tied else ())
    return {results.cells[number] for number in numbers}


class _Scale:
    """How a figure of some cells is drawn. Only win rates have a par, and a best."""

    def __init__(self, results: Results, cells: Sequence[Cell], column: str | None) -> None:
        self.measure = results.measure(column)
        is_win_rate = self.measure is WIN_RATE
        self.relative = is_win_rate and _pars_differ(cells)
        self.label = _ABOVE_PAR if self.relative else self.measure.heading
        self.par = (0 if self.relative else 1 / cells[0].seats) if is_win_rate else None
        self.best = _best(results, or_tied=False) if is_win_rate else set()

    def of(self, cell: Cell, position: int = 0) -> Array:
        """The figure and the ends of its interval. Only a win rate can be that of another agent than the first."""
        figure = cell.counts.win_rate(position) if position else self.measure.of(cell)
        return np.array(figure.plus(-1 / cell.seats if self.relative else 0))

    def dress(self, ax: Axes, *, vertical: bool) -> None:
        """`vertical` is for a figure that runs across, so that par is an upright line."""
        axis = ax.xaxis if vertical else ax.yaxis
        axis.set_label_text(style.plain(self.label, 40 if vertical else 28))
        if self.par is not None:
            shapes.reference(ax, self.par, vertical=vertical)
        if self.measure.is_share:
            style.percent(axis, 4 if vertical else 5)


def cell_values(
    results: Results, ax: Axes | None = None, *, column: str | None = None, where: Where = None, top: int = 20
) -> Axes:
    """A column of `summary` or `tables` in each cell of a sweep, the highest first, with 95% intervals."""
    cells = select_cells(results, where)
    scale = _Scale(results, cells, column)
    varying = varying_values(cells)
    cells = sorted(cells, key=lambda cell: -scale.of(cell)[0])[: values.whole(top, "top", 1, 1000)]
    labels = [describe({name: cell.swept[name] for name in varying}) or cell.name for cell in cells]
    estimates = np.array([scale.of(cell) for cell in cells])
    ax = shapes.axes(ax, "x", labels)
    texts = [written(value, scale.measure.spec).replace("-", "−") for value in estimates[:, 0]]
    shapes.dots(ax, labels, estimates, texts, [cell in scale.best for cell in cells])
    ax.locator_params("x", nbins=5)
    scale.dress(ax, vertical=True)
    return ax


def win_rates(results: Results, ax: Axes | None = None, *, where: Where = None, top: int = 20) -> Axes:
    """Ranked win rates with 95% intervals: of one table's agents, a round robin's agents, or each cell's subject.

    A filled dot marks the best, and any that cannot be told from it. Only the `top` rows are shown.
    """
    cells = select_cells(results, where)
    top = values.whole(top, "top", 1, 1000)
    rows = ranked_players(results, cells)[:top]
    scale = _Scale(results, cells, "win_rate")
    seats = [row.seats[0] for row in rows]
    estimates = np.array([scale.of(cell, position) for cell, position in seats])
    if len(cells) == 1:
        ahead = leaders(cells[0])
        leading = [position in ahead for _, position in seats]
    elif results.kind == "round robin":
        league = select_league(results, where)
        agents = [league.agents.index(row.label) for row in rows]
        estimates = league.win_rates[agents]
        leading = [agent in (league.ratings.best, *league.ratings.tied) for agent in agents]
    else:
        best = _best(results, or_tied=True)
        leading = [cell in best for cell, _ in seats]
    ax = shapes.axes(ax, "x", [row.label for row in rows])
    texts = [format(value, "+.1%" if scale.relative else ".1%").replace("-", "−") for value in estimates[:, 0]]
    shapes.dots(ax, [row.label for row in rows], estimates, texts, leading)
    scale.dress(ax, vertical=True)
    if scale.par:
        ax.set_xlabel(f"Win rate (the dashed line is par, {100 * scale.par:.3g}%)")
    return ax


def _two_dimensions(
    results: Results, where: Where, first: str | None, second: str | None, column: str | None
) -> tuple[list[Cell], list[str], dict[str, Value]]:
    """The cells over up to two dimensions, those dimensions, and the values at which any others are held."""
    if results.kind not in ("sweep", "gauntlet"):
        raise ScatlabError(f"this plot needs a sweep or a gauntlet, not a {results.kind}")
    cells = select_cells(results, where)
    for name in {first, second} - {None, *results.dimensions}:
        raise unknown("dimension", name, results.dimensions)
    if first and first == second:
        raise ScatlabError(f"the plot's two dimensions must differ, but both are {first}")
    spare = iter(name for name in plotting_order(results, varying_values(cells)) if name not in (first, second))
    first = first or next(spare, None)
    second = second or next(spare, None)
    shown = [name for name in (first, second) if name]
    highest = highest_first(cells, results.measure(column))[0]
    held = {name: highest.swept[name] for name in varying_values(cells) if name not in shown}
    return having(cells, held), shown, held


def plotting_order(results: Results, varying: Mapping[str, Sequence[Value]]) -> list[str]:
    """The dimension that best suits the x axis comes first: a number that the subject chooses, with many values."""
    return sorted(
        varying, key=lambda name: (not all_numbers(varying[name]), name not in results.choices, -len(varying[name]))
    )


def _values_of(cells: Sequence[Cell], name: str) -> list[Value]:
    return varying_values(cells).get(name, [cells[0].swept[name]])


def _axis_name(name: str, held: Mapping[str, Value]) -> str:
    return style.plain(f"{name} (at {describe(held)})" if held else name, 50)


def _mark_steps(ax: Axes, steps: Sequence[Value]) -> None:
    """Puts a tick at each swept value, unless they are numbers that would crowd one another."""
    if not all_numbers(steps):
        shapes.name_columns(ax, [text_of(value) for value in steps])
        return
    numbers = [float(value) for value in steps]
    closest = min(np.diff(numbers), default=1)
    if len(numbers) <= 9 and closest >= np.ptp(numbers) / 12:
        ax.set_xticks(numbers, [f"{number:g}" for number in numbers])
    else:
        ax.xaxis.set_major_locator(MaxNLocator(8, integer=all(isinstance(value, int) for value in steps)))


def sweep_curves(
    results: Results,
    ax: Axes | None = None,
    *,
    x: str | None = None,
    lines: str | None = None,
    column: str | None = None,
    where: Where = None,
) -> Axes:
    """The win rate, or another `column`, along the dimension `x` with a 95% band: a line for each value of `lines`.

    A ring marks each best win rate. Further dimensions that `where` leaves open are held at the highest cell's values.
    """
    cells, shown, held = _two_dimensions(results, where, x, lines, column)
    if not shown:
        raise ScatlabError("a curve needs a dimension with two values or more")
    ax = shapes.axes(ax, "y")
    scale = _Scale(results, cells, column)
    x = shown[0]
    steps = _values_of(cells, shown[0])
    places = {value: float(value) if all_numbers(steps) else place for place, value in enumerate(steps)}
    groups = [{shown[1]: value} for value in _values_of(cells, shown[1])] if len(shown) > 1 else [{}]
    labels = style.distinct([" ".join(map(text_of, group.values())) for group in groups], 44, 1)
    for index, group in enumerate(groups):
        members = having(cells, group)
        members.sort(key=lambda cell: places[cell.swept[x]])
        across = np.array([places[cell.swept[x]] for cell in members])
        rate, low, high = np.array([scale.of(cell) for cell in members]).T
        look = style.series(index)
        ax.fill_between(across, low, high, color=look["color"], alpha=0.2, linewidth=0)
        ax.plot(across, rate, label=labels[index], markersize=4, markevery=math.ceil(len(members) / 32), **look)
        ringed = [cell in scale.best for cell in members]
        ax.plot(across[ringed], rate[ringed], "o", markersize=10, markerfacecolor="none", color=style.INK)
    scale.dress(ax, vertical=False)
    _mark_steps(ax, steps)
    ax.set_xlabel(_axis_name(x, held))
    if len(shown) > 1:
        style.legend(ax, style.plain(shown[1]))
    return ax


def heat_map(
    results: Results,
    ax: Axes | None = None,
    *,
    x: str | None = None,
    y: str | None = None,
    column: str | None = None,
    where: Where = None,
) -> Axes:
    """The win rate, or another `column`, over two dimensions. Where table sizes differ, win rates are above par.

    A frame marks each best win rate. Further dimensions that `where` leaves open are held at the highest cell's values.
    """
    cells, shown, held = _two_dimensions(results, where, x, y, column)
    if len(shown) < 2:
        raise ScatlabError("a heat map needs two dimensions with two values or more")
    x, y = shown
    scale = _Scale(results, cells, column)
    columns = _values_of(cells, x)
    rows = _values_of(cells, y)
    ax = shapes.axes(ax, None, [*map(text_of, rows)])
    factor = 100 if scale.measure.is_share else 1
    points = np.full((len(rows), len(columns)), np.nan)
    for cell in cells:
        row = rows.index(cell.swept[y])
        place = columns.index(cell.swept[x])
        points[row, place] = factor * scale.of(cell)[0]
        if cell in scale.best:
            frame = Rectangle((place - 0.5, row - 0.5), 1, 1, fill=False, color=style.INK, linewidth=1.6, clip_on=False)
            frame.set(zorder=2, path_effects=[withStroke(linewidth=3.6, foreground="white")])
            ax.add_artist(frame)
    # The scale spans the whole sweep, so that maps of its slices can be compared by eye.
    relative = scale.relative
    alike = [cell for cell in select_cells(results) if not scale.par or cell.seats == cells[0].seats]
    every = [factor * scale.of(cell)[0] for cell in alike]
    unit = f"{scale.label}, %" if scale.measure.is_share else scale.label
    reach = max(map(abs, every)) + 0.01
    shapes.grid(
        ax,
        points,
        [text_of(value) for value in rows],
        [text_of(value) for value in columns],
        colours=style.DIVERGING if relative else style.SEQUENTIAL,
        limits=(-reach, reach) if relative else (min(every) - 0.01, max(every) + 0.01),
        spec="+z.1f" if relative else ".1f" if max(every) >= 5 or scale.par else ".2f",
        unit="Points of win rate above par" if relative else unit,
    )
    ax.set(xlabel=_axis_name(x, held), ylabel=style.plain(y))
    return ax


def seat_effect(results: Results, ax: Axes | None = None, *, where: Where = None) -> Axes:
    """The win rate by place in the first hand's order of play, with 95% intervals: a line for each size of table."""
    cells = select_cells(results, where)
    ax = shapes.axes(ax, "y")
    relative = _pars_differ(cells)
    sizes = sorted({cell.seats for cell in cells})
    for index, size in enumerate(sizes):
        counts = [(cell.counts.totals.seat_wins, cell.counts.games) for cell in cells if cell.seats == size]
        # Cells share their deals, so pooling them must not narrow the interval: the bounds are averaged.
        by_cell = [(wins / games, *wilson(wins, games)) for wins, games in counts]
        pooled = np.average(by_cell, axis=0, weights=[games for _, games in counts])
        rate, low, high = pooled - (1 / size if relative else 0)
        seats = np.arange(1, size + 1) + 0.04 * (index - (len(sizes) - 1) / 2)
        look = style.series(index)
        ax.vlines(seats, low, high, color=look["color"], linewidth=1 if relative else 2)
        ax.plot(seats, rate, label=str(size), linewidth=1, **look)
    shapes.reference(ax, 0 if relative else 1 / sizes[0], vertical=False)
    style.percent(ax.yaxis, 4)
    ax.set(xticks=range(1, sizes[-1] + 1), xlim=(0.6, sizes[-1] + 0.4), ylabel=_ABOVE_PAR if relative else "Win rate")
    ax.set_xlabel("Seat (1 moves first, the last deals)")
    if relative:
        style.legend(ax, "players")
    return ax
