from itertools import combinations

import numpy as np
import pytest

import scatlab
from scatlab.lab.play.cells import GROUPS, Cell, Counts
from scatlab.lab.play.tally import Tally
from scatlab.lab.stats.league import League
from scatlab.stats import wilson

AGENTS = ["threshold:knock=20", "threshold:knock=25", "opponent-aware", "tips"]
EQUALS = ["threshold", "threshold:knock=27", "threshold:min_gain=1", "threshold:reach=31"]


def round_robin(agents=AGENTS, games=2000, seed=1, **keys):
    return scatlab.experiment({"kind": "round robin", "agents": agents, **keys}, games=games, seed=seed, threads=1)


def made_up(rates, games=100_000):
    """A league from each pair's win rate."""
    cells = []
    for labels, rate in rates.items():
        winners = np.random.default_rng(len(cells)).permutation(np.arange(games) >= round(rate * games)).astype(int)
        tally = Tally.empty(2).replace(games=games, places=np.column_stack([np.bincount(winners, minlength=2), [0, 0]]))
        cells.append(Cell({}, tuple(labels), tuple(labels), scatlab.Rules(), (3, 3), Counts.of(tally, winners, 0)))
    return League({}, cells)


def test_ratings_recover_known_strengths():
    strengths = {"a": 1.6, "b": 1.0, "c": 0.4}
    league = made_up({(x, y): strengths[x] / (strengths[x] + strengths[y]) for x, y in combinations(strengths, 2)})
    assert league.ratings.estimates[:, 0] == pytest.approx(400 * np.log10([1.6, 1.0, 0.4]), abs=0.05)
    assert (league.ratings.best, league.ratings.tied) == (0, [])


def test_an_agent_that_never_wins_is_worse_and_blurs_no_other_rating():
    estimates, best, tied = made_up({"ab": 0.52, "ac": 1, "bc": 1}).ratings
    assert (best, tied) == (0, [])
    assert np.all(estimates[:2, 2] - estimates[:2, 1] < 5)
    assert -np.inf < estimates[2, 1] < estimates[2, 2] < -1000


def test_agents_that_are_not_linked_by_games_cannot_be_told_apart():
    assert set(made_up({"ab": 0.6, "cd": 0.5}).ratings.tied) == {2, 3}


@pytest.mark.slow
@pytest.mark.parametrize(("players", "most"), [(2, 0.985), (3, 1)])
def test_intervals_cover_although_cells_share_their_deals(players, most):
    def league(games, seed):
        return League({}, round_robin(games=games, seed=seed, players=players).cells)

    truth = league(300_000, 0)
    leagues = [league(600, seed) for seed in range(1, 101)]
    pairs = np.triu_indices(len(AGENTS), 1)
    for estimates in (lambda x: x.ratings.estimates, lambda x: x.win_rates, lambda x: x.head_to_head[pairs]):
        _, low, high = np.moveaxis([estimates(each) for each in leagues], -1, 0)
        true = estimates(truth)[:, 0]
        assert 0.92 <= np.mean((low <= true) & (true <= high)) <= most


@pytest.mark.slow
def test_equal_agents_seldom_get_a_clear_winner_where_independent_cells_would_mislead():
    leagues = [League({}, round_robin(EQUALS, 2 * GROUPS, seed).cells) for seed in range(300)]
    assert np.mean([not league.ratings.tied for league in leagues]) <= 0.05
    rates, low, high = np.array([league.win_rates[0] for league in leagues]).T
    naive_low, naive_high = wilson(rates * 6 * GROUPS, 6 * GROUPS)
    assert np.mean((naive_low < 0.5) & (naive_high > 0.5)) < 0.85 < 0.9 <= np.mean((low < 0.5) & (high > 0.5))


def test_head_to_head_is_each_cell_seen_from_both_sides():
    results = round_robin()
    frame = results.head_to_head().set_index(["agent", "opponent"])
    assert len(frame) == 12
    for row in results.summary.itertuples():
        found = frame.loc[row.agent, results.cells[row.cell].labels[1 - row.position]]
        assert found[["games", "win_rate", "low", "high"]].tolist() == pytest.approx(
            [2000, row.win_rate, row.low, row.high]
        )


def test_each_condition_is_rated_by_itself():
    swept = round_robin(sweep={"players": [2, 3], "bus": [False, True]})
    alone = round_robin(players=3, rules={"bus": True})
    for method in ("ratings", "head_to_head", "population"):
        frame = getattr(swept, method)()
        expected = getattr(alone, method)()
        assert len(frame) == 4 * len(expected)
        assert frame.query("players == 3 and bus")[expected.columns].reset_index(drop=True).equals(expected)


def test_ratings_come_best_first():
    frame = round_robin(games=20_000).ratings()
    assert frame["rating"].is_monotonic_decreasing
    assert frame[["agent", "standing"]].to_numpy()[0].tolist() == ["opponent-aware", "best"]
    assert set(frame["standing"][1:]) == {"worse"}


def test_the_strongest_takes_over_a_population():
    shares = round_robin(games=20_000).population().pivot(index="generation", columns="agent", values="share")
    assert shares.loc[0].tolist() == [0.25] * 4
    assert shares.sum(axis=1).to_numpy() == pytest.approx(1)
    assert shares.loc[1000, "opponent-aware"] > 0.99


def test_a_cycle_keeps_everyone_but_the_dominated_alive():
    shares = made_up({"ab": 0.55, "bc": 0.53, "ca": 0.54, "ad": 0.6, "bd": 0.6, "cd": 0.6}, 1000).population
    assert shares.mean(axis=0) == pytest.approx([3 / 12, 4 / 12, 5 / 12, 0], abs=0.03)


@pytest.mark.parametrize("method", ["ratings", "head_to_head", "population"])
def test_other_kinds_are_refused(method):
    with pytest.raises(scatlab.ScatlabError, match="need a round robin, not a table"):
        getattr(scatlab.run(games=100), method)()
