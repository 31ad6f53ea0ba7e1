"""What a user's agent may recall of its game: the earlier hands, and its own memory."""

import numpy as np
import pytest

import scatlab
from scatlab.agents.seated import SeatedAgent
from scatlab.engine.positions import SingleView
from scatlab.game.past_hand import PastHand
from scatlab.game.records import referee_record
from scatlab.registry import make_agent
from tests.support import own_agents
from tests.support.hands import played
from tests.support.playing import decisions, noise_of, records_of, tally_of


def test_a_plain_agents_memory_is_its_seats_own_for_one_game_and_its_past_hands_are_that_games():
    memories = []

    def watcher(view):
        if not view.memory:
            memories.append(view.memory)
            view.memory["seat"] = view.seat
        assert view.memory["seat"] == view.seat
        view.memory["past"] = view.past_hands
        return own_agents.plain(view, 14)

    records = records_of([watcher, watcher], 200, rules={"lives": 2})
    games = {}
    for record in records:
        hand = referee_record(record)
        games.setdefault(record["game"], []).append((hand.upcard, [turn.throw for turn in hand.turns]))
    starts = {repr(hands[:count]) for hands in games.values() for count in range(len(hands))}
    pasts = [[(hand.upcard, [turn.throw for turn in hand.turns]) for hand in memory["past"]] for memory in memories]
    assert 395 <= len(memories) <= 400  # a seat that is never to move has none
    assert all(repr(past) in starts for past in pasts)
    assert sum(map(len, pasts)) >= 0.98 * 2 * (len(records) - len(games))


def test_a_batchs_memory_is_its_seats_own_for_one_game():
    fresh = []

    @scatlab.batch_agent
    def watcher(batch):
        is_new = ~batch.memory.any(axis=1)
        fresh.append(is_new.sum())
        assert (batch.memory[~is_new] == batch.seat + 0.5).all()
        assert (batch.turn[is_new] == 1).all()
        batch.memory[:] = batch.seat + 0.5
        return own_agents.Batched().move(batch)

    tally_of([watcher, watcher], 600)
    assert 1190 <= np.sum(fresh) <= 1200


def test_a_past_hand_shows_only_what_the_table_saw():
    knocked = PastHand.of(played(["KH 9H 8H", "6D 5H 2S"], "knock", "stock 3C 2S"))
    assert (str(knocked.hands), knocked.scores, knocked.lost) == ("((8H, 9H, KH), (3C, 5H, 6D))", (27, 6), (0, 1))
    assert [turn.card for turn in knocked.turns] == [None, None]
    thirty_one = PastHand.of(played(["KH QH 8H", "6D 5H 2S"], "stock AH 8H"))
    assert (str(thirty_one.hands), thirty_one.scores) == ("((QH, KH, AH), None)", (31, None))


@pytest.mark.parametrize("agent", [own_agents.grudging, own_agents.counting, own_agents.restless_row])
def test_a_seated_agent_that_joins_late_catches_up_on_its_game(agent):
    name = agent.__name__
    earlier = []
    asked = 0
    for record in records_of([agent, "tips"], 4):
        del earlier[record["number"] :]
        for hand, move in decisions(record):
            if earlier and not hand.drawn and record["agents"][hand.seat] == name and hand.round < 2:
                assert SeatedAgent(make_agent(agent)).action(hand, noise_of(record), earlier) == move
                asked += 1
        earlier.append((referee_record(record), noise_of(record)))
    assert asked >= 8


@pytest.mark.parametrize("agent", [own_agents.grudging, own_agents.counting, own_agents.restless_row])
def test_a_position_that_belongs_to_no_game_always_gets_the_same_move(agent):
    view = SingleView()
    view.show(played(["KH 9H 2C", "6D 5H 2S"], "knock", "stock 3C 3C").restarted().position())
    policy = make_agent(agent).policy()
    assert len({view.ask(policy) for _ in range(12)}) == 1


def test_an_agent_is_seen_to_remember():
    names = ["grudging", "counting", "restless_row", "plain", "Batched", "compiled"]
    agents = [make_agent(getattr(own_agents, name)) for name in names]
    for agent in agents:
        tally_of([agent, "tips"], 4)
    assert [agent.remembers_game for agent in agents] == [True, True, True, False, False, False]
