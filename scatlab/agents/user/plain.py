"""Plain agents, which are shown one decision at a time."""

import struct
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import compress, islice, repeat
from typing import Any

from scatlab.agents.user.answers import write_answers
from scatlab.agents.user.batch import Batch, acting_lanes, prepare_batches
from scatlab.agents.user.forms import FAILURES, Form, raised
from scatlab.agents.user.rows import ROW
from scatlab.agents.user.state import NeedsWholeGames, PlainWatch, Questions
from scatlab.engine.faults import AgentFault
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import SEATS, WATCH_HISTORY, Array
from scatlab.engine.past import RECALL_HANDS, Game
from scatlab.engine.seen import position_data, read_turns
from scatlab.errors import ScatlabError
from scatlab.game.cards import DECK, Card
from scatlab.game.past_hand import PastHand
from scatlab.game.public import ACTIONS, Drawn, Turn
from scatlab.game.rules import Rules

# A view reads its ROW from bytes, which is several times quicker than through NumPy. These fields come first in it.
_COMMON_FIELDS = struct.Struct("=2d8q4d4q4??")
_LIVES = struct.Struct(f"={SEATS}q")
_STARTS = {name: start for name, (_, start, *_) in (ROW.fields or {}).items()}


class View:
    """One decision. With `drawn` None, answer one of `actions`; otherwise one of `throws`."""

    def __init__(self, batch: Batch, row: bytes, history: bytes, game: Game | None) -> None:
        # It holds copies of one row: the batch's other rows are other games.
        fields = _COMMON_FIELDS.unpack_from(row)
        score, chance, top, upcard, dealer, knocker, players, turn, stock_size, next_seat = fields[:10]
        first, second, third, fourth = fields[14:18]
        legal = fields[18:22]
        self.hand: tuple[Card, ...] = (DECK[first], DECK[second], DECK[third])
        self.drawn: Card | None = None if batch.drawing else DECK[fourth]
        self.actions: list[str] = list(compress(ACTIONS, legal)) if batch.drawing else []
        self.throws: list[Card] = [] if batch.drawing else list(compress((*self.hand, DECK[fourth]), legal))
        self.score: float = score
        self.took: bool = fields[22]
        self.top: Card = DECK[top]
        self.upcard: Card = DECK[upcard]
        self.seat: int = batch.seat
        self.next_seat: int = next_seat
        self.dealer: int = dealer
        self.knocker: int | None = None if knocker < 0 else knocker
        self.turn: int = turn
        self.players: int = players
        self.stock_size: int = stock_size
        self.random: float = chance
        self.rules: Rules = batch.rules
        self._kept: dict[int, float] = {first: fields[10], second: fields[11], third: fields[12], fourth: fields[13]}
        self._seats = batch._seats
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


def _bytes_of_rows(rows: Array) -> list[bytes]:
    content = rows.tobytes()
    size = len(content) // max(len(rows), 1)
    return [content[row * size : (row + 1) * size] for row in range(len(rows))]


def _views_of(batch: Batch, games: Sequence[Game] | None) -> Iterator[View]:
    rows = _bytes_of_rows(batch._rows.view("u1").reshape(-1, ROW.itemsize))
    return map(View, repeat(batch), rows, _bytes_of_rows(batch.history), games or repeat(None))


def _ask_unwatched(questions: Questions) -> None:
    for view in questions.show():
        questions.answers.append(questions.decide(view))


class PlainForm(Form):
    cost = 4e-4

    def policy(self, label: str, watch: PlainWatch | None = None) -> Policy:
        """The lab's own plain agents need no `watch`."""
        prepare_batches()
        decide = partial(self._decide, label, watch.answer if watch else _ask_unwatched)
        return Policy(label, decide=decide, watch=WATCH_HISTORY, recall=RECALL_HANDS, watcher=watch)

    def _decide(
        self, label: str, ask: Callable[[Questions], None], views: Array, games: Sequence[Game] | None = None
    ) -> None:
        """Without `games`, as in a rollout, each position is shown as if its game had no past."""
        batch = Batch(views)
        function = partial(self.function, **self.parameters) if self.parameters else self.function
        questions = Questions(function, partial(_views_of, batch, games), batch.seat, games)
        try:
            ask(questions)
        except NeedsWholeGames:
            raise ScatlabError(
                f"agent {label} moves by what it has kept in self or in a global, so it cannot be asked about "
                "imagined positions, which have no past. Have it read the hand so far from view.turn and view.turns, "
                "and keep any notes in view.memory."
            ) from None
        except FAILURES as error:
            lane = acting_lanes(views)[len(questions.answers)]
            raise AgentFault(raised(f"agent {label}", error), int(lane)) from error
        if games and not self.habits.remembers_game:
            self.habits.remembers_game = any(game.hands or game.memories.get(batch.seat) for game in games)
        write_answers(label, views, batch, questions.answers)
