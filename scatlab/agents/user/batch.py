"""Batch agents, which decide for many tables in one call."""

from functools import partial

import numpy as np

from scatlab.agents.user import rows as parts
from scatlab.agents.user.forms import FAILURES, Form, raised
from scatlab.agents.user.rows import ROW, new_throws
from scatlab.agents.user.state import Watch
from scatlab.engine.faults import AgentFault
from scatlab.engine.jit import entry
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import DRAWING, GAME_MEMORY, LANES, NO_ACTION, VIEW, WATCH_HISTORY, Array, new_record
from scatlab.engine.past import RECALL_MEMORY
from scatlab.engine.seen import rules_in
from scatlab.game.rules import Rules


@entry
def _measure(views: Array) -> tuple[int, int]:
    """The number of rows, and the most turns that any of them has had."""
    view = views[0]
    count = 0
    turns = 0
    for lane in range(LANES):
        if view.acting[lane]:
            count += 1
            turns = max(turns, int(view.turn[lane]))
    return count, turns


@entry
def _gather(views: Array, rows: Array, history: Array) -> None:
    view = views[0]
    throws = new_throws()
    parts.score_throws(view, throws)
    count = 0
    for lane in range(LANES):
        if view.acting[lane]:
            row = rows[count]
            parts.fill_choices(row, view, lane, throws)
            parts.fill_cards(row, view, lane)
            parts.fill_table(row, view, lane)
            parts.fill_lives(row, view, lane)
            parts.fill_pickups(row, view, lane)
            parts.fill_memory(row, view, lane)
            parts.fill_history(history[count], view, lane)
            count += 1


@entry
def _scatter(views: Array, moves: Array, memory: Array) -> bool:
    """Writes each row's move and memory back to its lane. Returns whether any memory is in use."""
    remembers = False
    view = views[0]
    row = 0
    for lane in range(LANES):
        if view.acting[lane]:
            view.move[lane] = moves[row] if 0 <= moves[row] < NO_ACTION else NO_ACTION
            for place in range(GAME_MEMORY):
                view.game_memory[lane, view.seat, place] = memory[row, place]
                remembers |= memory[row, place] != 0
            row += 1
    return remembers


class Batch:
    """One decision of one seat at many tables, a row for each. A card is `rank * 4 + suit`; -1 is none.

    The answer is a column of `legal` for each row. When `drawing`, that is STOCK, TAKE, KNOCK or PAT. Otherwise it is
    the column of `cards` to throw.
    """

    STOCK, TAKE, KNOCK, PAT = range(4)

    def __init__(self, views: Array) -> None:
        view = views[0]
        count, turns = _measure(views)
        rows = np.zeros(count, ROW)
        history = np.full((count, turns, 4), -1, "i1")
        _gather(views, rows, history)
        seats = int(view["seats"])
        self.drawing = bool(view["phase"] == DRAWING)
        self.seat = int(view["seat"])
        self.rules: Rules = rules_in(view)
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
        self.memory: Array = rows["memory"]  # the seat's own numbers, which last for one game

    def __len__(self) -> int:
        return len(self.score)


def prepare_batches() -> None:
    """Compiles what fills a batch now, so that the first move does not wait for it."""
    views = new_record(VIEW)
    _measure(views)
    _gather(views, np.zeros(0, ROW), np.zeros((0, 0, 4), "i1"))
    _scatter(views, np.zeros(0, "i8"), np.zeros((0, GAME_MEMORY)))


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
        watch = Watch()
        decide = partial(self._decide, label, watch)
        return Policy(label, decide=decide, watch=WATCH_HISTORY, recall=RECALL_MEMORY, watcher=watch)

    def _decide(self, label: str, watch: Watch, views: Array) -> None:
        batch = Batch(views)
        count = len(batch)
        memory = np.empty((count, GAME_MEMORY))
        try:
            moves = np.asarray(watch.call(partial(self.function, batch, **self.parameters), batch.random[0]))
            memory[:] = batch.memory
        except FAILURES as error:
            raise self._fault(label, views, error) from error
        if moves.shape != (count,) or moves.dtype.kind not in "iub":
            raise AgentFault(
                f"agent {label} must return one whole number for each of the {count} rows of the batch, "
                f"not an array of {moves.dtype} with shape {moves.shape}",
                int(acting_lanes(views)[0]),
            )
        self.habits.remembers_game |= _scatter(views, moves.astype("i8"), memory)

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
