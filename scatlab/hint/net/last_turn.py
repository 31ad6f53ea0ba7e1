"""Values the moves of a last turn, which follows a knock.

All that matters then is the score that the seat ends with, and the card that it hands on. So the network does not value
the moves. It says what each final score is worth, and a draw from the stock is worth the exact mean over the unseen
cards. Each point up to 30 is worth something, so a discard that no draw can beat is always worth more than a draw.

The network's outputs for the moves add what it costs to hand on a card. They count only if someone is yet to move.
"""

from scatlab.engine.intrinsics import f32
from scatlab.engine.jit import inline, kernel
from scatlab.engine.layout import BACK_NONE, BACK_STOCK, DRAWING, DRAWN, NOBODY, STOCK, THIRTY_ONE, Record
from scatlab.engine.scoring import score
from scatlab.hint.net.inputs import THROWS
from scatlab.hint.net.intrinsics import i64
from scatlab.hint.net.layout import DRAW_STOCK, FIRST_EXTRA, KEEP, MOVES, OUTPUT_COUNT

# The last outputs are *steps*: what it adds to reach each whole score up to 30, then 30.5, then 31.
STEP_TO_31 = OUTPUT_COUNT - 1
STEP_TO_TRIPS = STEP_TO_31 - 1
FIRST_STEP_SCORE = 31 - (STEP_TO_TRIPS - FIRST_EXTRA)
LEAST_STEP = 1 / 1024  # in stakes
# Where a take and a draw come to exactly the same, a person draws.
DRAW_FIRST = 1 / 2**18
_LEAST_BEFORE_31 = 40  # in half points: no draw makes 31 from a lower score


@inline
def throw_order(points: int, card: int, place: int) -> int:
    """One number that is highest for the throw that a person expects: the highest score left, then the lowest card.

    Its last two bits are the place, and the score starts at its tenth.
    """
    return (i64(points) << 8 | 255 - i64(card)) << 2 | place


@inline
def step_points(output: int) -> int:
    """The score that this output is the step to, in half points."""
    if output >= STEP_TO_TRIPS:
        return THIRTY_ONE - (STEP_TO_31 - output)
    return 2 * (FIRST_STEP_SCORE + output - FIRST_EXTRA)


@inline
def hands_on_a_card(thought: Record) -> bool:
    return bool(thought.inputs.still_to_move[0] != 0)


@inline
def add_up_steps(thought: Record) -> None:
    """Fills in `worth`. A step is the square of its output, so that it is never negative.

    The step to 31 is the exception. A 31 costs the knocker one life, where losing the showdown can cost two.
    """
    worth = f32(0)
    for low_score in range(FIRST_STEP_SCORE):
        thought.worth[2 * low_score] = worth
        worth += f32(LEAST_STEP)
    for output in range(FIRST_EXTRA, STEP_TO_31):
        worth += f32(LEAST_STEP) + thought.outputs[output] * thought.outputs[output]
        thought.worth[step_points(output)] = worth
    thought.worth[THIRTY_ONE] = worth + thought.outputs[STEP_TO_31]


@kernel
def value_last_turn(view: Record, thought: Record) -> None:
    """Turns the outputs for the moves into their values."""
    add_up_steps(thought)
    if not hands_on_a_card(thought):
        for move in range(MOVES):
            thought.outputs[move] = 0
    for throw in range(THROWS):
        thought.outputs[throw] += thought.worth[thought.points[throw]]
    at_least = 0 if view.rules.throw_back == BACK_NONE else i64(thought.points[KEEP])
    total = 0.0
    unseen = 0
    for index in range(64):
        if thought.draws[index]:
            total += thought.worth[max(i64(thought.draws[index]), at_least)]
            unseen += 1
    thought.outputs[DRAW_STOCK] += f32(total / max(unseen, 1) + DRAW_FIRST)


@inline
def _moves_last(view: Record, lane: int) -> bool:
    seat = i64(view.seat)
    while True:
        seat = seat + 1 if seat + 1 < view.seats else 0
        if view.lives[seat, lane]:
            return bool(seat == view.knocker[lane])


@inline
def obvious_move(view: Record, lane: int) -> int:
    """The engine's move if the values of a last turn would choose it whatever the network said, or else -1.

    The last player to move keeps the highest score, and leaves a discard that adds nothing. Seeing that at once saves a
    tenth of the time of a game.
    """
    if view.knocker[lane] == NOBODY or view.rules.throw_back != BACK_STOCK or view.rules.pat:
        return -1
    if not _moves_last(view, lane):
        return -1
    a = view.cards[0, lane]
    b = view.cards[1, lane]
    c = view.cards[2, lane]
    d = view.cards[DRAWN, lane]
    trips = view.rules.trips
    now = score(a, b, c, trips)
    best = max(
        throw_order(score(b, c, d, trips), a, 0),
        throw_order(score(a, c, d, trips), b, 1),
        throw_order(score(a, b, d, trips), c, 2),
    )
    if view.phase == DRAWING:
        swapped = best >> 10
        return STOCK if swapped < now or (swapped == now and now < _LEAST_BEFORE_31) else -1
    return max(best, throw_order(now, d, DRAWN) if view.may_throw_drawn[lane] else 0) & 3
