"""Lets the seed reach `random` and `np.random`, and afterwards puts them back as the user had them."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import numpy as np

Result = TypeVar("Result")
dice_are_borrowed: ContextVar[bool] = ContextVar("dice are borrowed", default=False)


@contextmanager
def borrowed_dice() -> Iterator[None]:
    """The code inside is to seed them."""
    if dice_are_borrowed.get():
        yield
        return
    pythons = random.getstate()
    numpys = np.random.get_state(legacy=False)
    if "key" in numpys["state"]:
        numpys["state"]["key"] = numpys["state"]["key"].tolist()  # NumPy takes a list back far more quickly
    token = dice_are_borrowed.set(True)
    try:
        yield
    finally:
        dice_are_borrowed.reset(token)
        random.setstate(pythons)
        np.random.set_state(numpys)


def seed_dice(number: int) -> None:
    random.seed(number)
    np.random.seed((number + 0x9E3779B9) % 2**32)  # NumPy takes only 32 bits


def seed_of(chance: float) -> int:
    """From a decision's own `random`."""
    return int(chance * 2**32)


def with_dice(function: Callable[[], Result], chance: Callable[[], float]) -> Result:
    """Outside a tournament, which seeds them for each game, the dice are seeded for this one call."""
    if dice_are_borrowed.get():
        return function()
    with borrowed_dice():
        seed_dice(seed_of(chance()))
        return function()
