"""Fits one part of the network to a stream of samples."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np
from threadpoolctl import ThreadpoolController

from scatlab.calibration.train.backprop import backward_layers, sum_gradients, transpose_layers
from scatlab.calibration.train.rollouts import SAMPLE
from scatlab.calibration.train.soap import Soap
from scatlab.engine.layout import Array, new_record
from scatlab.hint.net.inputs import ONE
from scatlab.hint.net.layout import FIXED_ONE, part_layers
from scatlab.threads import IsStopped, thread_map

# Batches grow as training goes on: a short run needs many steps, and a long one saves the optimiser's time.
SMALLEST_BATCH = 1024
_LARGEST_BATCH = 4096
_POSITIONS_A_BATCH_ROW = 250
# Samples wait so that each batch mixes many tables. Up to a quarter of all so far wait, and at most so many.
_MOST_WAITING = 100_000
_MEMORY = 4 * _MOST_WAITING
_MOST_THREADS = 8
_WARM_UP_STEPS = 50
_LAST_LAYER_STEPS = 500
_LAST_LAYER_ALONE_RATE = 0.03
_LAST_LAYER_REUSE = 6
_LAST_LAYER_RATE = 3  # log odds move further than the other layers' sums need to
_MOST_STEPS_AVERAGED = 300
# What the first layer's numbers are multiplied by, before they are rounded for play.
_SCALES = {"weights0": FIXED_ONE // ONE, "bias0": FIXED_ONE}


def _round_into(part: Array, exact: Array) -> None:
    for name in part.dtype.names or ():
        part[name] = np.rint(exact[name] * _SCALES[name]) if name in _SCALES else exact[name]


def _matrices(part: Array) -> Iterator[Array]:
    """A view of each layer's weights, with its biases as the last row."""
    numbers = part.view("f4")
    for name in (part.dtype.names or ())[::2]:
        rows, columns = part.dtype[name].shape
        size = (rows + 1) * columns
        yield numbers[:size].reshape(rows + 1, columns)
        numbers = numbers[size:]


class Learner:
    """It trains in floats, and keeps a running average of the weights, which plays better than the latest ones."""

    def __init__(self, name: str, part: Array, seed: int, threads: int = 1, has_new_outputs: bool = False) -> None:
        """`name` is that of the part. New outputs are fitted alone at first, so that they do not upset the rest."""
        floats = part_layers(name, "f4")
        self._exact = new_record(floats)
        self._exact[:] = part.astype(floats)
        for field, scale in _SCALES.items():
            self._exact[field] /= scale
        self._average = self._exact.copy()
        self._gradients = [new_record(floats) for _ in range(min(threads, _MOST_THREADS))]  # one for each thread
        self._optimisers = list(map(Soap, _matrices(self._exact), _matrices(self._gradients[0])))
        self._rounded = new_record(part_layers(name))
        self._backward = new_record(backward_layers(name))
        # As rows of bytes, which NumPy copies many times as fast as records.
        self._samples = np.zeros((_MEMORY, SAMPLE.itemsize), "u1")
        self._waiting = np.zeros(0, int)  # places in `_samples`
        self._generator = np.random.default_rng(seed)
        self._libraries = ThreadpoolController()
        self._steps = 0
        self._last_layer_steps = _LAST_LAYER_STEPS * has_new_outputs  # still to take
        self.positions = 0

    def write_average(self, part: Array) -> None:
        _round_into(part, self._average)

    def learn(self, rows: Array, rate: float, reuse: int = 1) -> None:
        """Each row is the bytes of a SAMPLE. It will be learnt from `reuse` times, now or in later calls."""
        reuse = _LAST_LAYER_REUSE if self._last_layer_steps else reuse
        places = np.arange(self.positions, self.positions + len(rows)) % _MEMORY
        self._samples[places] = rows
        self.positions += len(rows)
        self._waiting = np.concatenate([self._waiting, places.repeat(reuse)])
        size = min(max(SMALLEST_BATCH, self.positions // _POSITIONS_A_BATCH_ROW), _LARGEST_BATCH)
        # NumPy's own threads would only take the cores from those that play the rollouts.
        with self._libraries.limit(limits=1, user_api="blas"):
            while len(self._waiting) >= size + min(self.positions // 4, _MOST_WAITING):
                chosen = self._generator.choice(len(self._waiting), size, replace=False)
                self._step(self._samples.take(self._waiting[chosen], axis=0), rate)
                self._waiting = np.delete(self._waiting, chosen)

    def _find_gradient(self, samples: Array) -> None:
        """Each thread takes a share of the samples. The whole gradient ends up in the first thread's record."""
        _round_into(self._rounded, self._exact)
        transpose_layers(self._rounded, self._backward)

        def add_up(share: tuple[Array, Array], is_stopped: IsStopped) -> Array:
            gradient, own_samples = share
            gradient.view("f4")[:] = 0
            sum_gradients(self._rounded, self._backward, gradient, own_samples)
            return gradient.view("f4")

        threads = len(self._gradients)
        shares = zip(self._gradients, np.array_split(samples, threads), strict=True)
        with closing(thread_map(add_up, shares, threads)) as gradients:
            total = next(gradients)
            for gradient in gradients:
                total += gradient

    def _step(self, batch: Array, rate: float) -> None:
        self._find_gradient(batch.view(SAMPLE).ravel())
        *hidden, last = self._optimisers
        if self._last_layer_steps:
            last.step(_LAST_LAYER_ALONE_RATE * self._last_layer_steps / _LAST_LAYER_STEPS)
            self._last_layer_steps -= 1
            self._average[:] = self._exact
            return
        self._steps += 1
        rate *= min(1.0, self._steps / _WARM_UP_STEPS)
        for optimiser in hidden:
            optimiser.step(rate)
        last.step(rate * _LAST_LAYER_RATE)
        average = self._average.view("f4")
        average += (self._exact.view("f4") - average) / min(max(10, 0.08 * self._steps), _MOST_STEPS_AVERAGED)
