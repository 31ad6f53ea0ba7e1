import math

import numpy as np
import pytest

from scatlab.calibration.train.equity_fit import EquityFit, first_equity
from scatlab.calibration.train.rollouts import Sampling, sample_games
from scatlab.engine.layout import HAND_ROW, SEATS
from scatlab.game.rules import Rules
from scatlab.hint.net.layout import DRAW_STOCK, KNOCK_NOW, MOVES, SAFE_OUTCOMES
from scatlab.hint.net.model import load_model
from scatlab.registry import make_agent
from tests.support.playing import tally_of

pytestmark = pytest.mark.slow


def sampled(seats, rules=None, seed=1, games=400, share=0.3, opponent=None, **options):
    sampling = Sampling(share, close=math.inf, **options)
    agents = [None, *[opponent] * (seats - 1)]
    return sample_games(rules or Rules(), agents, load_model().network, sampling, games=games, seed=seed)


@pytest.mark.parametrize(("seats", "leeway"), [(2, 1e-6), (4, 0.01)])
@pytest.mark.parametrize("rules", [Rules(), Rules(knock_tie="shares", knock_penalty=3)])
def test_the_price_of_an_outcome_is_the_chance_that_it_really_leaves(seats, leeway, rules):
    samples = sampled(seats, rules).samples
    tried = (samples["tried"][:, None] >> np.arange(MOVES) & 1 == 1) & (samples["prices"][:, [1]] > 0)
    priced = (samples["outcomes"] * samples["prices"][:, None]).sum(axis=2)
    assert abs(priced - samples["results"])[tried].mean() < leeway


def test_a_guide_leads_to_its_own_positions_and_rare_ones_come_in_plenty():
    def share_of_thirties(**options):
        return (sampled(2, share=0.1, games=200, **options).samples["points"].max(axis=1) >= 60).mean()

    patient = make_agent("threshold:knock=31")
    assert 1.2 * share_of_thirties() < share_of_thirties(guide=patient) < share_of_thirties(guide=patient, rare=3) / 1.2


def test_sampling_leaves_the_games_as_they_would_have_been():
    watched = sampled(3)
    untouched = sampled(3, share=0)
    assert len(watched.samples) > 1000 and len(untouched.samples) == 0
    assert (watched.winners == untouched.winners).all() and (watched.hands == untouched.hands).all()


def test_with_one_life_each_a_rollout_ends_in_a_win_or_a_loss():
    samples = sampled(2, Rules(lives=1)).samples
    chances = samples["results"][np.arange(len(samples)), samples["best"]]
    assert set(chances.round(4).tolist()) == {0.0, 1.0}


def test_a_rollout_of_the_move_played_wins_as_often_as_the_game_itself():
    samples, _, winners = sampled(2, Rules(lives=1), games=8000)
    rolled = samples["results"][np.arange(len(samples)), samples["best"]]
    won = winners[samples["game"]] == samples["seat"]
    hopeful = np.nanmax(samples["values"], axis=1) > 0.6
    for group in (hopeful, ~hopeful):
        assert rolled[group].mean() == pytest.approx(won[group].mean(), abs=0.02)
    assert rolled[hopeful].mean() > rolled[~hopeful].mean() + 0.2


def test_a_knock_on_30_is_nearly_always_safe_and_one_on_a_poor_hand_is_not():
    samples = sampled(2, games=2000).samples
    knocks = samples[samples["tried"] >> KNOCK_NOW & 1 == 1]
    score = knocks["points"][:, KNOCK_NOW] / 2
    safe = knocks["outcomes"][:, KNOCK_NOW, :SAFE_OUTCOMES].sum(axis=1)
    assert safe[score == 30].mean() > 0.9 and safe[score <= 11].mean() < 0.3


def test_pairing_cancels_much_of_the_luck():
    samples = sampled(4).samples
    take, stock = samples["results"][samples["tried"] >> DRAW_STOCK & 1 == 1][:, [0, DRAW_STOCK]].T
    assert np.corrcoef(take, stock)[0, 1] > 0.3


def test_rollouts_that_stop_at_the_next_turn_give_the_same_values_with_less_noise():
    gaps = []
    for opponent in (None, make_agent("tips")):
        whole = sampled(2, games=1500, opponent=opponent).samples
        short = sampled(2, games=1500, opponent=opponent, turns=0).samples
        drawing = whole["tried"] >> KNOCK_NOW & 1 == 1
        assert (whole["inputs"] == short["inputs"]).all()
        assert (whole["results"][drawing, KNOCK_NOW] == short["results"][drawing, KNOCK_NOW]).all()
        slow = whole["results"][drawing, DRAW_STOCK]
        quick = short["results"][drawing, DRAW_STOCK]
        assert quick.var() < 0.75 * slow.var()
        gaps.append(quick.mean() - slow.mean())
    # The network does not know whom it plays. It is right over strong and ordinary opponents together.
    assert abs(np.mean(gaps)) < 0.02
    assert max(np.abs(gaps)) < 0.05


def test_the_luck_of_a_draw_averages_zero_and_explains_much_of_its_result():
    samples = sampled(2, games=1500, turns=0).samples
    draws = samples[samples["tried"] >> DRAW_STOCK & 1 == 1]
    luck = draws["luck"]
    assert (abs(luck.mean(axis=0)) < 4 * luck.std(axis=0) / math.sqrt(len(luck))).all()
    cut_short = draws[draws["points"].max(axis=1) < 2 * 24]  # a wait on a high score is played out, with all its luck
    lead = cut_short["results"][:, DRAW_STOCK] - cut_short["results"][:, 0]
    assert np.corrcoef(cut_short["luck"][:, 0], lead)[0, 1] > 0.3


def test_exploring_changes_the_games():
    assert (sampled(2, share=0, exploring=0.2).winners != sampled(2, share=0).winners).any()


def test_the_shipped_table_of_chances_matches_games_with_a_head_start():
    by_lives = load_model().equity["by_lives"][0, 3]
    tally = tally_of(["hint"] * 3, 20_000, lives=[3, 2, 1])
    assert tally.wins / tally.games == pytest.approx(by_lives[[3, 2, 1]] / by_lives[1:4].sum(), abs=0.02)


def test_the_fit_finds_a_known_table():
    random = np.random.default_rng(2)
    fit = EquityFit(first_equity())
    by_lives = np.array([0, 1, 2, 8.0])
    by_order = np.array([1.5, 1, 1])
    for _ in range(150):
        hands = np.zeros(1000, HAND_ROW)
        hands["job"] = np.arange(1000)
        hands["players"] = 3
        hands["dealer"] = random.choice([0, 2, 3], 1000)
        hands["lives"][:, [0, 2, 3]] = random.integers(1, 4, (1000, 3))
        first = np.select([hands["dealer"] == 0, hands["dealer"] == 2], [2, 3], 0)
        odds = by_lives[hands["lives"]] * np.where(np.arange(SEATS) == first[:, None], by_order[0], 1)
        fit.add(hands, (odds.cumsum(axis=1) < (random.random(1000) * odds.sum(axis=1))[:, None]).sum(axis=1))
    found = fit.equity()[0]
    assert found["by_lives"][3, :4] / found["by_lives"][3, 1] == pytest.approx(by_lives, rel=0.06)
    assert found["by_order"][3, :3] / found["by_order"][3, 2] == pytest.approx(by_order, rel=0.04)


def test_the_fit_finds_what_sets_the_hint_apart_from_a_field():
    random = np.random.default_rng(3)
    fit = EquityFit(first_equity(), against_a_field=True)
    own = np.array([0, 2, 9, 30.0])
    theirs = np.array([0, 1, 2, 4.0])
    for _ in range(150):
        hands = np.zeros(1000, HAND_ROW)
        hands["job"] = np.arange(1000)
        hands["players"] = 2
        hands["dealer"] = random.integers(2, size=1000)
        hands["lives"][:, :2] = random.integers(1, 4, (1000, 2))
        mine, other = own[hands["lives"][:, 0]], theirs[hands["lives"][:, 1]]
        fit.add(hands, (random.random(1000) > mine / (mine + other)).astype(int))
    found = fit.equity()[0]
    assert found["by_own_lives"][2, :4] / found["by_lives"][2, 1] == pytest.approx(own, rel=0.15)
    assert found["by_lives"][2, :4] / found["by_lives"][2, 1] == pytest.approx(theirs, rel=0.1)
