"""The network's forward pass, and which of its outputs are legal moves."""

from scatlab.engine.intrinsics import f32
from scatlab.engine.jit import inline, kernel
from scatlab.engine.layout import BACK_ANY, BACK_NONE, DRAWING, THIRTY_ONE, Record
from scatlab.hint.net.features import describe
from scatlab.hint.net.intrinsics import affine, i64
from scatlab.hint.net.layout import (
    DRAW_STOCK,
    FIXED_ONE,
    KEEP,
    KNOCK_NOW,
    MADE_HAND,
    MOST_POINTS_GIVEN_UP,
    MOVES,
    THROWS,
    WIDE,
)


@inline
def _rectify(hidden: Record) -> None:
    for unit in range(len(hidden)):
        hidden[unit] = hidden[unit] if hidden[unit] > f32(0) else f32(0)


@kernel
def forward(network: Record, thought: Record) -> None:
    affine(thought.sums, thought.inputs.flat, network.weights0, network.bias0)
    for unit in range(WIDE):
        thought.hidden0[unit] = f32(thought.sums[unit]) * f32(1 / FIXED_ONE)
    _rectify(thought.hidden0)
    affine(thought.hidden1, thought.hidden0, network.weights1, network.bias1)
    _rectify(thought.hidden1)
    affine(thought.hidden2, thought.hidden1, network.weights2, network.bias2)
    _rectify(thought.hidden2)
    affine(thought.outputs, thought.hidden2, network.weights3, network.bias3)


@inline
def _is_no_worse_to_hand_on(x: Record, other: int, throw: int) -> bool:
    """Whether the other card is no higher, and goes with nothing that the next player is known to hold.

    These inputs are all 0 for the last player of a hand, who can feed nobody.
    """
    return bool(x.thrown_value[other] <= x.thrown_value[throw] and not (x.feeds_total[other] or x.feeds_rank[other]))


@inline
def _mark_sound(view: Record, thought: Record) -> None:
    """After a knock, the only reason to give up points is to keep a card from the next player."""
    points = thought.points
    x = thought.inputs
    thought.sound = (1 << MOVES) - 1
    for other in range(KEEP if view.rules.throw_back == BACK_NONE else THROWS):
        if x.knocked[0] or points[other] >= 2 * MADE_HAND:
            for throw in range(THROWS):
                for_nothing = x.knocked[0] != 0 and _is_no_worse_to_hand_on(x, other, throw)
                if i64(points[other]) - i64(points[throw]) > (0 if for_nothing else 2 * MOST_POINTS_GIVEN_UP):
                    thought.sound &= ~(1 << throw)


@inline
def think(view: Record, lane: int, network: Record, thought: Record) -> None:
    describe(view, lane, thought)
    _mark_sound(view, thought)
    forward(network, thought)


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
def makes_31(thought: Record, move: int) -> bool:
    return move < KEEP and bool(thought.points[move] == THIRTY_ONE)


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
