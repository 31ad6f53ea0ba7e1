"""Fits the network to sampled positions: backpropagation and Adam, on the sparse products that also play."""

import math

import numpy as np

from scatlab.calibration.train.rollouts import SAMPLE
from scatlab.engine.intrinsics import f32, stack_record
from scatlab.engine.jit import entry, inline, kernel
from scatlab.engine.layout import Array, Record, new_record
from scatlab.hint.net.intrinsics import add_outer, affine
from scatlab.hint.net.layout import (
    ACTIVATIONS,
    DRAW_STOCK,
    FIXED_ONE,
    FLOAT_NETWORK,
    INPUT_COUNT,
    KNOCK_NOW,
    KNOCK_SAFETY,
    MIDDLE,
    MOVES,
    NARROW,
    NETWORK,
    ONE,
    OUTLOOK,
    OUTPUT_COUNT,
    THOUGHT,
    WIDE,
)
from scatlab.hint.net.network import forward

BATCH = 1024
_MOMENTUM = 0.9
_SMOOTHING = 0.998
_DECAY = 0.02
# The two side outputs count for little, so that the network spends itself on telling moves apart.
OUTLOOK_WEIGHT = 0.08
SAFETY_WEIGHT = 0.03
# The later layers' weights, transposed.
BACKWARD = np.dtype(
    [
        ("weights1", "f4", (MIDDLE, WIDE)),
        ("weights2", "f4", (NARROW, MIDDLE)),
        ("weights3", "f4", (OUTPUT_COUNT, NARROW)),
        ("zeros", "f4", (WIDE,)),
    ]
)
_ERRORS = np.dtype(ACTIVATIONS)
_new_thought = stack_record(THOUGHT)
_new_errors = stack_record(_ERRORS)


@inline
def _output_errors(sample: Record, outputs: Record, errors: Record) -> None:
    """The loss is squared error: for moves, about their mean, since luck shifts all of a position's results alike."""
    weight = math.sqrt(4 * sample.stake)
    tried = 0
    shift = 0.0
    for output in range(OUTPUT_COUNT):
        errors[output] = 0
    for move in range(MOVES):
        if sample.tried >> move & 1:
            tried = tried + 1
            shift = shift + outputs[move] - sample.results[move]
    for move in range(MOVES):
        if sample.tried >> move & 1:
            errors[move] = weight * (outputs[move] - sample.results[move] - shift / tried)
    if sample.self_play:
        errors[OUTLOOK] = weight * OUTLOOK_WEIGHT * (outputs[OUTLOOK] - sample.results[sample.best])
        if sample.tried >> KNOCK_NOW & 1:
            errors[KNOCK_SAFETY] = SAFETY_WEIGHT * (1 / (1 + math.exp(-outputs[KNOCK_SAFETY])) - sample.knock_safe)


@inline
def _through_rectifier(errors: Record, hidden: Record, bias: Record) -> None:
    for unit in range(len(errors)):
        errors[unit] = errors[unit] if hidden[unit] > f32(0) else f32(0)
    for unit in range(len(errors)):
        bias[unit] += errors[unit]


@kernel
def _add_gradient(network: Record, backward: Record, gradient: Record, sample: Record) -> None:
    thought = _new_thought()
    errors = _new_errors()
    for index in range(INPUT_COUNT):
        thought.inputs.flat[index] = sample.inputs[index]
    forward(network, thought)
    _output_errors(sample, thought.outputs, errors.outputs)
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


@inline
def _copy_layer(weights: Record, bias: Record, to_weights: Record, to_bias: Record) -> None:
    for row in range(weights.shape[0]):
        for column in range(weights.shape[1]):
            to_weights[row, column] = weights[row, column]
    for column in range(len(bias)):
        to_bias[column] = bias[column]


@inline
def _transpose(weights: Record, transposed: Record) -> None:
    for row in range(weights.shape[0]):
        for column in range(weights.shape[1]):
            transposed[column, row] = weights[row, column]


@entry
def _round_network(floats: Array, networks: Array) -> None:
    exact = floats[0]
    network = networks[0]
    for row in range(INPUT_COUNT):
        for unit in range(WIDE):
            network.weights0[row, unit] = np.int32(np.rint(exact.weights0[row, unit] * f32(FIXED_ONE / ONE)))
    for unit in range(WIDE):
        network.bias0[unit] = np.int32(np.rint(exact.bias0[unit] * f32(FIXED_ONE)))
    _copy_layer(exact.weights1, exact.bias1, network.weights1, network.bias1)
    _copy_layer(exact.weights2, exact.bias2, network.weights2, network.bias2)
    _copy_layer(exact.weights3, exact.bias3, network.weights3, network.bias3)


@entry
def sum_gradients(networks: Array, backwards: Array, gradients: Array, samples: Array, picks: Array) -> None:
    """Adds the gradients of the samples picked. They are taken at the rounded weights, so training allows for those."""
    network = networks[0]
    backward = backwards[0]
    _transpose(network.weights1, backward.weights1)
    _transpose(network.weights2, backward.weights2)
    _transpose(network.weights3, backward.weights3)
    for pick in picks:
        _add_gradient(network, backward, gradients[0], samples[pick])


@entry
def _step(
    weights: Array, gradient: Array, mean: Array, square: Array, average: Array, rate: float, pull: float
) -> None:
    """AdamW. The small constants keep idle weights clear of subnormal numbers, which are very slow."""
    for i in range(len(weights)):
        slope = gradient[i] + f32(1e-12)
        mean[i] = f32(_MOMENTUM) * mean[i] + f32(1 - _MOMENTUM) * slope
        square[i] = f32(_SMOOTHING) * square[i] + f32(1 - _SMOOTHING) * (slope * slope + f32(1e-8))
        weights[i] -= f32(rate) * (mean[i] / math.sqrt(square[i]) + f32(_DECAY) * weights[i])
        average[i] += f32(pull) * (weights[i] - average[i])
        gradient[i] = 0


def rounded(floats: Array) -> Array:
    """A FLOAT_NETWORK as the NETWORK that plays."""
    network = new_record(NETWORK)
    _round_network(floats, network)
    return network


def random_network(seed: int) -> Array:
    network = np.zeros(1, FLOAT_NETWORK)
    generator = np.random.default_rng(seed)
    for name, spread in (("weights0", 0.08), ("weights1", 0.12), ("weights2", 0.16), ("weights3", 0.005)):
        network[name] = generator.normal(0, spread, network.dtype[name].shape)
    # A beginner that knocks at once keeps its first hands short. One that only takes discards would never end them.
    network["bias3"][0, [DRAW_STOCK, KNOCK_NOW]] = 0.1, 0.2
    return rounded(network)


class Learner:
    """Keeps the latest samples and learns from them."""

    def __init__(self, network: Array, seed: int, memory: int) -> None:
        self._exact, self._gradient, self._average = (new_record(FLOAT_NETWORK) for _ in range(3))
        self._exact[:] = network.astype(FLOAT_NETWORK)
        self._exact["weights0"] *= ONE / FIXED_ONE
        self._exact["bias0"] /= FIXED_ONE
        self._average[:] = self._exact
        self._network = new_record(NETWORK)
        self._backward = new_record(BACKWARD)
        self._mean, self._square = np.zeros((2, FLOAT_NETWORK.itemsize // 4), "f4")
        self._samples = np.zeros(memory, SAMPLE)
        self._generator = np.random.default_rng(seed)
        self.positions = self._steps = 0

    def network(self) -> Array:
        """A running average of the weights, which plays better than the latest ones."""
        return rounded(self._average)

    def remember(self, samples: Array) -> None:
        rows = self._samples.view("u1").reshape(len(self._samples), -1)
        places = np.arange(self.positions, self.positions + len(samples)) % len(rows)
        rows[places] = samples.view("u1").reshape(-1, rows.shape[1])
        self.positions += len(samples)

    def learn(self, steps: int, rate: float, smoothing_steps: float) -> None:
        weights, gradient, average = (each.view("f4") for each in (self._exact, self._gradient, self._average))
        for picks in self._generator.integers(min(self.positions, len(self._samples)), size=(steps, BATCH)):
            _round_network(self._exact, self._network)
            sum_gradients(self._network, self._backward, self._gradient, self._samples, picks)
            self._steps += 1
            warmed = min(1.0, self._steps / 50) * math.sqrt(1 - _SMOOTHING**self._steps)
            _step(weights, gradient, self._mean, self._square, average, rate * warmed, 1 / smoothing_steps)
