import math

import numpy as np
import pytest

from scatlab.stats import Estimate, mean, paired_difference, share

RUNS = 1000


def coverage(estimates, truth):
    return np.mean([low <= truth <= high for _, low, high in estimates])


def test_an_estimate_is_written_in_one_way():
    rate = Estimate(0.26, 0.2521, 0.268)
    assert f"{rate:.1%}" == "26.0% (25.2% to 26.8%)"
    assert rate.in_words(".1%", "of games", "par is 25%") == "26.0% of games (95% interval 25.2% to 26.8%; par is 25%)"
    assert f"{-rate.plus(-0.2599).points:+.1f}" == "+0.0 (-0.8 to +0.8)"
    assert f"{mean([2.25, 2.35], [7, 7]):.1f}" == "2.3"
    assert f"{share(0, 0):.0%}" == "– (0% to 100%)"


def test_the_mean_of_independent_rows_has_students_interval():
    assert mean([1, 2, 3, 6]) == pytest.approx((3, 3 - 3.437, 3 + 3.437), abs=1e-3)


@pytest.mark.parametrize("games", [5, 30, 300])
def test_the_interval_of_rows_that_go_together_covers_the_truth(games):
    random = np.random.default_rng(games)
    numbers, shares, as_if_independent = [], [], []
    for _ in range(RUNS):
        game = np.repeat(np.arange(games), random.geometric(0.1, games))
        values = random.normal(size=games)[game] + random.normal(size=len(game))
        numbers.append(mean(values, game))
        shares.append(mean(values > 0, game))
        as_if_independent.append(mean(values))
    assert 0.93 <= coverage(numbers, 0) <= 0.99
    assert 0.93 <= coverage(shares, 0.5) <= 0.995
    assert coverage(as_if_independent, 0) < 0.7


@pytest.mark.parametrize("rows", [[True] * 6, [False] * 6, [True] * 5 + [False], [True], []])
def test_the_interval_of_a_share_is_wide_and_stays_between_0_and_1(rows):
    _, low, high = mean(np.array(rows, bool), np.arange(len(rows)) // 2)
    assert 0 <= low < high - 0.3
    assert high <= 1


def test_a_paired_difference_covers_the_truth_where_the_two_seldom_differ():
    random = np.random.default_rng(1)
    luck = random.random((RUNS, 500))
    assert coverage([paired_difference(deals < 0.254, deals < 0.25) for deals in luck], 0.004) >= 0.95
    assert paired_difference([True, True], [False, False]).high == 1
    assert math.isnan(mean([]).value)
