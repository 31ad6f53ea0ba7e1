"""What a strategy part is, and what its compiled steps share.

A turn starts with a worth for each of the four cards that could be thrown: the score of the three that would be left.
Parts may change those worths, and then they choose the moves.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from scatlab.engine.layout import WATCH_NOTHING, Record, per_lane
from scatlab.game.settings import Setting

Values = Mapping[str, Any]
StepFunction = Callable[[Record, Record, Record], None]

BASE = 64  # added to every worth, so that a penalty cannot take it under zero
# What the steps of one move pass on to each other. All of it is in half points.
WORK = np.dtype(
    [
        # By the place of the card thrown. Before the draw, the card in place DRAWN is the top discard.
        *per_lane("worth", 4),
        *per_lane("best_swap"),  # the best score to be had by keeping the card in place DRAWN
        *per_lane("knock_at"),  # the least score to knock with
    ]
)


@dataclass(frozen=True)
class StrategyStep:
    """A function `(view, settings, work)` to be compiled, which acts on all lanes at once."""

    function: StepFunction
    fields: np.dtype[Any]  # of its `settings`, which are filled by name from the part's
    prepare: Callable[[Values], Values]  # derives any fields that the part's settings lack


def step(prepare: Callable[[Values], Values] = dict, **fields: Any) -> Callable[[StepFunction], StrategyStep]:
    """Declares a step, with the NumPy type of each setting that it reads: `@step(min_gain="u1")`."""
    layout = np.dtype(list(fields.items()), align=True)
    return lambda function: StrategyStep(function, layout, prepare)


@dataclass(frozen=True, kw_only=True)
class Part:
    """One way to knock, to collect or to discard. A module declares it as `PART`."""

    label: str
    meaning: str
    parameters: tuple[Setting, ...] = ()
    # Turns the parameters' values into what the steps read. Two parts with equal settings must play alike.
    settings: Callable[[Values], dict[str, Any]] = dict
    # Steps that change `work.worth`, before the draw and before the throw.
    before_draw: tuple[StrategyStep, ...] = ()
    before_throw: tuple[StrategyStep, ...] = ()
    # Steps that write `view.move`: collecting chooses the draw, knocking may replace it, and discarding the throw.
    choose: tuple[StrategyStep, ...]
    watch: int = WATCH_NOTHING  # how much of the public play its steps read
    remembers: bool = False  # whether they use `view.memory`
