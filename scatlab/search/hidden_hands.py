"""The hands that the seat to move cannot see: every other seat's range, and whole deals drawn from those ranges."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scatlab.engine.dealing import mix
from scatlab.engine.intrinsics import u64
from scatlab.engine.jit import entry, inline
from scatlab.engine.layout import DRAWN, SEATS, Array
from scatlab.errors import ScatlabError
from scatlab.game.position import Position
from scatlab.game.public import DRAWS
from scatlab.game.referee import Hand
from scatlab.search.questions import HAND_BITS, Questioner
from scatlab.search.reading import EVERY_CARD, HandRange, Reading, card_bits, read_range

# One way that the hidden cards may lie. The fields by seat are empty for the seat to move.
DEAL = np.dtype(
    [
        ("weight", "f8"),  # 1, unless the table is so crowded that hands are dealt seat by seat
        ("key", "u8"),  # fixes the order of the stock, and any moves made by chance
        ("entries", "i4", (SEATS,)),  # in each seat's range
        ("cards", "u1", (SEATS, 3)),
        ("memory", "u1", (SEATS,)),
    ],
    align=True,
)
SLIP = 0.01  # for reading a seat that made a move that its policy never makes
_TRIAL_DEALS = 16
_BLIND_TRIES = 200  # hands are drawn blind as long as one try in this many has no clash
_MOST_TRIES = 100_000  # for one deal
_POOL = 256  # a single deal is picked by weight from this many, where deals have weights


@inline
def _uniform(key: int, counter: int) -> float:
    return float(mix(key, counter) >> u64(11)) / 2.0**53


@inline
def _draw_blind(sums: Array, guides: Array, start: int, end: int, roll: float) -> int:
    """An entry by its weight. `sums` are the running sums of the weights, and `guides` say where to start looking."""
    index = start + int(guides[start + int(roll * (end - start))])
    while index < end - 1 and sums[index] <= roll:
        index += 1
    return index


@inline
def _draw_free(bits: Array, weights: Array, start: int, end: int, used: int, roll: float) -> tuple[int, float]:
    """An entry by its weight among those with no card in `used`, and the total weight of those."""
    total = 0.0
    for index in range(start, end):
        total += 0.0 if bits[index] & used else weights[index]
    left = roll * total
    found = start
    for index in range(start, end):
        if not bits[index] & used:
            found = index
            left -= weights[index]
            if left < 0:
                break
    return found, total


@entry
def _deal(ranges: tuple[Array, ...], starts: Array, blind: int, key: int, tries: int, chosen: Array, out: Array) -> int:
    """Fills rows of `chosen` with an entry of each range, and `out` with their weights. Returns how many it filled.

    HandRange number r is `starts[r]` to `starts[r + 1]`. The first `blind` ranges are drawn from blind, and the try is
    thrown away at a clash. Each later one gives a hand that fits, and the deal's weight makes up for that favour.
    """
    bits, weights, sums, guides = ranges
    filled = 0
    for attempt in range(tries):
        used = 0
        weight = 1.0
        for number in range(len(starts) - 1):
            roll = _uniform(key, attempt * SEATS + number)
            if number < blind:
                index = _draw_blind(sums, guides, starts[number], starts[number + 1], roll)
                share = 0.0 if bits[index] & used else 1.0
            else:
                index, share = _draw_free(bits, weights, starts[number], starts[number + 1], used, roll)
            weight *= share
            if weight == 0:
                break
            used |= bits[index]
            chosen[filled, number] = index - starts[number]
        if weight > 0:
            out[filled] = weight
            filled += 1
            if filled == len(out):
                break
    return filled


def _new_keys(random: np.random.Generator, count: int) -> Array:
    return np.asarray(random.bit_generator.random_raw(count))


class _Dealer:
    """Draws one hand from each range, with no card in two of them."""

    def __init__(self, ranges: dict[int, HandRange], random: np.random.Generator) -> None:
        # The narrow ranges go first, since a wide one can nearly always make do with the cards that are left.
        self._entries = {
            seat: ranges[seat].entries for seat in sorted(ranges, key=lambda seat: len(ranges[seat].entries))
        }
        parts = self._entries.values()
        sums = [entries["weight"].cumsum() for entries in parts]
        self._ranges = (
            np.concatenate([HAND_BITS.take(entries["hand"]) for entries in parts]),
            np.concatenate([entries["weight"] for entries in parts]),
            np.concatenate(sums),
            np.concatenate([part.searchsorted(np.arange(len(part)) / len(part)) for part in sums]),
        )
        self._starts = np.cumsum([0, *map(len, parts)])
        self._blind = len(parts)
        while len(self._draw(self._blind, _TRIAL_DEALS, _TRIAL_DEALS * _BLIND_TRIES, random)[1]) < _TRIAL_DEALS:
            self._blind -= 1
        self.is_blind = self._blind == len(parts)
        self.works = len(self._draw(len(parts), _TRIAL_DEALS, _MOST_TRIES, random)[1]) == _TRIAL_DEALS

    def _draw(self, seats: int, count: int, tries: int, random: np.random.Generator) -> tuple[Array, Array]:
        chosen = np.empty((count, seats), "i4")
        weights = np.empty(count)
        key = _new_keys(random, 1)[0]
        starts = self._starts[: seats + 1]
        filled = _deal(self._ranges, starts, self._blind, key, tries, chosen, weights)
        return chosen[:filled], weights[:filled]

    def deal(self, count: int, random: np.random.Generator) -> Array:
        chosen, weights = self._draw(len(self._entries), count, count * _MOST_TRIES, random)
        deals = np.zeros(len(weights), DEAL)
        deals["weight"] = weights
        deals["key"] = _new_keys(random, len(deals))
        for column, (seat, entries) in enumerate(self._entries.items()):
            held = entries.take(chosen[:, column])
            deals["entries"][:, seat] = chosen[:, column]
            deals["cards"][:, seat] = held["cards"][:, :DRAWN]
            deals["memory"][:, seat] = held["memory"]
        return deals


class HiddenHands:
    """What the other seats may hold in a position. `readings` says by seat how to read their moves.

    A seat whose moves fit no hand is read again as one that slips now and then. `surprises` then gives the number of
    its first turn that did not fit, counting all the hand's turns from 1. `clashes` is true if the ranges had to be
    widened because they could not all be right at once.
    """

    def __init__(
        self, position: Position, readings: Sequence[Reading], questioner: Questioner, random: np.random.Generator
    ) -> None:
        self.position = position
        self.surprises: dict[int, int] = {}
        self.clashes = False
        self._questioner = questioner
        self._random = random
        others = [seat for seat, lives in enumerate(position.lives) if lives and seat != position.seat]
        for least_slip in (0.0, SLIP, 1.0):
            self.ranges = {seat: self._read(seat, readings[seat], least_slip) for seat in others}
            self._dealer = _Dealer(self.ranges, random)
            if self._dealer.works:
                return
            self.clashes = True
        raise ScatlabError("this position cannot happen: there are not enough cards for what the other seats did")

    def deal(self, count: int, random: np.random.Generator) -> Array:
        """An array of DEAL."""
        return self._dealer.deal(count, random)

    def after_draw(self, position: Position, random: np.random.Generator) -> "HiddenHands | None":
        """The same ranges once the seat to move has drawn, or None if they cannot do without the card that it drew."""
        assert position.drawn
        after = copy.copy(self)
        after.position = position
        after.ranges = {seat: found.without(position.drawn.card) for seat, found in self.ranges.items()}
        if not all(len(found.entries) for found in after.ranges.values()):
            return None
        after._dealer = _Dealer(after.ranges, random)
        return after if after._dealer.works else None

    def whole_hand(self, own: HandRange, random: np.random.Generator) -> Hand:
        """The position with every card filled in, as the referee holds it. `own` is from `own_range`."""
        position = self.position
        deals = self.deal(1 if self._dealer.is_blind else _POOL, random)
        deal = deals[random.choice(len(deals), p=deals["weight"] / deals["weight"].sum())]
        stories = {seat: found.story(deal["entries"][seat]) for seat, found in self.ranges.items()}
        stories[position.seat] = own.story(int(own.entries["weight"].argmax()))
        dealt = [stories[seat][0] if lives else None for seat, lives in enumerate(position.lives)]
        draws = {seat: iter(drawn) for seat, (_, drawn) in stories.items()}
        hand = Hand(position.rules, position.lives, position.dealer, dealt, position.upcard)
        for turn in position.turns:
            card = next(draws[turn.seat])
            hand.play(turn._replace(card=card) if turn.action in DRAWS else turn)
        hand.hands[position.seat] = list(position.hand)  # in the order given
        if position.drawn:
            hand.act(*position.drawn)
        return hand

    def _read(self, seat: int, reading: Reading, least_slip: float) -> HandRange:
        position = self.position
        own_cards = [*position.hand]
        if position.drawn:
            own_cards.append(position.drawn.card)
        reading = replace(reading, slip=max(reading.slip, least_slip))
        found = read_range(position, seat, card_bits(own_cards), reading, self._questioner, self._random)
        if len(found.entries):
            return found
        if reading.slip == 0 and reading.policy and len(found.stages) > 1:
            numbers = [number for number, turn in enumerate(position.turns, 1) if turn.seat == seat]
            self.surprises[seat] = numbers[len(found.stages) - 2]
            return self._read(seat, reading, SLIP)
        if reading.most:  # the sample may have missed the few hands that fit
            return self._read(seat, replace(reading, most=None), least_slip)
        raise ScatlabError(f"this position cannot happen: no hand lets seat {seat} make its moves")


def own_range(position: Position, reading: Reading, questioner: Questioner, random: np.random.Generator) -> HandRange:
    """The seat to move knows its cards, but a position may not say in which of its turns it drew each."""
    not_held = EVERY_CARD & ~card_bits(position.hand)
    found = read_range(position, position.seat, not_held, reading, questioner, random)
    if not len(found.entries):
        raise ScatlabError(f"this position cannot happen: no draws lead seat {position.seat} to its hand")
    return found


def true_deals(hand: Hand, count: int, random: np.random.Generator) -> Array:
    """Deals that all have the cards that the seats really hold, and differ only in the order of the stock."""
    deals = np.zeros(count, DEAL)
    deals["weight"] = 1
    deals["key"] = _new_keys(random, count)
    for seat, cards in enumerate(hand.hands):
        if cards and seat != hand.seat:
            deals["cards"][:, seat] = cards
    return deals


def balanced_deals(hand: Hand, count: int, random: np.random.Generator) -> tuple[Array, Array]:
    """About `count` true deals and their `orders`, in which each card comes up first, second and so on equally often.

    Each deal alone is a fair shuffle, but their mean varies far less than that of as many separate ones. The deals of
    a set share a shuffle, and before it each one's stock is the last one's, cut by one card: a Latin square.
    """
    size = max(len(hand.stock), 1)
    cuts = np.arange(min(size, count))
    sets = true_deals(hand, -(-count // size), random)
    orders = [(random.permutation(size) + cuts[:, None]) % size for _ in sets]
    return np.repeat(sets, len(cuts)), np.concatenate(orders).astype("u1")
