from collections import Counter

from scatlab.game.rules import DEFAULT_RULES
from scatlab.web import deals
from tests.support.table import new_game


def test_the_order_of_cards_never_changes():
    """A saved game is a seed and moves, so another order would spoil every save."""
    hand = deals.deal(1, 1, DEFAULT_RULES, [3, 3], 0)
    assert f"{hand.dealt} {hand.upcard} {deals.top_of_stock(1, 1, hand)}" == "[(8C, 3D, JD), (6C, 8D, 7S)] 9S KD"


def test_a_seat_gets_the_same_cards_whoever_is_in_or_deals():
    full = deals.deal(7, 4, DEFAULT_RULES, [3, 3, 3, 3], 0)
    thinned = deals.deal(7, 4, DEFAULT_RULES, [1, 0, 2, 3], 3)
    assert thinned.dealt == [full.dealt[0], (), *full.dealt[2:]]
    assert thinned.upcard == full.upcard
    assert deals.deal(7, 5, DEFAULT_RULES, [3] * 4, 0).dealt != full.dealt
    assert deals.deal(8, 4, DEFAULT_RULES, [3] * 4, 0).dealt != full.dealt


def test_the_deal_the_stock_and_the_first_dealer_are_even():
    games = [new_game(seed, 4) for seed in range(2600)]
    places = (
        [game.hand.upcard for game in games],
        [game.hand.dealt[3][2] for game in games],
        [deals.top_of_stock(game.setup.seed, 1, game.hand) for game in games],
    )
    for cards in places:
        counts = Counter(cards)
        assert sum((counts[card] - 50) ** 2 / 50 for card in range(52)) < 88  # chi-squared, 51 degrees, p = 0.001
    assert all(570 < dealt < 730 for dealt in Counter(game.hand.dealer for game in games).values())
