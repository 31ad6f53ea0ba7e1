"""Cards and the score of a hand."""

import re
from collections.abc import Callable, Iterable, Sequence

from scatlab.errors import ScatlabError, shown

RANKS = "23456789TJQKA"
SUITS = "CDHS"
SUIT_SYMBOLS = "♣♦♥♠"
SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades")
VALUES = (2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10, 11)
_SPELLINGS = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")


class Card(int):
    """A card, numbered `rank * 4 + suit`, so that cards sort by rank and then by clubs, diamonds, hearts, spades."""

    __slots__ = ()

    @property
    def rank(self) -> int:
        """0 for a two, up to 12 for an ace."""
        return self >> 2

    @property
    def suit(self) -> int:
        """0 to 3: clubs, diamonds, hearts, spades."""
        return self & 3

    @property
    def value(self) -> int:
        return VALUES[self >> 2]

    @property
    def symbol(self) -> str:
        """The card as people write it, such as 10♦."""
        return RANKS[self.rank].replace("T", "10") + SUIT_SYMBOLS[self.suit]

    def __repr__(self) -> str:
        return RANKS[self.rank] + SUITS[self.suit]

    __str__ = __repr__

    def __bool__(self) -> bool:
        # The two of clubs is number 0, and `if view.drawn:` must hold for it too.
        return True


class _Unseen(Card):
    __slots__ = ()
    symbol = "??"

    def __repr__(self) -> str:
        return self.symbol

    __str__ = __repr__


UNSEEN: Card = _Unseen(52)  # a card that a log does not show
DECK = tuple(Card(index) for index in range(52))
BY_NAME = {str(card): card for card in DECK}


def parse_card(text: object) -> Card:
    """Reads `AS`, `10d`, `A♠` and the like."""
    if isinstance(text, str):
        name = text if text in BY_NAME else text.translate(_SPELLINGS).strip().upper().replace("10", "T")
        if name in BY_NAME:
            return BY_NAME[name]
    elif isinstance(text, Card):
        return text
    raise ScatlabError(f"{shown(text)} is not a card: write the rank and then the suit, like AS, 10d or 4♥")


def parse_cards(cards: object, read: Callable[[object], Card] = parse_card) -> list[Card]:
    """Reads a list of cards, or one text of cards split by spaces or commas."""
    if isinstance(cards, str):
        cards = re.findall(r"[^\s,]+", cards)
    if not isinstance(cards, (list, tuple)):
        raise ScatlabError(f"{shown(cards)} is not a list of cards")
    return [read(card) for card in cards]


def symbols(cards: Iterable[Card]) -> str:
    return " ".join(card.symbol for card in cards)


def score(cards: Sequence[Card], trips: float | None = 30) -> float:
    """The best total in one suit, or `trips` for three of a kind."""
    first, second, third = cards
    if trips is not None and first >> 2 == second >> 2 == third >> 2:
        return trips
    one, two, three = VALUES[first >> 2], VALUES[second >> 2], VALUES[third >> 2]
    if first & 3 == second & 3:
        if first & 3 == third & 3:
            return one + two + three
        together, alone = one + two, three
    elif first & 3 == third & 3:
        together, alone = one + three, two
    elif second & 3 == third & 3:
        together, alone = two + three, one
    else:
        return max(one, two, three)
    return together if together > alone else alone
