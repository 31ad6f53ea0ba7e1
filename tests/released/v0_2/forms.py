import numpy as np

import scatlab


@scatlab.compiled_agent
def compiled(row, knock=24):
    if row.drawing:
        row.memory[0] += 1
        if row.legal[row.KNOCK] and row.score >= knock - row.memory[0] % 2:
            return row.KNOCK
        return row.TAKE if row.random < 0.2 else row.STOCK
    best = -1
    for place in range(4):
        if row.legal[place] and (best < 0 or row.kept[place] > row.kept[best]):
            best = place
    return best


@scatlab.batch_agent
def batched(batch, knock=22):
    if not batch.drawing:
        return np.where(batch.legal, batch.kept, -1).argmax(axis=1)
    knocks = batch.legal[:, batch.KNOCK] & (batch.score >= knock)
    return np.where(knocks, batch.KNOCK, np.where(batch.random < 0.2, batch.TAKE, batch.STOCK))
