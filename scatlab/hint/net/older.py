"""How the networks of model formats 1 and 2 value moves. They give no outcomes, but a value in stakes for each move.

They also give an outlook, which is what the best move adds to the chance that the lives give, and a knock's safety.
After a knock, those of format 2 say what each final score is worth, and what it costs to hand on each card.
"""

import math

from scatlab.engine.intrinsics import f32
from scatlab.engine.jit import inline, kernel
from scatlab.engine.layout import NOBODY, THIRTY_ONE, Record, rule_code
from scatlab.hint.net.equity import chance_after, chance_and_stake
from scatlab.hint.net.inputs import THROWS
from scatlab.hint.net.intrinsics import i64
from scatlab.hint.net.last_turn import (
    DRAW_FIRST,
    FIRST_STEP_SCORE,
    STEP_TO_31,
    hands_on_a_card,
    least_after_a_draw,
    step_points,
)
from scatlab.hint.net.layout import DRAW_STOCK, FIRST_EXTRA, KEEP, MOVES
from scatlab.hint.net.outcomes import makes_31

OUTLOOK = 6
KNOCK_SAFETY = 7  # the log odds that a knock loses no life
LEAST_STEP = 1 / 1024  # in stakes
# Where a hand is safe or lost whatever is thrown, these networks cannot tell the cost of a reckless throw from nothing.
# Its price is then this many stakes for each point given up.
POINT_COST = 1 / 512
_OTHERS_PAY = rule_code("thirty_one", "others")
_KNOCKER_PAYS = rule_code("thirty_one", "knocker_pays")


@inline
def _add_up_steps(thought: Record) -> None:
    """Fills in `worth`. A step is the square of its output, but for the step to 31, which may be negative."""
    worth = f32(0)
    for low_score in range(FIRST_STEP_SCORE):
        thought.worth[2 * low_score] = worth
        worth += f32(LEAST_STEP)
    for output in range(FIRST_EXTRA, STEP_TO_31):
        worth += f32(LEAST_STEP) + thought.outputs[output] * thought.outputs[output]
        thought.worth[step_points(output)] = worth
    thought.worth[THIRTY_ONE] = worth + thought.outputs[STEP_TO_31]


@inline
def mean_worth_of_a_draw(view: Record, thought: Record) -> float:
    least = least_after_a_draw(view, thought)
    total = 0.0
    unseen = 0
    for index in range(64):
        if thought.draws[index]:
            total += thought.worth[max(i64(thought.draws[index]), least)]
            unseen += 1
    return total / max(unseen, 1)


@kernel
def value_last_turn(view: Record, thought: Record) -> None:
    """Turns the outputs for the moves into their values."""
    _add_up_steps(thought)
    if not hands_on_a_card(thought):
        for move in range(MOVES):
            thought.outputs[move] = 0
    for throw in range(THROWS):
        thought.outputs[throw] += thought.worth[thought.points[throw]]
    thought.outputs[DRAW_STOCK] += f32(mean_worth_of_a_draw(view, thought) + DRAW_FIRST)


@inline
def _costs_the_others_a_life(view: Record, lane: int) -> bool:
    """Whether that is exactly what a 31 would do now."""
    rule = view.rules.thirty_one
    return bool(rule == _OTHERS_PAY or (rule == _KNOCKER_PAYS and view.knocker[lane] == NOBODY))


@inline
def _points_given_up(thought: Record, move: int, best: int) -> float:
    """Against the best move, or if that keeps the hand, against the hand as it is. At least one."""
    kept = i64(thought.points[min(move, KEEP)])
    return max((i64(thought.points[min(best, KEEP)]) - kept) / 2, 1.0)


@kernel
def value_by_outlook(equity: Record, view: Record, lane: int, thought: Record, best: int, sound: int) -> float:
    """Fills in `values`, which may be below 0 but for the best. Returns the safety of a knock."""
    chance, stake = chance_and_stake(equity, view, lane)
    has_31 = makes_31(thought, best)
    top = min(max(chance + stake * thought.outputs[OUTLOOK], 0.0), 1.0)
    if has_31 and _costs_the_others_a_life(view, lane):
        top = chance_after(equity, view, lane, i64(view.seat), i64(1))
    for move in range(MOVES):
        cost = float(thought.outputs[best] - thought.outputs[move])
        if makes_31(thought, move):
            cost = 0.0
        elif has_31 or not sound >> move & 1:
            cost = max(cost, POINT_COST * _points_given_up(thought, move, best))
        thought.values[move] = top - stake * cost
        thought.risks[move] = math.nan
    return 1 / (1 + math.exp(-thought.outputs[KNOCK_SAFETY]))
