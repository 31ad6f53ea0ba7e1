"""Seeds the generators of chance that an agent uses, and afterwards puts them back as the user had them."""

import pickle
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np


class Dice(NamedTuple):
    """One generator."""

    get_state: Callable[[], Any]
    set_state: Callable[[Any], None]
    seed: Callable[[int], None]

    def has_moved(self, state: Any) -> bool:
        return pickle.dumps(self.get_state()) != pickle.dumps(state)


# Those behind the functions of `random` and `np.random`.
COMMON_DICE = (
    Dice(random.getstate, random.setstate, random.seed),
    Dice(partial(np.random.get_state, legacy=False), np.random.set_state, np.random.seed),
)
_COMMON_GENERATORS = (random._inst, np.random.mtrand._rand)


def dice_of(thing: object) -> Dice | None:
    """For a generator that an agent has made for itself."""
    if any(thing is common for common in _COMMON_GENERATORS) or isinstance(thing, random.SystemRandom):
        return None
    if isinstance(thing, random.Random):
        return Dice(thing.getstate, thing.setstate, thing.seed)
    if isinstance(thing, np.random.RandomState):
        return Dice(partial(thing.get_state, legacy=False), thing.set_state, thing.seed)
    if isinstance(thing, np.random.Generator):
        bits = thing.bit_generator
        set_state = partial(setattr, bits, "state")
        return Dice(lambda: bits.state, set_state, lambda seed: set_state(type(bits)(seed).state))
    return None


def seed_of(chance: float, place: int = 0) -> int:
    """From a decision's own `random`, for the generator at this place in a list. NumPy takes only 32 bits."""
    return (int(chance * 2**32) + place * 0x9E3779B9) % 2**32


@contextmanager
def borrowed(dice: Sequence[Dice] = COMMON_DICE) -> Iterator[list[Any]]:
    """Gives the state that each generator is in, and will be in again."""
    states = [each.get_state() for each in dice]
    try:
        yield states
    finally:
        for each, state in zip(dice, states, strict=True):
            each.set_state(state)


def seed_common_dice(chance: float) -> None:
    for place, dice in enumerate(COMMON_DICE):
        dice.seed(seed_of(chance, place))
