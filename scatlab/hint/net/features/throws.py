"""The inputs that describe each of the four throws: the hand that it leaves, its odds, and the card handed on."""

import numpy as np

from scatlab.engine.intrinsics import pick
from scatlab.engine.jit import inline
from scatlab.engine.layout import DRAWN, Record
from scatlab.engine.scoring import score
from scatlab.hint.net.features.notes import BY_SUIT, PASSED, PLACE_BY_SUIT, THREW, card_value, shunned
from scatlab.hint.net.inputs import LOWEST_SCORE, ONE
from scatlab.hint.net.intrinsics import count_at_least, i64, sum_16, sum_64

# The pairs among the four cards, where A, B and C are held and D is the fourth.
_AB, _AC, _AD, _BC, _BD, _CD = range(6)
_KEPT = np.array([(1, 2, 3), (0, 2, 3), (0, 1, 3), (0, 1, 2)], "u1")  # by the place thrown


@inline
def _score_pair(notes: Record, pair: int, a: int, b: int, trips: int) -> None:
    for index in range(64):
        notes.with_pair[pair, index] = score(a, b, BY_SUIT[index], trips)


@inline
def _look_ahead(notes: Record, place: int, card: int, points: int, first: int, second: int, third: int) -> None:
    """What the next draw can do for the hand of these three pairs, which is left by throwing `card`."""
    for index in range(64):
        best = max(notes.with_pair[first, index], max(notes.with_pair[second, index], notes.with_pair[third, index]))
        notes.improved[place, index] = pick((notes.unseen[index] != 0) & (best > points), best, 0)
    notes.points[place] = points
    notes.improves[place] = count_at_least(notes.improved, 64 * place, 1)
    notes.gain[place] = sum_64(notes.improved, 64 * place) - notes.improves[place] * i64(points)
    # One number that sorts by promise and then by the lowest card, with the place in its last two bits.
    promise = notes.gain[place] + 2 * i64(points) * notes.unseen_count
    notes.order[place] = (promise << 8 | 255 - i64(card)) << 2 | place


@inline
def order_throws(view: Record, lane: int, notes: Record, thought: Record) -> None:
    """Sorts the held cards by the score that their throw leaves, now and after a draw; then the lowest card first."""
    a = view.cards[0, lane]
    b = view.cards[1, lane]
    c = view.cards[2, lane]
    d = view.cards[DRAWN, lane]
    trips = view.rules.trips
    notes.unseen_count = max(count_at_least(notes.unseen, 0, 1), 1)
    thought.inputs.unseen_value[0] = max(0, 16 * sum_64(notes.unseen, 0) // notes.unseen_count - 96)
    thought.inputs.unseen_aces[0] = 4 * count_at_least(notes.unseen, 0, 11)
    _score_pair(notes, _AB, a, b, trips)
    _score_pair(notes, _AC, a, c, trips)
    _score_pair(notes, _AD, a, d, trips)
    _score_pair(notes, _BC, b, c, trips)
    _score_pair(notes, _BD, b, d, trips)
    _score_pair(notes, _CD, c, d, trips)
    _look_ahead(notes, 0, a, notes.with_pair[_BC, PLACE_BY_SUIT[d]], _BC, _BD, _CD)
    _look_ahead(notes, 1, b, notes.with_pair[_AC, PLACE_BY_SUIT[d]], _AC, _AD, _CD)
    _look_ahead(notes, 2, c, notes.with_pair[_AB, PLACE_BY_SUIT[d]], _AB, _AD, _BD)
    _look_ahead(notes, DRAWN, d, notes.with_pair[_AB, PLACE_BY_SUIT[c]], _AB, _AC, _BC)
    keys = notes.order[0], notes.order[1], notes.order[2]
    thought.place[0] = max(keys) & 3
    thought.place[2] = min(keys) & 3
    thought.place[DRAWN] = DRAWN
    thought.place[1] = 3 - thought.place[0] - thought.place[2]


@inline
def _describe_odds(notes: Record, inputs: Record, throw: int, place: int, suit: int) -> None:
    share = 65536 // notes.unseen_count  # a count times `share` is a fraction of 16 bits
    row = 64 * place
    inputs.gain[throw] = min(255, notes.gain[place] * share >> 14)
    inputs.improves[throw] = notes.improves[place] * share >> 10
    inputs.reaches_21[throw] = count_at_least(notes.improved, row, 42) * share >> 10
    inputs.reaches_25[throw] = count_at_least(notes.improved, row, 50) * share >> 10
    inputs.reaches_28[throw] = count_at_least(notes.improved, row, 56) * share >> 9
    inputs.reaches_31[throw] = count_at_least(notes.improved, row, 62) * share >> 9
    inputs.suit_left[throw] = sum_16(notes.unseen, 16 * suit) * share >> 13


@inline
def describe_kept(view: Record, lane: int, notes: Record, thought: Record, throw: int) -> None:
    inputs = thought.inputs
    place = i64(thought.place[throw])
    kept = view.cards[_KEPT[place, 0], lane], view.cards[_KEPT[place, 1], lane], view.cards[_KEPT[place, 2], lane]
    thought.points[throw] = points = notes.points[place]
    best = 0
    for card in kept:
        total = 0
        for other in kept:
            total += card_value(other) * ((card ^ other) & 3 == 0)
        best = max(best, total << 2 | i64(card) & 3)
    notes.kept_suit[throw] = suit = best & 3
    suited = 0
    lowest = 11
    unsuited = 0
    shown = 0
    for card in kept:
        in_suit = card & 3 == suit
        suited += in_suit
        lowest = min(lowest, card_value(card) if in_suit else 11)
        unsuited = max(unsuited, 0 if in_suit else card_value(card))
        for each in range(3):
            shown += card_value(card) * (in_suit & (card == view.known[view.seat, each, lane]))
    a, b, c = kept
    inputs.score_is[throw, max(i64(points) >> 1, LOWEST_SCORE) - LOWEST_SCORE] = ONE
    inputs.score[throw] = max(0, i64(points) - 16)
    inputs.two_suited[throw] = ONE * (suited == 2)
    inputs.three_suited[throw] = ONE * (suited == 3)
    inputs.paired[throw] = ONE * ((a ^ b < 4) | (a ^ c < 4) | (b ^ c < 4))
    inputs.lowest_suited[throw] = 2 * lowest
    inputs.best_unsuited[throw] = 2 * unsuited
    inputs.shown[throw] = shown
    inputs.rivals[throw] = ONE // 2 * notes.rivals[suit]
    inputs.previous_collects[throw] = notes.known[notes.previous, suit]
    inputs.previous_shuns[throw] = 2 * shunned(notes, notes.previous, suit)
    _describe_odds(notes, inputs, throw, place, suit)


@inline
def describe_thrown(view: Record, lane: int, notes: Record, thought: Record, throw: int) -> None:
    inputs = thought.inputs
    card = view.cards[thought.place[throw], lane]
    seat = notes.next
    if seat == view.knocker[lane]:
        return
    suit = i64(card) & 3
    others_shunned = 0
    same_rank = 0
    suited = i64(notes.known_count[seat, suit])
    for other in range(4):
        others_shunned += shunned(notes, seat, other) * (other != suit)
    for place in range(3):
        same_rank += view.known[seat, place, lane] ^ card < 4
    inputs.thrown_value[throw] = 2 * card_value(card)
    if suited:
        inputs.feeds_suited[throw, suited - 1] = 2 * card_value(card)
        inputs.feeds_total[throw] = notes.known[seat, suit] + card_value(card)
    inputs.feeds_rank[throw] = ONE // 2 * same_rank * same_rank
    inputs.next_shuns_others[throw] = others_shunned
    inputs.next_threw[throw] = 2 * notes.seen[seat, THREW + suit]
    inputs.next_passed[throw] = 2 * notes.seen[seat, PASSED + suit]


@inline
def list_draws(notes: Record, thought: Record) -> None:
    """For each unseen card, the best score of the hand that keeps it."""
    for index in range(64):
        best = max(notes.with_pair[_AB, index], max(notes.with_pair[_AC, index], notes.with_pair[_BC, index]))
        thought.draws[index] = pick(notes.unseen[index], best, 0)
