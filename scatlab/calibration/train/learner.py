"""Fits one part of the network to the latest samples, by AdamW."""

import math

import numpy as np

from scatlab.calibration.train.backprop import backward_layers, sum_gradients, transpose_layers
from scatlab.calibration.train.rollouts import SAMPLE
from scatlab.engine.intrinsics import f32
from scatlab.engine.jit import entry
from scatlab.engine.layout import Array, new_record
from scatlab.hint.net.inputs import ONE
from scatlab.hint.net.layout import FIXED_ONE, part_layers

BATCH = 1024
_MOMENTUM = 0.9
_SMOOTHING = 0.998
_DECAY = 0.02
_WARM_UP_STEPS = 50
# What the first layer's numbers are multiplied by, before they are rounded for play.
_SCALES = {"weights0": FIXED_ONE // ONE, "bias0": FIXED_ONE}


@entry
def _step(
    weights: Array, gradient: Array, mean: Array, square: Array, average: Array, rate: float, pull: float
) -> None:
    """The small constants keep idle weights clear of subnormal numbers, which are very slow."""
    for i in range(len(weights)):
        slope = gradient[i] + f32(1e-12)
        mean[i] = f32(_MOMENTUM) * mean[i] + f32(1 - _MOMENTUM) * slope
        square[i] = f32(_SMOOTHING) * square[i] + f32(1 - _SMOOTHING) * (slope * slope + f32(1e-8))
        weights[i] -= f32(rate) * (mean[i] / math.sqrt(square[i]) + f32(_DECAY) * weights[i])
        average[i] += f32(pull) * (weights[i] - average[i])
        gradient[i] = 0


def _round_into(part: Array, exact: Array) -> None:
    for name in part.dtype.names or ():
        part[name] = np.rint(exact[name] * _SCALES[name]) if name in _SCALES else exact[name]


class Learner:
    """It trains in floats, and keeps a running average of the weights, which plays better than the latest ones."""

    def __init__(self, name: str, part: Array, seed: int, memory: int) -> None:
        """`name` is that of the part, and `memory` the number of samples to keep."""
        floats = part_layers(name, "f4")
        self._exact = new_record(floats)
        self._exact[:] = part.astype(floats)
        for field, scale in _SCALES.items():
            self._exact[field] /= scale
        self._average = self._exact.copy()
        self._gradient = new_record(floats)
        self._mean = np.zeros(floats.itemsize // 4, "f4")
        self._square = np.zeros_like(self._mean)
        self._rounded = new_record(part_layers(name))
        self._backward = new_record(backward_layers(name))
        # As rows of bytes, which NumPy copies many times as fast as records.
        self._samples = np.zeros((memory, SAMPLE.itemsize), "u1")
        self._generator = np.random.default_rng(seed)
        self.positions = 0
        self.steps = 0

    def write_average(self, part: Array) -> None:
        _round_into(part, self._average)

    def remember(self, rows: Array) -> None:
        """Each row is the bytes of a SAMPLE."""
        places = np.arange(self.positions, self.positions + len(rows)) % len(self._samples)
        self._samples[places] = rows
        self.positions += len(rows)

    def learn(self, steps: int, rate: float, smoothing_steps: float) -> None:
        weights = self._exact.view("f4")
        gradient = self._gradient.view("f4")
        average = self._average.view("f4")
        remembered = min(self.positions, len(self._samples))
        for _ in range(steps):
            batch = self._samples.take(self._generator.integers(remembered, size=BATCH), axis=0)
            _round_into(self._rounded, self._exact)
            transpose_layers(self._rounded, self._backward)
            sum_gradients(self._rounded, self._backward, self._gradient, batch.view(SAMPLE).ravel())
            self.steps += 1
            warmed = min(1.0, self.steps / _WARM_UP_STEPS) * math.sqrt(1 - _SMOOTHING**self.steps)
            _step(weights, gradient, self._mean, self._square, average, rate * warmed, 1 / smoothing_steps)
