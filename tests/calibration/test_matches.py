import pytest

from scatlab import Rules
from scatlab.calibration.matches import Matches
from scatlab.registry import make_agent


@pytest.mark.parametrize(("lives", "seats", "games"), [(1, 6, 504), (3, 6, 504), (20, 6, 78), (20, 9, 81)])
def test_with_no_time_to_spare_longer_games_are_fewer(lives, seats, games):
    matches = Matches(Rules(lives=lives), 1, 1)
    agents = [make_agent("tips")] * seats
    assert len(matches.wins(agents, matches.games_in(0, agents))) == games


def test_a_few_games_are_fair_to_the_first_agent():
    agents = [make_agent("threshold:knock=20")] * 6
    wins = [Matches(Rules(lives=1), seed, 1).wins(agents, 600).mean() for seed in range(100)]
    assert sum(wins) / len(wins) == pytest.approx(1 / 6, abs=0.005)
