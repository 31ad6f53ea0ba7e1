"""Every plot of the reports. Each takes `Results` and an optional matplotlib Axes, and returns the Axes.

Without an Axes it opens a new pyplot figure. `where` narrows the cells: a cell's number, or swept values such as
`{"players": 4}`. The plots of a calibration take an `Assessment` in place of `Results`, and those of players’
habits take a `Profile`.
`win_chances` takes the rows of a review.
"""

from scatlab.calibration.assess.plots import (
    departures,
    field_strength,
    input_worths,
    knock_chart,
    knock_reliability,
    learning_curve,
    move_costs,
    reliability,
)
from scatlab.calibration.profile.plots import knock_habit, mistake_costs, take_habit
from scatlab.report.league_plots import head_to_head, population, ratings
from scatlab.report.play_plots import endings, knock_safety, lives_lost, places
from scatlab.report.rate_plots import heat_map, seat_effect, sweep_curves, win_rates
from scatlab.studies.review_chart import win_chances

__all__ = [
    "departures",
    "endings",
    "field_strength",
    "head_to_head",
    "heat_map",
    "input_worths",
    "knock_chart",
    "knock_habit",
    "knock_reliability",
    "knock_safety",
    "learning_curve",
    "lives_lost",
    "mistake_costs",
    "move_costs",
    "places",
    "population",
    "ratings",
    "reliability",
    "seat_effect",
    "sweep_curves",
    "take_habit",
    "win_chances",
    "win_rates",
]
