import pytest

from scatlab.errors import ScatlabError
from scatlab.game.cards import parse_cards
from scatlab.game.records import read_position, write_position
from tests.support.playing import decisions, records_of

POSITION = {
    "dealer": 1,
    "lives": [3, 2],
    "upcard": "8D",
    "seat": 0,
    "hand": ["KD", "8D", "3C"],
    "turns": [
        {"seat": 0, "action": "take", "card": "8D", "throw": "5H"},
        {"seat": 1, "action": "take", "card": "5H", "throw": "6S"},
    ],
}


def test_legal_moves():
    assert read_position(POSITION).actions() == ["stock", "take", "knock"]
    assert read_position({**POSITION, "rules": {"min_knock": 19}}).actions() == ["stock", "take"]
    took, drew = ({**POSITION, "drawn": {"action": a, "card": card}} for a, card in (("take", "6S"), ("stock", "2C")))
    assert read_position(took).throws() == parse_cards("KD 8D 3C")
    assert read_position(drew).throws() == parse_cards("KD 8D 3C 2C")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seat": 1}, "it is seat 0's turn"),
        ({"hand": "KD 8D"}, "3 cards, not 2"),
        ({"hand": "KD 8D KD"}, "in the hand twice"),
        ({"hand": "KD 8D 6S"}, "it is in the discard pile"),
        ({"hand": "KD 8D 5H"}, "seat 1 holds it"),
        ({"hand": "KD 9D 3C"}, "its hand lacks it"),
        ({"hand": "AD KD QD", "turns": []}, "holds 31"),
        ({"drawn": {"action": "take", "card": "2C"}}, "the top discard is 6♠"),
        ({"drawn": {"action": "stock", "card": "5H"}}, "seat 1 holds it"),
        ({"drawn": {"action": "stock", "card": "KD"}}, "both the card drawn"),
        ({"dealer": 0, "turns": [{"seat": 1, "action": "stock", "card": "2C", "throw": "2H"}]}, "cannot see"),
    ],
)
def test_an_impossible_position_names_the_contradiction(change, message):
    with pytest.raises(ScatlabError, match=message):
        read_position({**POSITION, **change})


@pytest.mark.parametrize("throw_back", ["stock", "any", "none"])
def test_every_position_of_real_play_is_accepted_and_hides_other_seats_draws(throw_back):
    rules = {"throw_back": throw_back, "turn_limit": 90, "pat": True}
    rebuilt = 0
    for record in records_of(["random:knock_chance=0.005"] * 9, 1, rules=rules, most=4):
        for hand, move in decisions(record):
            written = write_position(hand.position())
            position = read_position(written)
            assert move in (position.throws() or position.actions())
            others = [turn for turn in written["turns"] if turn["seat"] != hand.seat and turn["action"] == "stock"]
            assert not any("card" in turn for turn in others)
            rebuilt += bool(position.reshuffled)
    assert rebuilt
