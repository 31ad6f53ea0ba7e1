"""What every agent must do. A built-in agent joins this suite by being in the registry."""

import pickle
import random
from functools import cache

import pytest

from scatlab.agents.seated import SeatedAgent
from scatlab.errors import ScatlabError
from scatlab.game.cards import DECK
from scatlab.game.records import referee_record
from scatlab.game.referee import Hand
from scatlab.registry import BUILT_IN, make_agent
from tests.support import own_agents
from tests.support.playing import decisions, noise_of, records_of, tally_of

MIXED = ["tips:collecting=greedy,discarding=weigh", "random:collecting=suit,switch=3,knock_chance=0.1"]
OWN = [f"{own_agents.__file__}:{name}" for name in ("plain", "Batched", "restless")]
TABLES = {
    "default": (4, {"lives": 2}),
    "loose": (2, {"bus": True, "pat": True, "throw_back": "any", "trips": 30.5, "knock_tie": "loses"}),
    "strict": (3, {"pat": True, "throw_back": "none", "trips": "none", "min_knock": 28, "first_round_knock": False}),
    "crowded": (9, {"lives": 1, "min_knock": 30, "turn_limit": 40}),
}
every_agent = pytest.mark.parametrize("agent", [*BUILT_IN, *MIXED, *OWN], ids=lambda spec: spec.rpartition(".py:")[2])
every_table = pytest.mark.parametrize("table", TABLES)


@cache
def records(agent, table):
    seats, rules = TABLES[table]
    return records_of([agent] + ["threshold:knock=29"] * (seats - 1), 12, rules=rules, most=25)


def own_decisions(agent, table):
    for record in records(agent, table):
        for hand, move in decisions(record):
            if record["agents"][hand.seat] == agent:
                yield record, hand, move


def ask(seated, hand, noise):
    return seated.throw(hand, noise) if hand.drawn else seated.action(hand, noise)


def with_other_hidden_cards(hand, chance):
    """The same hand with the cards that the mover has never seen swapped about, or None if that would be illegal."""
    seen = {hand.upcard, *hand.dealt[hand.seat], *hand.hands[hand.seat], *(hand.drawn or ())[1:]}
    seen |= {turn.throw for turn in hand.turns}
    hidden = [card for card in DECK if card not in seen]
    swap = dict(zip(hidden, chance.sample(hidden, len(hidden)), strict=True))
    dealt = [[swap.get(card, card) for card in cards] for cards in hand.dealt]
    other = Hand(hand.rules, hand.lives, hand.dealer, dealt, hand.upcard)
    try:
        for turn in hand.turns:
            other.play(turn._replace(card=swap.get(turn.card, turn.card)))
        if hand.drawn:
            other.act(*hand.drawn)
    except ScatlabError:
        return None
    return None if other.ending else other


@every_agent
@every_table
def test_moves_are_legal_and_the_same_alone_as_in_a_tournament(agent, table):
    # Alone, an agent is asked through a position, which has no hidden card in it: so the engine showed it none either.
    seated = SeatedAgent(make_agent(agent))
    asked = 0
    for record, hand, move in own_decisions(agent, table):
        assert ask(seated, hand, noise_of(record)) == move, (record, len(hand.turns))
        asked += 1
    assert asked >= 10
    assert all(referee_record(record).ending for record in records(agent, table))


@every_agent
def test_other_hidden_cards_give_the_same_move(agent):
    seated = SeatedAgent(make_agent(agent))
    chance = random.Random(1)
    changed = 0
    for record, hand, move in own_decisions(agent, "default"):
        if other := with_other_hidden_cards(hand, chance):
            assert ask(seated, other, noise_of(record)) == move
            changed += other.hands != hand.hands
    assert changed >= 10


@every_agent
def test_a_pickled_copy_is_the_same_agent(agent):
    made = make_agent(agent)
    copy = pickle.loads(pickle.dumps(made))
    assert (copy.label, copy.identity) == (agent, make_agent(agent).identity)
    assert tally_of([copy, "tips"], 20) == tally_of([made, "tips"], 20)


@every_agent
def test_a_game_is_the_same_whatever_is_played_beside_it(agent):
    few = records_of([agent, "tips"], 4)
    assert records_of([agent, "tips"], 40, most=len(few)) == few


@every_agent
def test_an_unknown_parameter_is_refused(agent):
    joint = "," if "=" in agent else ":"
    with pytest.raises(ScatlabError, match="colour"):
        make_agent(f"{agent}{joint}colour=red")


@pytest.mark.parametrize("name", BUILT_IN)
def test_parameters_are_documented_and_their_defaults_can_be_given(name):
    assert BUILT_IN[name].meaning
    for parameter in BUILT_IN[name].parameters({}):
        assert parameter.meaning and parameter.allowed and parameter.label
        if parameter.default is not None:
            default = parameter.default
            text = "/".join(map(str, default)) if isinstance(default, tuple | list) else default
            assert make_agent(f"{name}:{parameter.key}={text}").identity == make_agent(name).identity
        with pytest.raises(ScatlabError, match=name):
            make_agent(f"{name}:{parameter.key}=nonsense")
