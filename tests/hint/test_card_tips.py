import pytest

from scatlab.agents.builtin.card import STARTING_CARD
from scatlab.errors import ScatlabError
from scatlab.game.rules import Rules
from scatlab.hint.advice.card_tips import corrected_tips

CARD = {
    "first_turn": [21, 19, 18, 16],
    "later_turns": [2, 5],
    "last_life": 3,
    "mixed_suits": 7,
    "good_top": 0,
    "wanted_top": 2,
    "chase_from": 5,
    "loose": 0.5,
    "pair": 1,
    "min_gain": 6,
    "reach": 24,
    "caution": 0.75,
}


def test_every_number_comes_from_the_card():
    collecting, taking, knocking, shifting, chasing, guarding = corrected_tips(CARD)
    assert "plus half of the points in other suits and 1 for a pair" in collecting
    assert "adds 6 or more" in taking and "at least 24" in taking
    assert "knock with 18 on your first turn, rising to 23 from your third on" in knocking
    assert "at 21 with two players" in knocking and "at 16 with nine players" in knocking
    assert "7 more if your cards" in shifting and "2 more if the next" in shifting and "3 less if" in shifting
    assert "raise your score" not in shifting
    assert "while 5 or more players are in" in chasing
    assert "three quarters of its value" in guarding and "about 8 " in guarding


def test_a_card_with_no_refinements_claims_none():
    plain = dict.fromkeys(STARTING_CARD, 0) | {"first_turn": [28], "later_turns": [0], "min_gain": 1, "chase_from": 10}
    assert corrected_tips(plain) == [
        "Don’t tie yourself to a suit: keep whichever three cards score most.",
        "Take the top discard whenever it improves your hand.",
        "With four players, knock with 28 on any turn.",
        "Don’t give up points to keep a card from the next player.",
    ]


def test_the_tips_never_advise_what_the_house_rules_forbid():
    tips = " ".join(corrected_tips(CARD, Rules(min_knock=21, first_round_knock=False, trips=None)))
    assert "knock with 21 on your second turn" in tips
    assert "pair" not in tips


def test_a_damaged_card_is_refused():
    with pytest.raises(ScatlabError, match="strategy card"):
        corrected_tips({})
