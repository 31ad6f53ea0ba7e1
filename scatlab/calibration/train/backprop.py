"""The slope of the loss for one part of the network, by backpropagation on the sparse products that also play."""

import math
from typing import Any

import numpy as np

from scatlab.calibration.train.draw_luck import LUCKS
from scatlab.calibration.train.targets import GUESSES
from scatlab.engine.intrinsics import f32, stack_record
from scatlab.engine.jit import entry, inline, kernel
from scatlab.engine.layout import Array, Record
from scatlab.hint.net.inputs import INPUT_COUNT
from scatlab.hint.net.intrinsics import add_outer, affine
from scatlab.hint.net.last_turn import STEP_TO_31, add_up_steps, hands_on_a_card, step_points
from scatlab.hint.net.layout import (
    ACTIVATIONS,
    DRAW_STOCK,
    FIRST_EXTRA,
    HIDDEN_SIZES,
    KNOCK_NOW,
    KNOCK_SAFETY,
    LAST_TURN,
    MOVES,
    OUTLOOK,
    OUTPUT_COUNT,
    THOUGHT,
)
from scatlab.hint.net.network import forward

# The other outputs count for less, so that the network spends itself on telling moves apart. By part, they count least
# in the general one, which has the most to learn for its size.
OUTLOOK_WEIGHTS = (0.2, 0.3, 0.3)
GUESS_WEIGHTS = (0.01, 0.03, 0.0)
SAFETY_WEIGHT = 0.03
# A draw's result is noisier than a throw's, and a knock's is noisier still, so one of each says less.
MOVE_WEIGHTS = (1.0, 1.0, 1.0, 1.0, 0.8, 0.4)
FIRST_LUCK = FIRST_EXTRA + GUESSES  # the outputs from here on say what each kind of luck in a draw is worth
_new_thought = stack_record(THOUGHT)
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
def _move_errors(sample: Record, outputs: Record, errors: Record, weight: float) -> None:
    """The loss is squared error about the mean, since luck shifts all of a position's results alike."""
    total = 0.0
    shift = 0.0
    for move in range(MOVES):
        if sample.tried >> move & 1:
            total += MOVE_WEIGHTS[move]
            shift += MOVE_WEIGHTS[move] * (outputs[move] - sample.results[move])
    for move in range(MOVES):
        if sample.tried >> move & 1:
            errors[move] = weight * MOVE_WEIGHTS[move] * (outputs[move] - sample.results[move] - shift / total)


@inline
def _last_turn_errors(sample: Record, thought: Record, errors: Record, weight: float) -> None:
    """Each move is valued by the score that its rollout really ended with, so the luck of the draw adds no noise."""
    outputs = thought.outputs
    hands_on = hands_on_a_card(thought)
    add_up_steps(thought)
    for move in range(MOVES):
        if sample.tried >> move & 1:
            outputs[move] = hands_on * outputs[move] + thought.worth[sample.final_points[move]]
    _move_errors(sample, outputs, errors, weight)
    for step in range(FIRST_EXTRA, OUTPUT_COUNT):
        slope = f32(1) if step == STEP_TO_31 else f32(2) * outputs[step]
        for move in range(MOVES):
            if sample.final_points[move] >= step_points(step):
                errors[step] += slope * errors[move]
    for move in range(MOVES):
        errors[move] *= hands_on


@inline
def _early_turn_errors(sample: Record, outputs: Record, errors: Record, weight: float) -> float:
    """Before a knock. Returns what the luck of the stock card was worth to the best move's result."""
    luck = 0.0
    for index in range(LUCKS):
        luck += outputs[FIRST_LUCK + index] * sample.luck[index]
    outputs[DRAW_STOCK] += luck
    _move_errors(sample, outputs, errors, weight)
    for index in range(LUCKS):
        errors[FIRST_LUCK + index] = errors[DRAW_STOCK] * sample.luck[index]
    for guess in range(GUESSES):
        miss = outputs[FIRST_EXTRA + guess] - sample.truths[guess]
        errors[FIRST_EXTRA + guess] = f32(GUESS_WEIGHTS[sample.part]) * miss
    return luck if sample.best == DRAW_STOCK else 0.0


@inline
def _output_errors(sample: Record, thought: Record, errors: Record) -> None:
    outputs = thought.outputs
    weight = math.sqrt(4 * sample.stake)
    for output in range(OUTPUT_COUNT):
        errors[output] = 0
    luck = 0.0
    if sample.part == LAST_TURN:
        _last_turn_errors(sample, thought, errors, weight)
    else:
        luck = _early_turn_errors(sample, outputs, errors, weight)
    outlook_miss = outputs[sample.outlook] - (sample.results[sample.best] - luck)
    errors[sample.outlook] = weight * OUTLOOK_WEIGHTS[sample.part] * outlook_miss
    if sample.outlook == OUTLOOK and sample.tried >> KNOCK_NOW & 1:
        errors[KNOCK_SAFETY] = SAFETY_WEIGHT * (1 / (1 + math.exp(-outputs[KNOCK_SAFETY])) - sample.knock_safe)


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
    forward(part, thought)
    _output_errors(sample, thought, errors.outputs)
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
