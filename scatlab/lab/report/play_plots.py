"""Plots of how the games went: knocks, endings, lives and places."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from scatlab import values
from scatlab.engine.layout import KNOCK_SAFE, KNOCK_TIED, SEATS, Array
from scatlab.engine.tallies import KNOCK_ROUNDS
from scatlab.errors import unknown
from scatlab.lab.frames import CAUSES
from scatlab.lab.play.cells import Cell, knock_shape
from scatlab.lab.report.selection import Where, ranked_players, select_cells, varying_values
from scatlab.lab.report.tables import CAUSE_NAMES, PLACE_NAMES
from scatlab.lab.spec.value_lists import describe
from scatlab.pages import shapes, style

if TYPE_CHECKING:
    from scatlab.lab.results import Results

LEAST_KNOCKS = 100
ENDING_NAMES = ("Knock", "31", "Turn limit", "Empty stock")
MOST_BARS = 20
_LOWEST_SCORE = 16  # lower scores are pooled with it
_LAST_TURN = 8  # later turns are pooled with it


class KnockGrid(NamedTuple):
    percent_safe: Array  # NaN where there are too few knocks
    is_rough: Array  # where too few of them are sure to be distinct
    rows: list[str]
    columns: list[str]


def count_knocks(cells: Sequence[Cell], agent: str | None = None) -> Array:
    """Three arrays, each by players still in, own turn and score: the knocks made, the safe ones and the distinct ones.

    A safe knock costs the knocker no life. Cells share their deals, and so they repeat one another's knocks: only as
    many as one cell made are sure to be distinct.
    """
    shape = (SEATS + 1, KNOCK_ROUNDS, 32)
    size = int(np.prod(shape))
    made = np.zeros(size)
    safe = np.zeros(size)
    distinct = np.zeros(size)
    for cell in cells:
        position, players, turn, score, outcome = np.unravel_index(cell.counts.knock_places, knock_shape(cell.seats))
        place = np.ravel_multi_index((players, turn, score), shape)
        is_wanted = np.array([agent in (None, label) for label in cell.labels])[position]
        is_safe = (outcome == KNOCK_SAFE) | ((outcome == KNOCK_TIED) & (cell.rules.knock_tie == "safe"))
        knocks = cell.counts.knock_counts * is_wanted
        made_here = np.bincount(place, knocks, size)
        made += made_here
        safe += np.bincount(place, knocks * is_safe, size)
        distinct = np.maximum(distinct, made_here)
    return np.stack([made, safe, distinct]).reshape(3, *shape)


def knock_grid(counts: Array, by: str, players: int | None, least: int) -> KnockGrid:
    """A row for each turn or number of players, and a column for each score. Blank rows and columns are trimmed."""
    if players:
        counts = counts * (np.arange(SEATS + 1) == players)[:, None, None]
    if by == "turn":
        counts = np.add.reduceat(counts.sum(axis=1), range(_LAST_TURN), axis=1)
        rows = [*map(str, range(1, _LAST_TURN)), f"{_LAST_TURN}+"]
    else:
        counts = counts.sum(axis=2)
        rows = [*map(str, range(SEATS + 1))]
    made, safe, distinct = np.add.reduceat(counts, [0, *range(_LOWEST_SCORE + 1, 32)], axis=2)
    columns = [f"≤{_LOWEST_SCORE}", *map(str, range(_LOWEST_SCORE + 1, 32))]
    filled_rows, filled_columns = np.nonzero(made >= least)
    if not len(filled_rows):
        return KnockGrid(np.zeros((0, 0)), np.zeros((0, 0)), [], [])
    down = slice(filled_rows.min(), filled_rows.max() + 1)
    across = slice(filled_columns.min(), filled_columns.max() + 1)
    percent_safe = np.where(made >= least, 100 * safe / np.maximum(made, 1), np.nan)
    return KnockGrid(percent_safe[down, across], distinct[down, across] < least, rows[down], columns[across])


def knock_safety(
    results: Results,
    ax: Axes | None = None,
    *,
    by: str = "turn",
    players: int | None = None,
    agent: str | None = None,
    least: int = LEAST_KNOCKS,
    where: Where = None,
) -> Axes:
    """The percentage of knocks that cost the knocker no life, with a column for each score.

    The rows are the knocker's own turns, or with `by="players"` the number of players still in. `players` keeps only
    the knocks made with that many still in, and `agent` only that agent's. A square with fewer than `least` knocks is
    left blank. One that has enough only because several cells may repeat the same knocks is marked with "~".
    """
    cells = select_cells(results, where)
    by = values.choice(by, "value of by", ("turn", "players"))
    labels = dict.fromkeys(label for cell in cells for label in cell.labels)
    if agent is not None and agent not in labels:
        raise unknown("agent", agent, labels)
    players = None if players is None else values.whole(players, "players", 2, max(cell.seats for cell in cells))
    least = values.whole(least, "least", 1, 10**12)
    safety, is_rough, rows, columns = knock_grid(count_knocks(cells, agent), by, players, least)
    ax = shapes.axes(ax, None)
    if not rows:
        return shapes.say_empty(ax, "Too few knocks to show")
    shapes.grid(
        ax,
        safety,
        rows,
        columns,
        colours=style.SEQUENTIAL,
        limits=(40, 100),
        spec=".0f",
        unit="Safe knocks, %",
        is_rough=is_rough,
    )
    ax.set(xlabel="Knocker’s score", ylabel="Knocker’s own turn" if by == "turn" else "Players still in")
    return ax


def ending_rows(cells: Sequence[Cell]) -> dict[str, Array]:
    """Hands by ending, with a row for each cell. Too many cells are pooled by one dimension, or else all together."""
    varying = varying_values(cells)
    names = list(varying)
    if len(cells) > MOST_BARS:
        few = [name for name in names if len(varying[name]) <= MOST_BARS]
        names = ["players"] if "players" in few else few[:1]
    rows: dict[str, Array] = {}
    for cell in cells:
        label = describe({name: cell.swept[name] for name in names}) or "All hands"
        rows[label] = rows.get(label, 0) + cell.counts.totals.endings
    return rows


def endings(results: Results, ax: Axes | None = None, *, where: Where = None) -> Axes:
    """How hands end: a bar for each ending, or for several cells a split bar for each."""
    rows = ending_rows(select_cells(results, where))
    shares = np.array([hands / hands.sum() for hands in rows.values()])
    ax = shapes.axes(ax, None, list(rows))
    colours = (style.BLUE, style.ORANGE, style.GREY, style.PINK)
    if len(rows) > 1:
        shapes.bars(ax, list(rows), shares, ENDING_NAMES, colours, ".0%")
        style.legend(ax)
    else:
        shapes.bars(ax, ENDING_NAMES, np.diag(shares[0]), ENDING_NAMES, colours, None)
        for row, share in enumerate(shares[0]):
            ax.text(share + 0.015, row, style.share(share), va="center", color=style.INK)
        ax.set_xlim(0, 1.2 * shares.max())
    ax.set_xlabel("Share of hands")
    return ax


def _lives_by_cause(cell: Cell, position: int) -> list[int]:
    tallies = cell.counts.totals.named()
    return [tallies[name][position] for name in CAUSES.values()]


def lives_lost(results: Results, ax: Axes | None = None, *, where: Where = None) -> Axes:
    """Lives lost a game by cause, for the first 20 rows of `win_rates`."""
    rows = ranked_players(results, select_cells(results, where))[:MOST_BARS]
    lost = []
    for row in rows:
        by_cell = [_lives_by_cause(cell, position) for cell, position in row.seats]
        lost.append(np.sum(by_cell, axis=0) / row.games)
    ax = shapes.axes(ax, None, [row.label for row in rows])
    colours = (style.BLUE, style.SKY, style.ORANGE, style.GREY)
    shapes.bars(ax, [row.label for row in rows], np.array(lost), CAUSE_NAMES, colours, ".2f")
    ax.set_xlabel("Lives lost in a game")
    style.legend(ax)
    return ax


def places(results: Results, ax: Axes | None = None, *, where: Where = None) -> Axes:
    """Shares of the finishing places, for the first 20 rows of `win_rates`."""
    rows = ranked_players(results, select_cells(results, where))[:MOST_BARS]
    shares = np.zeros((len(rows), max(cell.seats for row in rows for cell, _ in row.seats)))
    for share, row in zip(shares, rows, strict=True):
        for cell, position in row.seats:
            share[: cell.seats] += cell.counts.totals.places[position] / row.games
    colours = list(style.SEQUENTIAL(np.linspace(0.85, 0.1, shares.shape[1])))
    ax = shapes.axes(ax, None, [row.label for row in rows])
    shapes.bars(ax, [row.label for row in rows], shares, PLACE_NAMES, colours, ".0%")
    ax.set_xlabel("Share of games")
    style.legend(ax)
    return ax
