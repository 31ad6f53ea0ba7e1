"""The default rules, a sentence at a time. tests/engine/test_against_referee.py holds the engine to the same."""

import pytest

from scatlab.errors import ScatlabError
from scatlab.game.cards import parse_card, parse_cards, score
from scatlab.game.rules import Rules
from tests.support.hands import idle_turns, played

HIGH = "KH 9H 8H"  # 27
MIDDLE = "QS 7S 3S"  # 20
ALSO_MIDDLE = "AC 9C 4D"  # 20
LOW = "6D 5H 2S"  # 6
NEAR_31 = "AD JD 5C"
BLITZ = "AD JD QD"
ALSO_BLITZ = "AS JS TS"
IDLE = "stock 3C 3C"
IDLE_TOO = "stock 4C 4C"


def refused(message, *hands_and_turns, **options):
    with pytest.raises(ScatlabError, match=message):
        played(*hands_and_turns, **options)


class TestDeal:
    def test_three_cards_three_lives_and_an_upcard(self):
        hand = played([HIGH, LOW], "knock", IDLE).restarted()
        assert (Rules().lives, hand.pile, len(hand.stock), hand.stock_size) == (3, [parse_card("2D")], 45, 45)

    @pytest.mark.parametrize("cards", ["KH 9H", "KH 9H 8H 7H"])
    def test_no_other_number_of_cards(self, cards):
        refused("seat 0 must be dealt 3 cards", [cards, LOW], "knock", IDLE)

    @pytest.mark.parametrize("cards", ["KH KH 8H", "KH 9H 6D", "KH 9H 2D"])
    def test_one_deck(self, cards):
        refused("dealt twice", [cards, LOW], "knock", IDLE)

    @pytest.mark.parametrize("seats", [1, 10])
    def test_two_to_nine_players(self, seats):
        refused(f"2 to 9 players, not {seats}", [HIGH] * seats, dealer=0)

    def test_a_seat_that_is_out_has_no_cards_and_does_not_deal(self):
        refused("seat 1 is out but holds cards", [HIGH, MIDDLE, LOW], lives=[3, 0, 3])
        refused("the dealer must be a seat that is still in", [HIGH, LOW, None])


@pytest.mark.parametrize(
    ("cards", "points"),
    [
        ("AD 2C 3H", 11),
        ("KD QC JH", 10),
        ("TD 2C 3H", 10),
        ("9D 2C 3H", 9),
        ("AS KS 4H", 21),
        ("2S 3S 9H", 9),
        ("AC QC TC", 31),
        ("2C 2D 2H", 30),
        ("KC KD KS", 30),
        ("AC AD AS", 30),
    ],
)
def test_values_and_scores(cards, points):
    assert score(parse_cards(cards)) == points


class TestTurns:
    def test_the_first_seat_still_in_left_of_the_dealer_starts(self):
        assert played([HIGH, None, LOW], "knock", IDLE, dealer=0).knocker == 2
        refused("turn 1: it is seat 0's turn, not seat 1's", [HIGH, LOW], "knock", IDLE, seats=[1, 0])

    def test_a_turn_swaps_one_card_and_the_throw_lies_on_top(self):
        hand = played([HIGH, LOW], "stock AH 8H", "take 8H 2S", "knock", "take 2S 6D")
        assert [sorted(map(str, cards)) for cards in hand.hands] == [["9H", "AH", "KH"], ["2S", "5H", "8H"]]
        assert hand.pile == parse_cards("2D 6D")

    def test_only_the_top_discard_can_be_taken(self):
        refused("turn 2: the top discard is 3♣, not 2♦", [HIGH, LOW], IDLE, "take 2D 2S")

    @pytest.mark.parametrize("card", ["KH", "6D", "2D"])
    def test_the_stock_holds_no_card_that_is_elsewhere(self, card):
        refused("turn 1: .* cannot be in the stock", [HIGH, LOW], f"stock {card} 8H")

    def test_a_draw_needs_a_throw_from_the_hand(self):
        refused("turn 1: a draw needs a throw", [HIGH, LOW], "stock 3C")
        refused("turn 1: 6♦ is not in the hand", [HIGH, LOW], "stock 3C 6D")

    def test_a_stock_card_may_be_thrown_at_once_but_not_a_discard(self):
        assert played([HIGH, LOW], "knock", IDLE).pile[-1] == parse_card("3C")
        refused("turn 2: the card just taken .* cannot be thrown back", [HIGH, LOW], "knock", "take 2D 2D")

    def test_a_discard_may_be_thrown_on_a_later_turn(self):
        assert played([LOW, HIGH], "take 2D 2S", "knock", "stock 3C 2D").result().lost == [1, 0]


class TestKnocking:
    def test_any_score_may_knock_on_the_first_turn(self):
        assert played([LOW, HIGH], "knock", IDLE).ending == "knock"

    def test_a_knock_uses_the_turn(self):
        refused("a knock has no card or throw", [HIGH, LOW], "knock 3C 3C", IDLE_TOO)

    def test_everyone_else_gets_one_last_turn_round_past_the_last_seat(self):
        assert played([LOW, MIDDLE, HIGH], "knock", IDLE, IDLE_TOO, dealer=1).result().lost == [1, 0, 0]
        refused("unfinished: seat 1 is still to move", [LOW, MIDDLE, HIGH], "knock", IDLE, dealer=1)

    def test_the_knocker_does_not_move_again(self):
        refused("turn 3: the hand is already over", [HIGH, LOW], "knock", IDLE, IDLE_TOO)

    def test_no_second_knock_and_no_pass(self):
        refused("turn 2: someone has already knocked", [HIGH, MIDDLE], "knock", "knock")
        refused("turn 2: standing pat needs the house rule", [HIGH, MIDDLE], "knock", "pat")


class TestLosingLives:
    @pytest.mark.parametrize(
        ("hands", "lost"),
        [
            pytest.param([HIGH, MIDDLE, LOW], [0, 0, 1], id="the lowest loses one"),
            pytest.param([LOW, MIDDLE, HIGH], [2, 0, 0], id="a knocker lowest alone loses two"),
            pytest.param([MIDDLE, ALSO_MIDDLE, HIGH], [0, 1, 0], id="a tied knocker is safe"),
            pytest.param([HIGH, MIDDLE, ALSO_MIDDLE], [0, 1, 1], id="suits and high cards break no ties"),
            pytest.param(["4S 4H 4D", "JC QD KS", MIDDLE], [0, 1, 0], id="mixed faces are not three of a kind"),
        ],
    )
    def test_after_a_knock_by_the_first_seat(self, hands, lost):
        result = played(hands, "knock", IDLE, IDLE_TOO).result()
        assert (result.lost, result.lives_after) == (lost, [3 - count for count in lost])

    def test_losing_the_last_life_is_out_and_the_full_penalty_is_shown(self):
        assert played([LOW, HIGH], "knock", IDLE, lives=[1, 2]).result()[:3] == ([6, 27], [2, 0], [0, 2])

    def test_a_seat_that_is_out_has_no_score_and_loses_nothing(self):
        assert played([HIGH, None, LOW], "knock", IDLE).result()[:3] == ([27, None, 6], [0, 0, 1], [3, 0, 2])


class TestThirtyOne:
    def test_a_dealt_31_ends_the_hand_before_any_turn(self):
        assert played([LOW, HIGH, BLITZ]).result().lost == [1, 1, 0]
        refused("turn 1: the hand is already over", [LOW, HIGH, BLITZ], "knock")

    def test_each_dealt_31_is_safe(self):
        assert played([BLITZ, HIGH, ALSO_BLITZ]).result().lost == [0, 1, 0]

    def test_everyone_else_loses_one_and_the_lowest_no_more(self):
        assert played([NEAR_31, HIGH, LOW], "take KD 5C", upcard="KD").result().lost == [0, 1, 1]

    def test_after_a_knock_the_knocker_loses_exactly_one_and_later_seats_get_no_turn(self):
        hands = [LOW, NEAR_31, HIGH]
        turns = ("knock", "stock TD 5C")
        assert played(hands, *turns).result().lost == [1, 0, 1]
        refused("turn 3: the hand is already over: a seat holds 31", hands, *turns, IDLE)

    def test_on_the_very_last_turn(self):
        assert played([HIGH, NEAR_31], "knock", "stock TD 5C").ending == "thirty_one"

    def test_among_four_cards_it_counts_only_after_the_throw(self):
        assert played([HIGH, NEAR_31], "knock", "stock TD JD").result().scores == [27, 21]


class TestLongHands:
    def test_an_empty_stock_is_rebuilt_from_the_discards_under_the_top(self):
        turns = idle_turns([HIGH, LOW], 45)
        top = turns[-1].split()[1]
        assert played([HIGH, LOW], *turns, "stock 2D 2D", "knock", "take 2D 2S").stock_size == 44
        refused("turn 46: .* cannot be in the stock", [HIGH, LOW], *turns, f"stock {top} {top}")

    @pytest.mark.parametrize(
        ("hands", "lost"), [([HIGH, MIDDLE, ALSO_MIDDLE], [0, 1, 1]), ([MIDDLE, ALSO_MIDDLE], [0, 0])]
    )
    def test_after_200_turns_all_lowest_lose_one_unless_all_tie(self, hands, lost):
        hand = played(hands, *idle_turns(hands, 200))
        assert (hand.ending, hand.result().lost) == ("turn_limit", lost)
        refused("unfinished", hands, *idle_turns(hands, 199))

    def test_the_last_round_after_a_knock_runs_past_the_limit(self):
        turns = idle_turns([HIGH, LOW], 200)
        assert played([HIGH, LOW], *turns[:-1], "knock", turns[-1]).result().lost == [0, 2]
