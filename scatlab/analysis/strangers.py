"""The other players when no field is named: each is one of the kinds of player that the expert allows for."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from scatlab.agents.base import Agent, fingerprint
from scatlab.analysis.whatif_result import best_suits
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import DRAWN, KNOCK, TAKE, THIRTY_ONE, Array
from scatlab.game.cards import DECK, Card
from scatlab.game.position import Position
from scatlab.game.public import Drawn, Turn
from scatlab.hint.agents.expert import SLIP, any_player
from scatlab.hint.agents.hint import HintAgent
from scatlab.hint.net.model import Model
from scatlab.search.hidden_hands import HiddenHands
from scatlab.search.questions import HAND_BITS, HANDS, Onlooker, Questioner, hand_numbers, hand_points
from scatlab.search.reading import ENTRY, HandRange, Reading, card_bits

_any_player = lru_cache(4)(any_player)


class Stranger(Agent):
    """It plays as the kind of player that a range deals to its seat, along with the cards."""

    label = "any player"
    cost = HintAgent.cost

    def __init__(self, model: Model, kind: int | None = None) -> None:
        self.model = model
        self._kind = kind

    @property
    def identity(self) -> str:
        return fingerprint(f"{self.label} {self._kind}", self.model.weights.content)

    def policy(self) -> Policy:
        mixture, _ = _any_player(self.model)
        return mixture if self._kind is None else mixture.parts[self._kind]

    def reading(self, most: int) -> Reading:
        mixture, chances = _any_player(self.model)
        return Reading(mixture, SLIP, most, probes=False, first_memory=mixture.first_memory(chances))

    def holding(self, cards: Sequence[Card], found: HandRange, random: np.random.Generator) -> "Stranger":
        """One kind of player, drawn by how likely each is to hold these cards after the seat's moves."""
        mixture, _ = _any_player(self.model)
        chances = mixture.chances(found.entries[HAND_BITS[found.entries["hand"]] == card_bits(cards)])
        return Stranger(self.model, int(random.choice(len(chances), p=chances / chances.sum())))


class ImaginedHands(HiddenHands):
    """The other hands in a position that `assume` built, where only a knock and the takes really happened.

    A made-up turn says nothing of what a seat threw or left on the pile. But the seat did have that turn, and did not
    knock. So many hands are dealt to it, and each plays the turn its own way, with a top discard of its own.
    """

    def _read(self, seat: int, reading: Reading, least_slip: float) -> HandRange:
        position = self.position
        seen = [*position.hand, position.pile[-1], *([position.drawn.card] if position.drawn else [])]
        taken = [card for cards in position.known for card in cards]
        seats_turns = _SeatsTurns(position, card_bits(seen + taken), reading, self._questioner, self._random)
        for turn in position.turns:
            seats_turns.follow(turn, is_own=turn.seat == seat)
        entries = seats_turns.entries
        bits = HAND_BITS[entries["hand"]]
        known = card_bits(position.known[seat])
        holds_takes = bits & known == known
        # No hand can hold a made-up discard. Those that remain stand in for the others of their score and suit.
        fits = holds_takes & (bits & card_bits(position.pile[:-1]) == 0)
        groups = (4 * hand_points(position.rules.trips).astype(int) + best_suits())[entries["hand"]]
        weights = np.bincount(groups, holds_takes) / np.maximum(np.bincount(groups, fits), 1)
        entries = entries[fits]
        entries["weight"] = weights[groups[fits]]
        entries["weight"] /= entries["weight"].sum()
        return HandRange([entries]) if len(entries) else super()._read(seat, reading, least_slip)


class _SeatsTurns:
    """Equally likely hands of one seat, played on turn by turn. No card of `placed` is dealt or drawn."""

    def __init__(
        self, position: Position, placed: int, reading: Reading, questioner: Questioner, random: np.random.Generator
    ) -> None:
        assert reading.policy and reading.most
        self._policy = reading.policy
        self._slip = reading.slip
        self._questioner = questioner
        self._random = random
        self._table = Onlooker(position)
        self._free = np.array([card for card in DECK if not placed >> card & 1])
        self._points = hand_points(position.rules.trips)
        kinds = reading.first_memory
        self.entries = np.zeros(reading.most, ENTRY)
        self.entries["hand"] = random.choice(np.flatnonzero(HAND_BITS & placed == 0), reading.most)
        self.entries["cards"][:, :DRAWN] = HANDS[self.entries["hand"]]
        self.entries["memory"] = random.choice(list(kinds), reading.most, p=list(kinds.values()))
        self._keep(np.ones(reading.most))

    def follow(self, turn: Turn, is_own: bool) -> None:
        if is_own:
            self._play(turn)
        self._table.note(turn)

    def _play(self, turn: Turn) -> None:
        cards = self.entries["cards"]
        is_made_up = turn.action == "stock"
        # People throw low cards, so an imagined discard is the lower of two.
        cards[:, DRAWN] = np.minimum(self._draws(), self._draws()) if is_made_up else self._top()
        moves = self._ask(np.full(len(cards), True))
        if turn.action == "knock":
            may_knock = self._table.allows("knock")[self._points[self.entries["hand"]]]
            self._keep(np.maximum(moves == KNOCK, self._slip) * may_knock)
            return
        takes = (moves == TAKE) | (not is_made_up)
        cards[:, DRAWN] = np.where(takes, cards[:, DRAWN], self._draws())
        for action, rows in (("take", takes), ("stock", ~takes)):
            self._table.drawn = Drawn(action, self._table.pile[-1])
            places = self._ask(rows)
            cards[rows, places] = cards[rows, DRAWN]
        self._table.drawn = None
        self.entries["hand"] = hand_numbers(cards)
        self._keep(np.maximum(moves != KNOCK if is_made_up else moves == TAKE, self._slip))

    def _top(self) -> Array:
        """The real top discard, but for hands that happen to hold it, which can be so only if it was made up."""
        top = self._table.pile[-1]
        return np.where(HAND_BITS[self.entries["hand"]] >> top & 1, self._draws(), top)

    def _draws(self) -> Array:
        """For each hand, a card that it does not hold."""
        held = HAND_BITS[self.entries["hand"]]
        cards: Array = self._random.choice(self._free, len(held))
        while len(clashes := np.flatnonzero(held >> cards & 1)):
            cards[clashes] = self._random.choice(self._free, len(clashes))
        return cards

    def _ask(self, rows: Array) -> Array:
        asked = self.entries[rows]
        moves, memory = self._questioner.ask(self._policy, self._table, asked["cards"], asked["memory"], self._random)
        self.entries["memory"][rows] = memory
        return moves

    def _keep(self, weights: Array) -> None:
        """Draws the hands again by weight, so that they stay equally likely. A 31 would have ended the hand."""
        sums = np.cumsum(weights * (self._points[self.entries["hand"]] != THIRTY_ONE))
        marks = (np.arange(len(sums)) + self._random.random()) * (sums[-1] / len(sums))
        self.entries = self.entries[np.minimum(sums.searchsorted(marks, side="right"), len(sums) - 1)]
