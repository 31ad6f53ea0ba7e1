"""A plain agent that keeps state, or throws dice of its own, gets the games that its author expects."""

import io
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


class Turns:
    """As `by_turn`, but it counts for itself, partly inside an object that only a library can look into."""

    def __init__(self, step=1):
        self.step = step
        self.turns = 0
        self.notes = io.StringIO()

    def move(self, view):
        if not view.drawn:
            if view.turn == 1:
                self.turns = 0
                self.notes.seek(0)
            self.turns += self.step
            self.notes.write(".")
        return plain(view, 28 - self.turns - self.notes.tell())


GLOBALS = """from tests.support.own_agents import plain
turns = 0
def bot(view):
    global turns
    import notes
    if not view.drawn:
        turns, notes.turns = (1, 1) if view.turn == 1 else (turns + 1, notes.turns + 1)
    return plain(view, 28 - turns - notes.turns)
"""


@pytest.mark.parametrize("form", ["class", "partial", "object", "file", "made"])
def test_state_works_as_at_a_real_table_even_in_several_seats(tmp_path, form):
    (tmp_path / "notes.py").write_text("turns = 0")
    (tmp_path / "bot.py").write_text(GLOBALS)
    file = f"{tmp_path}/bot.py:bot"
    forms = {"class": Turns, "partial": partial(Turns, step=1), "object": Turns(), "file": file}
    agent = forms.get(form) or make_agent(file)
    assert winners([agent, agent, "tips"], 18) == winners([by_turn, by_turn, "tips"], 18)


class Learner:
    knock = 400

    def move(self, view):
        self.knock -= 1
        return plain(view, self.knock)


def test_state_carries_on_in_the_order_of_the_games_however_they_are_split():
    first, second = Learner(), Learner()
    assert winners([first, "tips"], 24) == winners([second, "tips"], 24, parts=3)
    assert first.knock == second.knock < 200


def test_an_agent_is_asked_once_about_each_decision_and_in_order():
    asked = []

    def agent(view):
        asked.append(view.hand)
        return plain(view)

    held = []
    for record in records_of([agent, "tips"], 8):
        held += [tuple(hand.hands[hand.seat]) for hand, _ in decisions(record) if record["agents"][hand.seat] != "tips"]
    assert asked == held


def test_each_seat_has_its_own_state_at_the_referees_table():
    seated = SeatedAgent(make_agent(Turns))
    earlier = []
    for record in records_of([by_turn, by_turn], 4, rules=RULES):
        del earlier[record["number"] :]
        for hand, move in decisions(record):
            assert (seated.throw if hand.drawn else seated.action)(hand, noise_of(record), earlier) == move
        earlier.append((referee_record(record), noise_of(record)))


def test_where_tables_take_turns_state_is_refused_but_a_log_or_a_cache_is_not():
    def options(agent):
        return scatlab.whatif(POSITION, me="tips", field=agent, rollouts=30, seed=1, threads=1).as_dict()["options"]

    log = []
    cache = {}

    def careful(view):
        log.append(random.random())
        return cache.setdefault((view.hand, view.top, view.drawn, view.took, *view.actions), plain(view))

    assert options(careful) == options(plain)
    assert options(gambler) == options(gambler)
    with pytest.raises(ScatlabError, match=r"in self or in a global.*view\.memory"):
        options(Turns)
    with pytest.raises(ScatlabError, match="in self or in a global"):
        env = rl.BatchEnv([None, Turns])
        step = env.reset(seed=1)
        for _ in range(20):
            step = env.step(step.action_mask.argmax(axis=1))


def gambler(view):
    return plain(view, random.randint(10, 16) + np.random.randint(5, 16))


def users_states():
    return repr([random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2:]])


def test_the_seed_fixes_an_agents_dice_and_the_users_own_are_left_as_they_were():
    before = users_states()
    at_once = winners([gambler, "tips"], 24)
    assert users_states() == before
    random.random(), np.random.random()
    assert winners([gambler, "tips"], 24, parts=3) == at_once


def test_seeded_dice_are_fair_and_differ_from_game_to_game():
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
