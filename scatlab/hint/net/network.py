"""The network's forward pass, and the choice among its outputs."""

import math

from scatlab.engine.intrinsics import f32
from scatlab.engine.jit import inline, kernel
from scatlab.engine.layout import BACK_ANY, BACK_NONE, DRAWING, NOBODY, Record
from scatlab.hint.net.equity import chance_and_stake, price_outcomes
from scatlab.hint.net.features.describe import describe
from scatlab.hint.net.inputs import THROWS
from scatlab.hint.net.intrinsics import affine, affine_in, i64
from scatlab.hint.net.last_turn import DRAW_FIRST, throw_order
from scatlab.hint.net.layout import (
    DRAW_STOCK,
    FIRST_OUTCOME,
    FIXED_ONE,
    GENERAL,
    HEADS_UP,
    KEEP,
    KNOCK_NOW,
    LAST_TURN,
    MOVES,
)
from scatlab.hint.net.manners import is_odd_take, is_odd_throw
from scatlab.hint.net.older import POINT_COST, value_by_outlook, value_last_turn
from scatlab.hint.net.outcomes import makes_31, value_by_outcomes

# With a made hand or after a knock, a throw is reckless if it gives up more than so many points. Where all moves are
# nearly equal the network cannot tell, but a person would notice at once. `_mark_sound` has the whole rule.
MADE_HAND = 25
MOST_POINTS_GIVEN_UP = 4
# Throws that are within this many stakes of each other are level: the network cannot tell them apart.
LEVEL = 1 / 256
HAND_ON_ERROR = 1 / 16
_TIE_BREAK = 1e-9
_first_outputs = affine_in(0, FIRST_OUTCOME)
_outcome_outputs = affine_in(FIRST_OUTCOME)


@inline
def _rectify(hidden: Record, units: int) -> None:
    for unit in range(units):
        hidden[unit] = hidden[unit] if hidden[unit] > f32(0) else f32(0)


@kernel
def forward(part: Record, thought: Record, first_outputs: bool, outcomes: bool) -> None:
    """It works out only the kinds of output that are asked for."""
    affine(thought.sums, thought.inputs.flat, part.weights0, part.bias0)
    for unit in range(len(part.bias0)):
        thought.hidden0[unit] = f32(thought.sums[unit]) * f32(1 / FIXED_ONE)
    _rectify(thought.hidden0, len(part.bias0))
    affine(thought.hidden1, thought.hidden0, part.weights1, part.bias1)
    _rectify(thought.hidden1, len(part.bias1))
    affine(thought.hidden2, thought.hidden1, part.weights2, part.bias2)
    _rectify(thought.hidden2, len(part.bias2))
    if first_outputs:
        _first_outputs(thought.outputs, thought.hidden2, part.weights3, part.bias3)
    if outcomes:
        _outcome_outputs(thought.outputs, thought.hidden2, part.weights3, part.bias3)


@inline
def _is_no_worse_to_hand_on(inputs: Record, other: int, throw: int) -> bool:
    """Whether the other card is no higher, and goes with nothing that the next player is known to hold.

    These inputs are all 0 for the last player of a hand, who can feed nobody.
    """
    feeds = inputs.feeds_total[other] or inputs.feeds_rank[other]
    return bool(inputs.thrown_value[other] <= inputs.thrown_value[throw] and not feeds)


@inline
def _mark_sound(view: Record, thought: Record) -> None:
    """After a knock, the only reason to give up points is to keep a card from the next player."""
    points = thought.points
    inputs = thought.inputs
    thought.sound = (1 << MOVES) - 1
    for other in range(KEEP if view.rules.throw_back == BACK_NONE else THROWS):
        if inputs.knocked[0] or points[other] >= 2 * MADE_HAND:
            for throw in range(THROWS):
                for_nothing = inputs.knocked[0] != 0 and _is_no_worse_to_hand_on(inputs, other, throw)
                if i64(points[other]) - i64(points[throw]) > (0 if for_nothing else 2 * MOST_POINTS_GIVEN_UP):
                    thought.sound &= ~(1 << throw)


@inline
def _favour_the_expected_throw(view: Record, lane: int, thought: Record) -> int:
    """Returns the throw that keeps the highest score, and then is the lowest card. Others must lead it by LEVEL."""
    throws = legal_throws(view, lane)
    expected = 0
    for throw in range(THROWS):
        if throws >> throw & 1:
            card = view.cards[thought.place[throw], lane]
            expected = max(expected, throw_order(thought.points[throw], card, throw))
    for throw in range(THROWS):
        if throws >> throw & 1 and throw != expected & 3:
            thought.outputs[throw] -= f32(LEVEL)
    return expected & 3


@inline
def _mind_manners(view: Record, lane: int, thought: Record, expected: int) -> None:
    """Only a move that could be chosen is looked at. A take stands or falls with the throw that would follow it."""
    throws = legal_throws(view, lane)
    for throw in range(THROWS):
        could_lead = throws >> throw & 1 and throw != expected and thought.outputs[throw] >= thought.outputs[expected]
        if could_lead and is_odd_throw(view, lane, thought, throw, expected, throws):
            thought.sound &= ~(1 << throw)
    best = best_move(thought, throws)
    pat = i64(view.may_pat[lane] != 0) << KEEP
    takes = throws & ~pat
    if takes >> best & 1 and is_odd_take(view, lane, thought, best, expected, legal_moves(view, lane) & ~takes):
        thought.sound &= ~takes


@inline
def _favour_a_sure_discard(thought: Record) -> None:
    """On a last turn a person expects to take a discard that raises the score as high as any draw could.

    A draw can then lead only by the card that it hands on, which the network knows to within HAND_ON_ERROR.
    """
    best_draw = 0
    for points in thought.draws:
        best_draw = max(best_draw, i64(points))
    sure = f32(-math.inf)
    for throw in range(KEEP):
        if thought.points[throw] > thought.points[KEEP] and thought.points[throw] >= best_draw:
            sure = max(sure, thought.outputs[throw])
    if 0 < thought.outputs[DRAW_STOCK] - sure < HAND_ON_ERROR:
        thought.outputs[DRAW_STOCK] = sure - f32(LEVEL)


@inline
def _rank_by_outcomes(view: Record, lane: int, equity: Record, thought: Record) -> None:
    price_outcomes(equity, view, lane, thought)
    value_by_outcomes(view, thought)
    chance, stake = chance_and_stake(equity, view, lane)
    in_stakes = 1 / max(stake, 1e-12)
    for move in range(MOVES):
        thought.outputs[move] = (thought.values[move] - chance) * in_stakes + DRAW_FIRST * (move == DRAW_STOCK)


@kernel
def think(view: Record, lane: int, network: Record, thought: Record) -> None:
    """Fills the thought for the seat to move."""
    thought.part = GENERAL
    if network.specialised and view.knocker[lane] != NOBODY:
        thought.part = LAST_TURN
    elif network.specialised and view.players[lane] == 2:
        thought.part = HEADS_UP
    describe(view, lane, thought, thought.part != GENERAL)
    _mark_sound(view, thought)
    outcomes = network.has_outcomes != 0
    first_outputs = thought.part == LAST_TURN or not outcomes
    if thought.part == LAST_TURN:
        forward(network.last_turn, thought, first_outputs, outcomes)
    elif thought.part == HEADS_UP:
        forward(network.heads_up, thought, first_outputs, outcomes)
    else:
        forward(network.general, thought, first_outputs, outcomes)
    if network.has_outcomes:
        _rank_by_outcomes(view, lane, network.equity, thought)
    elif thought.part == LAST_TURN:
        value_last_turn(view, thought)
    if network.specialised:
        expected = _favour_the_expected_throw(view, lane, thought)
        if thought.part == LAST_TURN and view.phase == DRAWING:
            _favour_a_sure_discard(thought)
        if network.has_outcomes:
            _mind_manners(view, lane, thought, expected)


@inline
def legal_throws(view: Record, lane: int) -> int:
    """A bit for each throw that is legal now, or that would be after taking the discard."""
    may_keep = view.rules.throw_back == BACK_ANY if view.phase == DRAWING else view.may_throw_drawn[lane] != 0
    return 7 | int(may_keep) << KEEP


@inline
def legal_moves(view: Record, lane: int) -> int:
    """A bit for each output that is a legal move."""
    moves = legal_throws(view, lane)
    if view.phase == DRAWING:
        moves |= 1 << DRAW_STOCK | (view.may_knock[lane] != 0) << KNOCK_NOW | (view.may_pat[lane] != 0) << KEEP
    return moves


@inline
def sound_moves(thought: Record, moves: int) -> int:
    """Those that are not reckless, if there are any."""
    return (moves & i64(thought.sound)) or moves


@inline
def best_move(thought: Record, moves: int) -> int:
    """The best sound one of the moves whose bits are set. A 31 is never passed up."""
    best = -1
    moves = sound_moves(thought, moves)
    for move in range(MOVES):
        if moves >> move & 1:
            if makes_31(thought, move):
                return move
            if best < 0 or thought.outputs[move] > thought.outputs[best]:
                best = move
    return best


@kernel
def value_moves(view: Record, lane: int, network: Record, thought: Record) -> float:
    """After `think`, makes the `values` ready to be shown, with NaN for a move that is not legal.

    A move that a rule overrules is shown just below the one that it gives way to. Returns the safety of a knock.
    """
    moves = legal_moves(view, lane)
    best = best_move(thought, moves)
    values = thought.values
    if network.has_outcomes:
        safety = 1 - thought.risks[KNOCK_NOW]
        best_throw = best_move(thought, legal_throws(view, lane))
        throws = legal_throws(view, lane)
        stake = chance_and_stake(network.equity, view, lane)[1]
        most = 0
        for throw in range(THROWS):
            most = max(most, i64(thought.points[throw]) * (throws >> throw & 1))
        for throw in range(THROWS):
            given_up = (most - i64(thought.points[throw])) / 2
            wrecks = most >= 2 * MADE_HAND and given_up > MOST_POINTS_GIVEN_UP
            if throw != best_throw and throws >> throw & 1:
                least_cost = stake * POINT_COST * given_up if wrecks else _TIE_BREAK
                values[throw] = min(values[throw], values[best_throw] - least_cost)
    else:
        safety = value_by_outlook(network.equity, view, lane, thought, best, sound_moves(thought, moves))
    top = values[best]
    for move in range(MOVES):
        if not moves >> move & 1:
            values[move] = math.nan
            thought.risks[move] = math.nan
        elif move != best:
            values[move] = min(values[move], top) - _TIE_BREAK
    return float(safety)
