"""The engine's records, refereed; and its tallies, counted again from the referee's hands."""

import json
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scatlab.agents.builtin.parts import CHOICES
from scatlab.engine.lanes import Lanes, Policy
from scatlab.engine.layout import DRAWING, LANES, TAKE, WATCH_PICKUPS
from scatlab.engine.loop import KEEP_TURNS
from scatlab.engine.tallies import ENDINGS, KNOCK_OUTCOMES, KNOCK_ROUNDS
from scatlab.game import rules
from scatlab.game.public import next_seat
from scatlab.game.records import referee_record
from scatlab.lab.play.chunks import play_chunk
from scatlab.lab.play.record_file import record_lines
from scatlab.lab.play.tally import Tally
from tests.support.playing import chunk_of, records_of


def values_of(rule):
    if rule.kind == "whole":
        return st.integers(rule.low, rule.high)
    return st.booleans() if rule.kind == "switch" else st.sampled_from(rule.as_dict()["choices"])


# Every declared rule takes part. Few lives and a near turn limit keep the games short.
HOUSE_RULES = st.fixed_dictionaries(
    {key: values_of(rule) for key, rule in rules.HOUSE_RULES.items()}
    | {"lives": st.integers(1, 4), "turn_limit": st.integers(20, 70)}
)


@st.composite
def agents(draw):
    parts = {choice: draw(st.sampled_from(sorted(options))) for choice, options in CHOICES.items()}
    ranges = {"knock_chance": st.floats(0, 0.5), "knock": st.integers(10, 31)}
    taken = [parameter.key for parameter in CHOICES["knocking"][parts["knocking"]].parameters]
    eagerness = {name: draw(values) for name, values in ranges.items() if name in taken}
    return "threshold:" + ",".join(f"{name}={value}" for name, value in (parts | eagerness).items())


def games_of(records):
    return [list(hands) for _, hands in groupby(records, lambda record: record["game"])]


@settings(max_examples=40)
@given(HOUSE_RULES, st.lists(agents(), min_size=2, max_size=9), st.integers(0, 2**63 - 1))
def test_games_follow_the_rules_from_first_deal_to_last_player(house_rules, table, seed):
    # Cut short, the last game would look unfinished.
    games = games_of(records_of(table, 30, seed=seed, rules=house_rules, most=90))[:-1]
    assert games
    for records in games:
        lives = [house_rules["lives"] + house_rules["bus"]] * len(table)
        dealer = records[0]["dealer"]
        for number, record in enumerate(records):
            hand = referee_record(record)
            assert hand.rules == rules.Rules(**house_rules)
            assert (record["number"], list(hand.lives), hand.dealer) == (number, lives, dealer)
            lives = hand.result().lives_after
            dealer = next_seat(dealer, lives)
        assert np.count_nonzero(lives) == 1


def cause_of_loss(hand, seat):
    if hand.ending == "thirty_one":
        return "lost_to_31"
    return "lost_no_knock" if hand.knocker is None else "lost_knocking" if hand.knocker == seat else "lost_lowest"


def knock_outcome(hand):
    if hand.ending == "thirty_one":
        return "thirty_one"
    label = hand.result().reasons[hand.knocker].label
    return "lowest" if label.startswith("lowest") else "tied" if label.startswith("tied") else "safe"


def reshuffles(finished):
    """Every turn that empties the stock counts, the last of a hand too."""
    hand = finished.restarted()
    count = 0
    for turn in finished.turns:
        count += hand.rules.empty_stock == "reshuffle" and turn.action == "stock" and len(hand.stock) == 1
        hand.play(turn)
    return count


def count_hand(counted, hand, agents):
    result = hand.result()
    counted["turns"] += len(hand.turns)
    counted["turns_squared"] += len(hand.turns) ** 2
    counted["reshuffles"] += reshuffles(hand)
    counted["endings"][ENDINGS.index(hand.ending)] += 1
    for seat, (agent, before, after) in enumerate(zip(agents, hand.lives, result.lives_after, strict=True)):
        counted[cause_of_loss(hand, seat)][agent] += before - after
        counted["thirty_ones"][agent] += result.scores[seat] == 31
        if before and not after:
            counted["places"][agent, np.count_nonzero(result.lives_after)] += 1
    if hand.knocker is not None:
        own_turn = min([turn.action for turn in hand.turns].index("knock") // hand.players, KNOCK_ROUNDS - 1)
        score = int(hand.score(hand.knocker))
        outcome = KNOCK_OUTCOMES.index(knock_outcome(hand))
        counted["knocks"][agents[hand.knocker], hand.players, own_turn, score, outcome] += 1
        counted["double_losses"] += result.lost[hand.knocker] >= 2


@pytest.mark.parametrize(
    ("house_rules", "must_happen"),
    [
        ({}, {"knock", "thirty_one"}),
        ({"lives": 1, "knock_tie": "shares", "knock_penalty": 1, "trips": 30.5}, {"knock", "thirty_one"}),
        ({"lives": 1, "bus": True, "knock_tie": "loses", "turn_limit": 20, "min_knock": 26}, {"turn_limit"}),
        ({"lives": 2, "empty_stock": "showdown", "min_knock": 30, "throw_back": "none"}, {"empty_stock"}),
        ({"lives": 1, "min_knock": 30, "trips": "none"}, {"reshuffles"}),
        ({"lives": 2, "tie_break": "high_card", "turn_limit": 20}, {"knock", "turn_limit"}),
        ({"lives": 2, "thirty_one": "knocker_pays"}, {"knock", "thirty_one"}),
        ({"lives": 1, "thirty_one": "lowest", "tie_break": "high_card"}, {"knock", "thirty_one"}),
        ({"lives": 2, "first_knock": "shows"}, {"knock"}),
    ],
)
def test_tallies_equal_a_count_of_the_refereed_hands(house_rules, must_happen):
    table = ["threshold:knock=22", "tips", "random:knock_chance=0.05", "opponent-aware"]
    chunk = chunk_of(table, 190, rules=house_rules, keep=KEEP_TURNS)
    played = play_chunk(chunk)
    counted = Tally.empty(4).named()
    winners = []
    for records in games_of(map(json.loads, record_lines(chunk, played))):
        agents = [table.index(label) for label in records[0]["agents"]]
        for record in records:
            hand = referee_record(record)
            count_hand(counted, hand, agents)
        seat = int(np.argmax(hand.result().lives_after))
        winners.append(agents[seat])
        counted["games"] += 1
        counted["hands_squared"] += len(records) ** 2
        counted["places"][agents[seat], 0] += 1
        counted["seat_wins"][(seat - records[0]["dealer"] - 1) % 4] += 1
    assert played.winners.tolist() == winners
    assert played.tally == Tally(**counted)
    happened = dict(zip(ENDINGS, counted["endings"], strict=True), reshuffles=counted["reshuffles"])
    assert all(happened[name] for name in must_happen)


def test_nobody_loses_when_all_would_be_out():
    records = records_of(["threshold:knock=0"] * 2, 400, rules={"lives": 1, "knock_tie": "shares"})
    assert any(referee_record(record).result().lost == [0, 0] for record in records)


def test_the_longest_hands_rebuild_the_stock_again_and_again():
    records = records_of(["random:knock_chance=0"] * 2, 8, rules={"turn_limit": 1000, "lives": 2})
    assert max(len(referee_record(record).turns) for record in records) == 1000


def test_agents_may_start_with_fewer_lives():
    firsts = [record for record in records_of(["tips", "random"], 4, lives=[1, 3]) if record["number"] == 0]
    assert [dict(zip(each["agents"], each["lives"], strict=True)) for each in firsts] == [{"tips": 1, "random": 3}] * 4


def test_the_cards_that_a_seat_is_known_to_hold_are_always_highest_first():
    chance = np.random.default_rng(1)
    lowest_known = []

    def take_and_throw_any(views):
        view = views[0]
        known = view["known"].astype(int)
        assert (np.diff(known, axis=1) <= 0).all()
        lowest_known.append(known[:, 2].max())
        view["move"] = TAKE if view["phase"] == DRAWING else chance.integers(3, size=LANES)

    lanes = Lanes(rules.Rules(lives=1, turn_limit=20), seed=1)
    lanes.seat([Policy("taker", decide=take_and_throw_any, watch=WATCH_PICKUPS)] * 2, np.arange(50), [[0, 1, 0]])
    list(lanes.play())
    assert any(lowest_known)
