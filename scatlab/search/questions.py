"""Asks a policy what it would do with each of many hands, all in one public position."""

from functools import cache
from itertools import combinations, permutations

import numpy as np

from scatlab.engine.lanes import Policy
from scatlab.engine.layout import DRAWN, LANES, PACKED, THIRTY_ONE, VIEW, Array
from scatlab.engine.positions import SingleView
from scatlab.game.cards import DECK, VALUES
from scatlab.game.position import Position
from scatlab.game.public import PublicHand

# The 22,100 hands, as card numbers and as a bit for each card.
HANDS = np.array(list(combinations(range(len(DECK)), 3)), "u1")
HAND_BITS = (1 << HANDS.astype("i8")).sum(axis=1)
ORDERS = np.array(list(permutations(range(3))))  # the six orders in which three cards can be held
_LANE_FIELDS = [name for name in VIEW.names or () if VIEW[name].shape[-1:] == (LANES,)]


def order_code(cards: Array) -> Array:
    """A number for each row of three cards, which tells their orders apart."""
    codes: Array = (cards[:, 0].astype("i4") * len(DECK) + cards[:, 1]) * len(DECK) + cards[:, 2]
    return codes


@cache
def _numbers_by_code() -> Array:
    numbers = np.zeros(len(DECK) ** 3, "i2")
    for order in ORDERS:
        numbers[order_code(HANDS[:, order])] = np.arange(len(HANDS))
    return numbers


def hand_numbers(cards: Array) -> Array:
    """The place in HANDS of each row of three cards, in any order."""
    numbers: Array = _numbers_by_code().take(order_code(cards))
    return numbers


@cache
def hand_points(trips: float | None) -> Array:
    """The score of each of HANDS, in half points."""
    ranks, suits = np.divmod(HANDS, 4)
    values = np.array(VALUES)[ranks]
    scores = np.max([(values * (suits == suit)).sum(axis=1) for suit in range(4)], axis=0)
    is_trips = ranks[:, 0] == ranks[:, 2]
    return (2 * np.where(is_trips, trips or scores, scores)).astype("u1")


class Onlooker(Position):
    """A hand from its first turn on, as seen by someone who holds no cards. `note` moves it on."""

    def __init__(self, hand: PublicHand) -> None:
        PublicHand.__init__(self, hand.rules, hand.lives, hand.dealer, hand.upcard)
        # Each question brings cards of its own, which replace these.
        self.hand = DECK[:3]
        self.score = 0
        self.drawn = None

    def allows(self, action: str) -> Array:
        """By score in half points, whether the seat to move may start its turn with this action."""
        return np.array([not self.why_not_action(action, points / 2) for points in range(THIRTY_ONE + 1)])


class Questioner:
    """For one thread at a time."""

    def __init__(self) -> None:
        self._view = SingleView()

    def ask(
        self, policy: Policy, table: Onlooker, cards: Array, memory: Array, random: np.random.Generator | int
    ) -> tuple[Array, Array]:
        """The move that the seat to move makes with each row of `cards`, and its `memory` afterwards.

        A row is the three cards held, and then the top discard or the card drawn. `random` is what chance moves
        depend on: a generator for new luck in each row, or a number for the same luck in all.
        """
        count = len(cards)
        points = hand_points(table.rules.trips).take(hand_numbers(cards[:, :DRAWN]))
        columns = {
            "cards": PACKED.take(cards.T),
            "points": points,
            "may_knock": table.allows("knock").take(points),
            "memory": memory,
            "noise": np.full(count, random) if isinstance(random, int) else random.bit_generator.random_raw(count),
        }
        fields = self._show(table)
        moves = np.empty(count, "u1")
        memory_after = np.zeros(count, "u1")
        for start in range(0, count, LANES):
            size = min(LANES, count - start)
            rows = slice(start, start + size)
            fields["acting"][size:] = 0
            for name, column in columns.items():
                fields[name][..., :size] = column[..., rows]
            policy.ask(self._view.views)
            moves[rows] = fields["move"][:size]
            if policy.remembers:
                memory_after[rows] = fields["memory"][:size]
        return moves, memory_after

    def _show(self, table: Onlooker) -> dict[str, Array]:
        """Shows the public position in every lane."""
        self._view.show(table)
        fields = self._view.fields
        for name in _LANE_FIELDS:
            fields[name][...] = fields[name][..., :1]
        turns = len(table.turns)
        fields["history"][1:, :turns] = fields["history"][0, :turns]
        return fields
