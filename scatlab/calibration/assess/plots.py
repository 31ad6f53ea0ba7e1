"""The pictures of a calibration report. Each takes an Assessment and an optional Axes, and returns the Axes."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from scatlab.pages import shapes, style

if TYPE_CHECKING:
    from scatlab.calibration.assess.assessment import Assessment

WELL_FILLED = 500  # positions in a bin
FEWEST_CHANCES = 20  # turns in a square of a knock chart
_SCORES = range(30, 14, -1)
_TURNS = range(1, 8)


def learning_curve(assessment: "Assessment", ax: Axes | None = None) -> Axes:
    """The win rate as training went on, against the opponents of the latest calibration."""
    ax = shapes.axes(ax, "y")
    trained = assessment.curve[assessment.curve["positions"] > 0]
    if trained.empty:
        return shapes.say_empty(ax, "No training was recorded")
    curve = trained[trained["against"] == trained["against"].iloc[-1]]
    millions = curve["positions"] / 1e6
    ax.fill_between(millions, curve["low"], curve["high"], color=style.BLUE, alpha=0.2, linewidth=0)
    ax.plot(millions, curve["win_rate"], **style.series(0))
    ax.set(xlabel="Millions of positions learnt from", ylabel="Win rate")
    style.percent(ax.yaxis)
    return ax


def field_strength(assessment: "Assessment", ax: Axes | None = None) -> Axes:
    """The win rate against a field of each built-in agent, in points above par."""
    fields = assessment.fields.assign(edge=lambda rows: 100 * (rows["win_rate"] - rows["par"]))
    edges = fields.pivot_table("edge", "field", "players", sort=False)
    ax = shapes.axes(ax, None, list(edges.index))
    most = float(fields["edge"].abs().quantile(0.85)) or 1.0
    rows = list(edges.index)
    columns = [str(players) for players in edges.columns]
    shapes.grid(
        ax,
        edges.to_numpy(),
        rows,
        columns,
        colours=style.DIVERGING,
        limits=(-most, most),
        spec="+.1f",
        unit="Points above par",
    )
    ax.set_xlabel("Players")
    return ax


def _against_the_diagonal(ax: Axes | None, bins: pd.DataFrame, said: str, found: str) -> Axes:
    ax = shapes.axes(ax, "both")
    bins = bins[bins["positions"] >= WELL_FILLED]
    if bins.empty:
        return shapes.say_empty(ax, "Too few positions")
    ax.axline((0, 0), slope=1, color=style.MUTED, linewidth=1, linestyle=(0, (4, 3)))
    ax.vlines(bins["said"], bins["low"], bins["high"], color=style.BLUE)
    ax.plot(bins["said"], bins["found"], "o", color=style.BLUE)
    ax.set(xlabel=said, ylabel=found)
    style.percent(ax.xaxis)
    style.percent(ax.yaxis)
    return ax


def reliability(assessment: "Assessment", ax: Axes | None = None) -> Axes:
    """The chances that the Hint gives, against the games that it then won."""
    return _against_the_diagonal(ax, assessment.chances, "Chance of winning, as the Hint gives it", "Games won")


def move_costs(assessment: "Assessment", ax: Axes | None = None) -> Axes:
    """What the Hint says that a worse move costs, against paired rollouts."""
    return _against_the_diagonal(ax, assessment.gaps, "Cost of a worse move, as the Hint gives it", "Cost in rollouts")


def knock_reliability(assessment: "Assessment", ax: Axes | None = None) -> Axes:
    """The safety of a knock as the Hint gives it, against rollouts."""
    return _against_the_diagonal(
        ax, assessment.knock_safety, "Safety of a knock, as the Hint gives it", "Knocks that were safe"
    )


def risk_reliability(assessment: "Assessment", ax: Axes | None = None) -> Axes:
    """The chance of losing a life that the Hint gives each move, against rollouts at every size of table."""
    if assessment.risks.empty:
        return shapes.say_empty(shapes.axes(ax, "both"), "An older model gives no risks")
    return _against_the_diagonal(ax, assessment.risks, "Risk of a move, as the Hint gives it", "Lost a life")


def knock_chart(assessment: "Assessment", ax: Axes | None = None, *, players: int = 4) -> Axes:
    """How often the Hint knocks when it may, by score and own turn."""
    ax = shapes.axes(ax, None)
    knocks = assessment.knocks
    knocks = knocks[(knocks["players"] == players) & (knocks["chances"] >= FEWEST_CHANCES)]
    rates = knocks.pivot(index="score", columns="turn", values="knock_rate").reindex(index=_SCORES, columns=_TURNS)
    rows = list(map(str, _SCORES))
    columns = list(map(str, _TURNS))
    shapes.grid(
        ax,
        100 * rates.to_numpy(float),
        rows,
        columns,
        colours=style.SEQUENTIAL,
        limits=(0, 100),
        spec=".0f",
        unit="% of turns on which it knocks",
    )
    ax.set(xlabel="Own turn", ylabel="Score")
    return ax


def _in_points(ax: Axes | None, rows: pd.DataFrame, label: str, value: str, unit: str) -> Axes:
    ax = shapes.axes(ax, "x", list(rows[label]))
    points = 100 * rows[[value, "low", "high"]].to_numpy()
    texts = [f"{mean:+.1f}".replace("-", "−") for mean in points[:, 0]]
    shapes.dots(ax, list(rows[label]), points, texts, list(np.sign(points[:, 1]) == np.sign(points[:, 2])))
    shapes.reference(ax, 0, vertical=True)
    ax.set_xlabel(unit)
    return ax


def departures(assessment: "Assessment", ax: Axes | None = None) -> Axes:
    """What each of the Hint's departures from the Tips gains."""
    return _in_points(ax, assessment.departures, "departure", "gain", "Points of win rate gained")


def input_worths(assessment: "Assessment", ax: Axes | None = None) -> Axes:
    """What the Hint loses without each group of its inputs."""
    return _in_points(ax, assessment.inputs, "inputs", "worth", "Points of win rate lost without them")
