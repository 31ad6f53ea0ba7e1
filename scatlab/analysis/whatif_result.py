"""What `whatif` found, as DataFrames and as JSON."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from scatlab.engine.layout import Array
from scatlab.game.cards import DECK, SUIT_NAMES, VALUES, symbols
from scatlab.game.position import Position
from scatlab.game.records import write_position
from scatlab.hint.advice.phrases import move_in_words
from scatlab.pages.content import Block, TextTable, with_interval
from scatlab.pages.result import StudyResult, frame_of
from scatlab.search.questions import HANDS, hand_points
from scatlab.stats import Estimate

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_LIKELY_CARDS = 3


class Option(NamedTuple):
    move: str
    value: float  # the chance of winning the game
    low: float
    high: float
    gap: float  # how far below the best move, on the same deals
    gap_low: float
    gap_high: float
    loses_life: float  # the chance of losing at least one life in this hand


def best_suits() -> Array:
    """The suit in which each of HANDS has the highest total."""
    values = np.array(VALUES)[HANDS // 4]
    return np.asarray(np.argmax([(values * (suit == HANDS % 4)).sum(axis=1) for suit in range(4)], axis=0))


@dataclass(frozen=True, repr=False, eq=False)
class WhatIf(StudyResult):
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

    @property
    def notes(self) -> list[str]:
        return list(self.caveats)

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
        return frame_of(self._options)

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
                "below_you": self._below_you(seat),
                **self._suits(seat),
            }
            for seat in self._holdings
        ]
        return frame_of(rows)

    @property
    def scores(self) -> "pd.DataFrame":
        """The `chance` that each other `seat` holds each `score` now."""
        return frame_of(
            [
                {"seat": seat, "score": score, "chance": chance}
                for seat in self._holdings
                for score, chance in self._scores(seat).items()
            ]
        )

    @property
    def cards(self) -> "pd.DataFrame":
        """The `chance` that each other `seat` holds each `card` now."""
        return frame_of(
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

    def _json(self) -> dict[str, Any]:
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

    def _below_you(self, seat: int) -> float:
        return sum(chance for score, chance in self._scores(seat).items() if score < self.own_score)

    def _suits(self, seat: int) -> dict[str, float]:
        chances = np.bincount(best_suits(), self._holdings[seat], len(SUIT_NAMES))
        return dict(zip(SUIT_NAMES, chances.tolist(), strict=True))

    def _cards(self, seat: int) -> Array:
        return np.bincount(HANDS.ravel(), self._holdings[seat].repeat(3), len(DECK))

    def finding(self) -> str:
        """The best move, and any that may be just as good."""
        best, *others = self._options
        drawn = f" and drew {self._position.drawn.card.symbol}" if self._position.drawn else ""
        sentence = f"You hold {symbols(self._position.hand)}{drawn}. The best move: {self.in_words(best.move)}."
        if close := [self.in_words(option.move) for option in others if option.gap_low <= 0]:
            return f"{sentence} It is not clearly ahead of: {'; '.join(close)}."
        return sentence

    def _move_row(self, option: Option) -> dict[str, str]:
        gap = Estimate(option.gap, option.gap_low, option.gap_high).points
        return {
            "Move": self.in_words(option.move),
            **with_interval("Wins the game", Estimate(option.value, option.low, option.high), ".1%"),
            "Points below the best": "" if option.move == self.move else f"{gap:.1f}",
            "Loses a life": f"{option.loses_life:.1%}",
        }

    def _seat_row(self, seat: int) -> dict[str, str]:
        chances = self._cards(seat)
        likeliest = np.argsort(-chances, kind="stable")[:_LIKELY_CARDS]
        return {
            "Seat": f"{seat} ({self.labels[seat]})",
            "Mean score": f"{self._mean_score(seat):.1f}",
            f"Below your {self.own_score:g}": f"{self._below_you(seat):.0%}",
            "Likeliest cards": ", ".join(f"{DECK[card].symbol} {chances[card]:.0%}" for card in likeliest),
        }

    def _details(self) -> Iterator[Block]:
        yield TextTable("Your moves", [self._move_row(option) for option in self._options])
        seats = [self._seat_row(seat) for seat in self._holdings]
        yield TextTable("What the others hold now", seats, words=["Likeliest cards"])
        played_on = f", and {self.games:,} games from the lives that they left" if self.games else ""
        yield f"{self.rollouts:,} rollouts of each move{played_on}; seed {self.seed}."
        if self.assumed:
            yield f"Assumed: {'; '.join(self.assumed)}."
