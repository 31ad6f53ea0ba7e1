"""The traits of each answer in one lane of a view. Fitting and playing share this code."""

from scatlab.engine.jit import inline, kernel
from scatlab.engine.layout import DRAWN, KNOCK, NOBODY, PAT, STOCK, TAKE, Array, Record
from scatlab.engine.scoring import score
from scatlab.profiles.layout import (
    ANSWERS,
    DRAWING,
    KNOCK_PLAYERS,
    KNOCK_SCORES,
    KNOCK_TURNS,
    KNOCKING,
    QUESTION_BOUNDS,
    SCALE,
    TAKE_GAINS,
    TAKE_SCORES,
    THROWING,
    USUAL_KNOCK,
)

_TEN = 10
_ACE = 11
_FAR = 3  # points
_TYPICAL_COST = 0.1


@inline
def _value(card: int) -> int:
    return card >> 4


@inline
def _suit(card: int) -> int:
    return card & 3


@inline
def _kept(view: Record, lane: int, throw: int) -> tuple[int, int, int]:
    """The hand that a throw leaves. Before a draw, the fourth card is the top discard."""
    return view.cards[(throw + 1) & 3, lane], view.cards[(throw + 2) & 3, lane], view.cards[(throw + 3) & 3, lane]


@inline
def _score(view: Record, hand: tuple[int, int, int]) -> float:
    return score(hand[0], hand[1], hand[2], view.rules.trips) / 2


@inline
def _has_pair(hand: tuple[int, int, int]) -> bool:
    return min(hand[0] ^ hand[1], hand[0] ^ hand[2], hand[1] ^ hand[2]) < 4


@inline
def _suit_total(hand: tuple[int, int, int], suit: int) -> float:
    total = 0.0
    for card in hand:
        total += _value(card) * (_suit(card) == suit)
    return total


@kernel
def _best_suit(hand: tuple[int, int, int]) -> int:
    best = 0
    for suit in range(1, 4):
        if _suit_total(hand, suit) >= _suit_total(hand, best):
            best = suit
    return best


@kernel
def _prospects(view: Record, lane: int, hand: tuple[int, int, int]) -> float:
    """The score and, while there are draws to come, a third of the cards in other suits and 2 for a pair."""
    points = _score(view, hand)
    if view.knocker[lane] != NOBODY or points >= 30:
        return points
    off_suit = _value(hand[0]) + _value(hand[1]) + _value(hand[2]) - points
    return min(points + off_suit / 3 + 2 * _has_pair(hand), 29.5)


@kernel
def _best_swap(view: Record, lane: int) -> float:
    best = 0.0
    for throw in range(DRAWN):
        best = max(best, _score(view, _kept(view, lane, throw)))
    return best


@kernel
def _is_wanted(view: Record, lane: int, card: int) -> bool:
    """Whether the next player has picked up this card's suit."""
    seat = (view.seat + 1) % view.seats
    while view.lives[seat, lane] == 0:
        seat = (seat + 1) % view.seats
    return bool(view.picked_suits[seat, lane] >> _suit(card) & 1) and seat != view.knocker[lane]


@inline
def _switch_on(switches: Array, answer: int, value: float, steps: tuple[int, ...]) -> None:
    for step in range(len(steps)):
        switches[step, answer] = value >= steps[step]


@inline
def _is_ace_and_ten(first: int, second: int) -> bool:
    return _suit(first) == _suit(second) and _value(first) + _value(second) == _ACE + _TEN


@inline
def _cost_of_playing_on(traits: Record) -> float:
    return float(min(traits.costs[STOCK], traits.costs[TAKE], traits.costs[PAT]))


@kernel
def _describe_cost(rows: Array, answer: int, cost: float) -> None:
    """Three powers of the cost let the fit find how quickly a person's slips grow rare as they grow dear."""
    size = min(cost, 1.0) / _TYPICAL_COST
    rows[0, answer] = cost == 0
    rows[1, answer] = size**0.5
    rows[2, answer] = size
    rows[3, answer] = size**2 / SCALE


@kernel
def _describe_knock(view: Record, lane: int, traits: Record) -> None:
    first, second, third = _kept(view, lane, DRAWN)
    points = view.points[lane] / 2
    swap = _best_swap(view, lane)
    near_31 = _is_ace_and_ten(first, second) or _is_ace_and_ten(first, third) or _is_ace_and_ten(second, third)
    traits.legal[KNOCKING, STOCK] = True
    traits.legal[KNOCKING, KNOCK] = view.may_knock[lane]
    traits.knocks[0, KNOCK] = 1
    traits.knock_score[0, KNOCK] = (points - USUAL_KNOCK) / SCALE
    _switch_on(traits.knock_score_from, KNOCK, points, KNOCK_SCORES)
    _switch_on(traits.knock_turn_from, KNOCK, view.round[lane] + 1, KNOCK_TURNS)
    _switch_on(traits.knock_players_from, KNOCK, view.players[lane], KNOCK_PLAYERS)
    traits.knock_on_last_life[0, KNOCK] = view.lives[view.seat, lane] == 1
    traits.knock_with_mixed_suits[0, KNOCK] = _suit(first) != _suit(second) or _suit(first) != _suit(third)
    traits.knock_over_a_gain[0, KNOCK] = swap > points
    traits.knock_over_31[0, KNOCK] = swap == 31
    traits.knock_leaving_wanted_card[0, KNOCK] = _is_wanted(view, lane, view.cards[DRAWN, lane])
    traits.knock_with_ace_and_ten[0, KNOCK] = near_31
    traits.knock_with_ace_and_ten_in_a_crowd[0, KNOCK] = near_31 and view.players[lane] > 2
    playing_on = _cost_of_playing_on(traits)
    _describe_cost(traits.knock_hint, STOCK, playing_on)
    _describe_cost(traits.knock_hint, KNOCK, traits.costs[KNOCK])


@kernel
def _describe_draw(view: Record, lane: int, traits: Record) -> None:
    held = _kept(view, lane, DRAWN)
    points = view.points[lane] / 2
    swap = _best_swap(view, lane)
    gain = swap - points
    suit = _best_suit(held)
    best_prospects = 0.0
    best_in_suit = 0.0
    for throw in range(DRAWN):
        best_prospects = max(best_prospects, _prospects(view, lane, _kept(view, lane, throw)))
        best_in_suit = max(best_in_suit, _suit_total(_kept(view, lane, throw), suit))
    prospects_gain = best_prospects - _prospects(view, lane, held)
    last_turn = view.knocker[lane] != NOBODY
    traits.legal[DRAWING, STOCK] = True
    traits.legal[DRAWING, TAKE] = True
    traits.legal[DRAWING, PAT] = view.may_pat[lane]
    traits.takes[0, TAKE] = 1
    traits.take_value[0, TAKE] = (_value(view.cards[DRAWN, lane]) - 7) / SCALE
    traits.take_gain[0, TAKE] = gain / SCALE
    _switch_on(traits.take_gain_from, TAKE, gain, TAKE_GAINS)
    _switch_on(traits.take_score_from, TAKE, swap * (gain > 0), TAKE_SCORES)
    traits.take_prospects[0, TAKE] = prospects_gain / SCALE
    _switch_on(traits.take_prospects_from, TAKE, prospects_gain, TAKE_GAINS)
    traits.take_for_best_suit[0, TAKE] = best_in_suit > _suit_total(held, suit)
    traits.take_on_last_turn[0, TAKE] = last_turn
    traits.take_gain_on_last_turn[0, TAKE] = last_turn and gain > 0
    traits.stands_pat[0, PAT] = 1
    traits.pat_score[0, PAT] = (points - USUAL_KNOCK) / SCALE
    for answer in (STOCK, TAKE, PAT):
        _describe_cost(traits.draw_hint, answer, traits.costs[answer] - _cost_of_playing_on(traits))


@kernel
def _describe_throw(view: Record, lane: int, traits: Record) -> None:
    suit = _best_suit(_kept(view, lane, DRAWN))
    best = _best_swap(view, lane)
    if view.may_throw_drawn[lane]:
        best = max(best, view.points[lane] / 2)
    for throw in range(ANSWERS):
        card = view.cards[throw, lane]
        kept = _kept(view, lane, throw)
        points = _score(view, kept)
        wanted = _is_wanted(view, lane, card)
        traits.legal[THROWING, throw] = throw != DRAWN or view.may_throw_drawn[lane] != 0
        traits.throw_score[0, throw] = (points - best) / SCALE
        traits.throw_for_best_score[0, throw] = points == best
        traits.throw_for_best_score_on_last_turn[0, throw] = points == best and view.knocker[lane] != NOBODY
        traits.throw_far_below_best[0, throw] = points < best - _FAR
        traits.throw_for_31[0, throw] = points == 31
        traits.throw_prospects[0, throw] = (_prospects(view, lane, kept) - best) / SCALE
        traits.throw_for_best_suit[0, throw] = _suit_total(kept, suit) / SCALE
        traits.throw_for_a_pair[0, throw] = _has_pair(kept)
        traits.throw_value[0, throw] = _value(card) / SCALE
        traits.throw_ace[0, throw] = _value(card) == _ACE
        traits.throw_card_drawn[0, throw] = throw == DRAWN
        traits.throw_wanted_value[0, throw] = wanted * _value(card) / SCALE
        traits.throw_wanted_high_card[0, throw] = wanted and _value(card) >= _TEN
        _describe_cost(traits.throw_hint, throw, traits.costs[throw])


@kernel
def describe(view: Record, lane: int, question: int, traits: Record) -> None:
    """Fills in the traits and legal answers of one question. `traits.costs` must be set."""
    for answer in range(ANSWERS):
        traits.legal[question, answer] = False
    for trait in range(QUESTION_BOUNDS[question], QUESTION_BOUNDS[question + 1]):
        for answer in range(ANSWERS):
            traits.table[trait, answer] = 0
    if question == KNOCKING:
        _describe_knock(view, lane, traits)
    elif question == DRAWING:
        _describe_draw(view, lane, traits)
    else:
        _describe_throw(view, lane, traits)
