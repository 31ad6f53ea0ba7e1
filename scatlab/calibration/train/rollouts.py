"""The samples that the network learns from: positions of whole games, with each close move played out once.

A rollout can stop at the seat's next turn, and take the network's own outlook there for the rest of the hand. That
leaves out most of the luck, and much of the work.
"""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scatlab.calibration.train.draw_luck import LUCKS, note_draw_luck
from scatlab.calibration.train.targets import GUESSES, note_hidden_hands
from scatlab.engine.dealing import mix
from scatlab.engine.intrinsics import stack_record, u64
from scatlab.engine.jit import entry, inline
from scatlab.engine.lanes import Lanes, Policy
from scatlab.engine.layout import (
    DRAWING,
    DRAWN,
    LANES,
    NOBODY,
    VACANT,
    Array,
    Record,
    scalars,
)
from scatlab.engine.loop import DONE, KEEP_HANDS, NEEDS_MOVES
from scatlab.game.rules import Rules
from scatlab.hint.net.equity import chance_after, chance_and_stake, value_moves
from scatlab.hint.net.inputs import INPUT_COUNT
from scatlab.hint.net.intrinsics import i64
from scatlab.hint.net.layout import DRAW_STOCK, KEEP, KNOCK_NOW, MOVES, OUTLOOK, PARTS, THOUGHT
from scatlab.hint.net.network import best_move, legal_moves, think
from scatlab.hint.net.player import hint_policy, recalls_throw, write_move
from scatlab.search.copies import Copies, add_copy, clear_copies

SAMPLE = np.dtype(
    [
        ("inputs", "u1", (INPUT_COUNT,)),
        ("results", "f4", (MOVES,)),  # of the moves tried: the chance of winning gained over the hand, in stakes
        ("values", "f4", (MOVES,)),  # the chance of winning after each move, as the Hint gives it
        ("truths", "f4", (GUESSES,)),  # about the hidden hands; see `targets`
        ("luck", "f4", (LUCKS,)),  # of the card that the rollout of a stock draw got; see `draw_luck`
        *scalars("chance stake safety", "f4"),
        ("game", "u4"),
        ("final_points", "u1", (MOVES,)),  # of the moves tried: the seat's score at the end of the hand
        *scalars("tried best part lane seat lives knock_safe"),  # `tried` has a bit for each move
        ("outlook", "u1"),  # the output that gives the outlook against these opponents
    ],
    align=True,
)
# A move is always tried if it seems to cost less than _CLOSE stakes, and the less often the worse it seems.
_CLOSE = 0.05
_RARELY = 0.1
_LATE_ROUND = 8  # later positions are sampled less, or a few endless hands would take all the time
_WORTH_EXPLORING = 0.15  # a move that seems to cost more stakes than this is never played on purpose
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
def _move_to_play(view: Record, lane: int, thought: Record, best: int, key: int, exploring: float) -> int:
    """With the chance `exploring`, a move at random if it is a close one.

    A rollout that stops early trusts the network's outlook after a move that it would not have made. Unless games go
    there too, that outlook is never corrected.
    """
    other = int(_chance(key, MOVES + 3) * KNOCK_NOW)
    is_close = (
        legal_moves(view, lane) >> other & 1 and thought.outputs[best] - thought.outputs[other] < _WORTH_EXPLORING
    )
    return other if is_close and _chance(key, MOVES + 4) < exploring else best


@inline
def _note(sample: Record, state: Record, lane: int, thought: Record, equity: Record, best: int, tried: int) -> None:
    view = state.seen
    for index in range(INPUT_COUNT):
        sample.inputs[index] = thought.inputs.flat[index]
    sample.chance, sample.stake = chance_and_stake(equity, view, lane)
    sample.safety = value_moves(equity, view, lane, thought, sample.values)
    note_hidden_hands(state, lane, thought, sample.truths)
    sample.part = thought.part
    sample.tried = tried
    sample.best = best
    sample.lane = lane
    sample.game = state.job[lane]
    sample.seat = view.seat
    sample.lives = view.lives[view.seat, lane]


@entry
def _branch(
    states: Array,
    twins: Array,
    players: Array,
    equities: Array,
    samples: Array,
    share: float,
    close: float,
    exploring: float,
    parts: int,
) -> int:
    """Moves for the seat to move, and copies a share of its positions to the twin. Returns how many it sampled.

    `parts` has a bit for each part of the network whose positions are wanted.
    """
    state = states[0]
    twin = twins[0]
    thought = _new_thought()
    view = state.seen
    count = 0
    clear_copies(state, twin)
    for lane in range(LANES):
        if not view.acting[lane] or recalls_throw(view, lane):
            continue
        think(view, lane, players[0].network, thought)
        best = best_move(thought, legal_moves(view, lane))
        key = mix(state.stock_key[lane], 1000 + 2 * i64(view.turn[lane]) + view.phase)
        write_move(view, lane, thought, _move_to_play(view, lane, thought, best, key, exploring))
        lateness = max(1.0, view.round[lane] / _LATE_ROUND) ** 2
        if _chance(key, MOVES) * lateness >= share or twin.running + MOVES > LANES or count == len(samples):
            continue
        if not parts >> thought.part & 1:
            continue
        tried = _moves_to_try(view, lane, thought, best, key, close)
        if tried == 1 << best:
            continue
        _note(samples[count], state, lane, thought, equities[0], best, tried)
        count += 1
        for move in range(MOVES):
            if tried >> move & 1:
                skips_a_card = view.phase == DRAWING and move != DRAW_STOCK
                copy = add_copy(states, lane, twins, mix(key, MOVES + 2), skips_a_card)
                twin.seen.may_pat[copy] |= view.knocker[lane] != NOBODY
                write_move(twin.seen, copy, thought, move)
    return count


@entry
def _cut_short(twins: Array, players: Array, outlook: int, estimates: Array) -> None:
    """Ends the rollouts in which the seat is to move, and notes the network's outlook in each."""
    twin = twins[0]
    view = twin.seen
    thought = _new_thought()
    for lane in range(LANES):
        if view.acting[lane]:
            think(view, lane, players[0].network, thought)
            estimates[lane] = thought.outputs[outlook]
            view.acting[lane] = 0
            view.knocker[lane] = NOBODY
            twin.status[lane] = VACANT
            twin.running -= 1


def _roll_out(twin: Copies, player: Array, outlook: int, turns: float) -> tuple[Array, Array]:
    """The seat that is to move plays at most `turns` more turns.

    Returns the estimates, which are NaN where a hand ended, and the card that each copy drew first.
    """
    seat = twin.view["seat"]
    address = twin.state["agent"][seat]
    estimates = np.full(LANES, np.nan)
    drawn = None
    twin.state["agent"][seat] = 0  # so that the loop returns here before each of its moves
    while (status := twin.advance()) != DONE:
        if status != NEEDS_MOVES:
            continue
        if drawn is None:
            drawn = twin.view["cards"][DRAWN].copy()
        if twin.view["seat"] == seat and twin.view["phase"] == DRAWING:
            turns -= 1
        if twin.view["seat"] == seat and turns < 0:
            _cut_short(twin.states, player, outlook, estimates)
        else:
            twin.ask()
    twin.state["agent"][seat] = address
    return estimates, np.zeros(LANES, "u1") if drawn is None else drawn


@entry
def _collect(states: Array, twins: Array, equities: Array, estimates: Array, drawn: Array, samples: Array) -> None:
    view = states[0].seen
    twin = twins[0]
    copy = 0
    for sample in samples:
        for index in range(LUCKS):
            sample.luck[index] = 0
        for move in range(MOVES):
            if sample.tried >> move & 1:
                chance = chance_after(equities[0], twin.seen, copy, i64(view.seat), 0)
                gained = (chance - sample.chance) / max(sample.stake, 1e-12)
                sample.results[move] = gained if math.isnan(estimates[copy]) else estimates[copy]
                sample.final_points[move] = twin.points[view.seat, copy]
                if move == DRAW_STOCK:
                    note_draw_luck(states[0], sample.lane, drawn[copy], sample.luck)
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
    equity: Array,
    seed: int,
    *,
    games: int,
    share: float,
    close: float = _CLOSE,
    exploring: float = 0.0,
    parts: Sequence[str] = PARTS,
    turns: float = math.inf,
    outlook: int = OUTLOOK,
    stopped: Callable[[], bool] = bool,
) -> Sampled:
    """Plays whole games with `player` in the seats that are None, and rolls out a share of its positions.

    After the move that it tries, a rollout plays at most `turns` more of the seat's turns, and then takes the output
    `outlook` as its result. Raises CancelledError soon after `stopped()` turns true.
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
    wanted = sum(1 << PARTS.index(part) for part in parts)
    while (status := tables.advance()) != DONE:
        if stopped():
            raise CancelledError
        if status != NEEDS_MOVES:
            hands.append(tables.take_rows()[0])
        elif seats[tables.view["seat"]]:
            tables.ask()
        elif sampled := _branch(tables.states, twin.states, player, equity, fresh, share, close, exploring, wanted):
            estimates, drawn = _roll_out(twin, player, outlook, turns)
            _collect(tables.states, twin.states, equity, estimates, drawn, fresh[:sampled])
            samples.append(fresh[:sampled].view("u1").copy())
    joined = np.concatenate(samples).view(SAMPLE)
    joined["outlook"] = outlook
    return Sampled(joined, np.concatenate([*hands, tables.take_rows()[0]]), tables.winners)
