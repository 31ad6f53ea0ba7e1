from itertools import pairwise, product

import numpy as np
import pytest

from experiments import stopping
from scatlab.lab.stats import sequential


@pytest.mark.parametrize(
    ("difference", "split", "margin"), [(0, 0.4, 0), (0, 0.1, 0.005), (0, 0.0002, 0), (0.0025, 0.1, 0.005)]
)
def test_false_winners_and_missed_intervals_stay_under_five_percent(difference, split, margin):
    found, _ = stopping.simulate(difference, split, margin, runs=1000, most=500_000)
    assert found.false_winners(difference).mean() <= 0.05
    assert found.missed.mean() <= 0.05


def test_the_simulation_catches_an_ordinary_interval_that_is_watched():
    _, fooled = stopping.simulate(0, 0.4, 0, runs=300, most=500_000)
    assert fooled.mean() > 0.25


def test_a_real_difference_is_found_and_not_called_equal():
    found, _ = stopping.simulate(0.02, 0.4, 0.005, runs=300, most=500_000)
    assert set(found.verdicts) == {"A"}
    assert found.games.mean() < 20_000


def test_pairs_that_never_differ_give_an_interval_that_is_narrow_but_not_a_point():
    low, high = sequential.interval(0, 0, 2000)
    # A difference of 3 / games would go unseen one time in twenty, so no honest interval is narrower.
    assert 3 / 2000 < high == -low < 0.005
    assert sequential.verdict(0, 0, 2000, 0.005) == "equal"
    assert sequential.verdict(0, 0, 100, 0.005) == sequential.verdict(0, 0, 10**9, 0) == "undecided"


def test_the_verdict_is_what_the_interval_says():
    seen = set()
    for ahead, behind, games, margin in product((0, 30, 90, 500), (0, 60, 500), (1000, 50_000), (0, 0.005, 0.1)):
        low, high = sequential.interval(ahead, behind, games)
        assert -1 <= low < (ahead - behind) / games < high <= 1
        expected = "equal" if -margin < low and high < margin else "A" if low > 0 else "B" if high < 0 else "undecided"
        assert sequential.verdict(ahead, behind, games, margin) == expected
        seen.add(expected)
    assert len(seen) == 4


@pytest.mark.parametrize("games", [1, 1000, 10**12])
def test_one_sided_counts_stay_within_bounds(games):
    low, high = sequential.interval(games, 0, games)
    assert -1 <= low < high == 1


def test_steps_cover_the_blocks_and_do_not_depend_on_the_limit():
    short = list(sequential.steps(500, 96))
    long = list(sequential.steps(10**9, 96))
    assert (short[0].start, short[-1].stop) == (0, 500)
    assert all(first.stop == second.start for first, second in pairwise(long))
    assert short[:-1] == long[: len(short) - 1]
    assert np.all([len(step) > 0 for step in long])
