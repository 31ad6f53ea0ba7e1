"""Chances of winning the game: between hands, from the lives and the order of play; within one, with the network."""

import math

from scatlab.engine.jit import inline, kernel
from scatlab.engine.layout import NOBODY, Record, rule_code
from scatlab.hint.net.intrinsics import i64
from scatlab.hint.net.layout import KEEP, KNOCK_SAFETY, MOVES, OUTLOOK
from scatlab.hint.net.network import best_move, legal_moves, makes_31, sound_moves

# Where a hand is safe or lost whatever is thrown, the true cost of a reckless throw is too small for the network, or
# for rollouts, to tell from nothing. Its price is then this many stakes for each point given up.
POINT_COST = 1 / 512
_TIE_BREAK = 1e-9
_OTHERS_PAY = rule_code("thirty_one", "others")
_KNOCKER_PAYS = rule_code("thirty_one", "knocker_pays")


@kernel
def chance_after(equity: Record, view: Record, lane: int, seat: int, others_lose: int) -> float:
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
            strength = equity.by_lives[players, lives] * equity.by_order[players, (met + players - 1) % players]
            own = strength if other == seat else own
            total = total + strength
            met = met + 1
    return own / total


@inline
def chance_and_stake(equity: Record, view: Record, lane: int) -> tuple[float, float]:
    """For the seat to move: its chance by the lives alone, and the stake, which is what one life is worth to it."""
    players = view.players[lane]
    lives = i64(view.lives[view.seat, lane])
    total = 0.0
    for seat in range(view.seats):
        total += equity.by_lives[players, view.lives[seat, lane]]
    own = equity.by_lives[players, lives]
    poorer = equity.by_lives[players, lives - 1]
    return own / total, own / total - poorer / (total - own + poorer)


@inline
def _costs_the_others_a_life(view: Record, lane: int) -> bool:
    """Whether that is exactly what a 31 would do now."""
    rule = view.rules.thirty_one
    return bool(rule == _OTHERS_PAY or (rule == _KNOCKER_PAYS and view.knocker[lane] == NOBODY))


@inline
def _points_given_up(thought: Record, move: int, best: int) -> float:
    """Against the best move, or if that keeps the hand, against the hand as it is. At least one."""
    kept = i64(thought.points[min(move, KEEP)])
    return max((i64(thought.points[min(best, KEEP)]) - kept) / 2, 1.0)


@inline
def value_moves(equity: Record, view: Record, lane: int, thought: Record, values: Record) -> float:
    """Fills in the chance after each move, and NaN if it is not legal. Returns the safety of a knock.

    The best move's chance is from 0 to 1. The others are not clipped at 0, so that they keep their order.
    """
    moves = legal_moves(view, lane)
    sound = sound_moves(thought, moves)
    best = best_move(thought, moves)
    chance, stake = chance_and_stake(equity, view, lane)
    has_31 = makes_31(thought, best)
    top = min(max(chance + stake * thought.outputs[OUTLOOK], 0.0), 1.0)
    if has_31 and _costs_the_others_a_life(view, lane):
        top = chance_after(equity, view, lane, view.seat, 1)
    for move in range(MOVES):
        cost = float(thought.outputs[best] - thought.outputs[move])
        if makes_31(thought, move):
            cost = 0.0
        elif has_31 or not sound >> move & 1:
            cost = max(cost, POINT_COST * _points_given_up(thought, move, best))
        value = top if move == best else top - stake * cost - _TIE_BREAK
        values[move] = value if moves >> move & 1 else math.nan
    return 1 / (1 + math.exp(-thought.outputs[KNOCK_SAFETY]))
