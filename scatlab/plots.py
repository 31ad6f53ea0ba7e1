"""Every plot of the reports. Each takes a result and an optional matplotlib Axes, and returns the Axes.

Without an Axes it opens a new pyplot figure. Most plots take `Results`, and also `where`, which picks the cells to draw
by number or by swept values such as `{"players": 4}`. The others take a `Tuning`, an `Assessment`, a `Profile`
or a `WhatIf`.
"""

from scatlab.analysis.position_plots import held_scores, move_values
from scatlab.analysis.review_chart import win_chances
from scatlab.calibration.assess.plots import (
    departures,
    field_strength,
    input_worths,
    knock_chart,
    knock_reliability,
    learning_curve,
    move_costs,
    reliability,
    risk_reliability,
)
from scatlab.lab.report.league_plots import head_to_head, population, ratings
from scatlab.lab.report.play_plots import endings, knock_safety, lives_lost, places
from scatlab.lab.report.rate_plots import cell_values, heat_map, seat_effect, sweep_curves, win_rates
from scatlab.profiles.plots import knock_habit, mistake_costs, take_habit
from scatlab.tuning.plots import parameter_importance, parameter_scan, search_progress, values_tried

__all__ = [
    "cell_values",
    "departures",
    "endings",
    "field_strength",
    "head_to_head",
    "heat_map",
    "held_scores",
    "input_worths",
    "knock_chart",
    "knock_habit",
    "knock_reliability",
    "knock_safety",
    "learning_curve",
    "lives_lost",
    "mistake_costs",
    "move_costs",
    "move_values",
    "parameter_importance",
    "parameter_scan",
    "places",
    "population",
    "ratings",
    "reliability",
    "risk_reliability",
    "search_progress",
    "seat_effect",
    "sweep_curves",
    "take_habit",
    "values_tried",
    "win_chances",
    "win_rates",
]
