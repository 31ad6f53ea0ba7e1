"""Plain agents, which are shown one decision at a time.

In a tournament such an agent plays one game after another, so that whatever it keeps in `self` or in a global works as
in any Python program. Elsewhere it may be asked about many tables in turn, and is refused if that changes its moves.
"""

import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property, partial
from itertools import compress, islice, product, repeat
from typing import Any

import numpy as np

from scatlab.agents.user.answers import read_move, write_answers
from scatlab.agents.user.batch import Batch, acting_lanes, gather, prepare_batches
from scatlab.agents.user.dice import borrowed_dice, dice_are_borrowed, seed_dice, seed_of, with_dice
from scatlab.agents.user.forms import FAILURES, Form, raised
from scatlab.agents.user.rows import ROW
from scatlab.engine.faults import AgentFault
from scatlab.engine.jit import bound
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import DRAWING, SEATS, WATCH_HISTORY, Array
from scatlab.engine.past import RECALL_HANDS, Game
from scatlab.engine.seen import position_data, read_turns, rules_in
from scatlab.errors import ScatlabError
from scatlab.game.cards import DECK, Card
from scatlab.game.past_hand import PastHand
from scatlab.game.public import ACTIONS, Drawn, Turn
from scatlab.game.rules import Rules

# A view reads its ROW from bytes, which is several times quicker than through NumPy. These fields come first in it.
_FACTS = struct.Struct("=2d8q")
_CHOICES = struct.Struct("=4d4q4s?")
_KEPT_AT = _FACTS.size
_ALL_LEGAL = bytes([True] * 4)
_LEGAL_ACTIONS = {bytes(legal): list(compress(ACTIONS, legal)) for legal in product((False, True), repeat=4)}
_LIVES = struct.Struct(f"={SEATS}q")
_STARTS = {name: start for name, (_, start, *_) in (ROW.fields or {}).items()}
_Table = tuple[bool, int, int, Rules]  # whether the seat is drawing, the seat, the number of seats, and the rules
_ROWS_CHECKED_AT_FIRST = 2000
_BATCHES_A_CHECK = 50


class View:
    """One decision. With `drawn` None, answer one of `actions`; otherwise one of `throws`."""

    def __init__(self, table: _Table, row: bytes, history: bytes, game: Game | None) -> None:
        drawing, seat, seats, rules = table
        score, chance, top, upcard, dealer, knocker, players, turn, stock_size, next_seat = _FACTS.unpack_from(row)
        kept_1, kept_2, kept_3, kept_4, first, second, third, fourth, legal, took = _CHOICES.unpack_from(row, _KEPT_AT)
        self._cards = (first, second, third, fourth)
        cards = (DECK[first], DECK[second], DECK[third], DECK[fourth])
        self.hand: tuple[Card, ...] = cards[:3]
        self.drawn: Card | None = None if drawing else cards[3]
        self.actions: list[str] = _LEGAL_ACTIONS[legal].copy() if drawing else []
        self.throws: list[Card] = [] if drawing else [*(cards if legal == _ALL_LEGAL else compress(cards, legal))]
        self.score: float = score
        self.took: bool = took
        self.top: Card = DECK[top]
        self.upcard: Card = DECK[upcard]
        self.seat: int = seat
        self.next_seat: int = next_seat
        self.dealer: int = dealer
        self.knocker: int | None = None if knocker < 0 else knocker
        self.turn: int = turn
        self.players: int = players
        self.stock_size: int = stock_size
        self.random: float = chance
        self.rules: Rules = rules
        self._kept: dict[int, float] = {first: kept_1, second: kept_2, third: kept_3, fourth: kept_4}
        self._seats = seats
        self._row = row
        self._history = history
        self._game = game

    def score_without(self, card: Card) -> float:
        """The score left by throwing `card`. Before a draw, that is after taking the top discard."""
        return self._kept[card]

    @cached_property
    def lives(self) -> list[int]:
        """By seat. The bus counts as one."""
        return list(_LIVES.unpack_from(self._row, _STARTS["lives"])[: self._seats])

    @cached_property
    def known(self) -> list[list[Card]]:
        """By seat, the cards taken from the discards and still held."""
        by_seat = islice(struct.iter_unpack("3b", self._row[_STARTS["known"] :][: 3 * SEATS]), self._seats)
        return [[DECK[card] for card in cards if card >= 0] for cards in by_seat]

    @cached_property
    def turns(self) -> list[Turn]:
        """The hand so far. A turn's `card` is shown only if it was taken from the discards."""
        return read_turns(struct.iter_unpack("4b", self._history))

    @cached_property
    def memory(self) -> dict[Any, Any]:
        """This seat's own notes, which last for one game."""
        return self._game.memories[self.seat] if self._game else {}

    @property
    def past_hands(self) -> list[PastHand]:
        """This game's earlier hands, as the table saw them."""
        return list(self._game.past_hands()) if self._game else []

    @property
    def position(self) -> dict[str, Any]:
        """The position in the form that the Hint's stream takes."""
        drawn = Drawn("take" if self.took else "stock", self.drawn) if self.drawn else None
        return position_data(self.rules, self.lives, self.dealer, self.upcard, self.turns, self.seat, self.hand, drawn)


def _views_of(batch: Batch, games: Sequence[Game] | None = None) -> Iterator[View]:
    table = (batch.drawing, batch.seat, batch.lives.shape[1], batch.rules)
    rows = map(np.void.tobytes, batch._rows)
    return map(View, repeat(table), rows, map(np.ndarray.tobytes, batch.history), games or repeat(None))


class PlainForm(Form):
    cost = 6e-4

    def __init__(self, function: Callable[..., Any], parameters: Mapping[str, Any]) -> None:
        super().__init__(function, parameters)
        self._ask = partial(function, **parameters) if parameters else function
        self._batches = 0
        self._rows_checked = 0

    def policy(self, label: str, running: AbstractContextManager[Any] | None = None) -> Policy:
        """`running` surrounds a user's code. Without it, this is one of the lab's own agents, which keep no state."""
        prepare_batches()
        if running is None:
            return Policy(label, decide=partial(self._decide, label), watch=WATCH_HISTORY, recall=RECALL_HANDS)
        decide = partial(self._decide_for_user, label, running)
        player = partial(self._player, label, running)
        return Policy(label, decide=decide, watch=WATCH_HISTORY, recall=RECALL_HANDS, player=player)

    def _player(
        self, label: str, running: AbstractContextManager[Any], views: Array, seat: int, game: Game
    ) -> tuple[AbstractContextManager[Any], Callable[[], int]]:
        """As `Policy.player`. It is on the path of every decision, so all that can be is done beforehand."""
        rows = np.zeros(1, ROW)
        seats = int(views["seats"][0])
        rules = rules_in(views[0])
        history = np.zeros((1, rules.turn_limit + seats, 4), "i1")
        fill = bound(gather, views, rows, history)
        row_bytes = rows.view("u1").data
        history_bytes = history.reshape(-1).data
        phase = views["phase"].data
        turns = views["turn"][0].data
        are_seeded = dice_are_borrowed.get()

        def move() -> int:
            fill()
            drawing = phase[0] == DRAWING
            view = View((drawing, seat, seats, rules), bytes(row_bytes), bytes(history_bytes[: 4 * turns[0]]), game)
            cards = view._cards
            try:
                answer = self._ask(view) if are_seeded else with_dice(partial(self._ask, view), lambda: view.random)
            except FAILURES as error:
                raise AgentFault(raised(f"agent {label}", error), 0) from error
            if game.hands or seat in game.memories:
                self.remembers_game = True
            return read_move(label, answer, drawing, cards, 0)

        return running, move

    def _decide(self, label: str, views: Array, games: Sequence[Game] | None = None) -> None:
        """Without `games`, as in a rollout, each position is shown as if its game had no past."""
        batch = Batch(views)
        answers: list[object] = []
        try:
            for view in _views_of(batch, games):
                answers.append(self._ask(view))
        except FAILURES as error:
            raise AgentFault(raised(f"agent {label}", error), int(acting_lanes(views)[len(answers)])) from error
        write_answers(label, views, batch, answers)

    def _decide_for_user(
        self, label: str, running: AbstractContextManager[Any], views: Array, games: Sequence[Game] | None = None
    ) -> None:
        self._batches += 1
        is_due = self._rows_checked < _ROWS_CHECKED_AT_FIRST or self._batches % _BATCHES_A_CHECK == 0
        with running:
            if is_due and len(acting_lanes(views)) > 1:
                self._check_order_does_not_matter(label, Batch(views))
            with_dice(partial(self._decide, label, views, games), lambda: Batch(views).random[0])

    def _check_order_does_not_matter(self, label: str, batch: Batch) -> None:
        """Asks about each table, and then again in the other order."""

        def answer(view: View) -> str:
            seed_dice(seed_of(view.random))
            try:
                return repr(self._ask(view))
            except FAILURES as error:
                return type(error).__name__

        self._rows_checked += len(batch)
        with borrowed_dice():
            forwards = [answer(view) for view in _views_of(batch)]
            backwards = [answer(view) for view in reversed(list(_views_of(batch)))]
        if forwards != backwards[::-1]:
            raise ScatlabError(
                f"agent {label} gave two moves in one position, so it keeps something in self or in a global, or has "
                "a generator of its own. Here it is asked about many tables in turn, so that cannot work. "
                "Have it use view.turn, view.turns, view.memory and view.random instead."
            )
