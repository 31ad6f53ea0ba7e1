"""Batch agents, which decide for many tables in one call."""

from functools import partial

import numpy as np

from scatlab.agents.user import rows as parts
from scatlab.agents.user.dice import with_dice
from scatlab.agents.user.forms import FAILURES, Form, raised
from scatlab.agents.user.rows import ROW, new_throws
from scatlab.engine.faults import AgentFault
from scatlab.engine.jit import entry
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import DRAWING, LANES, NO_ACTION, VIEW, WATCH_HISTORY, Array, new_record
from scatlab.engine.masks import lanes_in
from scatlab.engine.past import RECALL_MEMORY
from scatlab.engine.seen import rules_in
from scatlab.game.rules import Rules


@entry
def _measure(views: Array) -> tuple[int, int, bool, int, int]:
    """The number of rows, the most turns that any of them has had, whether they are drawing, the seat and the seats."""
    view = views[0]
    count = 0
    turns = 0
    for lane in range(LANES):
        count += view.acting[lane] != 0
        turns = max(turns, view.turn[lane] * (view.acting[lane] != 0))
    return count, turns, view.phase == DRAWING, view.seat, view.seats


@entry
def gather(views: Array, rows: Array, history: Array) -> None:
    view = views[0]
    throws = new_throws()
    parts.score_throws(view, throws)
    for place, lane in enumerate(lanes_in(view.acting)):
        row = rows[place]
        parts.fill_choices(row, view, lane, throws, view.phase == DRAWING)
        parts.fill_cards(row, view, lane)
        parts.fill_table(row, view, lane)
        parts.fill_lives(row, view, lane)
        parts.fill_pickups(row, view, lane)
        parts.fill_memory(row, view, lane)
        parts.fill_history(history[place], view, lane)
        for turn in range(view.turn[lane], history.shape[1]):
            for column in range(4):
                history[place, turn, column] = -1


@entry
def write_moves(views: Array, moves: Array) -> None:
    """Writes each row's move to its lane."""
    view = views[0]
    for place, lane in enumerate(lanes_in(view.acting)):
        view.move[lane] = moves[place] if 0 <= moves[place] < NO_ACTION else NO_ACTION


class _Column:
    """An attribute of a batch. It is made when it is first read, since most agents read only a few."""

    def __init__(self, *, by_seat: bool = False, flags: bool = False) -> None:
        self._by_seat = by_seat
        self._flags = flags

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, batch: "Batch", owner: type) -> Array:
        if batch is None:
            return self
        column = batch._rows[self._name]
        if self._by_seat:
            column = column[:, : batch._seats]
        # NumPy is quickest along its innermost axis, which should therefore be the long one.
        column = np.array(column, bool if self._flags else None, order="F")
        vars(batch)[self._name] = column
        return column


class Batch:
    """One decision of one seat at many tables, a row for each. A card is `rank * 4 + suit`; -1 is none.

    The answer is a column of `legal` for each row. When `drawing`, that is STOCK, TAKE, KNOCK or PAT. Otherwise it is
    the column of `cards` to throw.
    """

    STOCK, TAKE, KNOCK, PAT = range(4)

    cards = _Column()  # the three held, then the top discard (drawing) or the card drawn
    score = _Column()  # of the three held
    kept = _Column()  # the score left by throwing each of `cards`
    legal = _Column(flags=True)
    took = _Column()  # whether the card drawn is the top discard
    top = _Column()  # the top discard at the start of the turn
    upcard = _Column()
    turn = _Column()  # the seat's own turn in this hand, from 1
    players = _Column()
    dealer = _Column()
    knocker = _Column()
    next_seat = _Column()
    stock_size = _Column()
    lives = _Column(by_seat=True)  # the bus counts as one
    known = _Column(by_seat=True)  # cards taken from the discards and still held
    picked_suits = _Column(by_seat=True, flags=True)
    random = _Column()  # from 0 to 1, fixed by the seed
    memory = _Column()  # the seat's own numbers, which last for one game

    def __init__(self, views: Array) -> None:
        count, turns, drawing, seat, self._seats = _measure(views)
        self.drawing: bool = drawing
        self.seat: int = seat
        self.rules: Rules = rules_in(views[0])
        self.history: Array = np.empty((count, turns, 4), "i1")  # for each turn: seat, action, card taken, card thrown
        self._rows = np.zeros(count, ROW)
        gather(views, self._rows, self.history)

    def __len__(self) -> int:
        return len(self._rows)


def prepare_batches() -> None:
    """Compiles what fills a batch now, so that the first move does not wait for it."""
    views = new_record(VIEW)
    _measure(views)
    gather(views, np.zeros(0, ROW), np.zeros((0, 0, 4), "i1"))
    write_moves(views, np.zeros(0, "i8"))


def acting_lanes(views: Array) -> Array:
    """The lane of each row of the batch."""
    return np.flatnonzero(views[0]["acting"])


def batch_of_one(views: Array, lane: int) -> Batch:
    acting = views[0]["acting"]
    before = acting.copy()
    acting[:] = np.arange(LANES) == lane
    batch = Batch(views)
    acting[:] = before
    return batch


class BatchForm(Form):
    cost = 1e-5

    def policy(self, label: str) -> Policy:
        prepare_batches()
        return Policy(label, decide=partial(self._decide, label), watch=WATCH_HISTORY, recall=RECALL_MEMORY)

    def _decide(self, label: str, views: Array) -> None:
        batch = Batch(views)
        count = len(batch)
        try:
            moves = np.asarray(with_dice(partial(self.function, batch, **self.parameters), lambda: batch.random[0]))
            if "memory" in vars(batch):
                self.remembers_game = True
                views[0]["game_memory"][acting_lanes(views), batch.seat] = batch.memory
        except FAILURES as error:
            raise self._fault(label, views, error) from error
        if moves.shape != (count,) or moves.dtype.kind not in "iub":
            raise AgentFault(
                f"agent {label} must return one whole number for each of the {count} rows of the batch, "
                f"not an array of {moves.dtype} with shape {moves.shape}",
                int(acting_lanes(views)[0]),
            )
        write_moves(views, moves.astype("i8"))

    def _fault(self, label: str, views: Array, error: BaseException) -> AgentFault:
        """Looks for the table that is to blame, by showing the agent one row at a time."""
        problem = raised(f"agent {label}", error)
        lanes = acting_lanes(views).tolist()
        for lane in lanes:
            try:
                self.function(batch_of_one(views, lane), **self.parameters)
            except FAILURES as again:
                if type(again) is type(error):
                    return AgentFault(problem, lane)
        return AgentFault(problem, lanes[0], f"That is the first of {len(lanes)} rows. No row fails on its own.")
