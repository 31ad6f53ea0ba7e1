"""Turns one lane of a view into the network's inputs.

They come from the public turns and the four cards in front of the seat, and do not depend on the order of its hand.
Card values here are in whole points, and scores in the engine's half points.
"""

import numpy as np

from scatlab.engine.intrinsics import pick, stack_record, u8, u16
from scatlab.engine.jit import inline, kernel
from scatlab.engine.layout import (
    ACTION,
    DRAWN,
    KNOCK,
    PACKED,
    SEATS,
    SHOWN,
    STOCK,
    TAKE,
    THROWING,
    THROWN,
    WHO,
    Record,
)
from scatlab.engine.scoring import score
from scatlab.hint.net.intrinsics import count_at_least, i64, sum_16, sum_64
from scatlab.hint.net.layout import (
    BETWEEN,
    INPUT_COUNT,
    LAST_KNOCK_ROUND,
    LAST_ROUND,
    LOWEST_SCORE,
    NEXT,
    ONE,
    PREVIOUS,
    THROWS,
)

_DECK = np.pad(PACKED.reshape(13, 4).T, ((0, 0), (0, 3))).ravel()  # 16 places a suit; 0 is no card
_INDEX = np.zeros(256, "u1")
_INDEX[_DECK] = np.arange(64)
# What each seat was seen to do. The first eight columns are by suit: the highest value that it threw, or left on the
# pile for the stock, since it last took a card of that suit.
_THREW = 0
_PASSED = 4
_TURNS, _TAKES, _IDLE, _LAST_THROWN, _HIGH_THROWN, _SWAPPED_OUT, _UPGRADED_FROM, _SWITCHED = range(8, 16)
_NOTES = np.dtype(
    [
        ("unseen", "u1", (64,)),  # the value of each card of _DECK that may be in the stock or another hand
        ("improved", "u1", (THROWS, 64)),  # by the place thrown: the score with each card drawn next, if it is higher
        ("with_pair", "u1", (6, 64)),  # the score of each pair of the four cards with each card of _DECK
        ("seen", "i2", (SEATS, 16)),
        ("known", "u1", (SEATS, 4)),  # the value of the cards that each seat is known to hold, by suit
        ("known_count", "u1", (SEATS, 4)),
        ("thrown_sum", "i4", (SEATS,)),
        ("taken_suits", "u1", (SEATS,)),
        ("rivals", "u1", (4,)),
        *[(name, "i8", (THROWS,)) for name in ("order", "points", "improves", "gain")],
        *[(name, "i8") for name in ("unseen_count", "knock_turn", "next", "previous")],
    ],
    align=True,
)
_new_notes = stack_record(_NOTES)
_AB, _AC, _AD, _BC, _BD, _CD = range(6)
_KEPT = np.array([(1, 2, 3), (0, 2, 3), (0, 1, 3), (0, 1, 2)], "u1")  # by the place thrown


@inline
def _worth(card: int) -> int:
    return i64(card) >> 4


@inline
def _forget_pile(notes: Record) -> None:
    for index in range(64):
        notes.unseen[index] = _DECK[index] >> 4


@inline
def _note_draw(notes: Record, seat: int, taken: int, top: int, thrown: int) -> None:
    """`taken` is 0 after a draw from the stock."""
    seen = notes.seen
    value = _worth(thrown)
    suit = u8(thrown & 3)
    if taken:
        seen[seat, _THREW + (taken & 3)] = seen[seat, _PASSED + (taken & 3)] = 0
        seen[seat, _TAKES] += 1
        seen[seat, _IDLE] = 0
        seen[seat, _SWAPPED_OUT] = value
        seen[seat, _SWITCHED] = notes.taken_suits[seat] & ~(1 << (taken & 3)) != 0
        seen[seat, _UPGRADED_FROM] *= 1 - seen[seat, _SWITCHED]
        notes.taken_suits[seat] = 1 << (taken & 3)
    else:
        seen[seat, _PASSED + (top & 3)] = max(seen[seat, _PASSED + (top & 3)], _worth(top))
        seen[seat, _IDLE] += 1
    # Throwing a card of the suit last taken suggests three better ones.
    seen[seat, _UPGRADED_FROM] = max(seen[seat, _UPGRADED_FROM], value * (notes.taken_suits[seat] >> suit & 1))
    seen[seat, _THREW + suit] = max(seen[seat, _THREW + suit], value)
    seen[seat, _LAST_THROWN], seen[seat, _HIGH_THROWN] = value, max(seen[seat, _HIGH_THROWN], value)
    seen[seat, _TURNS] += 1
    notes.thrown_sum[seat] += value


@inline
def _read_history(view: Record, lane: int, notes: Record) -> None:
    _forget_pile(notes)
    for seat in range(SEATS):
        notes.thrown_sum[seat] = notes.taken_suits[seat] = 0
        for column in range(16):
            notes.seen[seat, column] = 0
        for suit in range(4):
            notes.known[seat, suit] = notes.known_count[seat, suit] = 0
    top = view.upcard[lane]
    stock = 51 - 3 * i64(view.players[lane])
    pile = 1
    notes.unseen[_INDEX[top]] = 0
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
            notes.unseen[_INDEX[top]] = 0
    for seat in range(view.seats):
        for place in range(3):
            card = view.known[seat, place, lane]
            notes.unseen[_INDEX[card]] = 0
            notes.known[seat, card & 3] += card >> 4
            notes.known_count[seat, card & 3] += card != 0
    for place in range(THROWS):
        notes.unseen[_INDEX[view.cards[place, lane]]] = 0


@inline
def _describe_opponent(notes: Record, x: Record, seat: int, side: int) -> int:
    """Adds a seat to its side. Returns the most that it is known to hold in one suit."""
    seen = notes.seen
    suit = 0
    shunned = 0
    high_passed = 0
    cards = 0
    for each in range(4):
        suit = each if notes.known[seat, each] > notes.known[seat, suit] else suit
        shunned += max(seen[seat, _THREW + each], seen[seat, _PASSED + each]) >= 7
        high_passed = max(high_passed, seen[seat, _PASSED + each])
        cards += notes.known_count[seat, each]
    total = i64(notes.known[seat, suit])
    suited = i64(notes.known_count[seat, suit])
    turns = seen[seat, _TURNS]
    if suited:
        notes.rivals[suit] += 1
        x.known_suited[side, suited - 1] += ONE
        x.known_total[side] += total
        x.known_high[side] += 2 * max(0, total - 8 * suited)
        x.known_unsuited[side] += ONE // 2 * (cards - suited)
        x.passed_own_suit[side] += 2 * seen[seat, _PASSED + suit]
    x.takes[side] += ONE // 2 * min(seen[seat, _TAKES], 4)
    x.just_took[side] += ONE * (seen[seat, _TAKES] > 0 and seen[seat, _IDLE] == 0)
    x.idle[side] += 4 * min(seen[seat, _IDLE], 8)
    x.turns_had[side] += 4 * min(turns, 8)
    x.last_thrown[side] += 2 * seen[seat, _LAST_THROWN]
    x.high_thrown[side] += 2 * seen[seat, _HIGH_THROWN]
    x.mean_thrown[side] += u16(2 * notes.thrown_sum[seat]) // u16(max(turns, 1))
    x.swapped_out[side] += 2 * seen[seat, _SWAPPED_OUT]
    x.suits_shunned[side] += ONE // 2 * shunned
    x.high_passed[side] += 2 * high_passed
    x.upgraded[side] += ONE * (seen[seat, _UPGRADED_FROM] > 0)
    x.upgraded_from[side] += 2 * seen[seat, _UPGRADED_FROM]
    x.switched[side] += ONE * seen[seat, _SWITCHED]
    return total


@inline
def _describe_table(view: Record, lane: int, notes: Record, x: Record) -> None:
    players = i64(view.players[lane])
    knocker = i64(view.knocker[lane])
    turn = i64(view.turn[lane])
    seat = i64(view.seat)
    passed = 0
    least = 31
    most = 0
    done = False
    for suit in range(4):
        notes.rivals[suit] = 0
    while passed < players - 1:
        seat = seat + 1 if seat + 1 < view.seats else 0
        lives = i64(view.lives[seat, lane])
        if lives == 0:
            continue
        passed += 1
        side = NEXT if passed == 1 else PREVIOUS if passed == players - 1 else BETWEEN
        notes.next = seat if passed == 1 else notes.next
        notes.previous = seat
        known = _describe_opponent(notes, x, seat, side)
        least = min(least, known)
        most = max(most, known)
        x.unknown_players[0] += ONE // 2 * (known == 0)
        x.their_lives_are[side, min(lives, 4) - 1] += ONE
        x.their_lives[side] += 2 * max(0, lives - 4)
        if seat == knocker:
            done = True
            x.is_knocker[side] = ONE
            x.knocked[0] = ONE
            x.knocker_known[0] = known
            x.still_to_move[0] = ONE // 2 * (passed - 1)
            x.knock_round_is[min(notes.knock_turn // players, LAST_KNOCK_ROUND)] = ONE
        x.is_done[side] += ONE * done
    lives = i64(view.lives[view.seat, lane])
    rounds = i64(u16(turn) // u16(players))
    x.least_known[0] = least
    x.most_known[0] = most
    x.lives_are[min(lives, 4) - 1] = ONE
    x.lives[0] = 2 * max(0, lives - 4)
    x.players_are[players - 2] = ONE
    x.opponents[0] = 4 * (players - 2)
    x.round_is[min(rounds, LAST_ROUND)] = ONE
    x.round[0] = 3 * min(rounds, 16)
    x.moved_before[0] = 4 * (turn - rounds * players)
    x.deals[0] = ONE * (view.dealer[lane] == view.seat)
    x.stock_low[0] = 2 * max(0, 10 - i64(view.stock_size[lane]))
    x.limit_near[0] = 2 * max(0, 10 - max(0, i64(view.rules.turn_limit) - turn))
    x.from_stock[0] = ONE * (view.phase == THROWING and view.took[lane] == 0)


@inline
def _score_pair(notes: Record, pair: int, a: int, b: int, trips: int) -> None:
    for index in range(64):
        notes.with_pair[pair, index] = score(a, b, _DECK[index], trips)


@inline
def _look_ahead(notes: Record, place: int, card: int, points: int, first: int, second: int, third: int) -> None:
    """What the next draw can do for the hand of these three pairs, which is left by throwing `card`."""
    for index in range(64):
        best = max(notes.with_pair[first, index], max(notes.with_pair[second, index], notes.with_pair[third, index]))
        notes.improved[place, index] = pick((notes.unseen[index] != 0) & (best > points), best, 0)
    notes.points[place] = points
    notes.improves[place] = count_at_least(notes.improved, 64 * place, 1)
    notes.gain[place] = sum_64(notes.improved, 64 * place) - notes.improves[place] * i64(points)
    notes.order[place] = (notes.gain[place] + 2 * i64(points) * notes.unseen_count << 8 | 255 - i64(card)) << 2 | place


@inline
def _order_throws(view: Record, lane: int, notes: Record, thought: Record) -> None:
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
    _look_ahead(notes, 0, a, notes.with_pair[_BC, _INDEX[d]], _BC, _BD, _CD)
    _look_ahead(notes, 1, b, notes.with_pair[_AC, _INDEX[d]], _AC, _AD, _CD)
    _look_ahead(notes, 2, c, notes.with_pair[_AB, _INDEX[d]], _AB, _AD, _BD)
    _look_ahead(notes, DRAWN, d, notes.with_pair[_AB, _INDEX[c]], _AB, _AC, _BC)
    keys = notes.order[0], notes.order[1], notes.order[2]
    thought.place[0] = max(keys) & 3
    thought.place[2] = min(keys) & 3
    thought.place[DRAWN] = DRAWN
    thought.place[1] = 3 - thought.place[0] - thought.place[2]


@inline
def _describe_odds(notes: Record, x: Record, throw: int, place: int, suit: int) -> None:
    share, row = 65536 // notes.unseen_count, 64 * place  # a count times `share` is a fraction of 16 bits
    x.gain[throw] = min(255, notes.gain[place] * share >> 14)
    x.improves[throw] = notes.improves[place] * share >> 10
    x.reaches_21[throw] = count_at_least(notes.improved, row, 42) * share >> 10
    x.reaches_25[throw] = count_at_least(notes.improved, row, 50) * share >> 10
    x.reaches_28[throw] = count_at_least(notes.improved, row, 56) * share >> 9
    x.reaches_31[throw] = count_at_least(notes.improved, row, 62) * share >> 9
    x.suit_left[throw] = sum_16(notes.unseen, 16 * suit) * share >> 13


@inline
def _describe_kept(view: Record, lane: int, notes: Record, thought: Record, throw: int) -> None:
    x = thought.inputs
    place = i64(thought.place[throw])
    kept = view.cards[_KEPT[place, 0], lane], view.cards[_KEPT[place, 1], lane], view.cards[_KEPT[place, 2], lane]
    thought.points[throw] = points = notes.points[place]
    best = 0
    for card in kept:
        total = 0
        for other in kept:
            total += _worth(other) * ((card ^ other) & 3 == 0)
        best = max(best, total << 2 | i64(card) & 3)
    suit = best & 3
    suited = 0
    lowest = 11
    unsuited = 0
    shown = 0
    for card in kept:
        in_suit = card & 3 == suit
        suited += in_suit
        lowest = min(lowest, _worth(card) if in_suit else 11)
        unsuited = max(unsuited, 0 if in_suit else _worth(card))
        for each in range(3):
            shown += _worth(card) * (in_suit & (card == view.known[view.seat, each, lane]))
    a, b, c = kept
    x.score_is[throw, max(i64(points) >> 1, LOWEST_SCORE) - LOWEST_SCORE] = ONE
    x.score[throw] = max(0, i64(points) - 16)
    x.two_suited[throw] = ONE * (suited == 2)
    x.three_suited[throw] = ONE * (suited == 3)
    x.paired[throw] = ONE * ((a ^ b < 4) | (a ^ c < 4) | (b ^ c < 4))
    x.lowest_suited[throw] = 2 * lowest
    x.best_unsuited[throw] = 2 * unsuited
    x.shown[throw] = shown
    x.rivals[throw] = ONE // 2 * notes.rivals[suit]
    x.previous_collects[throw] = notes.known[notes.previous, suit]
    x.previous_shuns[throw] = 2 * max(
        notes.seen[notes.previous, _THREW + suit], notes.seen[notes.previous, _PASSED + suit]
    )
    _describe_odds(notes, x, throw, place, suit)


@inline
def _describe_thrown(view: Record, lane: int, notes: Record, thought: Record, throw: int) -> None:
    x = thought.inputs
    card = view.cards[thought.place[throw], lane]
    seat = notes.next
    if seat == view.knocker[lane]:
        return
    suit = i64(card) & 3
    shunned = 0
    same_rank = 0
    suited = i64(notes.known_count[seat, suit])
    for other in range(4):
        shunned += max(notes.seen[seat, _THREW + other], notes.seen[seat, _PASSED + other]) * (other != suit)
    for place in range(3):
        same_rank += view.known[seat, place, lane] ^ card < 4
    x.thrown_value[throw] = 2 * _worth(card)
    if suited:
        x.feeds_suited[throw, suited - 1] = 2 * _worth(card)
        x.feeds_total[throw] = notes.known[seat, suit] + _worth(card)
    x.feeds_rank[throw] = ONE // 2 * same_rank * same_rank
    x.next_shuns_others[throw] = shunned
    x.next_threw[throw] = 2 * notes.seen[seat, _THREW + suit]
    x.next_passed[throw] = 2 * notes.seen[seat, _PASSED + suit]


@kernel
def describe(view: Record, lane: int, thought: Record) -> None:
    """Fills the thought's `inputs`, `place` and `points`. Taking the discard changes none of them."""
    notes = _new_notes()
    x = thought.inputs
    for index in range(INPUT_COUNT):
        x.flat[index] = 0
    _read_history(view, lane, notes)
    _describe_table(view, lane, notes, x)
    _order_throws(view, lane, notes, thought)
    for throw in range(THROWS):
        _describe_kept(view, lane, notes, thought, throw)
        _describe_thrown(view, lane, notes, thought, throw)
