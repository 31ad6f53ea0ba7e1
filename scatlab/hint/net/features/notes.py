"""Reads the public turns of a hand into notes, from which the inputs are made.

Card values here are in whole points, and scores in the engine's half points.
"""

import numpy as np

from scatlab.engine.intrinsics import stack_record, u8
from scatlab.engine.jit import inline
from scatlab.engine.layout import ACTION, KNOCK, PACKED, SEATS, SHOWN, STOCK, TAKE, THROWN, WHO, Record
from scatlab.hint.net.inputs import THROWS
from scatlab.hint.net.intrinsics import i64

BY_SUIT = np.pad(PACKED.reshape(13, 4).T, ((0, 0), (0, 3))).ravel()  # 16 places a suit; 0 is no card
PLACE_BY_SUIT = np.zeros(256, "u1")
PLACE_BY_SUIT[BY_SUIT] = np.arange(64)
# What each seat was seen to do. The first eight columns are by suit: the highest value that it threw, or left on the
# pile for the stock, since it last took a card of that suit.
THREW = 0
PASSED = 4
TURNS, TAKES, IDLE, LAST_THROWN, HIGH_THROWN, SWAPPED_OUT, UPGRADED_FROM, SWITCHED = range(8, 16)
_NOTES = np.dtype(
    [
        ("unseen", "u1", (64,)),  # the value of each card of BY_SUIT that may be in the stock or another hand
        ("improved", "u1", (THROWS, 64)),  # by the place thrown: the score with each card drawn next, if it is higher
        ("with_pair", "u1", (6, 64)),  # the score of each pair of the four cards with each card of BY_SUIT
        ("seen", "i2", (SEATS, 16)),
        ("known", "u1", (SEATS, 4)),  # the value of the cards that each seat is known to hold, by suit
        ("known_count", "u1", (SEATS, 4)),
        # Each seat's latest draws, a byte for each, the latest in the lowest byte. `taken` is 0 for the stock.
        *[(name, "u4", (SEATS,)) for name in ("tops", "taken", "thrown")],
        ("wanted", "u4", (4,)),  # by suit: how likely the next player is to collect it, out of 2 * ONE
        ("thrown_sum", "i4", (SEATS,)),
        ("taken_suits", "u1", (SEATS,)),
        ("rivals", "u1", (4,)),
        *[(name, "i8", (THROWS,)) for name in ("order", "points", "improves", "gain", "kept_suit")],
        *[(name, "i8") for name in ("unseen_count", "knock_turn", "next", "previous")],
    ],
    align=True,
)
new_notes = stack_record(_NOTES)


@inline
def card_value(card: int) -> int:
    return i64(card) >> 4


@inline
def shunned(notes: Record, seat: int, suit: int) -> int:
    """The highest value of this suit that the seat threw, or left on the pile, since it last took a card of it."""
    return i64(max(notes.seen[seat, THREW + suit], notes.seen[seat, PASSED + suit]))


@inline
def known_suit(notes: Record, seat: int) -> int:
    """The suit of which the seat is known to hold the most points; between equals, the first."""
    best = 0
    for suit in range(4):
        best = suit if notes.known[seat, suit] > notes.known[seat, best] else best
    return best


@inline
def _forget_pile(notes: Record) -> None:
    for index in range(64):
        notes.unseen[index] = BY_SUIT[index] >> 4


@inline
def _note_draw(notes: Record, seat: int, taken: int, top: int, thrown: int) -> None:
    """`taken` is 0 after a draw from the stock."""
    seen = notes.seen
    value = card_value(thrown)
    suit = u8(thrown & 3)
    if taken:
        seen[seat, THREW + (taken & 3)] = seen[seat, PASSED + (taken & 3)] = 0
        seen[seat, TAKES] += 1
        seen[seat, IDLE] = 0
        seen[seat, SWAPPED_OUT] = value
        seen[seat, SWITCHED] = notes.taken_suits[seat] & ~(1 << (taken & 3)) != 0
        seen[seat, UPGRADED_FROM] *= 1 - seen[seat, SWITCHED]
        notes.taken_suits[seat] = 1 << (taken & 3)
    else:
        seen[seat, PASSED + (top & 3)] = max(seen[seat, PASSED + (top & 3)], card_value(top))
        seen[seat, IDLE] += 1
    # Throwing a card of the suit last taken suggests three better ones.
    seen[seat, UPGRADED_FROM] = max(seen[seat, UPGRADED_FROM], value * (notes.taken_suits[seat] >> suit & 1))
    seen[seat, THREW + suit] = max(seen[seat, THREW + suit], value)
    seen[seat, LAST_THROWN] = value
    seen[seat, HIGH_THROWN] = max(seen[seat, HIGH_THROWN], value)
    seen[seat, TURNS] += 1
    notes.thrown_sum[seat] += value
    notes.tops[seat] = notes.tops[seat] << 8 | top
    notes.taken[seat] = notes.taken[seat] << 8 | taken
    notes.thrown[seat] = notes.thrown[seat] << 8 | thrown


@inline
def read_history(view: Record, lane: int, notes: Record) -> None:
    _forget_pile(notes)
    for seat in range(SEATS):
        notes.thrown_sum[seat] = notes.taken_suits[seat] = 0
        notes.tops[seat] = notes.taken[seat] = notes.thrown[seat] = 0
        for column in range(16):
            notes.seen[seat, column] = 0
        for suit in range(4):
            notes.known[seat, suit] = notes.known_count[seat, suit] = 0
    top = view.upcard[lane]
    stock = 51 - 3 * i64(view.players[lane])
    pile = 1
    notes.unseen[PLACE_BY_SUIT[top]] = 0
    for turn in range(view.turn[lane]):
        action = view.history[lane, turn, ACTION]
        if action == KNOCK:
            notes.knock_turn = turn
        elif action <= TAKE:
            thrown = view.history[lane, turn, THROWN]
            _note_draw(notes, view.history[lane, turn, WHO], view.history[lane, turn, SHOWN], top, thrown)
            top = thrown
            stock = stock - (action == STOCK)
            pile = pile + (action == STOCK)
            if stock == 0:
                _forget_pile(notes)
                stock = pile - 1
                pile = 1
            notes.unseen[PLACE_BY_SUIT[top]] = 0
    for seat in range(view.seats):
        for place in range(3):
            card = view.known[seat, place, lane]
            notes.unseen[PLACE_BY_SUIT[card]] = 0
            notes.known[seat, card & 3] += card >> 4
            notes.known_count[seat, card & 3] += card != 0
    for place in range(THROWS):
        notes.unseen[PLACE_BY_SUIT[view.cards[place, lane]]] = 0
