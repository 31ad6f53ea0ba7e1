"""Plots of a round robin. If it swept rules or players, `where` picks the conditions."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from scatlab.lab.report.selection import Where, select_league
from scatlab.pages import shapes, style

if TYPE_CHECKING:
    from scatlab.lab.results import Results

_LONGEST_COLUMN_NAME = 7  # letters; agents with longer names are numbered instead


def ratings(results: Results, ax: Axes | None = None, *, where: Where = None) -> Axes:
    """Ratings with 95% intervals. A filled dot marks the best, and any agent that cannot be told from it."""
    league = select_league(results, where)
    estimates, best, tied = league.ratings
    order = league.ranked
    ax = shapes.axes(ax, "x", league.agents)
    texts = [f"{rating:+z.0f}".replace("-", "−") for rating in estimates[order, 0]]
    leading = [agent in (best, *tied) for agent in order]
    shapes.dots(ax, [league.agents[agent] for agent in order], estimates[order], texts, leading)
    shapes.reference(ax, 0, vertical=True)
    ax.locator_params("x", nbins=5)
    ax.set_xlabel("Rating (Elo; 0 is average)")
    return ax


def head_to_head(results: Results, ax: Axes | None = None, *, where: Where = None) -> Axes:
    """The percentage of their games that the row's agent won against the column's, the highest rated first."""
    league = select_league(results, where)
    order = league.ranked
    shares = 100 * league.head_to_head[np.ix_(order, order)][..., 0]
    rows = [league.agents[n] for n in order]
    columns = rows
    if max(map(len, rows)) > _LONGEST_COLUMN_NAME:
        columns = [str(rank) for rank in range(1, len(rows) + 1)]
        rows = [f"{label} ({rank})" for rank, label in zip(columns, rows, strict=True)]
    # Where numbers show, the colours need not reach a hopeless agent, who would wash out all the close pairs.
    widest = 20 if len(rows) <= shapes.MOST_NUMBERED_COLUMNS else 50
    reach = float(np.clip(np.nan_to_num(abs(shares - 50)).max(), 2, widest))
    ax = shapes.axes(ax, None, rows)
    limits = (50 - reach, 50 + reach)
    shapes.grid(ax, shares, rows, columns, colours=style.DIVERGING, limits=limits, spec=".1f", unit="Games won, %")
    ax.set_xlabel("Opponent")
    return ax


def population(results: Results, ax: Axes | None = None, *, where: Where = None) -> Axes:
    """Each agent's share of a population under replicator dynamics. Past nine agents, the least common are grey."""
    league = select_league(results, where)
    ax = shapes.axes(ax, "y")
    shares = league.population
    labels = style.distinct(league.agents, 44, 1)
    # Once the mix has settled, later generations would only squeeze the story to the left.
    moving = np.flatnonzero(abs(shares - shares[-1]).max(axis=1) > 0.003)
    if len(moving):
        shares = shares[: max(10, moving[-1] + 2)]
    # A hundred generations are enough to draw, most of them early ones, where the shares change fastest.
    shown = np.unique(np.linspace(0, 1, 100) ** 2 * (len(shares) - 1) // 1).astype(int)
    for index, agent in enumerate(np.argsort(-shares.mean(axis=0), kind="stable")):
        if index < len(style.COLOURS):
            ax.plot(
                shown, shares[shown, agent], label=labels[agent], markevery=(0.02 * index, 0.2), **style.series(index)
            )
        else:
            ax.plot(shown, shares[shown, agent], color=style.GREY, linewidth=0.7, zorder=1)
    style.percent(ax.yaxis)
    ax.set(xlabel="Generation", ylabel="Share of the population", ylim=(-0.03, 1.03))
    style.legend(ax)
    return ax
