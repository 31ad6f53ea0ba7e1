"""What every agent must do, in every form. A built-in agent joins this suite by being in the registry."""

import pickle
import random
from functools import cache
from itertools import islice

import pytest

from scatlab.agents.seated import SeatedAgent
from scatlab.errors import ScatlabError
from scatlab.game.cards import DECK
from scatlab.game.records import referee_record
from scatlab.game.referee import Hand
from scatlab.lab.play.chunks import Chunk
from scatlab.lab.play.seating import block_size
from scatlab.lab.play.workers import Threads
from scatlab.lab.spec.table import Table
from scatlab.registry import BUILT_IN, make_agent, with_parameters
from tests.support import own_agents
from tests.support.playing import decisions, noise_of, records_of, tally_of

MIXED = ["tips:collecting=greedy,discarding=weigh", "random:collecting=suit,switch=3,knock_chance=0.1"]
THRESHOLDS = [f"{own_agents.__file__}:{name}" for name in ("plain", "Batched", "compiled")]
THRESHOLDS += [own_agents.JAVASCRIPT, own_agents.PROGRAM]
OWN = THRESHOLDS + [f"{own_agents.__file__}:{name}" for name in ("restless", "grudging", "counting", "restless_row")]
TABLES = {
    "default": (4, {"lives": 2}),
    "loose": (2, {"bus": True, "pat": True, "throw_back": "any", "trips": 30.5, "knock_tie": "loses"}),
    "strict": (3, {"pat": True, "throw_back": "none", "trips": "none", "min_knock": 28, "first_round_knock": False}),
    "crowded": (9, {"lives": 1, "min_knock": 30, "turn_limit": 40}),
}
MOST_DECISIONS = 100


def short_name(spec):
    return spec.rpartition("/")[2]


def at_every_table(agents):
    """The crowded table cannot play fewer than 504 games, so only one agent of each slow form sits there."""
    left_out = tuple(f":{name}" for name in ("plain", "grudging", "counting"))
    pairs = [(agent, table) for agent in agents for table in TABLES]
    pairs = [(agent, table) for agent, table in pairs if not (table == "crowded" and agent.endswith(left_out))]
    cases = [pytest.param(*pair, marks=[] if pair[1] in ("default", "loose") else pytest.mark.slow) for pair in pairs]
    return pytest.mark.parametrize(("agent", "table"), cases, ids=short_name)


every_agent = pytest.mark.parametrize("agent", [*BUILT_IN, *MIXED, *OWN], ids=short_name)


@cache
def records(agent, table):
    seats, rules = TABLES[table]
    return records_of([agent] + ["threshold:knock=29"] * (seats - 1), 12, rules=rules, most=25)


def own_decisions(agent, table):
    """Each decision's hand and move, with the hand's noise and the earlier hands of its game."""
    earlier = []
    for record in records(agent, table):
        del earlier[record["number"] :]
        for hand, move in decisions(record):
            if record["agents"][hand.seat] == agent:
                yield hand, move, noise_of(record), earlier
        earlier.append((referee_record(record), noise_of(record)))


def ask(seated, hand, noise, earlier):
    return seated.throw(hand, noise, earlier) if hand.drawn else seated.action(hand, noise, earlier)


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


@at_every_table([*BUILT_IN, *MIXED, *OWN])
def test_moves_are_legal_and_the_same_alone_as_in_a_tournament(agent, table):
    # Alone, an agent is asked through a position, which has no hidden card in it: so the engine showed it none either.
    seated = SeatedAgent(make_agent(agent))
    asked = 0
    for hand, move, noise, earlier in islice(own_decisions(agent, table), MOST_DECISIONS):
        assert ask(seated, hand, noise, earlier) == move, (hand.dealt, hand.turns)
        asked += 1
    assert asked >= 10
    assert all(referee_record(record).ending for record in records(agent, table))


@every_agent
def test_other_hidden_cards_give_the_same_move(agent):
    seated = SeatedAgent(make_agent(agent))
    chance = random.Random(1)
    changed = 0
    for hand, move, noise, earlier in islice(own_decisions(agent, "default"), MOST_DECISIONS):
        if other := with_other_hidden_cards(hand, chance):
            assert ask(seated, other, noise, earlier) == move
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
    with pytest.raises(ScatlabError, match="unknown parameter 'colour'"):
        make_agent(with_parameters(agent, {"colour": "red"}))


@pytest.mark.parametrize("agent", OWN, ids=short_name)
def test_results_are_the_same_on_any_number_of_threads(agent):
    table = Table.of([agent, "tips"])

    def winners(threads):
        size = 12 // threads * block_size(table.seats)
        chunks = [Chunk(table, 1, range(part * size, (part + 1) * size), with_winners=True) for part in range(threads)]
        return [winner for played in Threads(threads).play(chunks) for winner in played.winners]

    assert winners(1) == winners(3)


@at_every_table(THRESHOLDS)
def test_every_form_of_one_policy_plays_the_same_hands(agent, table):
    def unnamed(name):
        return [record | {"agents": None} for record in records(name, table)]

    assert unnamed(agent) == unnamed("threshold")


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
