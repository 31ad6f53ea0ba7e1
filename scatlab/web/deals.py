"""Everything that is left to chance in a game, as a function of its seed.

Cards are ordered by a keyed hash. Unlike a plain generator's output, the cards seen so far tell nothing of the seed or
of the cards to come, and the order is the same in every version of Python. Saved games rely on it never changing.
"""

import hashlib
from collections.abc import Sequence

from scatlab.game.cards import DECK, Card
from scatlab.game.referee import Hand
from scatlab.game.rules import Rules


def chance(seed: int, purpose: str) -> int:
    """64 random bits."""
    return int.from_bytes(hashlib.blake2b(purpose.encode(), key=seed.to_bytes(8), digest_size=8).digest())


def deal(seed: int, number: int, rules: Rules, lives: Sequence[int], dealer: int) -> Hand:
    """A seat's cards and the upcard depend only on the seed and the hand's number, whoever else is still in."""
    upcard, *deck = sorted(DECK, key=lambda card: chance(seed, f"deal {number} {card}"))
    hands = [deck[3 * seat : 3 * seat + 3] if left else None for seat, left in enumerate(lives)]
    return Hand(rules, lives, dealer, hands, upcard)


def top_of_stock(seed: int, number: int, hand: Hand) -> Card:
    shuffle = f"stock {number} {bytes(hand.reshuffled).hex()}"
    return min(hand.stock, key=lambda card: chance(seed, f"{shuffle} {card}"))


def noise(seed: int, number: int, seat: int) -> int:
    """Fixes whatever an opponent leaves to chance in one hand."""
    return chance(seed, f"noise {number} {seat}")
