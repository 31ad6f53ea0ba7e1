"""`whatif`, and sampling whole hands from a position."""

import copy
import json
from enum import Enum
from itertools import combinations

import numpy as np
import pytest

import scatlab
from scatlab import rl
from scatlab.analysis.ranges import ranges
from scatlab.analysis.strangers import ImaginedHands
from scatlab.analysis.whatif import whatif
from scatlab.game.cards import DECK, parse_cards, score
from scatlab.game.records import referee_record
from scatlab.hint.advice.situations import Situation, assume
from scatlab.registry import make_agent
from scatlab.search.questions import Questioner, hand_points
from scatlab.search.reading import Reading
from tests.support.playing import decisions, records_of

# The last turn of a game: seat 1 knocked on the cards that it was dealt, and both are on their last life.
LAST_TURN = {
    "dealer": 0,
    "lives": [1, 1],
    "upcard": "9D",
    "seat": 0,
    "hand": ["KD", "4C", "2H"],
    "turns": [{"seat": 1, "action": "knock"}],
}
MIDDLE = {
    "dealer": 2,
    "lives": [2, 0, 3, 1],
    "upcard": "5C",
    "seat": 0,
    "hand": ["AS", "7S", "4H"],
    "turns": [
        {"seat": 3, "action": "take", "card": "5C", "throw": "2H"},
        {"seat": 0, "action": "stock", "throw": "3D"},
        {"seat": 2, "action": "stock", "throw": "6H"},
        {"seat": 3, "action": "stock", "throw": "4D"},
    ],
}
QUICK = {"field": "threshold:knock=17", "me": "threshold", "threads": 1}


def test_a_last_turn_gets_the_values_that_counting_every_hand_gives():
    unseen = [card for card in DECK if card not in parse_cards("KD 4C 2H 9D")]
    knocks = np.array([points for hand in combinations(unseen, 3) if 17 <= (points := score(hand)) < 31])
    found = whatif(LAST_TURN, rollouts=40_000, seed=1, **QUICK)
    take = found.options.set_index("move").loc["take"]
    assert found.move == "take" and found.games == 0
    # Taking makes 19, which wins only if the knocker has less: a knocker who ties is safe.
    assert take["low"] < (knocks < 19).mean() < take["high"]
    assert take["loses_life"] == pytest.approx(1 - take["value"], abs=1e-5)
    assert found.seats["mean_score"][0] == pytest.approx(knocks.mean(), abs=0.05)
    assert found.scores["score"].min() == 17 and found.cards["chance"].sum() == pytest.approx(3)


def test_the_intervals_cover_the_truth_when_the_rest_of_the_game_is_played_too():
    position = {**LAST_TURN, "lives": [2, 3]}
    truth = whatif(position, rollouts=200_000, seed=0, **QUICK).options.set_index("move")
    runs = [whatif(position, rollouts=600, seed=seed, **QUICK).options.set_index("move") for seed in range(1, 41)]
    value = truth["value"]["take"]
    assert sum(run["low"]["take"] < value < run["high"]["take"] for run in runs) >= 34
    gap = truth["gap"]["stock"]
    assert sum(run["gap_low"]["stock"] < gap < run["gap_high"]["stock"] for run in runs) >= 34
    assert 0.7 < np.std([run["value"]["take"] for run in runs]) * 3.92 / (runs[0].high - runs[0].low)["take"] < 1.3


def test_the_value_is_the_chance_against_this_field_and_not_among_equals():
    weak = whatif("AS 7S 4H", top="2D", field="random", me="threshold:knock=22", rollouts=2000, seed=1, threads=1)
    assert weak.games > 0 and weak.options["value"][0] > 0.6


def test_the_seed_fixes_the_result_whatever_the_threads():
    first, second = (whatif(MIDDLE, rollouts=5000, seed=3, threads=threads).as_dict() for threads in (1, 2))
    assert first == second and first["games"] == 0
    assert [seat["seat"] for seat in first["seats"]] == [2, 3]
    assert json.loads(json.dumps(first))["options"][0]["gap_ci95"] == [0, 0]


def test_without_a_field_nobody_is_taken_to_play_exactly_as_the_hint():
    """Seat 0 threw away high cards turn after turn. The Hint does that only with 30, but most players just do."""
    throws = ["TH", "6C", "QC", "3S", "AD", "2D", "KC", "8C", "6D"]
    turns = [{"seat": turn % 2, "action": "stock", "throw": card} for turn, card in enumerate(throws)]
    turns[1]["action"] = turns[4]["action"] = "take"
    position = {"dealer": 1, "lives": [1, 2], "upcard": "7D", "turns": turns, "seat": 1, "hand": "9H KH TH"}
    found = whatif(position, rollouts=2000, seed=1, threads=1)
    assert found.options.set_index("move")["loses_life"]["knock"] < 0.25 and not found.notes
    read = ranges(position)
    assert read.hands(0).query("score < 29")["chance"].sum() > 0.75
    hand = read.sample(1)
    assert hand.copy().play("knock").finish() == read.sample(1).play("knock").finish()


def test_without_a_field_made_up_turns_favour_no_suit():
    found = whatif("7C 7D 7H", top="7S", players=2, turn=4, rollouts=5000, seed=1, threads=1)
    assert found.seats[["clubs", "diamonds", "hearts", "spades"]].to_numpy() == pytest.approx(0.25, abs=0.05)
    assert not any("taken" in words for words in found.assumed)
    told = whatif("7C 7D 7H", top="2S", players=2, next_took="KD", rollouts=100, seed=1, threads=1)
    assert told.cards.set_index("card")["chance"]["KD"] == pytest.approx(1) and told.seats["diamonds"][0] > 0.6


@pytest.mark.parametrize("knocked", [False, True])
def test_imagined_turns_leave_the_scores_that_real_turns_do(knocked):
    agent = "threshold:knock=25"
    real = [
        hand.score(1 - hand.seat)
        for record in records_of([agent] * 2, 400)
        for hand, _ in decisions(record)
        if len(hand.turns) == 6 and not hand.drawn and (hand.knocker is not None) == knocked
    ]
    said = {"hand": "9C 6C 4D", "top": "5H", "players": 2, "turn": 4, "knocked": knocked}
    position, _ = assume(Situation(**dict.fromkeys(Situation._fields) | said))
    readings = [Reading(make_agent(agent).policy(), most=20_000)] * 2
    found = ImaginedHands(position, readings, Questioner(), np.random.default_rng(1)).ranges[1]
    assert found.weights() @ hand_points(30) / 2 == pytest.approx(np.mean(real), abs=0.7)


def test_a_users_agent_can_be_the_field():
    def knocker(view):
        if view.drawn:
            return max(view.throws, key=view.score_without)
        return "knock" if "knock" in view.actions and view.score >= 25 else "stock"

    found = whatif(LAST_TURN, field=knocker, rollouts=50, seed=1)
    assert found.scores["score"].min() >= 25 and found.options["value"].max() < 0.1


def test_each_other_seat_can_have_an_agent_of_its_own():
    found = whatif(MIDDLE, field=["tips", "threshold"], me="card", rollouts=100, seed=1)
    assert found.seats["agent"].tolist() == ["tips", "threshold"]


def test_a_move_that_the_field_never_makes_gets_a_note():
    with pytest.warns(UserWarning, match="With no hand would threshold:knock=31 play as seat 1 did"):
        found = whatif(LAST_TURN, field="threshold:knock=31", rollouts=100)
    assert len(found.notes) == 1


@pytest.mark.parametrize(
    ("position", "options", "message"),
    [
        (LAST_TURN, {"top": "2C"}, "a whole position says everything"),
        (LAST_TURN, {"rollouts": 0}, "rollouts must be a whole number"),
        (MIDDLE, {"field": ["tips"] * 3}, r"one for each other player \(2\), not 3"),
        ({**LAST_TURN, "rules": {"pat": True}}, {"rules": {"bus": True}}, "has its own rules"),
        ("AS KS", {"top": "2C"}, "a hand holds 3 cards"),
        ("position.json", {}, "Give a file as a path"),
    ],
)
def test_bad_input_is_refused(position, options, message):
    with pytest.raises(scatlab.ScatlabError, match=message):
        whatif(position, **options)


def test_a_sampled_hand_shows_its_seat_the_same_position_and_plays_on_to_a_legal_record():
    position = {**MIDDLE, "drawn": {"action": "stock", "card": "KS"}}
    read = ranges(position, field="threshold", me="tips")
    possible = set(read.hands(3)["hand"])
    assert all("5C" in hand for hand in possible) and read.hands(2)["chance"].sum() == pytest.approx(1)
    for seed in range(10):
        hand = read.sample(seed)
        seen = hand.position()
        seen["turns"][1].pop("card")
        assert seen == position and hand.hands == read.sample(seed).hands
        assert " ".join(map(str, sorted(hand.hands[3], reverse=True))) in possible
        before = (hand.hands, hand.stock, hand.moves())
        twin = hand.copy().play("throw 4H")
        result = twin.finish()
        assert (hand.hands, hand.stock, hand.moves()) == before and twin.over and not hand.over
        assert referee_record(twin.record()).result() == result == hand.play("4H").finish()


def test_a_sampled_hand_plays_through_a_rebuilt_stock_and_refuses_illegal_moves():
    hand = ranges(MIDDLE, field="threshold").sample(1)
    for _ in range(60):
        card = hand.stock[0]
        hand.play("stock").play(card)
    assert not hand.over
    with pytest.raises(scatlab.ScatlabError, match="not a legal move: choose from stock, take, knock"):
        hand.play("throw AS")


def test_the_pettingzoo_environment_starts_from_a_position():
    env = rl.env(players=4, render_mode="ansi")
    tables = set()
    for seed in (1, 1, 2):
        env.reset(seed=seed, options={"position": MIDDLE, "field": "threshold"})
        assert env.agents == ["player_0", "player_2", "player_3"] and env.agent_selection == "player_0"
        assert "player_0: A♠ 7♠ 4♥ (lives 2, to move)" in env.render()
        tables.add(env.render())
    assert len(tables) == 2
    rewards = []
    for agent in env.agent_iter():
        seen, reward, terminated, _, _ = env.last()
        rewards.append(reward)
        env.step(None if terminated else env.action_space(agent).sample(seen["action_mask"]))
    assert rewards.count(1) == 1
    with pytest.raises(scatlab.ScatlabError, match="the position has 2 seats"):
        env.reset(options={"position": ranges(LAST_TURN, field="threshold")})


def test_cards_and_scores_from_text():
    assert [str(card) for card in scatlab.cards("as, 10d 4♥")] == ["AS", "TD", "4H"]
    assert scatlab.score("AS KS 4H") == 21 and scatlab.score(["7C", "7D", "7S"], {"trips": 30.5}) == 30.5
    for hand, message in (("AS KS", "holds 3 cards, not 2"), ("AS AS 4H", "in the hand twice")):
        with pytest.raises(scatlab.ScatlabError, match=message):
            scatlab.score(hand)


def test_between_equal_throws_the_one_that_a_person_expects_comes_first():
    lost = whatif(
        "KD QD 9D", drawn="3C", players=2, knocked=True, lives=[1, 1], field="threshold:knock=30", rollouts=100, seed=1
    )
    options = lost.as_dict()["options"]
    assert {option["value"] for option in options} == {0}
    assert [option["move"] for option in options] == ["throw 3C", "throw 9D", "throw QD", "throw KD"]


def test_cards_and_moves_may_be_given_as_agents_hold_them():
    hand = ranges(MIDDLE, field="threshold", me="tips").sample(1)
    card = hand.hands[hand.seat][0]
    twin = copy.deepcopy(hand).play(Enum("Move", {"DRAW": "stock"}, type=str).DRAW).play(np.int8(card))
    assert card in hand.hands[hand.seat] and twin.hands == hand.play("stock").play(card).hands
    assert scatlab.score(np.array([51, 47, 10])) == scatlab.score("AS KS 4H") == 21
