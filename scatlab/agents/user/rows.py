"""One table's decision in plain numbers, copied out of the engine's view. Every form of agent is shown this.

A row is filled in parts, so that a compiled agent pays only for the parts that it reads.
"""

import numpy as np

from scatlab.engine.dealing import mix
from scatlab.engine.intrinsics import stack_record, u8, u64
from scatlab.engine.jit import inline
from scatlab.engine.layout import (
    DRAWING,
    DRAWN,
    GAME_MEMORY,
    NOBODY,
    SEATS,
    SHOWN,
    UNPACKED,
    Array,
    Record,
    per_lane,
    scalars,
)
from scatlab.engine.scoring import scores_after_swaps
from scatlab.engine.vectors import blocks

ROW = np.dtype(
    [
        *scalars("score random", "f8"),
        *scalars("top upcard dealer knocker players turn stock_size next_seat", "i8"),
        ("kept", "f8", (4,)),
        ("cards", "i8", (4,)),
        ("legal", "u1", (4,)),  # numba's records cannot hold an array of booleans
        ("took", "?"),
        ("lives", "i8", (SEATS,)),
        ("memory", "f8", (GAME_MEMORY,)),
        ("known", "i1", (SEATS, 3)),
        ("picked_suits", "u1", (SEATS, 4)),
    ],
    align=True,
)
_HALVES = np.arange(256) / 2  # a look-up is quicker than turning a byte into a float
new_throws = stack_record(np.dtype(per_lane("points", DRAWN)))


@inline
def score_throws(view: Record, throws: Record) -> None:
    """The half points left by throwing each of the three cards held, in all lanes at once."""
    trips = view.rules.trips
    points = throws.points
    for block in blocks():
        points[0][block], points[1][block], points[2][block] = scores_after_swaps(view.cards, block, trips)


@inline
def fill_choices(row: Record, view: Record, lane: int, throws: Record, drawing: bool) -> None:
    row.score = _HALVES[view.points[lane]]
    for place in range(DRAWN):
        row.kept[place] = _HALVES[throws.points[place, lane]]
    row.kept[DRAWN] = row.score
    row.legal[0] = True
    row.legal[1] = True
    row.legal[2] = view.may_knock[lane] if drawing else u8(1)
    row.legal[3] = view.may_pat[lane] if drawing else view.may_throw_drawn[lane]


@inline
def fill_cards(row: Record, view: Record, lane: int) -> None:
    for place in range(4):
        row.cards[place] = UNPACKED[view.cards[place, lane]]


@inline
def fill_table(row: Record, view: Record, lane: int) -> None:
    row.took = (view.phase != DRAWING) & (view.took[lane] != 0)
    row.top = UNPACKED[view.top[lane]]
    row.upcard = UNPACKED[view.upcard[lane]]
    row.stock_size = view.stock_size[lane]
    row.dealer = view.dealer[lane]
    row.players = view.players[lane]
    row.knocker = -1 if view.knocker[lane] == NOBODY else view.knocker[lane]
    row.turn = view.turn[lane] // view.players[lane] + 1
    row.random = (mix(view.noise[lane], 3 * view.turn[lane] + view.phase) >> u64(11)) / 2.0**53


@inline
def fill_lives(row: Record, view: Record, lane: int) -> None:
    # From the right, so that the nearest seat on the left is the last one to be noted.
    for distance in range(view.seats, 0, -1):
        seat = view.seat + distance
        seat -= view.seats if seat >= view.seats else 0
        row.lives[seat] = view.lives[seat, lane]
        row.next_seat = seat if view.lives[seat, lane] else row.next_seat


@inline
def fill_pickups(row: Record, view: Record, lane: int) -> None:
    for seat in range(view.seats):
        for place in range(3):
            row.known[seat, place] = UNPACKED[view.known[seat, place, lane]]
        for suit in range(4):
            row.picked_suits[seat, suit] = view.picked_suits[seat, lane] >> suit & 1


@inline
def fill_history(history: Array, view: Record, lane: int) -> None:
    for turn in range(view.turn[lane]):
        for column in range(4):
            seen = view.history[lane, turn, column]
            history[turn, column] = seen if column < SHOWN else UNPACKED[seen]


@inline
def fill_memory(row: Record, view: Record, lane: int) -> None:
    """A position that belongs to no game, as in a rollout, has an empty memory."""
    for place in range(GAME_MEMORY):
        row.memory[place] = view.game_memory[lane, view.seat, place] if view.whole_games else 0.0


@inline
def store_memory(row: Record, view: Record, lane: int) -> None:
    for place in range(GAME_MEMORY):
        view.game_memory[lane, view.seat, place] = row.memory[place]
