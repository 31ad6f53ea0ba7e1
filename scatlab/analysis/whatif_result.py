"""What `whatif` found, as DataFrames and as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from scatlab.engine.layout import Array
from scatlab.game.cards import DECK, SUIT_NAMES, VALUES
from scatlab.game.position import Position
from scatlab.game.records import write_position
from scatlab.hint.advice.phrases import move_in_words
from scatlab.search.questions import HANDS, hand_points

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Option(NamedTuple):
    move: str
    value: float  # the chance of winning the game
    low: float
    high: float
    gap: float  # how far below the best move, on the same deals
    gap_low: float
    gap_high: float
    loses_life: float  # the chance of losing at least one life in this hand


def _frame(rows: Sequence[Any]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows)


def _best_suits() -> Array:
    """The suit in which each of HANDS has the highest total."""
    values = np.array(VALUES)[HANDS // 4]
    return np.asarray(np.argmax([(values * (suit == HANDS % 4)).sum(axis=1) for suit in range(4)], axis=0))


@dataclass(frozen=True, repr=False, eq=False)
class WhatIf:
    """The result of `scatlab.whatif`."""

    _position: Position
    _options: Sequence[Option]  # best first
    _holdings: Mapping[int, Array]  # by other seat, the chance of each of HANDS
    _: KW_ONLY
    labels: list[str]  # the agent in each seat
    rollouts: int  # for each move
    games: int  # played on from the end of the hand; 0 where none was needed
    seed: int
    assumed: list[str]
    notes: list[str]

    @property
    def move(self) -> str:
        """The best move."""
        return self._options[0].move

    @property
    def position(self) -> dict[str, Any]:
        return write_position(self._position)

    @property
    def options(self) -> "pd.DataFrame":
        """A row for each legal move, best first."""
        return _frame(self._options)

    @property
    def seats(self) -> "pd.DataFrame":
        """A row for each other player: its `mean_score`, and the chance that each suit is its best.

        `below_you` is the chance that its score is now lower than that of your three cards.
        """
        rows = [
            {
                "seat": seat,
                "agent": self.labels[seat],
                "mean_score": self._mean_score(seat),
                "below_you": sum(chance for score, chance in self._scores(seat).items() if score < self.own_score),
                **self._suits(seat),
            }
            for seat in self._holdings
        ]
        return _frame(rows)

    @property
    def scores(self) -> "pd.DataFrame":
        """The `chance` that each other `seat` holds each `score` now."""
        return _frame(
            [
                {"seat": seat, "score": score, "chance": chance}
                for seat in self._holdings
                for score, chance in self._scores(seat).items()
            ]
        )

    @property
    def cards(self) -> "pd.DataFrame":
        """The `chance` that each other `seat` holds each `card` now."""
        return _frame(
            [
                {"seat": seat, "card": str(card), "chance": chance}
                for seat in self._holdings
                for card, chance in zip(DECK, self._cards(seat), strict=True)
            ]
        )

    @property
    def own_score(self) -> float:
        return self._position.score

    def in_words(self, move: str) -> str:
        """A move as people say it, such as "Take 9♠"."""
        return move_in_words(move, self._position.pile[-1])

    def plot(self) -> "Figure":
        """The moves beside the other players' scores."""
        from scatlab.analysis.position_plots import whatif_figure

        return whatif_figure(self)

    def as_dict(self) -> dict[str, Any]:
        options = [
            {
                "move": option.move,
                "value": option.value,
                "ci95": [option.low, option.high],
                "gap": option.gap,
                "gap_ci95": [option.gap_low, option.gap_high],
                "loses_life": option.loses_life,
            }
            for option in self._options
        ]
        seats = [
            {
                "seat": seat,
                "agent": self.labels[seat],
                "mean_score": round(self._mean_score(seat), 3),
                "scores": {f"{score:g}": round(chance, 6) for score, chance in self._scores(seat).items()},
                "suits": {suit: round(chance, 6) for suit, chance in self._suits(seat).items()},
            }
            for seat in self._holdings
        ]
        return {
            "options": options,
            "seats": seats,
            "me": self.labels[self._position.seat],
            "rollouts": self.rollouts,
            "games": self.games,
            "seed": self.seed,
            "assumed": self.assumed,
            "notes": self.notes,
            "position": self.position,
        }

    def _scores(self, seat: int) -> dict[float, float]:
        chances = np.bincount(hand_points(self._position.rules.trips), self._holdings[seat])
        return {points / 2: chance for points, chance in enumerate(chances.tolist()) if chance}

    def _mean_score(self, seat: int) -> float:
        return sum(score * chance for score, chance in self._scores(seat).items())

    def _suits(self, seat: int) -> dict[str, float]:
        chances = np.bincount(_best_suits(), self._holdings[seat], len(SUIT_NAMES))
        return dict(zip(SUIT_NAMES, chances.tolist(), strict=True))

    def _cards(self, seat: int) -> Array:
        return np.bincount(HANDS.ravel(), self._holdings[seat].repeat(3), len(DECK))

    def __repr__(self) -> str:
        return f"{self.options.round(4).to_string(index=False)}\n\n{self.seats.round(2).to_string(index=False)}"
