"""What every network shares about a last turn, which follows a knock."""

from scatlab.engine.jit import inline
from scatlab.engine.layout import BACK_NONE, BACK_STOCK, DRAWING, DRAWN, NOBODY, STOCK, THIRTY_ONE, Record
from scatlab.engine.scoring import score
from scatlab.hint.net.intrinsics import i64
from scatlab.hint.net.layout import FIRST_EXTRA, FIRST_OUTCOME, KEEP

# The extra outputs are *steps*: what it does to reach each whole score up to 30, then 30.5, then 31.
STEP_TO_31 = FIRST_OUTCOME - 1
STEP_TO_TRIPS = STEP_TO_31 - 1
FIRST_STEP_SCORE = 31 - (STEP_TO_TRIPS - FIRST_EXTRA)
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
def least_after_a_draw(view: Record, thought: Record) -> int:
    """The score that the seat can be sure to keep, by throwing away the card that it draws."""
    return 0 if view.rules.throw_back == BACK_NONE else i64(thought.points[KEEP])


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
