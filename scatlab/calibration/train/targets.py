"""What the network is taught: the outcome of a hand, and guesses about the hidden hands.

One rollout says little about a move, but it shows the other hands exactly. Guessing them teaches the network to read
the public turns much sooner than the outcomes alone would. The guesses are never used in play.

The luck of a card from the stock is measured too, so that training can take it out of a rollout's result. Each measure
is taken from its mean over the stock, so it cannot bias a move's value. They are control variates.
"""

import numpy as np

from scatlab.engine.jit import inline
from scatlab.engine.layout import THIRTY_ONE, Record
from scatlab.engine.scoring import score
from scatlab.hint.net.inputs import THROWS
from scatlab.hint.net.intrinsics import i64
from scatlab.hint.net.layout import (
    ANOTHER_31,
    ANOTHER_LOSES,
    KNOCKER_PAYS,
    NEXT_31,
    NEXT_LOSES,
    OWN_31,
    OWN_LIFE,
    OWN_PENALTY,
)

_SCORES = np.array([13, 16, 19, 22, 25, 28])
# Where each kind of guess starts.
_NEXT_REACHES = 0  # whether the next player has each of _SCORES
_ALL_REACH = _NEXT_REACHES + len(_SCORES)  # whether every opponent has
_NEXT_GAINS = _ALL_REACH + len(_SCORES)  # for each throw: the points that it would give the next player, in eighths
_NEXT_HOLDS = _NEXT_GAINS + THROWS  # for each throw: the points that they hold in its suit, in sixteenths
GUESSES = _NEXT_HOLDS + THROWS
LUCKS = 3


@inline
def next_seat(view: Record, lane: int) -> int:
    seat = i64(view.seat)
    while True:
        seat = seat + 1 if seat + 1 < view.seats else 0
        if view.lives[seat, lane]:
            return seat


@inline
def outcome_of(view: Record, lane: int, after: Record, copy: int) -> int:
    """How the hand ended for the seat to move in the view's lane. `after` has the lives that were left."""
    others = i64(view.players[lane]) - 1
    following = next_seat(view, lane)
    losers = 0
    own_loss = 0
    next_lost = False
    knocker_paid = False
    for seat in range(view.seats):
        lives = i64(view.lives[seat, lane])
        lost = lives - i64(after.lives[seat, copy])
        if seat == view.seat:
            own_loss = lost
        elif lost:
            losers += 1
            next_lost |= seat == following
            knocker_paid |= lost > 1 or (seat == view.knocker[lane] and lost == min(lives, view.rules.knock_penalty))
    if own_loss > 1:
        return OWN_PENALTY
    if own_loss:
        if losers < max(others - 1, 1):
            return OWN_LIFE
        return ANOTHER_31 if next_lost else NEXT_31
    if knocker_paid and losers == 1:
        return KNOCKER_PAYS
    if losers == others:
        return OWN_31
    return NEXT_LOSES if next_lost else ANOTHER_LOSES


@inline
def note_hidden_hands(state: Record, lane: int, thought: Record, truths: Record) -> None:
    view = state.seen
    trips = view.rules.trips
    lowest = THIRTY_ONE
    following = next_seat(view, lane)
    for seat in range(view.seats):
        if seat != view.seat and view.lives[seat, lane]:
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


@inline
def _measures(view: Record, lane: int, card: int) -> tuple[float, float, float]:
    """The points that the card adds, in eighths; the same counting only those above 20; and whether it makes 31."""
    a = view.cards[0, lane]
    b = view.cards[1, lane]
    c = view.cards[2, lane]
    trips = view.rules.trips
    before = i64(view.points[lane])
    after = max(before, i64(max(score(card, b, c, trips), score(a, card, c, trips), score(a, b, card, trips))))
    return (after - before) / 16, (max(after, 40) - max(before, 40)) / 16, 1.0 if after == THIRTY_ONE else 0.0


@inline
def note_draw_luck(state: Record, lane: int, drawn: int, luck: Record) -> None:
    """The lane is as it was before the draw."""
    size = i64(state.seen.stock_size[lane])
    luck[0], luck[1], luck[2] = _measures(state.seen, lane, drawn)
    for place in range(size):
        measures = _measures(state.seen, lane, state.stock[lane, place])
        for index in range(LUCKS):
            luck[index] -= measures[index] / size
