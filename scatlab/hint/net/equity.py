"""Chances of winning the game: between hands, from the lives and the order of play; within one, with the network."""

import math

from scatlab.engine.jit import inline, kernel
from scatlab.engine.layout import Record
from scatlab.hint.net.intrinsics import i64
from scatlab.hint.net.layout import KNOCK_SAFETY, MOVES, OUTLOOK
from scatlab.hint.net.network import best_move, legal_moves, makes_31

_TIE_BREAK = 1e-9


@kernel
def chance_after(standing: Record, view: Record, lane: int, seat: int, others_lose: int) -> float:
    """The chance once the lane's hand is over, with its lives as they are, less `others_lose` for every other seat."""
    seats = i64(view.seats)
    players = 0
    for other in range(seats):
        players += view.lives[other, lane] > others_lose * (other != seat)
    own = 0.0
    total = 0.0
    met = 0
    for step in range(1, seats + 1):
        other = (view.dealer[lane] + step) % seats
        lives = view.lives[other, lane] - others_lose * (other != seat)
        if lives > 0:
            # The first seat met deals the next hand, and so plays last.
            strength = standing.by_lives[players, lives] * standing.by_order[players, (met + players - 1) % players]
            own = strength if other == seat else own
            total = total + strength
            met = met + 1
    return own / total


@inline
def chance_and_stake(standing: Record, view: Record, lane: int) -> tuple[float, float]:
    """For the seat to move: its chance by the lives alone, and the stake, which is what one life is worth to it."""
    players = view.players[lane]
    lives = i64(view.lives[view.seat, lane])
    total = 0.0
    for seat in range(view.seats):
        total += standing.by_lives[players, view.lives[seat, lane]]
    own = standing.by_lives[players, lives]
    poorer = standing.by_lives[players, lives - 1]
    return own / total, own / total - poorer / (total - own + poorer)


@inline
def value_moves(standing: Record, view: Record, lane: int, thought: Record, values: Record) -> float:
    """Fills in the chance after each move, unclipped, and NaN if it is not legal. Returns the safety of a knock."""
    moves = legal_moves(view, lane)
    best = best_move(thought, moves)
    chance, stake = chance_and_stake(standing, view, lane)
    # What a 31 leads to is known exactly.
    certain = makes_31(thought, best)
    top = chance_after(standing, view, lane, view.seat, 1) if certain else chance + stake * thought.outputs[OUTLOOK]
    for move in range(MOVES):
        cost = 0.0 if makes_31(thought, move) else stake * (float(thought.outputs[best]) - thought.outputs[move])
        value = top if move == best else top - max(cost, 0.0) - _TIE_BREAK
        values[move] = value if moves >> move & 1 else math.nan
    return 1 / (1 + math.exp(-thought.outputs[KNOCK_SAFETY]))
