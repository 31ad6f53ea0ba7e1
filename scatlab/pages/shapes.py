"""The three kinds of picture that the plots are made of: dots with intervals, stacked bars, and a grid of colours."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import Colormap, Normalize, to_rgb
from matplotlib.ticker import MaxNLocator

from scatlab.engine.layout import Array
from scatlab.pages import style

MOST_NUMBERED_COLUMNS = 16
_MOST_NUMBERED_ROWS = 32
_MOST_VECTOR_CELLS = 600


def axes(ax: Axes | None, grid: str | None, rows: Sequence[str] = ()) -> Axes:
    """The user's Axes, or a new pyplot one with room for the labels `rows`, styled."""
    if ax is None:
        import matplotlib.pyplot as plt

        lines = max((style.plain(label).count("\n") + 1 for label in rows), default=0)
        height = 1.2 + (0.1 + 0.17 * lines) * min(len(rows), _MOST_NUMBERED_ROWS)
        ax = plt.subplots(figsize=(7, max(3.8, height)), layout="constrained")[1]
    return style.dress(ax, grid)


def say_empty(ax: Axes, message: str) -> Axes:
    ax.set(xticks=[], yticks=[])
    ax.text(0.5, 0.5, message, transform=ax.transAxes, ha="center", va="center", color=style.MUTED)
    return ax


def _name_rows(ax: Axes, labels: Sequence[str]) -> None:
    ax.set_yticks(range(len(labels)), style.distinct(labels))
    ax.set_ylim(len(labels) - 0.5, -0.5)


def _inches_wide(ax: Axes) -> float:
    return float(ax.bbox.width / ax.figure.dpi)


def _ink_on(colour: Any) -> str:
    luminance = np.dot(np.array(to_rgb(colour)) ** 2.2, (0.2126, 0.7152, 0.0722))
    return "black" if luminance > 0.2 else "white"


def dots(ax: Axes, labels: Sequence[str], estimates: Array, texts: Sequence[str], leading: Sequence[bool]) -> None:
    """A row for each label. `estimates` has the columns value, low and high. Leaders' dots are filled."""
    rows = np.arange(len(labels))
    values, lows, highs = estimates.T
    lead = np.array(leading)
    ax.hlines(rows, lows, highs, color=style.BLUE, linewidth=1.5)
    ax.plot([*lows, *highs], [*rows, *rows], "|", color=style.BLUE, markersize=10)
    for chosen, face in ((lead, style.BLUE), (~lead, "white")):
        ax.plot(values[chosen], rows[chosen], "o", color=style.BLUE, markerfacecolor=face, markersize=5)
    for row, text, bold in zip(rows, texts, leading, strict=True):
        weight = "bold" if bold else "normal"
        ax.text(1.02, float(row), text, transform=ax.get_yaxis_transform(), va="center", weight=weight, color=style.INK)
    _name_rows(ax, labels)
    ax.margins(x=0.08)


def reference(ax: Axes, value: float, *, vertical: bool) -> None:
    """A dashed line at par."""
    draw_line = ax.axvline if vertical else ax.axhline
    draw_line(value, color=style.MUTED, linewidth=1, linestyle=(0, (4, 3)), zorder=1.5)


def bars(
    ax: Axes, labels: Sequence[str], parts: Array, names: Sequence[str], colours: Sequence[Any], spec: str | None
) -> None:
    """A bar for each label, split into the columns of `parts`. Parts that are wide enough show their number."""
    ends = parts.cumsum(axis=1)
    longest = float(ends.max()) or 1.0
    for name, colour, widths, rights in zip(names, colours, parts.T, ends.T, strict=False):
        if not widths.any():
            continue
        boxes = []
        for row, (width, right) in enumerate(zip(widths, rights, strict=True)):
            left = right - width
            boxes.append([(left, row - 0.36), (right, row - 0.36), (right, row + 0.36), (left, row + 0.36)])
            text = format(width, spec) if spec else ""
            room = width / longest * _inches_wide(ax)
            if text and room > 0.085 * len(text) + 0.04:
                ax.text(right - width / 2, row, text, ha="center", va="center", size=8.5, color=_ink_on(colour))
        ax.add_collection(PolyCollection(boxes, facecolor=colour, edgecolor="white", linewidth=1, label=name), False)
    _name_rows(ax, labels)
    ax.set(xlim=(0, longest), xticks=[])


def _thinned(labels: Sequence[str], most: int) -> tuple[range, list[str]]:
    """The places of up to `most` evenly spaced labels, and those labels."""
    shown = range(0, len(labels), math.ceil(len(labels) / most))
    return shown, [labels[place] for place in shown]


def name_columns(ax: Axes, columns: Sequence[str]) -> None:
    """Labels the places 0, 1, … of the x axis, slanted if they would collide."""
    places, labels = _thinned(columns, MOST_NUMBERED_COLUMNS)
    if sum(len(label) + 1 for label in labels) * 0.078 <= _inches_wide(ax):
        ax.set_xticks(places, [style.plain(label, 60) for label in labels], size=8.5 if len(labels) > 12 else None)
    else:
        slanted = style.distinct(labels, 28, 1)
        ax.set_xticks(places, slanted, rotation=40, ha="right", rotation_mode="anchor")


def grid(
    ax: Axes,
    values: Array,
    rows: Sequence[str],
    columns: Sequence[str],
    *,
    colours: Colormap,
    limits: tuple[float, float],
    spec: str,
    unit: str,
    is_rough: Array | None = None,
) -> None:
    """A coloured cell for each value, the first row on top; NaN is left blank. A big grid gets a key, not numbers."""
    scale: dict[str, Any] = {"cmap": colours.with_extremes(bad=style.BLANK), "norm": Normalize(*limits)}
    picture: Any
    if values.size <= _MOST_VECTOR_CELLS:
        edges = (np.arange(count + 1) - 0.5 for count in (len(columns), len(rows)))
        picture = ax.pcolormesh(*edges, values, edgecolor="white", linewidth=0.8, **scale)
    else:
        picture = ax.imshow(values, aspect="auto", interpolation="none", **scale)
    if len(columns) <= MOST_NUMBERED_COLUMNS and len(rows) <= _MOST_NUMBERED_ROWS:
        longest = max(len(format(value, spec)) for value in values.flat)
        fills = picture.to_rgba(values)
        size = min(8.5, 110 * _inches_wide(ax) / len(columns) / longest)
        for row, column in np.argwhere(np.isfinite(values)):
            text = format(values[row, column], spec).replace("-", "−")
            look: dict[str, Any] = {"size": size, "color": _ink_on(fills[row, column])}
            if is_rough is not None and is_rough[row, column]:
                text = f"~{text}"
                look["size"] *= 0.8
            ax.text(column, row, text, ha="center", va="center", in_layout=False, **look)
    else:
        key = ax.figure.colorbar(picture, cax=ax.inset_axes((1.03, 0, 0.03, 1)), boundaries=np.linspace(*limits, 25))
        key.ax.spines[:].set_visible(False)
        key.ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.set_title(unit, loc="left", size=9.5, color=style.MUTED)
    name_columns(ax, columns)
    places, labels = _thinned(rows, _MOST_NUMBERED_ROWS)
    ax.set_yticks(places, style.distinct(labels))
    ax.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5))
