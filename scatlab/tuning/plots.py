"""Plots of a tuning: how the search went, and how much each parameter matters."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator

from scatlab.errors import unknown
from scatlab.lab.spec.value_lists import Value, text_of
from scatlab.pages import shapes, style
from scatlab.tuning.parameters import Range
from scatlab.tuning.trials import SEARCH_STAGES, Trial, gain_of

if TYPE_CHECKING:
    from scatlab.tuning.result import Tuning

_SERIES = {"survey": 0, "climb": 1, "probe": 2, "playoff": 6}  # colours that are easy to tell apart


def _range_of(tuning: Tuning, parameter: str) -> Range:
    if parameter not in tuning.parameters:
        raise unknown("parameter", parameter, tuning.parameters)
    return tuning.ranges[parameter]


def _place(span: Range, value: Value) -> float:
    """Where a value goes along an axis."""
    return float(value) if span.is_numeric else span.listed.index(value)


def _draw_trials(ax: Axes, tuning: Tuning, height: Callable[[Trial], float]) -> None:
    """A mark for each candidate of the search, in the order played."""
    games_so_far = 0
    marks: dict[str, list[tuple[int, float]]] = {}
    for played in tuning.rounds:
        if played.stage in SEARCH_STAGES:
            for trial in played.trials:
                games_so_far += trial.games
                marks.setdefault(played.stage, []).append((games_so_far, height(trial)))
    for stage, points in marks.items():
        look = style.series(_SERIES[stage])
        look.update(linestyle="none", markeredgewidth=0)
        ax.plot(*np.transpose(points), markersize=3.5, alpha=0.7, label=stage.capitalize(), **look)
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(EngFormatter(sep=""))
    ax.set(xlabel="Games played so far", xlim=(0, None))
    style.legend(ax)


def search_progress(tuning: Tuning, ax: Axes | None = None) -> Axes:
    """The win rate of every candidate that the search tried. The dashed line is the agent as it was given."""
    ax = shapes.axes(ax, "y")
    _draw_trials(ax, tuning, lambda trial: trial.win_rate)
    given, _ = tuning.test
    shapes.reference(ax, given.win_rate, vertical=False)
    style.percent(ax.yaxis)
    ax.set_ylabel("Win rate")
    return ax


def values_tried(tuning: Tuning, ax: Axes | None = None, *, parameter: str) -> Axes:
    """The values of one parameter that the search tried, in order. The dashed line is the tuned value."""
    span = _range_of(tuning, parameter)
    ax = shapes.axes(ax, "y")
    _draw_trials(
        ax, tuning, lambda trial: _place(span, trial.parameters[parameter]) if parameter in trial.parameters else np.nan
    )
    shapes.reference(ax, _place(span, tuning.parameters[parameter]), vertical=False)
    if span.is_numeric:
        ax.yaxis.set_major_locator(MaxNLocator(5, integer=span.kind == "whole"))
    else:
        ax.set_yticks(range(len(span.listed)), style.distinct([text_of(value) for value in span.listed]))
    ax.set_ylabel(style.plain(parameter))
    return ax


def parameter_scan(tuning: Tuning, ax: Axes | None = None, *, parameter: str) -> Axes:
    """The points gained or lost by changing one parameter of the tuned agent. A ring marks the tuned value."""
    span = _range_of(tuning, parameter)
    trials = tuning.scan(parameter)
    ax = shapes.axes(ax, "y")
    places = [_place(span, trial.parameters[parameter]) for trial in trials]
    gains, lows, highs = 100 * np.transpose([gain_of(trial) for trial in trials])
    ax.plot(places, gains, "o-" if span.is_numeric else "o", color=style.BLUE, markersize=4, linewidth=1)
    ax.vlines(places, lows, highs, color=style.BLUE, linewidth=1.5)
    tuned = _place(span, tuning.parameters[parameter])
    ax.plot(tuned, 0, "o", markersize=10, markerfacecolor="none", color=style.INK)
    shapes.reference(ax, 0, vertical=False)
    if span.is_numeric:
        ax.xaxis.set_major_locator(MaxNLocator(8, integer=span.kind == "whole"))
    else:
        shapes.name_columns(ax, [text_of(value) for value in span.listed])
    ax.margins(x=0.05 if span.is_numeric else 0.2, y=0.1)
    ax.set(xlabel=style.plain(parameter), ylabel="Points gained")
    return ax


def parameter_importance(tuning: Tuning, ax: Axes | None = None) -> Axes:
    """For each parameter, the points lost at the worst value in its scan. A filled dot is a clear loss."""
    importances = tuning.importances()
    names = [importance.parameter for importance in importances]
    losses = 100 * np.array([importance.loss for importance in importances])
    ax = shapes.axes(ax, "x", names)
    texts = [f"{loss:z.1f}".replace("-", "−") for loss in losses[:, 0]]
    shapes.dots(ax, names, losses, texts, [importance.loss.low > 0 for importance in importances])
    shapes.reference(ax, 0, vertical=True)
    ax.set_xlabel("Points lost at its worst value")
    return ax
