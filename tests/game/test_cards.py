from itertools import combinations, permutations

import numba
import numpy as np
import pytest

from scatlab.engine import scoring
from scatlab.engine.layout import PACKED, UNPACKED
from scatlab.errors import ScatlabError
from scatlab.game.cards import DECK, parse_card, parse_cards, score

HANDS = list(combinations(DECK, 3))
WORTH = {"A": 11, "K": 10, "Q": 10, "J": 10, "T": 10, **{str(number): number for number in range(2, 10)}}


def naive_score(names, trips):
    totals = [sum(WORTH[name[0]] for name in names if name[1] == suit) for suit in "CDHS"]
    return trips if trips and len({name[0] for name in names}) == 1 else max(totals)


@numba.njit
def engine_scores(hands, trips):
    return np.array([scoring.score(hand[0], hand[1], hand[2], trips) / 2 for hand in hands])


@pytest.mark.parametrize("trips", [30, 30.5, None])
def test_referee_and_engine_score_all_hands_like_a_naive_scorer(trips):
    right = [naive_score([str(card) for card in hand], trips) for hand in HANDS]
    assert len(right) == 22_100
    assert right.count(31) == 24
    assert [score(hand, trips) for hand in HANDS] == right
    for order in permutations(range(3)):
        packed = np.ascontiguousarray(PACKED[np.array(HANDS)[:, order]])
        assert engine_scores(packed, np.uint8(2 * (trips or 0))).tolist() == right


def test_packed_cards_sort_like_cards_and_unpack():
    assert PACKED.tolist() == sorted(set(PACKED.tolist()))
    assert UNPACKED[PACKED].tolist() == list(DECK)


@pytest.mark.parametrize("text", ["TD", "td", "10D", "10d", "T♦", "10♦\ufe0f", "10♢", " tD "])
def test_spellings_of_a_card(text):
    card = parse_card(text)
    assert (str(card), card.symbol, card.value) == ("TD", "10♦", 10)


@pytest.mark.parametrize("cards", ["AS 2C 4H", "as,2c,4h", " A♠\ufe0f, 2♣  4♥ ", ["AS", "2c", "4♥"]])
def test_spellings_of_a_list(cards):
    assert [str(card) for card in parse_cards(cards)] == ["AS", "2C", "4H"]


@pytest.mark.parametrize("text", ["", "A", "1S", "11S", "SA", "AX", "ASS", 7, None, ["AS"]])
def test_what_is_not_a_card(text):
    with pytest.raises(ScatlabError, match="is not a card"):
        parse_card(text)


def test_every_card_is_true():
    assert all(DECK)
