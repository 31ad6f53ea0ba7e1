"""A user's NumPy agent, for the benchmark to seat. It plays like `threshold:knock=25`."""

import numpy as np

import scatlab


@scatlab.batch_agent
def agent(batch):
    if batch.drawing:
        gains = (batch.kept[:, :3] > batch.score[:, None]).any(axis=1)
        knocks = batch.legal[:, batch.KNOCK] & (batch.score >= 25)
        return np.where(knocks, batch.KNOCK, np.where(gains, batch.TAKE, batch.STOCK))
    return np.where(batch.legal, 128 * batch.kept - batch.cards, -np.inf).argmax(axis=1)
