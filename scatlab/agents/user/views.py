"""What a user's agent is shown: copies of its seat's own cards and of what is public."""

from functools import cached_property
from typing import Any

import numpy as np

from scatlab.engine.dealing import mix
from scatlab.engine.intrinsics import u64
from scatlab.engine.jit import entry
from scatlab.engine.layout import DRAWING, DRAWN, LANES, NOBODY, SEATS, UNPACKED, Array
from scatlab.engine.scoring import score
from scatlab.game.cards import DECK, Card
from scatlab.game.public import ACTIONS, Turn

_ROW = np.dtype(
    [
        *[(name, "f8") for name in ("score", "random")],
        ("kept", "f8", (4,)),
        *[(name, "i8") for name in ("top", "upcard", "dealer", "knocker", "players", "turn", "stock_size")],
        ("next_seat", "i8"),
        ("cards", "i8", (4,)),
        ("lives", "i8", (SEATS,)),
        ("known", "i1", (SEATS, 3)),
        ("picked_suits", "u1", (SEATS, 4)),
        ("legal", "u1", (4,)),
        ("took", "?"),
    ],
    align=True,
)


@entry
def _gather(views: Array, rows: Array, history: Array) -> None:
    view = views[0]
    count = 0
    for i in range(LANES):
        if not view.acting[i]:
            continue
        row = rows[count]
        drawing = view.phase == DRAWING
        trips = view.rules.trips
        a = view.cards[0, i]
        b = view.cards[1, i]
        c = view.cards[2, i]
        d = view.cards[DRAWN, i]
        row.score = view.points[i] / 2
        row.took = not drawing and view.took[i] != 0
        row.kept[0] = score(d, b, c, trips) / 2
        row.kept[1] = score(a, d, c, trips) / 2
        row.kept[2] = score(a, b, d, trips) / 2
        row.kept[3] = row.score
        row.legal[0] = True
        row.legal[1] = True
        row.legal[2] = view.may_knock[i] if drawing else 1
        row.legal[3] = view.may_pat[i] if drawing else view.may_throw_drawn[i]
        row.top = UNPACKED[view.top[i]]
        row.upcard = UNPACKED[view.upcard[i]]
        row.stock_size = view.stock_size[i]
        row.dealer = view.dealer[i]
        row.players = view.players[i]
        row.knocker = -1 if view.knocker[i] == NOBODY else view.knocker[i]
        row.turn = view.turn[i] // view.players[i] + 1
        row.random = (mix(view.noise[i], 3 * view.turn[i] + view.phase) >> u64(11)) / 2.0**53
        for place in range(4):
            row.cards[place] = UNPACKED[view.cards[place, i]]
        for distance in range(view.seats, 0, -1):
            seat = view.seat + distance - (view.seats if view.seat + distance >= view.seats else 0)
            row.lives[seat] = view.lives[seat, i]
            if view.lives[seat, i]:
                row.next_seat = seat
            for place in range(3):
                row.known[seat, place] = UNPACKED[view.known[seat, place, i]]
            for suit in range(4):
                row.picked_suits[seat, suit] = view.picked_suits[seat, i] >> suit & 1
        for turn in range(view.turn[i]):
            for column in range(4):
                seen = view.history[i, turn, column]
                history[count, turn, column] = seen if column < 2 else UNPACKED[seen]
        count += 1


class Batch:
    """One decision of one seat at many tables, a row for each. A card is `rank * 4 + suit`; -1 is none.

    The answer is a column of `legal` for each row. When `drawing`, that is STOCK, TAKE, KNOCK or PAT. Otherwise it is
    the column of `cards` to throw.
    """

    STOCK, TAKE, KNOCK, PAT = range(4)

    def __init__(self, views: Array) -> None:
        view = views[0]
        acting = view["acting"].view(bool)
        rows = np.zeros(np.count_nonzero(acting), _ROW)
        history = np.full((len(rows), view["turn"][acting].max(initial=0), 4), -1, "i1")
        _gather(views, rows, history)
        seats = int(view["seats"])
        self.drawing = bool(view["phase"] == DRAWING)
        self.seat = int(view["seat"])
        self.cards: Array = rows["cards"]  # the three held, then the top discard (drawing) or the card drawn
        self.score: Array = rows["score"]  # of the three held
        self.kept: Array = rows["kept"]  # the score left by throwing each of `cards`
        self.legal: Array = rows["legal"].view(bool)
        self.took: Array = rows["took"]  # whether the card drawn is the top discard
        self.top: Array = rows["top"]  # the top discard at the start of the turn
        self.upcard: Array = rows["upcard"]
        self.turn: Array = rows["turn"]  # the seat's own turn in this hand, from 1
        self.players: Array = rows["players"]
        self.dealer: Array = rows["dealer"]
        self.knocker: Array = rows["knocker"]
        self.next_seat: Array = rows["next_seat"]
        self.stock_size: Array = rows["stock_size"]
        self.lives: Array = rows["lives"][:, :seats]  # the bus counts as one
        self.known: Array = rows["known"][:, :seats]  # by seat, cards taken from the discards and still held
        self.picked_suits: Array = rows["picked_suits"].view(bool)[:, :seats]
        self.history: Array = history  # for each turn: seat, action, the discard taken, the card thrown
        self.random: Array = rows["random"]  # from 0 to 1, fixed by the seed

    def __len__(self) -> int:
        return len(self.score)


def _card(number: int) -> Card | None:
    return DECK[number] if number >= 0 else None


class View:
    """One decision. With `drawn` None, answer one of `actions`; otherwise one of `throws`."""

    def __init__(self, batch: Batch, row: int) -> None:
        # Copies of one row: the batch's other rows are other games.
        self._known = batch.known[row].tolist()
        self._history = batch.history[row].tolist()
        cards = [DECK[card] for card in batch.cards[row].tolist()]
        legal = batch.legal[row].tolist()
        self._kept = dict(zip(cards, batch.kept[row].tolist(), strict=True))
        self.hand: tuple[Card, ...] = tuple(cards[:DRAWN])
        self.drawn: Card | None = None if batch.drawing else cards[DRAWN]
        options: list[Any] = [
            option for option, may in zip(ACTIONS if batch.drawing else cards, legal, strict=True) if may
        ]
        self.actions: list[str] = options if batch.drawing else []
        self.throws: list[Card] = [] if batch.drawing else options
        self.score: float = batch.score.item(row)
        self.took: bool = batch.took.item(row)
        self.top: Card = DECK[batch.top.item(row)]
        self.upcard: Card = DECK[batch.upcard.item(row)]
        self.seat: int = batch.seat
        self.next_seat: int = batch.next_seat.item(row)
        self.dealer: int = batch.dealer.item(row)
        self.knocker: int | None = None if batch.knocker.item(row) < 0 else batch.knocker.item(row)
        self.turn: int = batch.turn.item(row)
        self.players: int = batch.players.item(row)
        self.stock_size: int = batch.stock_size.item(row)
        self.lives: list[int] = batch.lives[row].tolist()
        self.random: float = batch.random.item(row)

    def score_without(self, card: Card) -> float:
        """The score left by throwing `card`. Before a draw, that is after taking the top discard."""
        return float(self._kept[card])

    @cached_property
    def known(self) -> list[list[Card]]:
        """By seat, the cards taken from the discards and still held."""
        return [[DECK[card] for card in cards if card >= 0] for cards in self._known]

    @cached_property
    def turns(self) -> list[Turn]:
        """The hand so far. A turn's `card` is shown only if it was taken from the discards."""
        played = [turn for turn in self._history if turn[0] >= 0]
        return [Turn(seat, ACTIONS[action], _card(card), _card(throw)) for seat, action, card, throw in played]
