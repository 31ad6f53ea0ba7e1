import numpy as np

from scatlab.calibration.train.soap import Soap


def test_it_learns_from_rare_and_overlapping_inputs_and_leaves_unseen_ones_alone():
    random = np.random.default_rng(1)
    truth = np.array([[1, 0], [-1, 0.5], [0.5, -1], [0, 0]], "f4")
    weights = np.zeros_like(truth)
    gradient = np.zeros_like(truth)
    optimiser = Soap(weights, gradient)
    for step in range(600):
        common = random.normal(size=256)
        nearly_the_same = common + 0.05 * random.normal(size=256)
        rare = random.random(256) < 0.01
        inputs = np.column_stack([common, nearly_the_same, rare, np.zeros(256)])
        gradient[:] = inputs.T @ (inputs @ (weights - truth) + 0.02 * random.normal(size=(256, 2)))
        optimiser.step(0.02 * (1 - step / 600))
    assert abs(weights - truth).max() < 0.05
    assert abs(weights[-1]).max() < 1e-6
