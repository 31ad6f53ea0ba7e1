import sys

import numpy as np
import pytest

from scatlab import ScatlabError, rl
from scatlab.game.public import ACTIONS
from scatlab.rl import encoding
from tests.support.playing import decisions, records_of

pettingzoo_tests = pytest.importorskip("pettingzoo.test")
aec = pytest.importorskip("scatlab.rl.aec")
TABLES = [(2, {"lives": 1}), (4, None), (9, {"bus": True, "pat": True, "throw_back": "none", "lives": 1})]


# PettingZoo says this of every environment that has action masks and is not one of its own.
@pytest.mark.filterwarnings("ignore:Observation (is not a NumPy array|space for each agent probably)")
@pytest.mark.parametrize(("players", "rules"), TABLES)
def test_pettingzoos_own_tests(players, rules):
    pettingzoo_tests.api_test(rl.env(players=players, rules=rules), num_cycles=300)
    pettingzoo_tests.seed_test(lambda: rl.env(players=players, rules=rules), num_cycles=100)


def test_rendering():
    pettingzoo_tests.render_test(rl.env)


@pytest.mark.parametrize(("players", "rules"), TABLES)
def test_each_game_has_one_winner_and_rewards_that_add_to_nothing(players, rules):
    env = rl.env(players=players, rules=rules)
    chance = np.random.default_rng(1)
    for seed in range(10):
        env.reset(seed=seed)
        totals = dict.fromkeys(env.agents, 0)
        for agent in env.agent_iter():
            seen, reward, terminated, _, _ = env.last()
            totals[agent] += reward
            env.step(None if terminated else chance.choice(np.flatnonzero(seen["action_mask"])))
        assert sorted(totals.values()) == [-1 / (players - 1)] * (players - 1) + [1]


def test_no_episode_is_over_before_it_starts():
    env = rl.env(players=9, rules={"lives": 1})
    for seed in range(500):
        env.reset(seed=seed)
        assert env.last()[0]["action_mask"].any()


@pytest.mark.parametrize("action", [3, 20, 56, -1, 0.0, None])
def test_an_illegal_action_is_an_error(action):
    env = rl.env()
    env.reset(seed=1)
    with pytest.raises(ScatlabError, match=r"legal ones are 0 \(stock\), 1 \(take\), 2 \(knock\)|whole numbers"):
        env.step(action)


def test_it_shows_a_policy_just_what_the_engine_shows():
    shown = set()
    chance = np.random.default_rng(1)

    def policy(observations, masks):
        shown.update((row.tobytes(), mask.tobytes()) for row, mask in zip(observations, masks, strict=True))
        odds = np.where(np.arange(encoding.ACTION_COUNT) == 2, 0.4, 1)
        return (masks * odds * (0.1 + chance.random(masks.shape))).argmax(axis=1)

    refereed = set()
    for record in records_of([rl.as_agent(policy)] * 3, 1, rules={"pat": True, "lives": 1, "bus": True}):
        for hand, _ in decisions(record):
            row = encoding.observations(aec.seen_by(hand, hand.seat))[0]
            refereed.add((row.tobytes(), aec.action_mask(hand, hand.seat).tobytes()))
    assert len(shown) > 1000
    assert refereed == shown


def test_the_history_holds_every_turn_in_order_with_the_discard_that_was_taken_or_refused():
    shown = set()
    chance = np.random.default_rng(1)

    def policy(observations, masks, histories):
        shown.update(history.tobytes() for history in histories)
        return (masks * (0.1 + chance.random(masks.shape))).argmax(axis=1)

    expected = set()
    rules = {"pat": True, "lives": 1, "turn_limit": 20}
    for record in records_of([rl.as_agent(policy, history=True)] * 3, 1, rules=rules):
        tops = []
        for hand, _ in decisions(record):
            if not hand.drawn:
                tops.append(hand.pile[-1])
            rows = np.full((23, 4), -1, "i1")
            for place, (seat, action, _, throw) in enumerate(hand.turns):
                rows[place] = (seat - hand.seat) % 3, ACTIONS.index(action), tops[place], throw or -1
            assert np.array_equal(encoding.histories(aec.seen_by(hand, hand.seat), hand.rules)[0], rows)
            expected.add(rows.tobytes())
    assert shown == expected
    assert len(shown) > 50


@pytest.mark.filterwarnings("ignore:Observation (is not a NumPy array|space for each agent probably)")
def test_the_history_is_an_extra_beside_the_same_vector():
    pettingzoo_tests.api_test(rl.env(history=True), num_cycles=30)
    usual, longer = rl.env(), rl.env(history=True)
    for env in (usual, longer):
        env.reset(seed=1)
        env.step(2)
    assert usual.last()[0].keys() == {"observation", "action_mask"}
    assert np.array_equal(usual.last()[0]["observation"], longer.last()[0]["observation"])
    assert longer.last()[0]["history"][:2, [0, 1, 3]].tolist() == [[3, 2, -1], [-1, -1, -1]]


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo.utils", None)
    with pytest.raises(ScatlabError, match=r"pip install '\.\[rl\]'"):
        rl.env()
