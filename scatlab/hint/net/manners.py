"""Keeps a model that predicts outcomes to the moves that a player can be given a reason for.

These are the rules by which `advice/reasons.py` passes a move over, so the agent makes exactly the advised moves.
"""

from scatlab.engine.jit import inline
from scatlab.engine.layout import BACK_NONE, DRAWING, NOBODY, Record
from scatlab.engine.scoring import same_rank, same_suit, value
from scatlab.hint.net.inputs import ONE, THROWS
from scatlab.hint.net.intrinsics import i64
from scatlab.hint.net.layout import DRAW_STOCK, KEEP, MOVES

# Points of a hand this good are given up only for more than this much of the chance of winning, in ten-thousandths.
GOOD_HAND = 22
LEAST_LEAD = 50
GOOD_SCORE = 24  # from this score up, a player wonders why the advice is not to knock
ALIKE_CARDS = 3  # cards of two suits whose values differ by no more than this look alike to a player
SURE_LEAD = (LEAST_LEAD + 2) / 10_000  # still over the least once both chances are rounded
_PAIR_HELD = 2 * ONE  # the input `feeds_rank` when the next player is known to hold two of a card's rank


@inline
def _card(view: Record, lane: int, thought: Record, throw: int) -> int:
    return i64(view.cards[thought.place[throw], lane])


@inline
def _turns_left(view: Record, lane: int) -> int:
    return i64(view.rules.turn_limit) - i64(view.turn[lane])


@inline
def _next_moves(view: Record, lane: int, thought: Record) -> bool:
    can_be_fed = thought.inputs.thrown_value[KEEP] != 0
    return bool(can_be_fed and (view.knocker[lane] != NOBODY or _turns_left(view, lane) > 1))


@inline
def _is_wanted(view: Record, thought: Record, throw: int) -> bool:
    inputs = thought.inputs
    return bool(inputs.feeds_total[throw] != 0 or (view.rules.trips != 0 and inputs.feeds_rank[throw] == _PAIR_HELD))


@inline
def _draws_better(view: Record, lane: int, thought: Record, throw: int, other: int) -> bool:
    """Whether the seat moves again, and the other card is higher or goes with a card that is kept."""
    thrown = _card(view, lane, thought, throw)
    kept = _card(view, lane, thought, other)
    is_useful = value(kept) > value(thrown)
    for rest in range(THROWS):
        if rest != throw and rest != other:
            card = _card(view, lane, thought, rest)
            is_useful |= same_suit(kept, card) and not same_suit(kept, thrown)
            is_useful |= view.rules.trips != 0 and same_rank(kept, card) and not same_rank(kept, thrown)
    return bool(is_useful and view.knocker[lane] == NOBODY and _turns_left(view, lane) > view.players[lane])


@inline
def _wastes_points(thought: Record, throw: int, most: int, moves: int) -> bool:
    """Whether a throw gives up points of a good hand, and barely leads one of the `moves` that gives up none."""
    if most < 2 * GOOD_HAND or thought.points[throw] == most:
        return False
    for move in range(MOVES):
        keeps_points = moves >> move & 1 and (move >= KEEP or thought.points[move] == most)
        if keeps_points and thought.values[throw] - thought.values[move] <= SURE_LEAD:
            return True
    return False


@inline
def is_odd_throw(view: Record, lane: int, thought: Record, throw: int, expected: int, throws: int) -> bool:
    """Whether there is no cause to prefer this one of the legal `throws` to the `expected` one."""
    most = i64(thought.points[expected])
    thrown = _card(view, lane, thought, throw)
    kept = _card(view, lane, thought, expected)
    excess = i64(value(thrown)) - i64(value(kept))
    if thought.points[throw] == most and excess <= (0 if same_suit(thrown, kept) else 2 * ALIKE_CARDS):
        return False
    if _wastes_points(thought, throw, most, throws if thought.points[KEEP] == most else throws & ~(1 << KEEP)):
        return True
    costs_little = thought.points[throw] == most or most < 2 * GOOD_HAND
    is_safer = _is_wanted(view, thought, expected) or (costs_little and not same_suit(thrown, kept))
    is_safer = is_safer and not _is_wanted(view, thought, throw)
    holds_back = _next_moves(view, lane, thought) and (excess < 0 or is_safer)
    return not (holds_back or _draws_better(view, lane, thought, throw, expected))


@inline
def is_odd_take(view: Record, lane: int, thought: Record, throw: int, expected: int, starts: int) -> bool:
    """Whether there is no cause to prefer a take with this throw to the other `starts` of the turn."""
    now = i64(thought.points[KEEP])
    after = i64(thought.points[throw])
    if view.phase != DRAWING or thought.outputs[throw] < thought.outputs[DRAW_STOCK]:
        return False
    if _wastes_points(thought, throw, max(now, i64(thought.points[expected])), starts):
        return True
    if after > now or view.rules.throw_back == BACK_NONE:
        return False
    spares_a_draw = after == now and now >= 2 * GOOD_SCORE and _next_moves(view, lane, thought)
    return not (spares_a_draw or _draws_better(view, lane, thought, throw, KEEP))
