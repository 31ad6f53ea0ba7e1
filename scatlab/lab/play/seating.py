"""Who sits where, and who deals first, in each game.

A player's neighbours change its win rate, so games come in blocks in which every order is equally common. Up to six
seats a block holds them all. Bigger tables have too many, so a block holds the orders of a permutation group that puts
each pair (seven seats) or triple (eight and nine) of agents in each pair or triple of seats equally often, and the
agents are relabelled at random from one run of blocks to the next. A game's seating depends only on the seed and
the game's number, never on how many games are played.

Turning the whole table changes nothing but the seat numbers. So the engine always seats agent 0 first, which lets more
games share a batch, and a record is turned by the game's `shift`.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from hashlib import sha256
from itertools import permutations
from math import factorial
from typing import Any, NamedTuple

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]
BLOCKS_PER_LABELLING = 256
_SEVEN_SEAT_LABELLINGS = 7
# With the turning of the table, each generates its group: AGL(1,7), PGL(2,7) and PGL(2,8).
_GENERATORS = {7: (0, 3, 6, 2, 5, 1, 4), 8: (0, 1, 3, 5, 6, 2, 7, 4), 9: (0, 1, 3, 7, 2, 4, 5, 8, 6)}


class Block(NamedTuple):
    """A row for each game of a block."""

    agents: Array  # the agent in each of the engine's seats
    dealer: Array  # in the engine's seats
    shift: Array


@cache
def _group_orders(seats: int) -> Array:
    generators = [_GENERATORS[seats], (*range(1, seats), 0)]
    group = set()
    fresh = {tuple(range(seats))}
    while fresh:
        group |= fresh
        fresh = {tuple(order[seat] for seat in step) for order in fresh for step in generators} - group
    return np.array(sorted(order for order in group if order[0] == 0))


def _orders(seats: int, seed: int, labelling: int) -> Array:
    """Orders round the table that start with agent 0."""
    if seats <= 6:
        return np.array([(0, *others) for others in permutations(range(1, seats))])
    orders = []
    for copy in range(_SEVEN_SEAT_LABELLINGS if seats == 7 else 1):
        # Sorted by hashes: NumPy's generators may change between versions, and stored results must not.
        others = sorted(
            range(1, seats), key=lambda agent: sha256(f"{seed} {labelling} {copy} {agent}".encode()).digest()
        )
        orders.append(np.array([0, *others])[_group_orders(seats)])
    return np.concatenate(orders)


@cache
def block_size(seats: int) -> int:
    """Games in a block. Runs are rounded up to whole blocks."""
    return factorial(seats) * seats if seats <= 5 else len(_orders(seats, 0, 0)) * seats


def blocks_for(games: int, seats: int) -> int:
    return -(-games // block_size(seats))


def rounded(games: int, seats: int) -> int:
    """Games rounded up to balance the seats."""
    return blocks_for(games, seats) * block_size(seats)


def by_labelling(games: range, seats: int) -> Iterator[tuple[int, range]]:
    """Cuts games into runs whose blocks have the same seatings, each with its labelling."""
    length = BLOCKS_PER_LABELLING * block_size(seats) if seats > 6 else games.stop
    while games:
        labelling = games.start // length
        count = len(range(games.start, (labelling + 1) * length, games.step))
        yield labelling, games[:count]
        games = games[count:]


def block(seats: int, seed: int, labelling: int) -> Block:
    return _block(seats, seed if seats > 6 else 0, labelling)


@lru_cache(maxsize=32)
def _block(seats: int, seed: int, labelling: int) -> Block:
    orders = _orders(seats, seed, labelling)
    game = np.arange(block_size(seats))
    order = game // seats % len(orders)
    dealer = game % seats
    lap = game // (seats * len(orders))
    return Block(orders[order].astype("u1"), dealer.astype("u1"), ((order + dealer + lap) % seats).astype("u1"))
