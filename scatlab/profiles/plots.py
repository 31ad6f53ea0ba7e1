"""The pictures of a profile. Each takes a Profile and an optional Axes, and returns the Axes."""

from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.axes import Axes

from scatlab.errors import unknown
from scatlab.pages import shapes, style
from scatlab.profiles.habits import EVERYONE, MOST_GAIN

if TYPE_CHECKING:
    from scatlab.profiles.profiling import Profile

FEWEST_CHOICES = 5  # a share of fewer is not drawn
_LOWEST_SCORE = 12


def _rows(profile: "Profile", table: pd.DataFrame, name: str | None) -> pd.DataFrame:
    names = profile.players["name"].tolist()
    if name is not None and name not in names:
        raise unknown("player", name, names)
    return table[table["name"] == (name or EVERYONE)] if len(table) else table


def _beside_hint(ax: Axes | None, rows: pd.DataFrame, x: str, name: str | None, labels: dict[str, str]) -> Axes:
    ax = shapes.axes(ax, "y")
    if len(rows):
        rows = rows[rows["choices"] >= FEWEST_CHOICES]
    if rows.empty:
        return shapes.say_empty(ax, "Too few moves to show")
    own = style.plain(name or EVERYONE, lines=1)
    ax.fill_between(rows[x], rows["low"], rows["high"], color=style.BLUE, alpha=0.2, linewidth=0)
    # matplotlib leaves a label that starts with an underscore out of the key.
    ax.plot(rows[x], rows["share"], label=f" {own}", **style.series(0))
    ax.plot(rows[x], rows["hint"], label="The Hint", **style.series(1))
    ax.set(ylim=(-0.03, 1.03), **labels)
    ax.locator_params(axis="x", integer=True)
    style.percent(ax.yaxis)
    style.legend(ax)
    return ax


def knock_habit(profile: "Profile", ax: Axes | None = None, *, name: str | None = None) -> Axes:
    """How often a player knocks with each score, beside the Hint in the same positions. With no `name`, the crowd."""
    rows = _rows(profile, profile.knocks, name)
    if len(rows):
        rows = rows[rows["score"] >= _LOWEST_SCORE]
    return _beside_hint(ax, rows, "score", name, {"xlabel": "Score", "ylabel": "Knocks"})


def take_habit(profile: "Profile", ax: Axes | None = None, *, name: str | None = None) -> Axes:
    """How often a player takes the top discard for each gain, beside the Hint. With no `name`, the crowd."""
    labels = {
        "xlabel": f"Points that the top discard would add (the last is {MOST_GAIN} or more)",
        "ylabel": "Takes it",
    }
    return _beside_hint(ax, _rows(profile, profile.takes, name), "gain", name, labels)


def mistake_costs(profile: "Profile", ax: Axes | None = None, *, name: str | None = None) -> Axes:
    """What each kind of mistake costs a player in a hand. With no `name`, the crowd."""
    rows = _rows(profile, profile.mistakes, name).sort_values("cost", ascending=False)
    labels = rows["mistake"].tolist()
    ax = shapes.axes(ax, "x", labels)
    texts = [f"{cost:.2f}" for cost in rows["cost"]]
    costliest = [row == 0 for row in range(len(rows))]
    shapes.dots(ax, labels, rows[["cost", "low", "high"]].to_numpy(), texts, costliest)
    ax.set_xlabel("Points of the chance of winning lost in a hand")
    return ax
