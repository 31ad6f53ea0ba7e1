"""From the network's odds for the outcomes of this hand to the risk and the value of each move.

A move's value is the mean over its outcomes of the chance that the table gives, so it cannot disagree with its risk.

After a knock, what matters most is the score that the seat ends with. So the network also says how much each point
multiplies the odds of being safe, and a draw from the stock is worth the exact mean over the unseen cards. If nobody is
left to take the card thrown, nothing else tells the moves apart.
"""

import numpy as np

from scatlab.engine.intrinsics import u64
from scatlab.engine.jit import inline, kernel
from scatlab.engine.layout import DRAWING, THIRTY_ONE, Record
from scatlab.hint.net.intrinsics import count_at_least, i64
from scatlab.hint.net.last_turn import FIRST_STEP_SCORE, STEP_TO_31, hands_on_a_card, least_after_a_draw, step_points
from scatlab.hint.net.layout import (
    DRAW_STOCK,
    FIRST_EXTRA,
    FIRST_OUTCOME,
    KEEP,
    KNOCK_NOW,
    LAST_TURN,
    MOVES,
    OUTCOMES,
    OWN_31,
    SAFE_OUTCOMES,
)

EVEN_SCORE = 21  # the steps change the odds from those of this score
# An output x stands for the weight (1 + x / 32) ** 32, which is close to exp(x) and the same on every machine.
SQUARINGS = 5
LEAST_ROOT = 0.5
MOST_ROOT = 2.0
_SHRINK = 1 / 2**SQUARINGS


@inline
def makes_31(thought: Record, move: int) -> bool:
    return move < KEEP and bool(thought.points[move] == THIRTY_ONE)


@kernel
def weigh_outcomes(thought: Record) -> None:
    """Fills in `weights`, and after a knock `odds`."""
    for index in range(MOVES * OUTCOMES):
        root = 1 + thought.outputs[FIRST_OUTCOME + index] * _SHRINK
        weight = min(max(root, LEAST_ROOT), MOST_ROOT)
        for _ in range(SQUARINGS):
            weight *= weight
        thought.weights[index] = weight
    if thought.part != LAST_TURN:
        return
    odds = 1.0
    for points in range(2 * FIRST_STEP_SCORE):
        thought.odds[points] = odds
    for output in range(FIRST_EXTRA, STEP_TO_31):
        step = np.float64(thought.outputs[output])
        odds = odds * (1 + step * step)
        thought.odds[step_points(output)] = odds


@inline
def first_weight(thought: Record, move: int) -> int:
    """Where the move's weights start. The last player's moves share those of a knock, which is no longer a move."""
    is_last = thought.part == LAST_TURN and not hands_on_a_card(thought)
    return OUTCOMES * (KNOCK_NOW if is_last else move)


@inline
def odds_factor(thought: Record, points: int) -> float:
    """What ending the turn with this score, which is not 31, does to the odds of being safe."""
    return float(thought.odds[points] / thought.odds[2 * EVEN_SCORE]) if thought.part == LAST_TURN else 1.0


@inline
def _last_draw(view: Record, thought: Record, safe: float, unsafe: float) -> tuple[float, float]:
    """The chances that a draw on the last turn loses a life, and that it makes 31."""
    least = least_after_a_draw(view, thought)
    safe = safe / thought.odds[2 * EVEN_SCORE]
    unseen = count_at_least(thought.draws, 0, 1)
    wins = count_at_least(thought.draws, 0, THIRTY_ONE)
    risks = 0.0
    better = wins
    for output in range(STEP_TO_31 - 1, FIRST_EXTRA - 1, -1):
        points = step_points(output)
        count = (count_at_least(thought.draws, 0, points) - better) * (points > least)
        risks += count * (unsafe / (unsafe + safe * thought.odds[points]))
        better += count
    risks += (unseen - better) * (unsafe / (unsafe + safe * thought.odds[least]))
    return risks / max(unseen, 1), wins / max(unseen, 1)


@inline
def _sums(thought: Record, first: int, start: int, stop: int) -> tuple[float, float]:
    """The weight of these outcomes of a move, and their mean price."""
    weight = 0.0
    priced = 0.0
    for outcome in range(start, stop):
        weight += thought.weights[u64(first + outcome)]
        priced += thought.weights[u64(first + outcome)] * thought.prices[outcome]
    return weight, priced / weight


@kernel
def value_by_outcomes(view: Record, thought: Record) -> None:
    """Fills in `risks`, `sure_31` and `values`, from the outputs and the `prices`."""
    weigh_outcomes(thought)
    for move in range(MOVES if view.phase == DRAWING else KEEP + 1):
        first = first_weight(thought, move)
        safe, if_safe = _sums(thought, first, 0, SAFE_OUTCOMES)
        unsafe, if_unsafe = _sums(thought, first, SAFE_OUTCOMES, OUTCOMES)
        if makes_31(thought, move):
            risk, sure_31 = 0.0, 1.0
        elif move == DRAW_STOCK and thought.part == LAST_TURN:
            risk, sure_31 = _last_draw(view, thought, safe, unsafe)
        else:
            risk = unsafe / (unsafe + safe * odds_factor(thought, i64(thought.points[min(move, KEEP)])))
            sure_31 = 0.0
        thought.risks[move] = risk
        thought.sure_31[move] = sure_31
        thought.values[move] = (1 - risk - sure_31) * if_safe + risk * if_unsafe + sure_31 * thought.prices[OWN_31]


@inline
def outcome_chances(thought: Record, move: int, chances: Record) -> None:
    """The chance of each outcome after a move that has been valued."""
    first = first_weight(thought, move)
    safe = _sums(thought, first, 0, SAFE_OUTCOMES)[0]
    unsafe = _sums(thought, first, SAFE_OUTCOMES, OUTCOMES)[0]
    risk = thought.risks[move]
    for outcome in range(OUTCOMES):
        share = (1 - risk - thought.sure_31[move]) / safe if outcome < SAFE_OUTCOMES else risk / unsafe
        chances[outcome] = share * thought.weights[first + outcome]
    chances[OWN_31] += thought.sure_31[move]
