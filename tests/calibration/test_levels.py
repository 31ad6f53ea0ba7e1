import pytest

from scatlab.calibration.levels import set_levels, share_at
from scatlab.calibration.matches import Matches
from scatlab.game.rules import DEFAULT_RULES
from scatlab.hint.agents.hint import NetworkAgent
from scatlab.hint.net.model import load_model
from scatlab.registry import make_agent
from tests.support.playing import decisions, records_of


def test_a_share_of_games_keeps_its_odds_against_each_opponent():
    assert [share_at(players, 0.25, 4) for players in (2, 4, 9)] == pytest.approx([1 / 2, 1 / 4, 1 / 9])
    assert share_at(2, 0.4, 4) == pytest.approx(2 / 3)


@pytest.mark.slow
def test_a_level_that_is_set_for_four_players_means_the_same_for_two_and_six():
    network = load_model().network
    tips = [make_agent("tips")]
    level = set_levels(network, {"easy": 0.25}, tips, 4, Matches(DEFAULT_RULES, 1, 1), seconds=3).by_name["easy"]
    agent = NetworkAgent("easy", network, level.slack, level.heads_up_slack)
    for players in (2, 6):
        wins = Matches(DEFAULT_RULES, 2, 1).wins_against(agent, tips, players, 8000)
        assert wins.mean() == pytest.approx(1 / players, abs=0.025)


def test_even_the_most_careless_level_knocks_only_with_a_score_that_a_person_might():
    careless = NetworkAgent("careless", load_model().network, 4.0, 4.0)
    records = records_of([careless] * 2, 60)
    scores = [hand.score(hand.seat) for record in records for hand, move in decisions(record) if move == "knock"]
    assert len(scores) > 100 and 16 <= min(scores) < 21
