"""A seat's range: a weight for each hand that it could hold, given its public moves and its policy.

Reading starts from every hand that the seat could have been dealt. At each of its turns the policy is asked what it
would have done with each hand, and the hands that agree are kept. Every card that a seat ever held is either still in
its hand or was thrown for all to see. So each seat can be read by itself, and the only tie between two ranges is that
no card is in both hands.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from scatlab.engine.lanes import Policy
from scatlab.engine.layout import DRAWN, THIRTY_ONE, Array
from scatlab.game.cards import DECK, Card
from scatlab.game.public import ACTIONS, DRAWS, Drawn, PublicHand, Turn
from scatlab.search.questions import (
    HAND_BITS,
    HANDS,
    ORDERS,
    Onlooker,
    Questioner,
    hand_numbers,
    hand_points,
    order_code,
)

# One thing that the seat may hold.
ENTRY = np.dtype(
    [
        ("weight", "f8"),
        ("origin", "i4"),  # the entry that led to this one, among those before the seat's last turn
        ("hand", "i2"),  # its place in HANDS
        ("cards", "u1", (4,)),  # the three in the order held, and then the card last drawn
        ("memory", "u1"),  # what the policy remembers
    ],
    align=True,
)
EVERY_CARD = (1 << len(DECK)) - 1
# A hand is about this much more likely to fit the moves still to be read for each card in it that is thrown later.
_THROWN_LATER = 15.0 ** np.arange(4)
_PROBES = 512  # hands that are asked about again, to find out whether chance or the order of the cards matters
_CHANCE_QUESTIONS = 50_000  # a policy that moves by chance is asked about its likely hands many times over
_CHANCE_SLIP = 1e-5  # what such a policy was never seen to do with a hand may still happen


@dataclass(frozen=True)
class Reading:
    """How to read a seat's moves. The defaults give the exact range."""

    policy: Policy | None  # None learns nothing from a move but that it was legal
    slip: float = 0.0  # the share of its weight that a hand keeps when the policy would have moved otherwise
    most: int | None = None  # to save time, a weighted sample of at most this many hands stands in for the range
    probes: bool = True  # whether to look for moves that depend on chance or on the order of the cards held
    first_memory: Mapping[int, float] = field(default_factory=lambda: {0: 1.0})  # with the chance of each value


class HandRange(NamedTuple):
    """The entries after the deal and after each of the seat's turns. If the last is empty, no hand fits that turn."""

    stages: list[Array]

    @property
    def entries(self) -> Array:
        return self.stages[-1]

    def weights(self) -> Array:
        """The chance of each of HANDS."""
        return np.bincount(self.entries["hand"], self.entries["weight"], len(HANDS))

    def without(self, card: Card) -> "HandRange":
        """The range once it is known that the seat does not hold this card."""
        entries = self.entries.compress(HAND_BITS.take(self.entries["hand"]) >> card & 1 == 0)
        entries["weight"] /= entries["weight"].sum()
        return HandRange([*self.stages[:-1], entries])

    def story(self, entry: int) -> tuple[list[Card], list[Card]]:
        """One way to come by an entry: the cards dealt, and for each turn the card drawn or else the top discard."""
        drawn = []
        for entries in self.stages[:0:-1]:
            drawn.append(DECK[entries["cards"][entry, DRAWN]])
            entry = entries["origin"][entry]
        return [DECK[card] for card in self.stages[0]["cards"][entry, :DRAWN]], drawn[::-1]


class _Hindsight(NamedTuple):
    """What later turns say about a seat's hand at one moment, as a bit for each card."""

    not_held: int
    thrown_later: int


def card_bits(cards: Iterable[Card]) -> int:
    return sum(1 << card for card in set(cards))


def _hindsight(hand: PublicHand, seat: int, not_held: int) -> list[_Hindsight]:
    """For the deal, and for the moment after each turn. A card that turns up elsewhere was not in this seat's hand."""
    thrown_later = 0
    found = [_Hindsight(not_held, thrown_later)]
    for turn in reversed(hand.turns):
        if turn.throw is not None and turn.seat == seat:
            not_held &= ~(1 << turn.throw)
            thrown_later |= 1 << turn.throw
        elif turn.throw is not None:
            not_held |= 1 << turn.throw
        if turn.action == "take" and turn.card is not None:
            not_held |= 1 << turn.card
        found.append(_Hindsight(not_held, thrown_later))
    found[-1] = _Hindsight(not_held | 1 << hand.upcard, thrown_later)
    return found[::-1]


def _promise(bits: Array, hindsight: _Hindsight) -> Array:
    promise: Array = _THROWN_LATER.take(np.bitwise_count(bits & hindsight.thrown_later))
    return promise


class _Reader:
    """Follows one seat through the turns of a hand."""

    def __init__(self, hand: PublicHand, reading: Reading, questioner: Questioner, random: np.random.Generator) -> None:
        self.table = Onlooker(hand)
        self._reading = reading
        self._questioner = questioner
        self._random = random
        self._points = hand_points(hand.rules.trips)
        self._by_chance = False
        self._by_order = False

    def deal(self, hindsight: _Hindsight) -> Array:
        hands = np.flatnonzero(HAND_BITS & hindsight.not_held == 0)
        kept, weights = self._thin(_promise(HAND_BITS[hands], hindsight))
        hands = hands[kept]
        memories = np.array(list(self._reading.first_memory))
        by_memory = np.outer(list(self._reading.first_memory.values()), weights)
        kept, factors = self._thin((by_memory * _promise(HAND_BITS[hands], hindsight)).ravel())
        memory_places, hand_places = np.divmod(kept, len(hands))
        entries = np.zeros(len(kept), ENTRY)
        entries["hand"] = hands[hand_places]
        entries["cards"][:, :DRAWN] = self._shuffled(HANDS.take(entries["hand"], axis=0))
        entries["memory"] = memories[memory_places]
        entries["weight"] = by_memory.take(kept) * factors
        return entries

    def follow(self, before: Array, turn: Turn, stock: int, hindsight: _Hindsight) -> Array:
        """The entries after a turn. `stock` has a bit for each card that it may have drawn from the stock."""
        points = self._points.take(before["hand"])
        possible = (points != THIRTY_ONE) & self.table.allows(turn.action).take(points)
        if turn.throw is not None:
            drew_it = turn.throw == self.table.pile[-1] if turn.action == "take" else stock >> turn.throw & 1
            if not drew_it or self.table.why_not_throw_back(turn.action):
                possible &= HAND_BITS.take(before["hand"]) >> turn.throw & 1 == 1
        origins = np.flatnonzero(possible)
        entries = before.take(origins)
        entries["origin"] = origins
        entries["cards"][:, DRAWN] = self.table.pile[-1]
        entries = self._agreeing(entries, turn)
        if turn.action not in DRAWS:
            return entries
        assert turn.throw is not None
        if turn.action == "stock":
            entries = self._with_each_draw(entries, turn.throw, stock, hindsight)
        self.table.drawn = Drawn(turn.action, self.table.pile[-1])
        entries = self._agreeing(entries, turn)
        self.table.drawn = None
        cards = entries["cards"]
        cards[:, :DRAWN] = np.where(cards[:, :DRAWN] == turn.throw, cards[:, DRAWN:], cards[:, :DRAWN])
        entries["hand"] = hand_numbers(cards)
        return self._merged(entries.compress(HAND_BITS.take(entries["hand"]) & hindsight.not_held == 0))

    def _with_each_draw(self, entries: Array, thrown: Card, stock: int, hindsight: _Hindsight) -> Array:
        """A hand without the card thrown must have drawn it. A hand with it may have drawn any card of the stock."""
        bits = HAND_BITS.take(entries["hand"])
        holds_it = bits >> thrown & 1 == 1
        others = np.flatnonzero(~holds_it)
        holders = np.flatnonzero(holds_it)
        draws = np.array([card for card in DECK if (stock & ~hindsight.not_held) >> card & 1], "i8")
        priority = entries["weight"] * _promise(bits & ~(1 << thrown), hindsight)
        by_draw = np.outer(priority[holders], _promise(1 << draws, hindsight))
        by_draw *= bits[holders, None] & 1 << draws == 0
        kept, factors = self._thin(np.concatenate([priority[others], by_draw.ravel()]))
        first_holder = np.searchsorted(kept, len(others))
        holder_places, draw_places = np.divmod(kept[first_holder:] - len(others), max(len(draws), 1))
        found = entries.take(np.concatenate([others[kept[:first_holder]], holders[holder_places]]))
        found["cards"][:first_holder, DRAWN] = thrown
        found["cards"][first_holder:, DRAWN] = draws[draw_places]
        found["weight"] *= factors
        return found

    def _thin(self, priority: Array) -> tuple[Array, Array]:
        """Which places to keep, and the factor on the weight of each that makes up for those dropped."""
        most = self._reading.most
        if most is None or not priority.any():
            kept = np.flatnonzero(priority)
            return kept, np.ones(len(kept))
        chances = np.minimum(priority * (most / priority.sum()), 1.0)
        # Systematic sampling: marks one apart fall on the running sum of the chances, and each keeps its place.
        sums = chances.cumsum()
        kept = sums.searchsorted(np.arange(self._random.random(), sums[-1]), side="right")
        return kept, 1 / chances[kept]

    def _merged(self, entries: Array) -> Array:
        """One entry for each thing that the policy can tell apart."""
        held = order_code(entries["cards"]) if self._by_order else entries["hand"].astype("i4")
        _, first, group = np.unique(held << 8 | entries["memory"], return_index=True, return_inverse=True)
        merged = entries.take(first)
        merged["weight"] = np.bincount(group, entries["weight"]) / entries["weight"].sum()
        return merged

    def _agreeing(self, entries: Array, turn: Turn) -> Array:
        """Weighs each entry by whether the policy makes this turn's move with it: its draw, or then its throw."""
        if self._reading.policy is None or not len(entries):
            return entries
        if self._reading.probes and not self._by_chance:
            entries = self._probed(entries)
        slip = self._reading.slip
        if self._by_chance:
            slip = max(slip, _CHANCE_SLIP)
            share = self._share_agreeing(entries, turn)
        else:
            choices, entries["memory"] = self._choices(entries["cards"], entries["memory"], self._random)
            share = choices == self._choice_in(turn)
        entries["weight"] *= np.maximum(share, slip)
        return entries.compress(entries["weight"] > 0)

    def _share_agreeing(self, entries: Array, turn: Turn) -> Array:
        questions = self._reading.most or _CHANCE_QUESTIONS
        repeats = np.ceil(entries["weight"] * (questions / entries["weight"].sum())).astype("i8")
        asked = np.repeat(np.arange(len(entries)), repeats)
        cards = entries["cards"].take(asked, axis=0)
        cards[:, :DRAWN] = self._shuffled(cards[:, :DRAWN])
        choices, entries["memory"][asked] = self._choices(cards, entries["memory"][asked], self._random)
        share: Array = np.bincount(asked, choices == self._choice_in(turn)) / repeats
        return share

    def _probed(self, entries: Array) -> Array:
        """Finds out what else the policy's move depends on. Once order matters, each order is an entry of its own."""
        sample = entries.take(self._random.integers(len(entries), size=min(_PROBES, 6 * len(entries))))
        cards = sample["cards"]
        usual, _ = self._choices(cards, sample["memory"], 0)
        with_other_luck, _ = self._choices(cards, sample["memory"], self._random)
        self._by_chance = bool((usual != with_other_luck).any())
        if self._by_chance or self._by_order:
            return entries
        cards[:, :DRAWN] = self._shuffled(cards[:, :DRAWN])
        in_other_order, _ = self._choices(cards, sample["memory"], 0)
        self._by_order = bool((usual != in_other_order).any())
        if not self._by_order:
            return entries
        ordered = entries.repeat(len(ORDERS))
        ordered["cards"][:, :DRAWN] = entries["cards"][:, ORDERS].reshape(-1, DRAWN)
        ordered["weight"] /= len(ORDERS)
        return ordered

    def _choices(self, cards: Array, memory: Array, random: np.random.Generator | int) -> tuple[Array, Array]:
        """The policy's action, or else the card that it throws, for each row of `cards`; and its memory."""
        assert self._reading.policy
        moves, memory = self._questioner.ask(self._reading.policy, self.table, cards, memory, random)
        if self.table.drawn:
            return cards[np.arange(len(cards)), np.minimum(moves, DRAWN)], memory
        return moves, memory

    def _choice_in(self, turn: Turn) -> int | None:
        return turn.throw if self.table.drawn else ACTIONS.index(turn.action)

    def _shuffled(self, hands: Array) -> Array:
        orders = ORDERS.take(self._random.integers(len(ORDERS), size=len(hands)), axis=0)
        return np.take_along_axis(hands, orders, axis=1)


def read_range(
    hand: PublicHand, seat: int, not_held: int, reading: Reading, questioner: Questioner, random: np.random.Generator
) -> HandRange:
    """`not_held` has a bit for each card that the seat is known not to hold now, other than by the public turns."""
    hindsight = _hindsight(hand, seat, not_held)
    reader = _Reader(hand, reading, questioner, random)
    table = reader.table
    stages = [reader.deal(hindsight[0])]
    stock = EVERY_CARD & ~(1 << hand.upcard)
    for turn, after in zip(hand.turns, hindsight[1:], strict=True):
        if turn.seat == seat and len(stages[-1]):
            drawn_from = stock if turn.card is None else stock & 1 << turn.card
            stages.append(reader.follow(stages[-1], turn, drawn_from, after))
        old_stock = table.reshuffled
        table.note(turn)
        if table.reshuffled is not old_stock:
            stock = card_bits(table.reshuffled)
        elif turn.throw is not None:
            stock &= ~(1 << turn.throw)
    entries = stages[-1]
    if not hand.ending:
        entries = entries.compress(hand_points(hand.rules.trips).take(entries["hand"]) != THIRTY_ONE)
    entries["weight"] /= entries["weight"].sum()
    return HandRange([*stages[:-1], entries])
