"""The samples that the network learns from: positions of whole games, with each close move played out once."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scatlab.engine.copies import Copies, add_copy, clear_copies
from scatlab.engine.dealing import mix
from scatlab.engine.intrinsics import stack_record, u64
from scatlab.engine.jit import entry, inline
from scatlab.engine.lanes import Lanes, Policy
from scatlab.engine.layout import (
    DRAWING,
    LANES,
    NOBODY,
    Array,
    Record,
    scalars,
)
from scatlab.engine.loop import DONE, KEEP_HANDS, NEEDS_MOVES
from scatlab.game.rules import Rules
from scatlab.hint.net.equity import chance_after, chance_and_stake, value_moves
from scatlab.hint.net.intrinsics import i64
from scatlab.hint.net.layout import DRAW_STOCK, INPUT_COUNT, KEEP, KNOCK_NOW, MOVES, THOUGHT
from scatlab.hint.net.network import best_move, legal_moves, think
from scatlab.hint.net.player import hint_policy, recalls_throw, write_move

SAMPLE = np.dtype(
    [
        ("inputs", "u1", (INPUT_COUNT,)),
        ("results", "f4", (MOVES,)),  # of the moves tried: the chance of winning gained over the hand, in stakes
        ("values", "f4", (MOVES,)),  # the chance of winning after each move, as the Hint gives it
        *scalars("chance stake safety", "f4"),
        ("game", "u4"),
        *scalars("tried best seat lives knock_safe self_play"),  # `tried` has a bit for each move
    ],
    align=True,
)
# A move is always tried if it seems to cost less than _CLOSE stakes, and the less often the worse it seems.
_CLOSE = 0.05
_RARELY = 0.1
_LATE_ROUND = 8  # later positions are sampled less, or a few endless hands would take all the time
_new_thought = stack_record(THOUGHT)


@inline
def _chance(key: int, counter: int) -> float:
    return float(mix(key, counter) >> u64(11)) / 2.0**53


@inline
def _moves_to_try(view: Record, lane: int, thought: Record, best: int, key: int, close: float) -> int:
    moves = legal_moves(view, lane)
    tried = 1 << best
    if view.phase == DRAWING and view.knocker[lane] != NOBODY and _chance(key, MOVES + 1) < _RARELY:
        moves |= 1 << KEEP  # so that a model has some idea of standing pat, should it meet that rule
    for move in range(MOVES):
        roll = _chance(key, move)
        if moves >> move & 1 and (roll < _RARELY or roll * (thought.outputs[best] - thought.outputs[move]) < close):
            tried |= 1 << move
    return tried


@inline
def _note(sample: Record, t: Record, lane: int, thought: Record, standing: Record, best: int, tried: int) -> None:
    view = t.seen
    for index in range(INPUT_COUNT):
        sample.inputs[index] = thought.inputs.flat[index]
    sample.chance, sample.stake = chance_and_stake(standing, view, lane)
    sample.safety = value_moves(standing, view, lane, thought, sample.values)
    sample.tried = tried
    sample.best = best
    sample.game = t.job[lane]
    sample.seat = view.seat
    sample.lives = view.lives[view.seat, lane]


@entry
def _branch(
    states: Array,
    twins: Array,
    players: Array,
    standings: Array,
    samples: Array,
    share: float,
    close: float,
) -> int:
    """Moves for the seat to move, and copies a share of its positions to the twin. Returns how many it sampled."""
    t = states[0]
    twin = twins[0]
    thought = _new_thought()
    view = t.seen
    count = 0
    clear_copies(t, twin)
    for lane in range(LANES):
        if not view.acting[lane] or recalls_throw(view, lane):
            continue
        think(view, lane, players[0].network, thought)
        best = best_move(thought, legal_moves(view, lane))
        write_move(view, lane, thought, best)
        key = mix(t.stock_key[lane], 1000 + 2 * i64(view.turn[lane]) + view.phase)
        lateness = max(1.0, view.round[lane] / _LATE_ROUND) ** 2
        if _chance(key, MOVES) * lateness >= share or twin.running + MOVES > LANES or count == len(samples):
            continue
        tried = _moves_to_try(view, lane, thought, best, key, close)
        if tried == 1 << best:
            continue
        _note(samples[count], t, lane, thought, standings[0], best, tried)
        count += 1
        for move in range(MOVES):
            if tried >> move & 1:
                skips_a_card = view.phase == DRAWING and move != DRAW_STOCK
                copy = add_copy(states, lane, twins, mix(key, MOVES + 2), skips_a_card)
                twin.seen.may_pat[copy] |= view.knocker[lane] != NOBODY
                write_move(twin.seen, copy, thought, move)
    return count


@entry
def _collect(states: Array, twins: Array, standings: Array, samples: Array) -> None:
    view = states[0].seen
    twin = twins[0]
    copy = 0
    for sample in samples:
        for move in range(MOVES):
            if sample.tried >> move & 1:
                chance = chance_after(standings[0], twin.seen, copy, i64(view.seat), 0)
                sample.results[move] = (chance - sample.chance) / max(sample.stake, 1e-12)
                if move == KNOCK_NOW:
                    sample.knock_safe = twin.seen.lives[view.seat, copy] == sample.lives
                copy += 1


class Sampled(NamedTuple):
    samples: Array  # SAMPLE
    hands: Array  # HAND_ROW, whose `job` is the samples' `game`
    winners: Array  # the winning seat of each game


def sample_games(
    rules: Rules,
    seats: Sequence[Policy | None],
    player: Array,
    standing: Array,
    seed: int,
    *,
    games: int,
    share: float,
    close: float = _CLOSE,
    stopped: Callable[[], bool] = bool,
) -> Sampled:
    """Plays whole games with `player` in the seats that are None, and rolls out a share of its positions.

    Raises CancelledError soon after `stopped()` turns true.
    """
    hint = hint_policy("hint", player)
    count = len(seats)
    seatings = np.array([(*range(count), dealer) for dealer in range(count)])
    tables = Lanes(rules, seed, keep=KEEP_HANDS)
    tables.seat([policy or replace(hint, address=0) for policy in seats], np.arange(games), seatings)
    twin = Copies(rules, [policy or hint for policy in seats])
    fresh = np.zeros(LANES // 2, SAMPLE)
    samples = [np.zeros(0, "u1")]
    hands = []
    while (status := tables.advance()) != DONE:
        if stopped():
            raise CancelledError
        if status != NEEDS_MOVES:
            hands.append(tables.take_rows()[0])
        elif policy := seats[tables.view["seat"]]:
            policy.ask(tables.views)
        elif sampled := _branch(tables.states, twin.states, player, standing, fresh, share, close):
            twin.finish_hands()
            _collect(tables.states, twin.states, standing, fresh[:sampled])
            samples.append(fresh[:sampled].view("u1").copy())
    joined = np.concatenate(samples).view(SAMPLE)
    joined["self_play"] = not any(seats)
    return Sampled(joined, np.concatenate([*hands, tables.take_rows()[0]]), tables.winners)
