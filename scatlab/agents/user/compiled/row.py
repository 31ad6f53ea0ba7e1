"""What a compiled agent is shown."""

from collections import namedtuple
from typing import Any, NamedTuple

import numpy as np

from scatlab.agents.user.batch import Batch
from scatlab.engine.layout import Array
from scatlab.game.rules import HOUSE_RULES

# Compiled code cannot read a `Rules`. Here a score of none is 0.
RowRules = namedtuple("RowRules", HOUSE_RULES)  # type: ignore[misc]


class Row(NamedTuple):
    """The attributes of a `Batch`, for a single table."""

    drawing: bool
    seat: int
    rules: Any
    score: float
    took: bool
    top: int
    upcard: int
    turn: int
    players: int
    dealer: int
    knocker: int
    next_seat: int
    stock_size: int
    random: float
    cards: Array
    kept: Array
    legal: Array
    lives: Array
    known: Array
    picked_suits: Array
    history: Array
    memory: Array
    STOCK: int = Batch.STOCK
    TAKE: int = Batch.TAKE
    KNOCK: int = Batch.KNOCK
    PAT: int = Batch.PAT


def row_of(batch: Batch, place: int) -> Row:
    """For running an agent uncompiled. The row's `memory` is the batch's own, so the batch gets what is written."""
    fields: dict[str, Any] = {}
    for name, column in vars(batch).items():
        if isinstance(column, np.ndarray):
            fields[name] = column[place] if column.ndim > 1 else column.item(place)
    history = fields["history"]
    # Compiled code widens bytes before it does sums with them, and NumPy would not.
    fields["history"] = history[history[:, 0] >= 0].astype(int)
    fields["known"] = fields["known"].astype(int)
    values = [getattr(batch.rules, key) for key in HOUSE_RULES]
    rules = RowRules(*[0.0 if value is None else value for value in values])
    return Row(drawing=batch.drawing, seat=batch.seat, rules=rules, **fields)
