from collections import Counter
from itertools import combinations
from math import factorial, perm

import numpy as np
import pytest

from scatlab.engine.loop import KEEP_HANDS
from scatlab.lab.play import seating
from scatlab.lab.play.chunks import play_chunk
from tests.support.playing import chunk_of


def first_hands(seats):
    hands = play_chunk(chunk_of(["threshold:knock=0"] * seats, 1, rules={"lives": 1}, keep=KEEP_HANDS)).hands
    return hands[hands["number"] == 0]


def orders_of_play(seats):
    """For each game of a block, the agents from the first dealer round."""
    return np.array([np.roll(hand["agents"][:seats], -int(hand["dealer"])) for hand in first_hands(seats)])


def evenly(rows, kinds):
    counts = Counter(map(tuple, rows.tolist()))
    return len(counts) == kinds and len(set(counts.values())) == 1


@pytest.mark.parametrize("seats", range(2, 10))
def test_rounding_up_adds_under_a_thousand_games(seats):
    size = seating.block_size(seats)
    assert size < 1000
    assert [seating.blocks_for(games, seats) for games in (1, size, size + 1)] == [1, 1, 2]


@pytest.mark.parametrize("seats", range(2, 6))
def test_small_tables_play_every_order_with_every_dealer(seats):
    hands = first_hands(seats)
    assert evenly(np.column_stack([hands["agents"][:, :seats], hands["dealer"]]), factorial(seats) * seats)


@pytest.mark.parametrize(("seats", "group"), [(6, 6), (7, 2), (8, 3), (9, 3)])
def test_big_tables_put_each_group_of_agents_in_each_group_of_places(seats, group):
    orders = orders_of_play(seats)
    for places in combinations(range(seats), group):
        assert evenly(orders[:, places], perm(seats, group))


@pytest.mark.parametrize("seats", range(6, 10))
def test_each_agent_has_each_seat_number_and_each_seat_deals_equally(seats):
    hands = first_hands(seats)
    assert all(evenly(hands["agents"][:, [seat]], seats) for seat in range(seats))
    assert evenly(hands["dealer"][:, None], seats)


def test_big_tables_sample_other_orders_as_the_run_goes_on():
    orders = [seating.block(9, seed, labelling).agents.tobytes() for seed in (1, 2) for labelling in (0, 1)]
    assert len(set(orders)) == 4
