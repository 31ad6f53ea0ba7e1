"""The slope of the loss for one part of the network, by backpropagation on the sparse products that also play."""

import math
from typing import Any

import numpy as np

from scatlab.calibration.train.targets import GUESSES, LUCKS
from scatlab.engine.intrinsics import f32, stack_record
from scatlab.engine.jit import entry, inline, kernel
from scatlab.engine.layout import THIRTY_ONE, Array, Record
from scatlab.hint.net.inputs import INPUT_COUNT
from scatlab.hint.net.intrinsics import add_outer, affine, i64
from scatlab.hint.net.last_turn import STEP_TO_31, step_points
from scatlab.hint.net.layout import (
    ACTIVATIONS,
    DRAW_STOCK,
    FIRST_EXTRA,
    FIRST_OUTCOME,
    HIDDEN_SIZES,
    LAST_TURN,
    MOVES,
    OUTCOMES,
    OUTPUT_COUNT,
    OWN_31,
    SAFE_OUTCOMES,
    THOUGHT,
)
from scatlab.hint.net.network import forward
from scatlab.hint.net.outcomes import EVEN_SCORE, first_weight, odds_factor, weigh_outcomes

# The loss is mostly the squared error of the differences between the moves' values, in stakes, since those decide the
# play. A draw's result is noisier than a throw's, and a knock's is noisier still, so one of each says less.
MOVE_WEIGHTS = (1.0, 1.0, 1.0, 1.0, 0.8, 0.4)
LEVEL_WEIGHT = 0.05  # of the best move's value itself
OUTCOME_WEIGHTS = (0.08, 0.08, 0.08, 0.08, 0.08, 0.12)  # of the cross-entropy of each move's outcomes
GUESS_WEIGHTS = (0.01, 0.03, 0.0)  # by part
# A teacher's differences have no noise, so they count for more. But their pull stops growing at MOST_MISS, so that
# the rollouts win where it is far wrong. It knows little of moves that it puts many times TAUGHT_GAP behind.
TEACHER_WEIGHT = 10.0
MOST_MISS = 0.012
TAUGHT_GAP = 0.15
FIRST_LUCK = FIRST_EXTRA + GUESSES  # the outputs from here on say what each kind of luck in a draw is worth
_new_thought = stack_record(THOUGHT)
# The moves as the network sees them: the chance of each outcome, the value in stakes, and the loss's slope by that.
_new_moves = stack_record(
    np.dtype([("chances", "f8", (MOVES, OUTCOMES)), ("values", "f8", (MOVES,)), ("slopes", "f8", (MOVES,))])
)
_new_errors = stack_record(np.dtype(ACTIVATIONS))


def backward_layers(part: str) -> np.dtype[Any]:
    """Room for the later layers' weights, transposed."""
    wide, middle, narrow = HIDDEN_SIZES[part]
    return np.dtype(
        [
            ("weights1", "f4", (middle, wide)),
            ("weights2", "f4", (narrow, middle)),
            ("weights3", "f4", (OUTPUT_COUNT, narrow)),
            ("zeros", "f4", (wide,)),
        ]
    )


@inline
def _predict(sample: Record, thought: Record, moves: Record) -> None:
    """A last draw is valued by the score that its rollout really ended with, so the luck of it adds no noise."""
    thought.part = sample.part
    weigh_outcomes(thought)
    for move in range(MOVES):
        moves.slopes[move] = 0
        if sample.points[move] == THIRTY_ONE:
            moves.values[move] = sample.prices[OWN_31] / sample.stake
            continue
        first = first_weight(thought, move)
        factor = odds_factor(thought, i64(sample.points[move]))
        total = 0.0
        for outcome in range(OUTCOMES):
            moves.chances[move, outcome] = thought.weights[first + outcome] * (factor if outcome < SAFE_OUTCOMES else 1)
            total += moves.chances[move, outcome]
        value = 0.0
        for outcome in range(OUTCOMES):
            moves.chances[move, outcome] *= 1 / total
            value += moves.chances[move, outcome] * sample.prices[outcome]
        moves.values[move] = value / sample.stake


@inline
def _follow_rollouts(sample: Record, moves: Record, luck: float) -> None:
    """The error is taken about its mean, since luck shifts all of a position's results alike.

    `luck` is what the card that the rollout drew from the stock was worth.
    """
    total = 0.0
    shift = 0.0
    for move in range(MOVES):
        if sample.tried >> move & 1:
            moves.slopes[move] = moves.values[move] + luck * (move == DRAW_STOCK) - sample.results[move] / sample.stake
            total += MOVE_WEIGHTS[move]
            shift += MOVE_WEIGHTS[move] * moves.slopes[move]
    for move in range(MOVES):
        if sample.tried >> move & 1:
            miss = moves.slopes[move]
            moves.slopes[move] = MOVE_WEIGHTS[move] * (miss - shift / total) + LEVEL_WEIGHT * miss * (
                move == sample.best
            )


@inline
def _follow_teacher(sample: Record, moves: Record) -> None:
    best = -1
    for move in range(MOVES):
        if sample.points[move] != THIRTY_ONE and not math.isnan(sample.taught[move]):
            best = move if best < 0 or sample.taught[move] > sample.taught[best] else best
    for move in range(MOVES):
        if sample.points[move] != THIRTY_ONE and not math.isnan(sample.taught[move]):
            gap = sample.taught[best] - sample.taught[move]
            miss = min(max(gap - (moves.values[best] - moves.values[move]), -MOST_MISS), MOST_MISS)
            pull = TEACHER_WEIGHT * miss / (1 + (gap / TAUGHT_GAP) ** 2)
            moves.slopes[move] += pull
            moves.slopes[best] -= pull


@inline
def _outcome_errors(sample: Record, thought: Record, moves: Record, move: int, errors: Record, weight: float) -> None:
    """Passes a move's errors back to the log odds of its outcomes, and on a last turn to the steps."""
    first = FIRST_OUTCOME + first_weight(thought, move)
    by_outcome = OUTCOME_WEIGHTS[move] * (sample.tried >> move & 1)
    by_value = weight * moves.slopes[move]
    by_safety = 0.0
    for outcome in range(OUTCOMES):
        chance = moves.chances[move, outcome]
        error = by_value * chance * (sample.prices[outcome] / sample.stake - moves.values[move])
        error += by_outcome * (chance - sample.outcomes[move, outcome])
        errors[first + outcome] += error
        by_safety += error * (outcome < SAFE_OUTCOMES)
    if sample.part == LAST_TURN:
        for output in range(FIRST_EXTRA, STEP_TO_31):
            step = thought.outputs[output]
            sign = i64(sample.points[move] >= step_points(output)) - i64(step_points(output) <= 2 * EVEN_SCORE)
            errors[output] += sign * by_safety * 2 * step / (1 + step * step)


@kernel
def _output_errors(sample: Record, thought: Record, slopes: Record) -> None:
    moves = _new_moves()
    errors = slopes.outputs
    outputs = thought.outputs
    weight = math.sqrt(4 * sample.stake)
    for output in range(OUTPUT_COUNT):
        errors[output] = 0
    luck = 0.0
    for index in range(LUCKS):
        luck += outputs[FIRST_LUCK + index] * sample.luck[index]
    _predict(sample, thought, moves)
    _follow_rollouts(sample, moves, luck)
    if sample.part != LAST_TURN:
        for index in range(LUCKS):
            errors[FIRST_LUCK + index] = weight * moves.slopes[DRAW_STOCK] * sample.luck[index]
        for guess in range(GUESSES):
            miss = outputs[FIRST_EXTRA + guess] - sample.truths[guess]
            errors[FIRST_EXTRA + guess] = f32(GUESS_WEIGHTS[sample.part]) * miss
    _follow_teacher(sample, moves)
    for move in range(MOVES):
        if sample.points[move] != THIRTY_ONE:
            _outcome_errors(sample, thought, moves, move, errors, weight)


@inline
def _through_rectifier(errors: Record, hidden: Record, bias: Record) -> None:
    for unit in range(len(bias)):
        errors[unit] = errors[unit] if hidden[unit] > f32(0) else f32(0)
    for unit in range(len(bias)):
        bias[unit] += errors[unit]


@kernel
def _add_gradient(part: Record, backward: Record, gradient: Record, sample: Record) -> None:
    thought = _new_thought()
    errors = _new_errors()
    for index in range(INPUT_COUNT):
        thought.inputs.flat[index] = sample.inputs[index]
    forward(part, thought, True, True)
    _output_errors(sample, thought, errors)
    for output in range(OUTPUT_COUNT):
        gradient.bias3[output] += errors.outputs[output]
    add_outer(gradient.weights3, thought.hidden2, errors.outputs)
    affine(errors.hidden2, errors.outputs, backward.weights3, backward.zeros)
    _through_rectifier(errors.hidden2, thought.hidden2, gradient.bias2)
    add_outer(gradient.weights2, thought.hidden1, errors.hidden2)
    affine(errors.hidden1, errors.hidden2, backward.weights2, backward.zeros)
    _through_rectifier(errors.hidden1, thought.hidden1, gradient.bias1)
    add_outer(gradient.weights1, thought.hidden0, errors.hidden1)
    affine(errors.hidden0, errors.hidden1, backward.weights1, backward.zeros)
    _through_rectifier(errors.hidden0, thought.hidden0, gradient.bias0)
    add_outer(gradient.weights0, thought.inputs.flat, errors.hidden0)


@entry
def sum_gradients(parts: Array, backwards: Array, gradients: Array, samples: Array) -> None:
    """Adds the samples' gradients. They are taken at the rounded weights, so training allows for those."""
    for sample in samples:
        _add_gradient(parts[0], backwards[0], gradients[0], sample)


def transpose_layers(part: Array, backward: Array) -> None:
    for name in ("weights1", "weights2", "weights3"):
        backward[name][0] = part[name][0].T
