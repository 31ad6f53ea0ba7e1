"""The inputs from which the network reads one opponent's hand: the knocker's, or else the only opponent's."""

from scatlab.engine.jit import inline
from scatlab.engine.layout import NOBODY, Record
from scatlab.hint.net.features.notes import (
    HIGH_THROWN,
    IDLE,
    LAST_THROWN,
    PASSED,
    PLACE_BY_SUIT,
    TAKES,
    THREW,
    TURNS,
    card_value,
    known_suit,
    shunned,
)
from scatlab.hint.net.inputs import ACE, LOWEST_VALUE, ONE, RECENT_DRAWS, THROWS
from scatlab.hint.net.intrinsics import count_at_least, i64, sum_16

_ACE_PLACE = 12  # among the 16 places of a suit


@inline
def _card_at(cards: int, age: int) -> int:
    """One of a seat's latest cards. The latest has the age 0."""
    return i64(cards) >> 8 * age & 255


@inline
def _ace_is_unseen(notes: Record, suit: int) -> bool:
    return bool(notes.unseen[16 * suit + _ACE_PLACE] != 0)


@inline
def _describe_draw(notes: Record, inputs: Record, rival: int, age: int, collected: int) -> None:
    """`collected` is the suit that the rival is known to hold, or -1."""
    top = _card_at(notes.tops[rival], age)
    thrown = _card_at(notes.thrown[rival], age)
    thrown_before = _card_at(notes.thrown[rival], age + 1)
    if _card_at(notes.taken[rival], age):
        inputs.rival_took[age, card_value(top) - LOWEST_VALUE] = ONE
    else:
        inputs.rival_passed[age, card_value(top) - LOWEST_VALUE] = ONE
    was_picked_up = False
    for earlier in range(age + 1, RECENT_DRAWS + 1):
        was_picked_up |= _card_at(notes.taken[rival], earlier) == thrown
    inputs.rival_threw[age, card_value(thrown) - LOWEST_VALUE] = ONE
    inputs.rival_threw_top_suit[age] = ONE * (thrown & 3 == top & 3)
    inputs.rival_threw_suit_again[age] = ONE * ((thrown_before != 0) & (thrown & 3 == thrown_before & 3))
    inputs.rival_threw_own_suit[age] = ONE * (thrown & 3 == collected)
    inputs.rival_threw_pickup[age] = ONE * was_picked_up


@inline
def _describe_shuns(notes: Record, inputs: Record, rival: int) -> None:
    """The highest card that the rival refused in each suit, in rising order. The lowest of them limits its score."""
    clubs = shunned(notes, rival, 0)
    diamonds = shunned(notes, rival, 1)
    hearts = shunned(notes, rival, 2)
    spades = shunned(notes, rival, 3)
    higher_low = max(min(clubs, diamonds), min(hearts, spades))
    lower_high = min(max(clubs, diamonds), max(hearts, spades))
    inputs.rival_shuns[0] = 2 * min(clubs, diamonds, hearts, spades)
    inputs.rival_shuns[1] = 2 * min(higher_low, lower_high)
    inputs.rival_shuns[2] = 2 * max(higher_low, lower_high)
    inputs.rival_shuns[3] = 2 * max(clubs, diamonds, hearts, spades)


@inline
def describe_rival(view: Record, lane: int, notes: Record, inputs: Record) -> None:
    rival = notes.next if view.knocker[lane] == NOBODY else i64(view.knocker[lane])
    suit = known_suit(notes, rival)
    known = i64(notes.known[rival, suit])
    for age in range(min(notes.seen[rival, TURNS], RECENT_DRAWS)):
        _describe_draw(notes, inputs, rival, age, suit if known else -1)
    _describe_shuns(notes, inputs, rival)
    if known:
        inputs.rival_known_is[known - LOWEST_VALUE] = ONE
        inputs.rival_suit_left[0] = sum_16(notes.unseen, 16 * suit) >> 2
        inputs.rival_ace_left[0] = ONE * _ace_is_unseen(notes, suit)
    own_lives = min(i64(view.lives[view.seat, lane]), 3)
    rival_lives = min(i64(view.lives[rival, lane]), 3)
    inputs.both_lives_are[own_lives - 1, rival_lives - 1] = ONE


@inline
def describe_wants(view: Record, lane: int, notes: Record, thought: Record) -> None:
    """A rough chance that the next player collects each suit. It is only a start, which the network corrects."""
    seat = notes.next
    total = 0
    for suit in range(4):
        threw = i64(notes.seen[seat, THREW + suit])
        by_cards_left = 8 + sum_16(notes.unseen, 16 * suit)
        by_passes = 14 - max(i64(notes.seen[seat, PASSED + suit]), LOWEST_VALUE)
        by_throws = 16 - threw if threw else 36
        by_pickups = 2 + i64(notes.known[seat, suit])
        notes.wanted[suit] = by_cards_left * by_passes * by_throws * by_pickups
        total += i64(notes.wanted[suit])
    for suit in range(4):
        notes.wanted[suit] = 2 * ONE * i64(notes.wanted[suit]) // total
    for throw in range(THROWS):
        thought.inputs.next_wants[throw] = notes.wanted[view.cards[thought.place[throw], lane] & 3]


@inline
def _describe_own_record(notes: Record, inputs: Record, seat: int) -> None:
    """What the opponent has seen of this seat, and so acts on."""
    seen = notes.seen
    high_passed = 0
    for suit in range(4):
        high_passed = max(high_passed, seen[seat, PASSED + suit])
    inputs.own_takes[0] = ONE // 2 * min(seen[seat, TAKES], 4)
    inputs.own_idle[0] = 4 * min(seen[seat, IDLE], 8)
    inputs.own_last_thrown[0] = 2 * seen[seat, LAST_THROWN]
    inputs.own_high_thrown[0] = 2 * seen[seat, HIGH_THROWN]
    inputs.own_high_passed[0] = 2 * high_passed
    known = i64(notes.known[seat, known_suit(notes, seat)])
    inputs.own_known[0] = known
    if known:
        inputs.own_known_is[known - LOWEST_VALUE] = ONE


@inline
def _shows_a_pair(view: Record, lane: int, seat: int) -> bool:
    pair = False
    for place in range(3):
        card = view.known[seat, place, lane]
        pair |= (card != 0) & (card ^ view.known[seat, (place + 1) % 3, lane] < 4)
    return pair


@inline
def _describe_trips(view: Record, lane: int, notes: Record, thought: Record, throw: int) -> None:
    """Whether the throw leaves three of a kind, or else how many unseen cards would make one."""
    a = view.cards[thought.place[(throw + 1) % THROWS], lane]
    b = view.cards[thought.place[(throw + 2) % THROWS], lane]
    c = view.cards[thought.place[(throw + 3) % THROWS], lane]
    if (a ^ b < 4) & (a ^ c < 4):
        thought.inputs.keeps_trips[throw] = ONE
    elif thought.inputs.paired[throw]:
        rank = PLACE_BY_SUIT[c if b ^ c < 4 else a] & 15
        for suit in range(4):
            thought.inputs.trips_left[throw] += ONE // 2 * (notes.unseen[16 * suit + rank] != 0)


@inline
def _describe_signal(view: Record, lane: int, notes: Record, inputs: Record, throw: int, card: int) -> None:
    """How throwing this card would fit with what the opponent has seen of this seat."""
    seat = i64(view.seat)
    was_shown = False
    for place in range(3):
        was_shown |= view.known[seat, place, lane] == card
    inputs.thrown_was_shown[throw] = ONE * was_shown
    inputs.own_collects_thrown[throw] = notes.known[seat, card & 3]
    inputs.own_shuns_thrown[throw] = 2 * shunned(notes, seat, card & 3)


@inline
def describe_heads_up(view: Record, lane: int, notes: Record, thought: Record) -> None:
    """Inputs that are worth their time only against one opponent. It follows `describe_wants`."""
    inputs = thought.inputs
    seat = i64(view.seat)
    share = 65536 // notes.unseen_count
    last_thrown = _card_at(notes.thrown[notes.next], 0)
    _describe_own_record(notes, inputs, seat)
    inputs.own_known_pair[0] = ONE * _shows_a_pair(view, lane, seat)
    inputs.next_known_pair[0] = ONE * _shows_a_pair(view, lane, notes.next)
    for throw in range(THROWS):
        place = i64(thought.place[throw])
        card = view.cards[place, lane]
        suit = i64(card) & 3
        kept_suit = notes.kept_suit[throw]
        keeps_ace = False
        for other in range(THROWS):
            kept = view.cards[other, lane]
            keeps_ace |= (other != place) & (card_value(kept) == ACE) & (kept & 3 == kept_suit)
        known_cards = i64(notes.known_count[notes.next, suit])
        known_are_high = (known_cards > 0) & (notes.known[notes.next, suit] >= 10 * known_cards)
        inputs.thrown_ace[throw] = ONE * (card_value(card) == ACE)
        inputs.thrown_suit_left[throw] = sum_16(notes.unseen, 16 * suit) >> 2
        inputs.follows_last_throw[throw] = ONE * ((last_thrown != 0) & (last_thrown & 3 == suit))
        inputs.feeds_31[throw] = ONE * (known_are_high & (card_value(card) >= 10))
        inputs.keeps_ace[throw] = ONE * keeps_ace
        inputs.next_wants_kept[throw] = notes.wanted[kept_suit]
        inputs.own_shuns_kept[throw] = 2 * shunned(notes, seat, kept_suit)
        inputs.reaches_18[throw] = count_at_least(notes.improved, 64 * place, 36) * share >> 10
        inputs.reaches_23[throw] = count_at_least(notes.improved, 64 * place, 46) * share >> 10
        inputs.kept_ace_left[throw] = ONE * _ace_is_unseen(notes, kept_suit)
        inputs.thrown_ace_left[throw] = ONE * _ace_is_unseen(notes, suit)
        inputs.kept_follows_last_throw[throw] = ONE * ((last_thrown != 0) & (last_thrown & 3 == kept_suit))
        _describe_trips(view, lane, notes, thought, throw)
        _describe_signal(view, lane, notes, inputs, throw, i64(card))
