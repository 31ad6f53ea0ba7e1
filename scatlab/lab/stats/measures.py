"""Each measured column of `Results.summary` and `Results.tables`, as a figure of a cell with its interval."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from scatlab import values
from scatlab.engine.tallies import ENDINGS, KNOCK_OUTCOMES
from scatlab.lab.play.cells import Cell, knock_shape
from scatlab.stats import Z95, Estimate, pairwise_z, share


class Measure(NamedTuple):
    column: str
    heading: str
    spec: str  # how it is written
    of: Callable[[Cell], Estimate]  # an agent's figure is the subject's

    @property
    def is_share(self) -> bool:
        return self.spec.endswith("%")


def _mean(total: float, squares: float, count: int) -> Estimate:
    """Games that were stored without their squares give no interval."""
    mean = total / count
    # One imagined step from the mean keeps the interval open where all have been alike so far.
    variance = (squares - total * mean + 1) / max(1, count - 1)
    return Estimate.around(mean, math.sqrt(variance / count), max(1, count - 1))


def _tally(cell: Cell, name: str) -> float:
    return float(np.ravel(cell.counts.totals.named().get(name, math.nan))[0])


def _events(count: float, chances: int, clump: int) -> Estimate:
    """How often something happens, if its count has a variance of at most `clump` times its mean."""
    centre = count + clump * Z95**2 / 2
    half = Z95 * math.sqrt(clump * count + (clump * Z95) ** 2 / 4)
    low = centre - half if count else 0.0
    return Estimate(count / chances, low / chances, (centre + half) / chances)


def _in_a_game(count: Callable[[Cell], float], cell: Cell) -> Estimate:
    return _events(count(cell), cell.counts.games, clump=max(2, cell.rules.knock_penalty))


def _tallied_in_a_game(name: str) -> Callable[[Cell], Estimate]:
    return partial(_in_a_game, partial(_tally, name=name))


def _knocks_in_a_game(*outcomes: str) -> Callable[[Cell], Estimate]:
    def count(cell: Cell) -> float:
        position, *_, outcome = np.unravel_index(cell.counts.knock_places, knock_shape(cell.seats))
        is_wanted = (position == 0) & np.isin(outcome, [KNOCK_OUTCOMES.index(name) for name in outcomes])
        return float(cell.counts.knock_counts[is_wanted].sum())

    return partial(_in_a_game, count)


def _mean_place(cell: Cell) -> Estimate:
    games = cell.counts.totals.places[0]
    places = np.arange(1, cell.seats + 1)
    return _mean(games @ places, games @ places**2, cell.counts.games).within(1, cell.seats)


def _hands_per_game(cell: Cell) -> Estimate:
    return _mean(cell.counts.totals.hands, _tally(cell, "hands_squared"), cell.counts.games)


def _turns_per_hand(cell: Cell) -> Estimate:
    return _mean(_tally(cell, "turns"), _tally(cell, "turns_squared"), cell.counts.totals.hands)


def _ending_rate(ending: str, cell: Cell) -> Estimate:
    return share(cell.counts.totals.endings[ENDINGS.index(ending)], cell.counts.totals.hands)


def _knock_rate(cell: Cell) -> Estimate:
    return share(cell.counts.knock_counts.sum(), cell.counts.totals.hands)


def _double_loss_rate(cell: Cell) -> Estimate:
    return share(_tally(cell, "double_losses"), cell.counts.totals.hands)


def _reshuffles_per_hand(cell: Cell) -> Estimate:
    smallest_stock = 51 - 3 * cell.seats
    most = math.ceil(cell.rules.turn_limit / smallest_stock)
    return _events(_tally(cell, "reshuffles"), cell.counts.totals.hands, clump=most)


WIN_RATE = Measure("win_rate", "Win rate", ".2%", lambda cell: cell.counts.win_rate())
MEASURES = {
    measure.column: measure
    for measure in (
        WIN_RATE,
        Measure("mean_place", "Average place", ".3f", _mean_place),
        Measure("lost_lowest", "Lives lost to another’s knock in a game", ".3f", _tallied_in_a_game("lost_lowest")),
        Measure("lost_knocking", "Lives lost to own knocks in a game", ".3f", _tallied_in_a_game("lost_knocking")),
        Measure("lost_to_31", "Lives lost to a 31 in a game", ".3f", _tallied_in_a_game("lost_to_31")),
        Measure("lost_no_knock", "Lives lost with no knock in a game", ".3f", _tallied_in_a_game("lost_no_knock")),
        Measure("thirty_ones", "31s in a game", ".3f", _tallied_in_a_game("thirty_ones")),
        Measure("knocks", "Knocks in a game", ".3f", _knocks_in_a_game(*KNOCK_OUTCOMES)),
        Measure("knocks_safe", "Safe knocks in a game", ".3f", _knocks_in_a_game("safe")),
        Measure("knocks_tied", "Knocks that tie for lowest in a game", ".3f", _knocks_in_a_game("tied")),
        Measure("knocks_lowest", "Knocks that are lowest in a game", ".3f", _knocks_in_a_game("lowest")),
        Measure("knocks_thirty_one", "Knocks beaten by a 31 in a game", ".3f", _knocks_in_a_game("thirty_one")),
        Measure("hands_per_game", "Hands a game", ".2f", _hands_per_game),
        Measure("turns_per_hand", "Turns a hand", ".2f", _turns_per_hand),
        Measure("thirty_one_rate", "Hands ended by 31", ".2%", partial(_ending_rate, "thirty_one")),
        Measure("knock_rate", "Hands with a knock", ".2%", _knock_rate),
        Measure("double_loss_rate", "Hands in which the knocker loses two", ".2%", _double_loss_rate),
        Measure("turn_limit_rate", "Hands that reach the turn limit", ".2%", partial(_ending_rate, "turn_limit")),
        Measure("reshuffles_per_hand", "Reshuffles a hand", ".3f", _reshuffles_per_hand),
    )
}
# Among equal players, these are what house rules change.
OF_THE_GAME = tuple(MEASURES[column] for column in ("hands_per_game", "turns_per_hand", "thirty_one_rate"))
_TOTALS = {"wins": "win_rate", "hands": "hands_per_game"}


def measure_of(column: str) -> Measure:
    """A column of counts, such as `knocks`, is measured as a number in a game."""
    return MEASURES[values.choice(_TOTALS.get(column, column), "column", list(MEASURES))]


def may_be_alike(estimates: Sequence[Estimate]) -> bool:
    """Whether chance could explain the whole spread. They are taken as independent, which is cautious."""
    lowest = min(estimates)
    highest = max(estimates)
    error = math.hypot(lowest.margin, highest.margin) / Z95
    return highest.value - lowest.value <= pairwise_z(len(estimates)) * error
