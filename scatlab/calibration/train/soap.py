"""The optimiser for one layer: SOAP (Vyas and others, 2024), which is AdamW along the principal axes of the gradients.

The network's inputs overlap a great deal, and some that decide a position, such as three of a kind, are rare. Plain
AdamW learns what is common quickly and the rest very slowly. Along these axes it learns all at about the same pace.
"""

import math

import numpy as np

from scatlab.engine.layout import Array

_MOMENTUM = 0.9
_SMOOTHING = 0.99
_AXES_SMOOTHING = 0.98
_DECAY = 0.02
_STEPS_BEFORE_AXES = 8
_STEPS_BETWEEN_AXES = 50
# A direction in which the gradients are this much weaker than usual gets smaller steps. Otherwise rounding errors would
# move the weights of inputs that training never meets.
_DAMPING = 1e-5
_TINY = 1e-12  # keeps idle weights clear of subnormal numbers, which are very slow


def _principal_axes(products: Array) -> Array:
    return np.linalg.eigh(products)[1].astype("f4")


class Soap:
    def __init__(self, weights: Array, gradient: Array) -> None:
        """The two are matrices of 32-bit floats. `step` reads the gradient, and changes the weights in place."""
        rows, columns = weights.shape
        self._weights = weights
        self._gradient = gradient
        self._row_products = np.zeros((rows, rows))
        self._column_products = np.zeros((columns, columns))
        self._row_axes = np.eye(rows, dtype="f4")
        self._column_axes = np.eye(columns, dtype="f4")
        # AdamW's running means of the gradient and of its square, along the axes.
        self._mean = np.zeros_like(weights)
        self._square = np.zeros_like(weights)
        self._steps = -_STEPS_BEFORE_AXES

    def _note_products(self) -> None:
        gradient = self._gradient
        self._row_products *= _AXES_SMOOTHING
        self._row_products += gradient @ gradient.T + _TINY
        self._column_products *= _AXES_SMOOTHING
        self._column_products += gradient.T @ gradient + _TINY

    def _turn_axes(self) -> None:
        row_axes = _principal_axes(self._row_products)
        column_axes = _principal_axes(self._column_products)
        row_turn = row_axes.T @ self._row_axes
        column_turn = self._column_axes.T @ column_axes
        self._mean = row_turn @ self._mean @ column_turn
        self._square = (row_turn**2 + _TINY) @ self._square @ (column_turn**2 + _TINY)
        self._row_axes = row_axes
        self._column_axes = column_axes

    def step(self, rate: float) -> None:
        """The first few steps only gather gradients from which to find the axes."""
        self._steps += 1
        if self._steps < _STEPS_BETWEEN_AXES or self._steps % 2:
            self._note_products()
        if self._steps <= 0:
            return
        if self._steps % _STEPS_BETWEEN_AXES == 1:
            self._turn_axes()
        slope = self._row_axes.T @ self._gradient @ self._column_axes + _TINY
        self._mean += (1 - _MOMENTUM) * (slope - self._mean)
        self._square += (1 - _SMOOTHING) * (slope**2 - self._square)
        scaled = self._mean / np.sqrt(self._square + _DAMPING * self._square.mean())
        change = self._row_axes @ scaled @ self._column_axes.T
        self._weights -= rate * math.sqrt(1 - _SMOOTHING**self._steps) * (change + _DECAY * self._weights)
