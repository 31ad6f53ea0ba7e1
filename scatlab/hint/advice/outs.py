"""Counts outs: the cards that could be drawn from the stock and would lift a hand.

A set of cards is a whole number with a bit for each card, which keeps the Hint's stream fast.
"""

from collections.abc import Sequence

from scatlab.game.cards import DECK, VALUES, Card

_RANK = 0b1111  # the four twos; any other rank is a shift of these
_UNDER_A_HALF = 0.25  # no two scores are this close, not even 30.5 and 31


def _cards_worth_over(suit: int, value: int) -> int:
    return sum(1 << card for card in DECK if card.suit == suit and card.value > value)


_WORTH_OVER = [[_cards_worth_over(suit, value) for value in range(32)] for suit in range(4)]


class Outs:
    """The outs of one hand among the cards of `stock`. `trips` is the score of three of a kind, if it has one."""

    def __init__(self, hand: Sequence[Card], stock: int, trips: float | None) -> None:
        low, middle, high = sorted(hand)
        self._stock = stock
        self._trips = trips or 0
        # What each suit would hold beside a new card. Of three cards in one suit, the lowest has to make room.
        self._totals = [0, 0, 0, 0]
        one_suit = low & 3 == middle & 3 == high & 3
        for card in (middle, high) if one_suit else hand:
            self._totals[card & 3] += VALUES[card >> 2]
        # If the hand has a pair, the middle card is in it.
        paired = middle >> 2 in (low >> 2, high >> 2)
        self._third_of_a_kind = stock & _RANK << 4 * (middle >> 2) if paired and trips else 0

    def over(self, score: float) -> int:
        """How many cards would lift the hand over `score`, which must be at least its score now."""
        cards = self._third_of_a_kind if self._trips > score else 0
        for suit, total in enumerate(self._totals):
            cards |= _WORTH_OVER[suit][int(score) - total]
        return (cards & self._stock).bit_count()

    def reaching(self, target: int) -> int:
        """How many cards would give the hand `target` or more."""
        return self.over(target - _UNDER_A_HALF)

    def to_trips(self) -> int:
        return self._third_of_a_kind.bit_count()
