"""The columns of a row for each turn and for each player in a hand. The engine's rows and a log's both have them.

Each name has its pandas type, or the texts of its categories in the order of their codes. A log may not show a score,
a loss or a winner, so there `lost` and `won` have the types that allow gaps.
"""

from scatlab.game.cards import DECK
from scatlab.game.public import ACTIONS

ColumnType = str | tuple[str, ...]
CARDS = tuple(str(card) for card in DECK)

TURN_COLUMNS: dict[str, ColumnType] = {
    "turn": "int16",  # from 1, counting every seat's turns
    "own_turn": "int16",  # from 1
    "seat": "int8",
    "agent": "category",
    "players": "int8",  # still in
    "lives": "int8",  # before the hand; 0 on the bus
    "held_1": CARDS,  # as the turn began, in the order of the deal; a card that is kept takes the thrown card's place
    "held_2": CARDS,
    "held_3": CARDS,
    "top": CARDS,
    "score_before": "float32",
    "action": ACTIONS,
    "card": CARDS,  # null for a knock or a pat, as is `throw`
    "throw": CARDS,
    "score": "float32",
    "after_knock": "bool",  # false for the knock itself
    "lost": "int8",  # by this seat in this hand; the full penalty, even if it had fewer lives
    "won": "bool",  # the game
}
PLAYER_COLUMNS: dict[str, ColumnType] = {
    "seat": "int8",
    "agent": "category",
    "players": "int8",
    "lives": "int8",
    "dealt_score": "float32",
    "score": "float32",
    "knocked": "bool",
    "lost": "int8",
    "won": "bool",
}
