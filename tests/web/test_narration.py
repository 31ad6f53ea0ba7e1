import pytest

from scatlab.game.cards import parse_card, parse_cards
from scatlab.game.public import Turn
from scatlab.game.referee import Hand
from scatlab.game.rules import Rules
from scatlab.web import narration

NARRATOR = narration.Narrator(["Ann", "Fox", "Owl"])
TWENTY = "KS QS 2H"
ALSO_TWENTY = "KD QD 3H"
THIRTY = "KC QC JC"
THIRTY_ONE = "AH KH QH"
ELEVEN = "AS 4H 5D"


def played(hands, lives=None, knocker=None, **rules):
    """Seats draw and throw back until `knocker` knocks, and then until the hand ends."""
    rules = Rules(**rules)
    cards = [parse_cards(hand) for hand in hands]
    hand = Hand(rules, lives or [rules.total_lives] * len(hands), len(hands) - 1, cards, parse_card("2C"))
    while not hand.ending:
        card = min(hand.stock)
        hand.play(Turn(knocker, "knock") if hand.seat == knocker else Turn(hand.seat, "stock", card, card))
    return hand


@pytest.mark.parametrize(
    ("hand", "headline", "summary", "remarks"),
    [
        (
            played([THIRTY, TWENTY], knocker=0),
            "You knock with 30",
            "Fox loses a life for having the lowest hand.",
            ["Knocked, safe", "Lowest"],
        ),
        (
            played([THIRTY, TWENTY], [3, 2], knocker=1),
            "Fox knocks with 20",
            "Fox loses two lives for knocking with the lowest hand. Fox is out.",
            ["Safe", "Knocked, lowest"],
        ),
        (
            played([TWENTY, ALSO_TWENTY, THIRTY], [2, 2, 2], knocker=1, bus=True),
            "Fox knocks with 20",
            "You lose a life for tying for lowest. Fox is safe as the knocker in a tie. You are on the bus.",
            ["Tied for lowest", "Knocked, tied for lowest, safe", "Safe"],
        ),
        (
            played([TWENTY, ALSO_TWENTY, THIRTY], knocker=1, knock_tie="shares"),
            "Fox knocks with 20",
            "You and Fox each lose a life for tying for lowest.",
            ["Tied for lowest", "Knocked, tied for lowest", "Safe"],
        ),
        (
            played([TWENTY, ALSO_TWENTY], [1, 1], knocker=1, knock_tie="shares"),
            "Fox knocks with 20",
            "That would put everyone out at once, so nobody loses a life.",
            ["Tied for lowest, safe", "Knocked, tied for lowest, safe"],
        ),
        (
            played([TWENTY, ALSO_TWENTY], knocker=0, knock_tie="loses", knock_penalty=3),
            "You knock with 20",
            "You lose three lives for knocking and tying for lowest. "
            "Fox is safe because the knocker pays for the tie. You are out.",
            ["Knocked, tied for lowest", "Tied for lowest, safe"],
        ),
        (
            played([TWENTY, THIRTY_ONE, ELEVEN], [1, 1, 1]),
            "Fox has 31 on the deal!",
            "Everyone else loses a life for not having 31. You and Owl are out.",
            ["Beaten by 31", "Thirty-one, safe", "Beaten by 31"],
        ),
        (
            played([TWENTY, ALSO_TWENTY], turn_limit=20),
            "Nobody knocked in 20 turns",
            "Every hand scores the same, so nobody loses a life.",
            ["Tied for lowest, safe"] * 2,
        ),
        (
            played([ELEVEN, TWENTY], empty_stock="showdown"),
            "The stock ran out",
            "You lose a life for having the lowest hand.",
            ["Lowest", "Safe"],
        ),
    ],
)
def test_a_showdown_says_who_lost_what_and_why(hand, headline, summary, remarks):
    result = hand.result()
    assert NARRATOR.headline(hand, result) == headline
    assert NARRATOR.summary(hand, result) == summary
    assert [narration.remark(hand, result, seat) for seat in range(len(remarks))] == remarks


def test_a_31_beats_the_knocker():
    hand = Hand(Rules(), [3, 3], 1, [parse_cards(THIRTY), parse_cards("AH KH 2S")], parse_card("QH"))
    hand.play(Turn(0, "knock"))
    hand.play(Turn(1, "take", parse_card("QH"), parse_card("2S")))
    assert NARRATOR.headline(hand, hand.result()) == "Fox has 31!"
    assert NARRATOR.summary(hand, hand.result()) == "You lose a life for not having 31."
    assert NARRATOR.turn(hand, hand.turns[0]) == "You knock! Fox gets one last turn."
    assert narration.remark(hand, hand.result(), 0) == "Knocked, beaten by 31"


def test_a_turn_names_a_stock_card_only_for_the_player():
    hand = played([THIRTY, TWENTY], knocker=0)
    ace, two = parse_cards("AS 2H")
    assert NARRATOR.turn(hand, Turn(0, "stock", ace, two)) == "You draw A♠ from the stock and throw 2♥."
    assert NARRATOR.turn(hand, Turn(2, "stock", ace, two)) == "Owl draws a card from the stock and throws 2♥."
    assert NARRATOR.turn(hand, Turn(2, "take", ace, two)) == "Owl takes A♠ from the discard pile and throws 2♥."
