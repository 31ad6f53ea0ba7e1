"""Figures from an independent engine, the scalar C program of the benchmark, and what chance must give."""

from dataclasses import replace

import numpy as np
import pytest

from scatlab.engine.layout import BY_THIRTY_ONE, BY_TURN_LIMIT, SHOWN, UNPACKED
from scatlab.engine.loop import KEEP_TURNS
from scatlab.lab.play.chunks import play_chunk
from scatlab.stats import wilson
from tests.support.playing import chunk_of, tally_of


def knocking_at(*thresholds):
    return [f"threshold:knock={threshold}" for threshold in thresholds]


@pytest.mark.parametrize(
    ("knock", "hands", "turns", "thirty_ones", "knocks", "doubles"),
    [
        (25, 8.405, 12.64, 0.1119, 0.9240, 0.0295),
        (27, 7.945, 14.83, 0.1681, 0.8732, 0.0158),
        (31, 4.307, 33.4, 0.9787, 0, 0),
    ],
)
def test_four_equal_thresholds(knock, hands, turns, thirty_ones, knocks, doubles):
    tally = tally_of(knocking_at(knock) * 4, 400_000)
    assert tally.hands / tally.games == pytest.approx(hands, abs=0.012)
    assert tally.turns / tally.hands == pytest.approx(turns, rel=0.004)
    counts = np.array([tally.endings[BY_THIRTY_ONE], tally.knocks.sum(), tally.double_losses])
    assert counts / tally.hands == pytest.approx([thirty_ones, knocks, doubles], abs=0.0008)
    if knock == 31:
        assert tally.endings[BY_TURN_LIMIT] / tally.hands == pytest.approx(0.021, abs=0.001)
        assert tally.reshuffles / tally.hands == pytest.approx(0.227, abs=0.003)


@pytest.mark.parametrize(
    ("table", "wins"),
    [
        ((25, 27), 0.516),
        *[
            ((knock, 27, 27, 27), wins)
            for knock, wins in {17: 0.101, 21: 0.213, 23: 0.255, 25: 0.264, 29: 0.234}.items()
        ],
    ],
)
def test_one_threshold_against_others(table, wins):
    tally = tally_of(knocking_at(*table), 400_000)
    assert tally.wins[0] / tally.games == pytest.approx(wins, abs=0.003)


def test_equal_agents_win_equally_even_round_an_odd_one():
    tally = tally_of(knocking_at(17, 27, 27, 27), 400_000)
    assert tally.wins[1:] / tally.games == pytest.approx([0.2997] * 3, abs=0.003)


@pytest.mark.parametrize("seats", range(2, 10))
def test_equal_agents_win_equally_at_any_table(seats):
    tally = tally_of(["tips"] * seats, 20_000)
    low, high = wilson(tally.wins, tally.games, z=4)
    assert ((low < 1 / seats) & (high > 1 / seats)).all()


def test_intervals_cover_the_true_win_rate_95_times_in_100():
    chunk = chunk_of(["threshold"] * 3, 900)
    low, high = wilson([play_chunk(replace(chunk, seed=seed)).tally.wins[0] for seed in range(1000)], 900)
    assert np.mean((low <= 1 / 3) & (high >= 1 / 3)) == pytest.approx(0.95, abs=0.02)


def test_wilson_intervals():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert (wilson(0, 0), wilson(0, 9)[0], wilson(9, 9)[1]) == ((0, 1), 0, 1)


def assert_uniform(outcomes, cells):
    """A chi-square test, five standard deviations wide on either side."""
    counts = np.bincount(outcomes)
    counts = counts[counts > 0]
    assert len(counts) == cells
    chi_square = ((counts - counts.mean()) ** 2).sum() / counts.mean()
    assert abs(chi_square - (cells - 1)) < 5 * np.sqrt(2 * (cells - 1))


@pytest.fixture(scope="module")
def heads_up():
    return play_chunk(chunk_of(["threshold:knock=0"] * 2, 150_000, keep=KEEP_TURNS))


def test_each_card_and_each_pair_of_cards_of_a_deal_is_uniform(heads_up):
    hands = heads_up.hands
    dealt = UNPACKED[np.column_stack([hands["cards"][:, :2].reshape(-1, 6), hands["upcard"]])].astype(int)
    for place in range(7):
        assert_uniform(dealt[:, place], 52)
        for earlier in range(place):
            assert_uniform(dealt[:, earlier] * 52 + dealt[:, place], 52 * 51)
    assert_uniform(np.sort(dealt[:, :3]) @ [52 * 52, 52, 1], 22_100)


def test_a_deal_says_nothing_of_the_next(heads_up):
    upcards = UNPACKED[heads_up.hands["upcard"]].astype(int)
    assert_uniform(upcards[:-1] * 52 + upcards[1:], 52 * 52)


def test_a_draw_is_uniform_among_the_cards_left():
    played = play_chunk(chunk_of(["random"] * 2, 60_000, rules={"first_round_knock": False}, keep=KEEP_TURNS))
    hands = played.hands[played.hands["turns"] > 0]
    upcards, drawn = (
        UNPACKED[cards].astype(int) for cards in (hands["upcard"], played.turns[hands["first_turn"], SHOWN])
    )
    assert_uniform((upcards * 52 + drawn)[upcards != drawn], 52 * 51)
