"""`scatlab.cards` and `scatlab.score`, which take cards in any form that people write them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scatlab.errors import ScatlabError
from scatlab.game import cards as deck
from scatlab.game.cards import Card
from scatlab.game.rules import RulesLike, parse_rules

Written = str | Sequence[str | Card] | NDArray[np.integer]


def cards(text: Written) -> list[Card]:
    """Reads cards from text such as "AS 10d 4♥", from a list, or from a batch's array of card numbers."""
    if isinstance(text, np.ndarray):
        text = [deck.DECK[card] if type(card) is int and card in deck.DECK else card for card in text.tolist()]
    return deck.parse_cards(text)


def score(hand: Written, rules: RulesLike = None) -> float:
    """The score of three cards: their best total in one suit, or what the rules give for three of a kind."""
    held = cards(hand)
    if len(held) != 3:
        raise ScatlabError(f"a hand holds 3 cards, not {len(held)}")
    for card in held:
        if held.count(card) > 1:
            raise ScatlabError(f"{card.symbol} ({card}) is in the hand twice")
    return deck.score(held, parse_rules(rules).trips)
