"""The look of every plot. Colours suit colour-blind readers, and a marker or a number always backs them up."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os.path import commonprefix
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import FuncFormatter, MaxNLocator

INK = "#1c2530"
MUTED = "#56616e"
GRID = "#e1e5ea"
BLANK = "#f3f4f6"
# Okabe and Ito's palette, with a darker yellow that shows on white, and two of Paul Tol's for nine seats.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7", "#222222", "#999933", "#882255")
BLUE = COLOURS[0]
ORANGE = COLOURS[1]
RED = COLOURS[3]
SKY = COLOURS[4]
PINK = COLOURS[5]
GREY = "#9aa4af"
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">")
DASHES = ("-", "--", ":", "-.")
SEQUENTIAL = LinearSegmentedColormap.from_list("scatlab", ["#fff7d6", "#9fd3c0", "#3b9bc2", "#1b5a9e", "#10265c"])
DIVERGING = LinearSegmentedColormap.from_list("scatlab-par", ["#a84300", "#f0b36b", "#f7f7f7", "#85bcdf", "#08519c"])

_PAGE_SETTINGS: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9.5,
    "text.color": INK,
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "axes.labelcolor": MUTED,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # a fixed place saves measuring every label
    "image.cmap": "cividis",
    "legend.frameon": False,
    "lines.markersize": 4.5,
    "svg.fonttype": "none",  # text stays text: small, quick and sharp
    "svg.hashsalt": "scatlab",  # ids are otherwise random, and the same results must give the same bytes
}


@contextmanager
def page_look() -> Iterator[None]:
    """Within it matplotlib ignores the user's settings, which are back in place afterwards."""
    with matplotlib.style.context(["default", _PAGE_SETTINGS]):
        yield


def dress(ax: Axes, grid: str | None = "y") -> Axes:
    """Styles one Axes and nothing else. `grid` is "x", "y", "both" or None."""
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.spines["bottom"].set(color=GREY, visible=grid is not None)
    ax.tick_params(length=0, pad=5, labelcolor=INK)
    ax.set_axisbelow(True)
    for name, axis in (("x", ax.xaxis), ("y", ax.yaxis)):
        axis.grid(**{"color": GRID, "linewidth": 0.8} if grid in (name, "both") else {"visible": False})
    return ax


def series(index: int) -> dict[str, Any]:
    """The colour, marker and dashes of a plot's line number `index`."""
    lap, place = divmod(index, len(COLOURS))
    return {"color": COLOURS[place], "marker": MARKERS[place], "linestyle": DASHES[lap % len(DASHES)]}


def percent(axis: Axis, ticks: int = 5) -> None:
    """Shows shares as percentages."""
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda share, _: f"{round(100 * share, 6) + 0:g}%".replace("-", "−")))


def legend(ax: Axes, title: str | None = None, columns: int | None = None) -> None:
    """A key above the plot, where it hides no data, in as many columns as fit."""
    handles, labels = ax.get_legend_handles_labels()
    room = ax.bbox.width / ax.figure.dpi + 0.3
    widths = [0.36 + 0.072 * len(label) for label in labels]
    fitting = len(labels) if sum(widths) <= room else max(1, int(room / max(widths)))
    rows = math.ceil(len(labels) / fitting)
    columns = columns or math.ceil(len(labels) / rows)
    # matplotlib fills columns first, but people read rows.
    order = sorted(range(len(labels)), key=lambda place: place % columns)
    ax.legend(
        [handles[place] for place in order],
        [labels[place] for place in order],
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=columns,
        title=title,
        frameon=False,
        alignment="left",
        borderaxespad=0.1,
        columnspacing=1,
        handlelength=1.2,
        handletextpad=0.4,
        labelspacing=0.3,
    )


def share(value: float) -> str:
    """A percentage that shows a rare event as rare, and not as none."""
    if value == 0:
        return "0%"
    if value < 0.0001:
        return "<0.01%"
    return f"{value:.2%}" if value < 0.01 else f"{value:.1%}"


def plain(text: object, width: int = 24, lines: int = 3) -> str:
    """A user's text as a label: wrapped, shortened in the middle if need be, and never read as mathtext."""
    printable = "".join(letter if letter.isprintable() else " " for letter in str(text))
    # Agents have no spaces to break at, so a break may follow their punctuation.
    wrapped = [""]
    for piece in re.findall(r"[^ :,/]*[ :,/]?", printable):
        for part in textwrap.wrap(piece, width, drop_whitespace=False, break_on_hyphens=False):
            if wrapped[-1] and len(wrapped[-1] + part.rstrip()) > width:
                wrapped.append("")
            wrapped[-1] += part
    if len(wrapped) > lines:
        wrapped = [*wrapped[: lines - 1], "…" + printable[1 - width :]]
    label = "\n".join(line.strip() for line in wrapped).replace("$", r"\$")
    # A legend leaves out labels that start with an underscore.
    return f" {label}" if label.startswith("_") else label


def distinct(texts: Sequence[str], width: int = 24, lines: int = 3) -> list[str]:
    """`plain` for each. Texts that would be shortened alike show where they differ instead."""
    labels = [plain(text, width, lines) for text in texts]
    for label in set(labels):
        alike = [place for place, other in enumerate(labels) if other == label]
        if len({texts[place] for place in alike}) > 1:
            shared_start = commonprefix([texts[place] for place in alike])  # noqa: RUF071
            start = max(0, len(shared_start) - width // 2)
            for place in alike:
                labels[place] = plain(f"…{texts[place][start : start + width - 2]}…", width, lines)
    return labels
