"""The Hint as an agent of the engine: at full strength, or at a level that settles for near misses."""

import math
from typing import Any

import numpy as np

from scatlab.engine.dealing import mix
from scatlab.engine.intrinsics import record_at, stack_record, u64
from scatlab.engine.jit import address_of, inline, kernel
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import (
    DRAWING,
    KNOCK,
    LANES,
    PAT,
    STOCK,
    TAKE,
    THROWING,
    VIEW,
    WATCH_HISTORY,
    Array,
    Record,
    new_record,
)
from scatlab.engine.scoring import same_suit
from scatlab.hint.net.inputs import ACE
from scatlab.hint.net.intrinsics import i64
from scatlab.hint.net.last_turn import obvious_move
from scatlab.hint.net.layout import DRAW_STOCK, KEEP, KNOCK_NOW, MOVES, NETWORK, THOUGHT
from scatlab.hint.net.network import best_move, legal_moves, legal_throws, sound_moves, think
from scatlab.hint.net.outcomes import makes_31

# A level has one slack for two players and one for more. Without the first, it errs as models before format 3 did.
PLAYER = np.dtype([("network", NETWORK), ("slack", "f8"), ("heads_up_slack", "f8")])
# A near miss costs at most this many slacks. A throw must also keep a score within so many points of the best throw's.
MOST_SLACKS = 3
MOST_POINTS_MISSED = 3
# A person hardly ever knocks with less than the first, and is not tempted into a bad knock with less than the second.
LEAST_KNOCK = 16
LEAST_MISTAKEN_KNOCK = 19
_as_view = record_at(VIEW)
_as_player = record_at(PLAYER)
_new_thought = stack_record(THOUGHT)


@inline
def _odds(thought: Record, moves: int, move: int, best: int, slack: float) -> float:
    cost = float(thought.outputs[best] - thought.outputs[move]) / slack
    return math.exp(-cost) if moves >> move & 1 and cost <= MOST_SLACKS else 0.0


@kernel
def _choose(view: Record, lane: int, thought: Record, moves: int, slack: float, phase: int) -> int:
    """With slack, a move that costs `slack` stakes is chosen 1/e times as often as the best."""
    best = best_move(thought, moves)
    moves = sound_moves(thought, moves)
    if makes_31(thought, best):
        return best
    total = 0.0
    for move in range(MOVES):
        total += _odds(thought, moves, move, best, slack)
    roll = total * float(mix(view.noise[lane], 3 * view.turn[lane] + phase) >> u64(11)) / 2.0**53
    for move in range(MOVES):
        roll -= _odds(thought, moves, move, best, slack)
        if roll < 0:
            return move
    return best


@inline
def _sensible_throws(view: Record, lane: int, thought: Record, is_older: bool) -> int:
    """The legal throws, less those that nobody would prefer to the best: an ace, or one that breaks up a hand.

    A person may back the wrong suit, but does not keep the lower of two cards of one suit.
    """
    throws = legal_throws(view, lane)
    best = best_move(thought, throws)
    for throw in range(KEEP + 1):
        card = view.cards[thought.place[throw], lane]
        missed = i64(thought.points[best]) - i64(thought.points[throw])
        keeps_lower = not is_older and missed > 0 and same_suit(card, view.cards[thought.place[best], lane])
        if throw != best and (card >> 4 == ACE or missed > 2 * MOST_POINTS_MISSED or keeps_lower):
            throws &= ~(1 << throw)
    return throws


@inline
def _sensible_draws(view: Record, lane: int, thought: Record, is_older: bool) -> int:
    """The legal starts of a turn. Taking counts once, by its best throw, and by mistake only if it gains points."""
    moves = legal_moves(view, lane)
    least_knock = LEAST_KNOCK if best_move(thought, moves) == KNOCK_NOW else LEAST_MISTAKEN_KNOCK
    if not is_older and thought.points[KEEP] < 2 * least_knock:
        moves &= ~(1 << KNOCK_NOW)
    throw = best_move(thought, legal_throws(view, lane))
    takes = throw == best_move(thought, moves) or thought.points[throw] > thought.points[KEEP]
    return moves & (1 << DRAW_STOCK | 1 << KNOCK_NOW) | i64(view.may_pat[lane] != 0) << KEEP | i64(takes) << throw


@inline
def _level_move(view: Record, lane: int, thought: Record, player: Record) -> int:
    is_older = player.heads_up_slack == 0
    slack = player.slack if is_older or view.players[lane] > 2 else player.heads_up_slack
    if view.phase == DRAWING:
        moves = _sensible_draws(view, lane, thought, is_older)
    else:
        moves = _sensible_throws(view, lane, thought, is_older)
    return _choose(view, lane, thought, moves, slack, view.phase)


@inline
def write_move(view: Record, lane: int, thought: Record, move: int) -> None:
    """Gives an output as the engine's move. A seat that takes remembers its throw, which saves thinking twice."""
    if view.phase == THROWING:
        view.move[lane] = thought.place[move]
    elif move > KEEP:
        view.move[lane] = STOCK if move == DRAW_STOCK else KNOCK
        view.memory[lane] = 0
    elif move == KEEP and view.may_pat[lane]:
        view.move[lane] = PAT
        view.memory[lane] = 0
    else:
        view.move[lane] = TAKE
        view.memory[lane] = 1 + thought.place[move]


@inline
def recalls_throw(view: Record, lane: int) -> bool:
    recalls = bool(view.phase == THROWING and view.memory[lane] != 0)
    if recalls:
        view.move[lane] = view.memory[lane] - 1
    return recalls


def _play(view_pointer: Any, player_pointer: Any) -> None:
    view = _as_view(view_pointer)
    player = _as_player(player_pointer)
    thought = _new_thought()
    for lane in range(LANES):
        if not view.acting[lane] or recalls_throw(view, lane):
            continue
        if player.slack == 0 and player.network.specialised:
            obvious = obvious_move(view, lane)
            if obvious >= 0:
                view.move[lane] = obvious
                view.memory[lane] = 0
                continue
        think(view, lane, player.network, thought)
        if player.slack == 0:
            write_move(view, lane, thought, best_move(thought, legal_moves(view, lane)))
        else:
            write_move(view, lane, thought, _level_move(view, lane, thought, player))
            view.memory[lane] = 0


def new_player(network: Array, slack: float = 0.0, heads_up_slack: float = 0.0) -> Array:
    """An array of one PLAYER."""
    player = new_record(PLAYER)
    player["network"] = network
    player["slack"] = slack
    player["heads_up_slack"] = heads_up_slack
    return player


def hint_policy(name: str, player: Array) -> Policy:
    return Policy(name, address_of(_play), player, watch=WATCH_HISTORY, sweeps=16)
