"""`scatlab.cards` and `scatlab.score`, which take cards in any form that people write them."""

from collections.abc import Sequence

from scatlab.errors import ScatlabError
from scatlab.game import cards as deck
from scatlab.game.cards import Card
from scatlab.game.rules import parse_rules


def cards(text: str | Sequence[str | Card]) -> list[Card]:
    """Reads cards from text such as "AS 10d 4♥", or from a list."""
    return deck.parse_cards(text)


def score(hand: str | Sequence[str | Card], rules: object = None) -> float:
    """The score of three cards: their best total in one suit, or what the rules give for three of a kind."""
    held = cards(hand)
    if len(held) != 3:
        raise ScatlabError(f"a hand holds 3 cards, not {len(held)}")
    for card in held:
        if held.count(card) > 1:
            raise ScatlabError(f"{card.symbol} ({card}) is in the hand twice")
    return deck.score(held, parse_rules(rules).trips)
