from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest

from scatlab import Hint, ScatlabError
from scatlab.game.records import read_position
from tests.support.positions import EXAMPLE, all_positions, confused_model


@pytest.fixture(scope="module")
def hint():
    return Hint()


def test_options_are_the_legal_moves_best_first():
    hint = Hint(confused_model())
    for data in all_positions()[::5]:
        position = read_position(data)
        answer = hint.advise(data)
        legal = [f"throw {card}" for card in position.throws()] or position.actions()
        moves, values = zip(*((option["move"], option["value"]) for option in answer["options"]), strict=True)
        assert sorted(moves) == sorted(legal) and answer["move"] == moves[0]
        assert list(values) == sorted(values, reverse=True) and values[-1] >= 0 and values[0] <= 1


def test_a_31_that_ends_the_game_is_certain(hint):
    best = hint.ask("AS KS 4H", top="QS", lives=[1, 1, 1])["options"][0]
    assert (best["move"], best["value"]) == ("take", 1.0)


def test_more_lives_are_a_better_chance(hint):
    chances = [hint.ask("AS 5S 4H", top="2D", lives=lives)["options"][0]["value"] for lives in (1, 2, 3)]
    assert chances[0] < chances[1] < chances[2]


def test_other_rules_get_a_note(hint):
    assert "note" not in hint.advise(EXAMPLE | {"rules": {"bus": True}})
    assert "not calibrated for trips=none" in hint.advise(EXAMPLE | {"rules": {"trips": "none"}})["note"]


def test_threads_can_share_a_hint(hint):
    positions = all_positions()[::10]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(hint.advise, positions)) == [hint.advise(position) for position in positions]


def test_a_hand_and_the_top_discard_are_enough(hint):
    answer = hint.ask("a♠, KS 4h", top="9s")
    assert answer["position"] == {
        "dealer": 3,
        "lives": [3, 3, 3, 3],
        "upcard": "9S",
        "turns": [],
        "seat": 0,
        "hand": ["AS", "KS", "4H"],
    }
    assert answer["assumed"] == [
        "4 players are in",
        "everyone has 3 lives",
        "this is your first turn",
        "you play first in each round",
        "nobody has knocked",
    ]


@pytest.mark.parametrize("players", [2, 3, 5, 9])
def test_the_assumed_history_tells_what_was_said(hint, players):
    for turn, place, knocked, taken in product((None, 2), (None, 1, players), range(players), ("", "8D", "8D KD")):
        said = {"players": players, "turn": turn, "place": place, "knocked": knocked, "next_took": taken}
        try:
            answer = hint.ask("AS KS 4H", top="9S", drawn="3D", **said)
        except ScatlabError as error:
            assert ("too early" in str(error) and turn and taken) or ("run out" in str(error) and players == 9)
            continue
        position = read_position(answer["position"])
        assert (position.players, str(position.pile[-1]), position.drawn.action) == (players, "9S", "stock")
        assert turn in (None, position.round + 1) and place in (None, len(position.turns) % players + 1)
        assert position.knocker == (players - knocked if knocked else None)
        assert [" ".join(map(str, cards)) for cards in position.known] == ["", taken, *[""] * (players - 2)]
        assert all(card.symbol in answer["assumed"][-1] for card in position.pile[:-1])


def test_drawing_the_top_discard_is_a_take(hint):
    answer = hint.ask("AS KS 4H", top="9S", drawn="9S", lives="bus 2", rules={"bus": True})
    assert answer["position"]["drawn"]["action"] == "take" and answer["position"]["lives"] == ["bus", 2]
    assert len(answer["options"]) == 3


@pytest.mark.parametrize(
    ("hand", "said", "message"),
    [
        ("AS KS AS", {}, "A♠ .* is in the hand twice"),
        ("AS KS 9S", {}, "9♠ .* cannot be both in the hand and the top discard"),
        ("AS KS 4H", {"drawn": "4h"}, "cannot be both in the hand and the card drawn"),
        ("AS KS 4H", {"next_took": "9S"}, "cannot be both the top discard and held by the next player"),
        ("AS KS 4H 2D", {}, "3 cards, not 4: give the card that you drew apart"),
        ("AS KS QS", {}, "^A♠ K♠ Q♠ holds 31, so there is no move"),
        ("AS KS 4H", {"top": None}, "give the top discard"),
        ("AS KS 4H", {"players": 10}, "players must be a whole number from 2 to 9"),
        ("AS KS 4H", {"players": 2, "lives": "1,2,3"}, "2 players, but lives are given for 3"),
        ("AS KS 4H", {"lives": "3,0"}, "still in"),
        ("AS KS 4H", {"lives": "bus"}, "the house rule bus is off"),
        ("AS KS 4H", {"turn": 1, "place": 1, "knocked": True}, "too early .* someone has knocked"),
        ("AS KS 4H", {"next_took": "AD KD QD"}, "seat 1 holds 31"),
        ("AS KS 4H", {"turn": 20}, "the stock could have run out"),
    ],
)
def test_contradictions_are_named(hint, hand, said, message):
    with pytest.raises(ScatlabError, match=message):
        hint.ask(hand, **{"top": "9S", **said})


def test_no_knock_is_assumed_that_would_have_ended_the_hand(hint):
    said = {"top": "3H", "knocked": True, "turn": 1, "rules": {"first_knock": "shows"}}
    assert "you play third in each round" in hint.ask("9D 8D 2S", players=4, **said)["assumed"]
    with pytest.raises(ScatlabError, match="first_knock=shows"):
        hint.ask("9D 8D 2S", players=2, **said)
