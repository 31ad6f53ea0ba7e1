"""The tuner's clock is replaced by one that counts games, so that these tests give the same answer on any machine."""

import json
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from scatlab.agents.builtin.card import STARTING_CARD, card_agent, checked_card
from scatlab.calibration.card import tuning
from scatlab.calibration.card.space import FRACTIONS, CardSpace
from scatlab.calibration.card.tuning import tune_card
from scatlab.errors import ScatlabError
from scatlab.game.rules import Rules
from scatlab.lab.play.workers import Workers
from scatlab.registry import make_agent
from tests.support.playing import tally_of

GAMES_A_SECOND = 100_000
POOR_CARD = STARTING_CARD | {"first_turn": [25], "loose": 0.0, "pair": 0, "caution": 0.0, "min_gain": 1}


@pytest.fixture(autouse=True)
def seeds(monkeypatch):
    """The seed of each tournament played. Time passes only as their results come in."""
    played = []
    games = []
    counts_of = Workers.counts

    def counted(workers, tournaments):
        for tournament, counts in zip(tournaments, counts_of(workers, tournaments), strict=True):
            played.append(tournament.seed)
            games.append(counts.games)
            yield counts

    monkeypatch.setattr(Workers, "counts", counted)
    monkeypatch.setattr(tuning, "time", SimpleNamespace(monotonic=lambda: sum(games) / GAMES_A_SECOND))
    return played


def win_rate(card, rules=None):
    tally = tally_of([card_agent(card), *["threshold:knock=25"] * 3], 20_000, seed=77, rules=rules)
    return tally.wins[0] / tally.games


@pytest.mark.slow
def test_it_mends_a_poor_card_within_its_budget():
    shares = []
    field = [make_agent("threshold:knock=25")]
    tuned = tune_card(Rules(), field, seats=[4], seed=1, seconds=4, start=POOR_CARD, progress=shares.append)
    assert tuning.time.monotonic() < 4.05
    assert win_rate(POOR_CARD) < 0.3 < 0.34 < win_rate(tuned)
    assert shares == sorted(shares) and shares[0] < 0.2 and shares[-1] == 1
    assert json.loads(json.dumps(tuned)) == checked_card(tuned)


@pytest.mark.slow
def test_it_tunes_against_the_pool_for_house_rules_on_threads():
    rules = {"trips": "none", "lives": 2}
    tuned = tune_card(Rules(**rules), [], seats=[2, 3], seed=2, seconds=3, start=POOR_CARD, threads=2)
    assert tuned["pair"] == 0
    assert win_rate(tuned, rules) > win_rate(POOR_CARD, rules) + 0.02


def test_a_card_that_does_worse_on_fresh_deals_is_dropped(monkeypatch, seeds):
    search = tuning._search
    searched = set()

    def unlucky_search(*arguments):
        search(*arguments)
        searched.update(seeds)
        seeds.clear()
        return POOR_CARD

    monkeypatch.setattr(tuning, "_search", unlucky_search)
    assert tune_card(Rules(), [], seats=[3], seed=3, seconds=1) == STARTING_CARD
    assert searched and len(seeds) > 16 and searched.isdisjoint(seeds)


def test_with_no_time_it_returns_the_start_and_a_users_agent_stays_on_the_callers_thread():
    threads = set()

    def drifter(view):
        threads.add(threading.current_thread())
        return view.throws[0] if view.throws else "knock" if "knock" in view.actions else "stock"

    field = [make_agent(drifter)]
    assert tune_card(Rules(), field, seats=[2], seed=4, seconds=0.005, start=POOR_CARD, threads=2) == POOR_CARD
    assert threads == {threading.current_thread()}


@pytest.mark.parametrize("seats", [[], [1], [4, 10]])
def test_impossible_tables_are_refused(seats):
    with pytest.raises(ScatlabError, match="players"):
        tune_card(Rules(), [], seats=seats, seed=1, seconds=1)


def test_every_point_is_a_learnable_card():
    space = CardSpace(STARTING_CARD, Rules(), 9)
    assert space.candidate(np.zeros(space.dimensions)) == STARTING_CARD
    for point in np.random.default_rng(5).normal(0, 15, (200, space.dimensions)):
        card = space.candidate(point)
        assert checked_card(card) == card
        assert card["later_turns"] == sorted(card["later_turns"])
        assert {card["loose"], card["caution"]} <= set(FRACTIONS)


def test_rows_for_bigger_tables_than_were_played_stay_as_they_were():
    space = CardSpace(STARTING_CARD | {"first_turn": [20, 19, 18, 17]}, Rules(), 3)
    assert space.candidate(np.full(space.dimensions, 2.0))["first_turn"] == [23, 22, 18, 17]
