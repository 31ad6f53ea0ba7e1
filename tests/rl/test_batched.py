import copy
import pickle

import numpy as np
import pytest

from scatlab import ScatlabError, rl
from scatlab.rl import batched
from tests.support import own_agents
from tests.support.playing import tally_of

KNOCK = 2


def knock_at_20(observations, masks):
    """Knocks with 20, or else draws from the stock and throws its lowest card."""
    return np.where(masks[:, KNOCK] & (observations[:, -4] * 31 > 19.5), KNOCK, masks.argmax(axis=1))


def steps(env, count, seed=1):
    step = env.reset(seed=seed)
    for _ in range(count):
        yield step
        step = env.step(knock_at_20(step.observation, step.action_mask))


@pytest.mark.slow
def test_a_learner_wins_as_often_as_in_a_tournament():
    opponent = "threshold:knock=14"
    rules = {"lives": 2}
    rewards = np.concatenate(
        [step.reward[step.done] for step in steps(rl.BatchEnv([opponent, None], rules=rules), 900)]
    )
    tally = tally_of([rl.as_agent(knock_at_20), opponent], 20_000, rules=rules)
    assert len(rewards) > 10_000
    assert np.mean(rewards[:, 1] == 1) == pytest.approx(tally.wins[0] / tally.games, abs=0.015)


def test_rewards_come_once_a_game_also_across_the_engines_batches(monkeypatch):
    monkeypatch.setattr(batched, "_GAMES_A_BATCH", 300)
    owed = np.zeros(512, bool)
    games = 0
    for step in steps(rl.BatchEnv([None, own_agents.Batched(20), None], tables=512, rules={"lives": 1}), 400):
        assert owed[step.done].all()
        assert not step.reward[~step.done].any()
        assert (np.sort(step.reward[step.done]) == [-0.5, -0.5, 1]).all()
        assert step.action_mask.any(axis=1).all()
        assert set(step.seat.tolist()) <= {0, 2}
        owed = owed & ~step.done | step.acting
        games = games + step.done.sum()
    assert games > 4 * 300


def test_a_seed_fixes_everything_and_each_table_has_its_own_cards():
    env = rl.BatchEnv([None] * 4, tables=512)
    first, again, other = (np.array([step.observation for step in steps(env, 9, seed)]) for seed in (1, 1, 2))
    assert first.shape == (9, 512, env.observation_size)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert not np.array_equal(first[:, :256], first[:, 256:])


def test_the_history_belongs_to_the_same_tables_as_the_observation():
    env = rl.BatchEnv([None, "tips"], tables=512)
    throws_seen = 0
    for step in steps(env, 9):
        history = env.history()
        thrown = np.zeros((512, 2, 53), bool)
        thrown[np.arange(512)[:, None], history[..., 0], history[..., 3]] = True
        assert np.array_equal(thrown[..., :52].reshape(512, -1), step.observation[:, 5 * 52 : 7 * 52])
        throws_seen += thrown[..., :52].sum()
    assert throws_seen > 1000


def test_an_illegal_action_moves_nothing():
    env = rl.BatchEnv([None, "tips"])
    first, second = steps(env, 2)
    env.reset(seed=1)
    with pytest.raises(ScatlabError, match=f"action 3 in row {first.acting.argmax()} is illegal"):
        env.step(np.full(256, 3))
    assert np.array_equal(env.step(knock_at_20(*first[:2])).observation, second.observation)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: rl.BatchEnv(["tips", "tips"]), "None for each learner"),
        (lambda: rl.BatchEnv(4), "None for each learner"),
        (lambda: rl.BatchEnv([None]), "2 to 9 players"),
        (lambda: rl.BatchEnv([None, None], tables=300), "multiple of 256"),
        (lambda: rl.BatchEnv([None, None]).step([0]), "call reset"),
    ],
)
def test_misuse(misuse, message):
    with pytest.raises(ScatlabError, match=message):
        misuse()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_steps_like_the_original_and_on_its_own(duplicate, monkeypatch):
    monkeypatch.setattr(batched, "_GAMES_A_BATCH", 256)  # so that the copy starts new batches too
    env = rl.BatchEnv([None, "tips", own_agents.grudging], rules={"lives": 1})
    start = env.reset(seed=1)
    for _ in range(6):
        start = env.step(knock_at_20(start.observation, start.action_mask))
    twin = duplicate(env)

    def play_on(each):
        played = [start]
        for _ in range(60):
            played.append(each.step(knock_at_20(played[-1].observation, played[-1].action_mask)))
        return played

    original = play_on(env)
    del env
    np.testing.assert_equal(play_on(twin), original)
    assert sum(step.done.sum() for step in original) > 256
