"""What the network is taught to guess about the hidden hands, besides the values of moves.

One rollout says little about a move, but it shows the other hands exactly. Guessing them teaches the network to read
the public turns much sooner than the results alone would. The guesses are never used in play.
"""

import numpy as np

from scatlab.engine.jit import inline
from scatlab.engine.layout import THIRTY_ONE, Record
from scatlab.engine.scoring import score
from scatlab.hint.net.inputs import THROWS
from scatlab.hint.net.intrinsics import i64

_SCORES = np.array([13, 16, 19, 22, 25, 28])
# Where each kind of guess starts.
_NEXT_REACHES = 0  # whether the next player has each of _SCORES
_ALL_REACH = _NEXT_REACHES + len(_SCORES)  # whether every opponent has
_NEXT_GAINS = _ALL_REACH + len(_SCORES)  # for each throw: the points that it would give the next player, in eighths
_NEXT_HOLDS = _NEXT_GAINS + THROWS  # for each throw: the points that they hold in its suit, in sixteenths
GUESSES = _NEXT_HOLDS + THROWS


@inline
def note_hidden_hands(state: Record, lane: int, thought: Record, truths: Record) -> None:
    view = state.seen
    seats = i64(view.seats)
    trips = view.rules.trips
    lowest = THIRTY_ONE
    following = 0
    for step in range(seats - 1, 0, -1):
        seat = (view.seat + step) % seats
        if view.lives[seat, lane]:
            following = seat
            lowest = min(lowest, i64(state.points[seat, lane]))
    points = i64(state.points[following, lane])
    for index in range(len(_SCORES)):
        truths[_NEXT_REACHES + index] = points >= 2 * _SCORES[index]
        truths[_ALL_REACH + index] = lowest >= 2 * _SCORES[index]
    a = state.hand[following, 0, lane]
    b = state.hand[following, 1, lane]
    c = state.hand[following, 2, lane]
    for throw in range(THROWS):
        card = view.cards[thought.place[throw], lane]
        with_card = max(score(card, b, c, trips), score(a, card, c, trips), score(a, b, card, trips))
        in_suit = 0
        for held in (a, b, c):
            in_suit += (i64(held) >> 4) * (held & 3 == card & 3)
        truths[_NEXT_GAINS + throw] = max(i64(with_card) - points, 0) / 16
        truths[_NEXT_HOLDS + throw] = in_suit / 16
