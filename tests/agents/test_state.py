"""A plain agent that keeps state, or throws dice of its own, gets the games that its author expects."""

import itertools
import random
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import scatlab
from scatlab import rl
from scatlab.agents.seated import SeatedAgent
from scatlab.errors import ScatlabError
from scatlab.game.records import referee_record
from scatlab.lab.play.chunks import play_chunk
from scatlab.registry import make_agent
from tests.support.own_agents import plain
from tests.support.playing import chunk_of, decisions, noise_of, records_of, tally_of

RULES = {"lives": 2}
POSITION = {"dealer": 1, "lives": [3, 3], "upcard": "9S", "seat": 0, "hand": ["AS", "2D", "4H"], "turns": []}


def winners(agents, games=12, parts=1):
    whole = chunk_of(agents, games, rules=RULES)
    size = len(whole.games) // parts
    played = [play_chunk(replace(whole, games=whole.games[at : at + size])) for at in range(0, len(whole.games), size)]
    return [int(winner) for part in played for winner in part.winners], sum(part.tally.hands for part in played)


def by_turn(view):
    return plain(view, 28 - 2 * view.turn)


def by_game(view):
    """Knocks lower and lower all game long."""
    view.memory["asked"] = view.memory.get("asked", 0) + 1
    return plain(view, 28 - view.memory["asked"])


# Each counts its decisions in its own way, and never starts again. As `by_game`, if each seat starts each game afresh.
COUNTING = {
    "global": "asked = 0\ndef count():\n global asked\n asked += 1\n return asked",
    "global made late": "def count():\n global asked\n asked = globals().get('asked', 0) + 1\n return asked",
    "list": "asked = []\ndef count():\n asked.append(1)\n return len(asked)",
    "set": "asked = set()\ndef count():\n asked.add(len(asked))\n return len(asked)",
    "nested": "notes = {'a': [[0]]}\ndef count():\n notes['a'][0][0] += 1\n return notes['a'][0][0]",
    "array": "import numpy\nasked = numpy.zeros(3)\ndef count():\n asked[1] += 1\n return asked[1]",
    "default": "def count(asked=[]):\n asked.append(1)\n return len(asked)",
    "function's": "def count():\n count.asked += 1\n return count.asked\ncount.asked = 0",
    "class's": "class A:\n asked = 0\ndef count():\n A.asked += 1\n return A.asked",
    "slots": "class A:\n __slots__ = ['n']\na = A()\na.n = 0\ndef count():\n a.n += 1\n return a.n",
    "closure": "def f(n):\n def count():\n  nonlocal n\n  n += 1\n  return n\n return count\ncount = f(0)",
    "module's": "import notes\ndef count():\n notes.asked += 1\n return notes.asked",
    "late module's": "def count():\n import notes\n notes.asked += 1\n return notes.asked",
}
BOT = "\nfrom tests.support.own_agents import plain\ndef bot(view): return plain(view, 28 - count())"


@pytest.mark.parametrize("way", COUNTING)
def test_each_seat_of_a_files_agent_starts_each_game_afresh(tmp_path, way):
    (tmp_path / "notes.py").write_text("asked = 0")
    (tmp_path / "bot.py").write_text(COUNTING[way] + BOT)
    agent = make_agent(f"{tmp_path}/bot.py:bot")
    assert winners([agent, agent, "tips"], 9) == winners([by_game, by_game, "tips"], 9)


class Counting:
    def __init__(self, start=28):
        self.knock = start

    def move(self, view):
        self.knock -= 1
        return plain(view, self.knock)


@pytest.mark.parametrize("agent", [Counting, partial(Counting, start=28)])
def test_a_class_is_new_for_each_seat_and_game_however_the_games_are_split(agent):
    expected = winners([by_game, by_game, "tips"], 18)
    made = make_agent(agent)
    assert winners([made, made, "tips"], 18) == winners([agent, agent, "tips"], 18, parts=2) == expected


class Turns:
    """It starts again by itself, as an object that lasts must."""

    def __init__(self):
        self.turns = 0
        self.tops = []

    def move(self, view):
        if not view.drawn:
            if view.turn == 1:
                self.turns = 0
                self.tops.clear()
            self.turns += 1
            self.tops.append(view.top)
        return plain(view, 28 - self.turns - len(self.tops))


@pytest.mark.parametrize("seats", [1, 2])
def test_the_callers_own_object_may_sit_in_several_seats_and_its_log_stays_whole(seats):
    log = []
    expected_log = []
    bot = Turns()

    def logging(view):
        log.append(view.random)
        return bot.move(view)

    def twin(view):
        expected_log.append(view.random)
        return by_turn(view)

    assert winners([*[logging] * seats, "tips"], 4) == winners([*[twin] * seats, "tips"], 4)
    assert log == expected_log
    assert len(log) == len(set(log)) > 40


def test_the_callers_own_object_carries_on_in_the_order_of_the_games():
    def learner():
        bot = Counting(start=400)
        return bot, winners([bot, "tips"], 24, parts=next(splits))

    splits = iter([1, 3])
    (first, at_once), (second, in_parts) = learner(), learner()
    assert at_once == in_parts
    assert first.knock == second.knock < 200


def test_an_iterator_is_state_too():
    def cycling(limits):
        return lambda view: plain(view, next(limits))

    split = [winners([cycling(itertools.cycle([12, 31, 31])), "tips"], 24, parts) for parts in (1, 3)]
    assert split[0] == split[1]


def test_state_that_first_shows_late_does_not_leak_into_other_games():
    class Sulks:
        limit = 27

        def move(self, view):
            if view.turn == 6:
                self.limit = 12
            return plain(view, self.limit)

    def twin(view):
        if view.turn == 6:
            view.memory["limit"] = 12
        return plain(view, view.memory.get("limit", 27))

    assert winners([Sulks, "threshold"], 40) == winners([twin, "threshold"], 40)


def test_a_model_that_is_loaded_late_is_loaded_once(tmp_path):
    (tmp_path / "bot.py").write_text(
        "import numpy\nMODEL = None\ndef count():\n global MODEL\n"
        f" if MODEL is None:\n  MODEL = numpy.ones(10**6)\n  open({str(tmp_path / 'loads')!r}, 'a').write('.')\n"
        " return MODEL[0]" + BOT
    )
    agent = make_agent(f"{tmp_path}/bot.py:bot")
    assert winners([agent, "tips"]) == winners(["threshold", "tips"])
    assert ((tmp_path / "loads").read_text(), agent.policy().watcher.keeps_state) == (".", False)


def test_state_is_kept_apart_at_the_referees_table_and_in_an_environment():
    seated = SeatedAgent(make_agent(Counting))
    earlier = []
    for record in records_of([by_game, by_game], 4, rules=RULES):
        del earlier[record["number"] :]
        for hand, move in decisions(record):
            assert (seated.throw if hand.drawn else seated.action)(hand, noise_of(record), earlier) == move
        earlier.append((referee_record(record), noise_of(record)))

    def seen(opponent):
        env = rl.BatchEnv([None, opponent])
        step = env.reset(seed=1)
        for _ in range(8):
            step = env.step(step.action_mask.argmax(axis=1))
        return step.observation

    assert np.array_equal(seen(Counting), seen(by_game))


def test_imagined_positions_refuse_an_agent_whose_moves_need_its_state_but_not_a_log_or_a_cache():
    def rows(agent):
        return scatlab.whatif(POSITION, me="tips", field=agent, rollouts=30, seed=1, threads=1).as_dict()["options"]

    log = []
    cache = {}

    def careful(view):
        log.append(view.score)
        return cache.setdefault((view.hand, view.top, view.drawn, view.took, *view.actions), plain(view))

    assert rows(careful) == rows(plain)
    assert len(log) > 40
    for agent in (Counting, Turns()):
        with pytest.raises(ScatlabError, match=r"kept in self or in a global.*view\.memory"):
            rows(agent)


OWN_RANDOM = random.Random()
OWN_GENERATOR = np.random.default_rng()
LIMITS = {
    "random": lambda: random.randint(15, 31),
    "numpy": lambda: np.random.randint(15, 31),
    "own random": lambda: OWN_RANDOM.randint(15, 31),
    "own generator": lambda: OWN_GENERATOR.integers(15, 31),
}


def users_states():
    return repr([random.getstate(), np.random.get_state(), OWN_RANDOM.getstate(), OWN_GENERATOR.bit_generator.state])


@pytest.mark.parametrize("way", LIMITS)
def test_the_seed_fixes_an_agents_dice_and_the_users_own_are_left_as_they_were(way):
    limit = LIMITS[way]

    def agent(view):
        return plain(view, limit())

    before = users_states()
    at_once = winners([agent, "tips"], 24)
    assert users_states() == before
    limit()
    assert winners([agent, "tips"], 24, parts=3) == at_once
    before = users_states()
    record = records_of([agent, agent], 4)[0]
    seated = SeatedAgent(make_agent(agent))
    for hand, move in decisions(record):
        assert (seated.throw if hand.drawn else seated.action)(hand, noise_of(record)) == move
    assert users_states() == before


def test_seeded_dice_are_fair_and_differ_from_decision_to_decision():
    thrown = []

    def agent(view):
        thrown.append((view.random, random.random(), np.random.random()))
        return plain(view)

    tally_of([agent, "tips"], 40)
    columns = np.array(thrown).T
    assert len(np.unique(columns)) == columns.size > 3000
    assert columns.mean(axis=1) == pytest.approx(0.5, abs=0.03)
    assert np.abs(np.corrcoef(columns) - np.eye(3)).max() < 0.1


def test_the_seed_fixes_a_batchs_dice_and_those_thrown_as_a_file_loads(tmp_path):
    (tmp_path / "bot.py").write_text(
        "import random, numpy, scatlab\nfrom tests.support.own_agents import Batched\nLOW = random.randint(0, 25)\n"
        "bot = scatlab.batch_agent(lambda batch: Batched(numpy.random.randint(LOW, 31, len(batch))).move(batch))"
    )
    before = users_states()
    first = tally_of([f"{tmp_path}/bot.py:bot", "tips"], 40)
    assert users_states() == before
    random.random(), np.random.random()
    assert tally_of([f"{tmp_path}/bot.py:bot", "tips"], 40) == first
