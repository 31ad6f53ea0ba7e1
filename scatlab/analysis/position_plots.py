"""The plots of one position: what each move is worth, and what the other players hold."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from scatlab.pages import shapes, style

if TYPE_CHECKING:
    from scatlab.analysis.whatif_result import WhatIf

_LEAST_CHANCE_SHOWN = 0.002


def move_values(result: "WhatIf", ax: Axes | None = None) -> Axes:
    """The chance of winning the game after each move. A filled dot cannot be told from the best move."""
    options = result.options
    labels = [result.in_words(move) for move in options["move"]]
    texts = [f"{option.value:.1%}\n{option.loses_life:.0%} lose a life" for option in options.itertuples()]
    ax = shapes.axes(ax, "x", labels)
    shapes.dots(ax, labels, options[["value", "low", "high"]].to_numpy(), texts, list(options["gap_low"] <= 0))
    style.percent(ax.xaxis)
    ax.set_xlabel("Chance of winning the game")
    return ax


def held_scores(result: "WhatIf", ax: Axes | None = None) -> Axes:
    """A row of bars for each other player: the chance that it holds each score now. A dashed line is your score."""
    scores = result.scores
    seats = list(scores["seat"].unique())
    ax = shapes.axes(ax, "x", [str(seat) for seat in seats])
    scale = 0.85 / scores["chance"].max()
    for row, seat in enumerate(seats):
        held = scores[(scores["seat"] == seat) & (scores["chance"] >= _LEAST_CHANCE_SHOWN)]
        colours = np.where(held["score"] < result.own_score, style.SKY, style.BLUE)
        ax.bar(held["score"], held["chance"] * scale, bottom=-row, color=colours)
        ax.axhline(-row, color=style.GREY, linewidth=0.8)
        likeliest = held.loc[held["chance"].idxmax()]
        top = likeliest["chance"] * scale - row
        ax.text(likeliest["score"], top, f"{likeliest['chance']:.0%}", ha="center", va="bottom", size=8)
    shapes.reference(ax, result.own_score, vertical=True)
    ax.set_yticks([0.3 - row for row in range(len(seats))], [f"Seat {seat}" for seat in seats])
    ax.set_ylim(1 - len(seats), 1.05)
    ax.xaxis.set_major_locator(MaxNLocator(10, integer=True))
    ax.set_xlabel(f"Score held now (pale bars are below your {result.own_score:g})")
    return ax


def whatif_figure(result: "WhatIf") -> Figure:
    """Both plots, side by side."""
    seats = result.scores["seat"].nunique()
    with style.page_look():
        figure = Figure((10, max(3.2, 1 + 0.6 * seats)), layout="constrained")
        left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0.08})
        move_values(result, left).set_title("Your moves")
        held_scores(result, right).set_title("The other players")
    return figure
