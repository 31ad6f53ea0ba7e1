import numpy as np
import pytest

import scatlab
from scatlab.lab.play.cells import GROUPS, Cell, Counts
from scatlab.lab.play.chunks import Chunk, play_chunk
from scatlab.lab.play.seating import block_size
from scatlab.lab.play.tally import Tally
from scatlab.lab.spec.table import Table
from scatlab.lab.stats.differences import contests, paired
from scatlab.stats import wilson


def counts_of(won, first_game=0):
    places = np.array([[won.sum(), 0], [(~won).sum(), 0]])
    return Counts.of(Tally.empty(2).replace(games=len(won), places=places), (~won).astype("u1"), first_game)


def shared_deals(random, games, rates):
    """Cells whose games have the same luck four times in five."""
    luck = random.random(games)
    return [counts_of(np.where(random.random(games) < 0.8, luck, random.random(games)) < rate) for rate in rates]


def test_a_game_is_in_the_same_group_however_the_games_were_split():
    won = np.random.default_rng(0).random(5000) < 0.3
    parts = counts_of(won[:1500]) + counts_of(won[1500:], 1500)
    assert parts.group_wins.tolist() == np.bincount(np.flatnonzero(won) % GROUPS, minlength=GROUPS).tolist()


@pytest.mark.parametrize("games", [200, 5000])
def test_paired_intervals_cover_95_times_in_100(games):
    random = np.random.default_rng(1)
    intervals = [paired(*shared_deals(random, games, (0.35, 0.3))) for _ in range(1000)]
    assert 0.93 <= np.mean([low <= 0.05 <= high for _, low, high in intervals]) <= 0.975


@pytest.mark.slow
def test_intervals_cover_the_truth_in_real_games():
    """By symmetry, equal agents win a third of the games, and the order of the opponents makes no difference."""
    equal = ["tips", "tips:floor=23", "tips:crowd=5"]
    tables = [Table.of(agents) for agents in (equal, ["tips", "card", "threshold"], ["tips", "threshold", "card"])]
    rates = []
    differences = []
    for seed in range(300):
        played = [
            play_chunk(Chunk(table, seed, range(20 * block_size(table.seats)), with_winners=True)) for table in tables
        ]
        low, high = wilson(played[0].tally.wins[0], played[0].tally.games)
        rates.append(low <= 1 / 3 <= high)
        _, low, high = paired(*(Counts.of(each.tally, each.winners, 0) for each in played[1:]))
        differences.append(low <= 0 <= high)
    assert 0.92 <= np.mean(rates) <= 0.985
    assert 0.92 <= np.mean(differences) <= 0.985


def test_equal_cells_are_seldom_told_from_the_best():
    random = np.random.default_rng(2)
    told = []
    for _ in range(300):
        cells = [
            Cell({"knock": n}, ("a", "b"), ("a", "b"), scatlab.Rules(), (3, 3), counts)
            for n, counts in enumerate(shared_deals(random, 3000, [0.3] * 8 + [0.2]))
        ]
        (contest,) = contests(cells, ["knock"])
        assert 8 not in contest.tied
        told.append(len(contest.tied) < 7)
    assert np.mean(told) <= 0.05


@pytest.fixture(scope="module")
def swept():
    grid = {"players": [2, 4], "knock": [17, 24, 25]}
    return scatlab.sweep("threshold", grid, field="threshold:knock=25", games=10_000, seed=1)


def test_a_sweep_has_a_best_cell_for_each_table_size_measured_again_on_new_deals(swept):
    assert swept.best["players"].tolist() == [2, 4]
    assert swept.ranking[swept.ranking["knock"] == 17]["standing"].tolist() == ["worse", "worse"]
    assert swept.best["tied"].sum() == swept.ranking[swept.ranking["standing"] == "tied"]["cell"].tolist() != []
    for best in swept.best.itertuples():
        assert best.recheck_seed != swept.seed
        again = scatlab.run(swept.cells[best.cell].labels, games=10_000, seed=best.recheck_seed)
        assert best.recheck_win_rate == again.summary["win_rate"][0] != best.win_rate


def test_shared_deals_make_a_difference_sharper_than_two_separate_runs(swept):
    difference, low, high = swept.difference({"players": 4, "knock": 24}, 5)
    first, second = (swept.ranking.iloc[cell] for cell in (4, 5))
    assert difference == first["win_rate"] - second["win_rate"]
    assert high - low < 0.9 * np.hypot(first["high"] - first["low"], second["high"] - second["low"])


@pytest.mark.parametrize(
    ("cell", "message"), [({"knock": 24}, "2 cells have"), ({"nock": 1}, "Did you mean 'knock'"), (6, "0 to 5")]
)
def test_a_difference_needs_cells_that_exist(swept, cell, message):
    with pytest.raises(scatlab.ScatlabError, match=message):
        swept.difference(cell, 0)


def test_across_table_sizes_the_best_is_the_furthest_above_par():
    results = scatlab.sweep("threshold:knock=17", {"players": [2, 6]}, field="tips", games=3000, seed=1)
    assert results.ranking["win_rate"].idxmax() == 0
    assert results.best["players"].tolist() == [6]


def test_few_games_get_students_quantile():
    first = counts_of(np.array([True, True, True, False]))
    second = counts_of(np.zeros(4, bool))
    difference, low, _ = paired(first, second)
    error = np.sqrt(np.var([1, 1, 1, 0], ddof=1) / 4 + 2 / 4**2)
    assert (difference - low) / error == pytest.approx(3.1824, abs=1e-4)
