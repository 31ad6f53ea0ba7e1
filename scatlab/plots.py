"""Every plot of the reports. Each takes `Results` and an optional matplotlib Axes, and returns the Axes.

Without an Axes it opens a new pyplot figure. `where` narrows the cells: a cell's number, or swept values such as
`{"players": 4}`.
"""

from scatlab.report.league_plots import head_to_head, population, ratings
from scatlab.report.play_plots import endings, knock_safety, lives_lost, places
from scatlab.report.rate_plots import heat_map, seat_effect, sweep_curves, win_rates

__all__ = [
    "endings",
    "head_to_head",
    "heat_map",
    "knock_safety",
    "lives_lost",
    "places",
    "population",
    "ratings",
    "seat_effect",
    "sweep_curves",
    "win_rates",
]
