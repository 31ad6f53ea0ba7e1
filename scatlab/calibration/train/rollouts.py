"""The samples that the network learns from: positions of whole games, with each close move played out once.

A rollout can stop at the seat's next turn, and take the network's own chances of the outcomes from there. That leaves
out most of the luck, and much of the work.
"""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scatlab.agents.base import Agent, policies_of
from scatlab.calibration.train.targets import GUESSES, LUCKS, next_seat, note_draw_luck, note_hidden_hands, outcome_of
from scatlab.engine.dealing import mix
from scatlab.engine.intrinsics import stack_record, u64
from scatlab.engine.jit import entry, inline
from scatlab.engine.lanes import Lanes
from scatlab.engine.layout import DRAWING, DRAWN, LANES, NOBODY, THIRTY, VACANT, Array, Record, scalars
from scatlab.engine.loop import DONE, KEEP_HANDS, NEEDS_MOVES
from scatlab.game.rules import Rules
from scatlab.hint.net.equity import chance_after, chance_and_stake, price_outcomes
from scatlab.hint.net.inputs import INPUT_COUNT, THROWS
from scatlab.hint.net.intrinsics import i64
from scatlab.hint.net.layout import DRAW_STOCK, KEEP, KNOCK_NOW, LAST_TURN, MOVES, OUTCOMES, PARTS, THOUGHT
from scatlab.hint.net.network import best_move, legal_moves, think, value_moves
from scatlab.hint.net.older import mean_worth_of_a_draw
from scatlab.hint.net.outcomes import outcome_chances
from scatlab.hint.net.player import hint_policy, new_player, recalls_throw, write_move
from scatlab.search.copies import Copies, add_copy, clear_copies

SAMPLE = np.dtype(
    [
        ("inputs", "u1", (INPUT_COUNT,)),
        # What the rollouts found, for the moves tried: the chance of each outcome, and of winning the game.
        ("outcomes", "f4", (MOVES, OUTCOMES)),
        ("results", "f4", (MOVES,)),
        # What the Hint said.
        ("values", "f4", (MOVES,)),
        ("risks", "f4", (MOVES,)),
        ("prices", "f4", (OUTCOMES,)),
        ("taught", "f4", (MOVES,)),  # the teacher's values in stakes, or NaN
        ("truths", "f4", (GUESSES,)),  # about the hidden hands; see `targets`
        ("luck", "f4", (LUCKS,)),  # of the card that the rollout of a stock draw got; see `targets`
        *scalars("stake safety", "f4"),
        ("game", "u4"),
        ("lane", "u2"),
        ("points", "u1", (MOVES,)),  # the score that each move leaves; for a last draw, the one that its rollout got
        *scalars("tried best part seat players lives next_lives"),  # `tried` has a bit for each move
    ],
    align=True,
)
# The network's own view of a rollout that was cut short. The chance is NaN if the hand was played to its end.
_ESTIMATE = np.dtype([("chance", "f4"), ("outcomes", "f4", (OUTCOMES,))])
_SAMPLING = np.dtype([*scalars("share close exploring rare", "f8"), *scalars("parts guided_seat", "i8")])
# A move is always tried if it seems to cost less than _CLOSE stakes, and the less often the worse it seems.
_CLOSE = 0.05
_RARELY = 0.1
_LONG_HAND = 7  # in rounds
_HIGH_SCORE = 27
_LATE_ROUND = 12  # later positions are sampled less, or a few endless hands would take all the time
_WORTH_EXPLORING = 0.15  # a move that seems to cost more stakes than this is never played on purpose
_new_thought = stack_record(THOUGHT)


@inline
def _chance(key: int, counter: int) -> float:
    return float(mix(key, counter) >> u64(11)) / 2.0**53


@inline
def _moves_to_try(view: Record, lane: int, thought: Record, best: int, key: int, close: float) -> int:
    moves = legal_moves(view, lane)
    tried = 1 << best
    if thought.points[KEEP] >= 2 * _HIGH_SCORE or _chance(key, MOVES + 5) < 2 * _RARELY:
        tried |= moves & 1 << KNOCK_NOW  # its rollout is short, and its risk is what people ask about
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

    A rollout that stops early trusts the network's chances after a move that it would not have made. Unless games go
    there too, those are never corrected.
    """
    other = int(_chance(key, MOVES + 3) * KNOCK_NOW)
    is_close = (
        legal_moves(view, lane) >> other & 1 and thought.outputs[best] - thought.outputs[other] < _WORTH_EXPLORING
    )
    return other if is_close and _chance(key, MOVES + 4) < exploring else best


@inline
def _emphasis(view: Record, lane: int, thought: Record, rare: float) -> float:
    """How many times as often as usual the position is sampled. High scores and long hands are `rare` times."""
    inputs = thought.inputs
    emphasis = rare if view.round[lane] >= _LONG_HAND else 1.0
    for throw in range(THROWS):
        if thought.points[throw] >= THIRTY and not inputs.three_suited[throw]:
            emphasis = rare**3  # three of a kind
        elif thought.points[throw] >= 2 * _HIGH_SCORE and thought.part != LAST_TURN:
            emphasis = max(emphasis, rare)
    return float(emphasis / max(1.0, view.round[lane] / _LATE_ROUND) ** 2)


@inline
def _note(sample: Record, state: Record, lane: int, network: Record, thought: Record) -> None:
    view = state.seen
    for index in range(INPUT_COUNT):
        sample.inputs[index] = thought.inputs.flat[index]
    sample.stake = max(chance_and_stake(network.equity, view, lane)[1], 1e-12)
    sample.safety = value_moves(view, lane, network, thought)
    if not network.has_outcomes:
        price_outcomes(network.equity, view, lane, thought)
    for outcome in range(OUTCOMES):
        sample.prices[outcome] = thought.prices[outcome]
    for move in range(MOVES):
        sample.values[move] = thought.values[move]
        sample.risks[move] = thought.risks[move]
        sample.points[move] = thought.points[min(move, KEEP)]
        sample.taught[move] = math.nan
    note_hidden_hands(state, lane, thought, sample.truths)
    sample.part = thought.part
    sample.lane = lane
    sample.game = state.job[lane]
    sample.seat = view.seat
    sample.players = view.players[lane]
    sample.lives = view.lives[view.seat, lane]
    sample.next_lives = view.lives[next_seat(view, lane), lane]


@entry
def _branch(states: Array, twins: Array, networks: Array, settings: Array, samples: Array) -> int:
    """Moves for the seat to move, and copies a share of its positions to the twin. Returns how many it sampled."""
    state = states[0]
    twin = twins[0]
    sampling = settings[0]
    thought = _new_thought()
    view = state.seen
    is_guided = view.seat == sampling.guided_seat
    count = 0
    clear_copies(state, twin)
    for lane in range(LANES):
        if not view.acting[lane] or (not is_guided and recalls_throw(view, lane)):
            continue
        think(view, lane, networks[0], thought)
        best = best_move(thought, legal_moves(view, lane))
        key = mix(state.stock_key[lane], 1000 + 2 * i64(view.turn[lane]) + view.phase)
        if not is_guided:
            write_move(view, lane, thought, _move_to_play(view, lane, thought, best, key, sampling.exploring))
        if _chance(key, MOVES) >= sampling.share * _emphasis(view, lane, thought, sampling.rare):
            continue
        if twin.running + MOVES > LANES or count == len(samples) or not sampling.parts >> thought.part & 1:
            continue
        tried = _moves_to_try(view, lane, thought, best, key, sampling.close)
        if tried == 1 << best:
            continue
        _note(samples[count], state, lane, networks[0], thought)
        samples[count].best = best
        samples[count].tried = tried
        count += 1
        for move in range(MOVES):
            if tried >> move & 1:
                skips_a_card = view.phase == DRAWING and move != DRAW_STOCK
                copy = add_copy(states, lane, twins, mix(key, MOVES + 2), skips_a_card)
                twin.seen.may_pat[copy] |= view.knocker[lane] != NOBODY
                write_move(twin.seen, copy, thought, move)
    return count


@entry
def _cut_short(twins: Array, networks: Array, estimates: Array) -> None:
    """Ends the rollouts in which the seat is to move, and notes what the network expects in each.

    A seat that waits on a high score heads-up plays on. Such a wait can last so long that the network's hopes of it
    would feed on each other, and hardly ever be corrected by the end of a hand.
    """
    twin = twins[0]
    view = twin.seen
    thought = _new_thought()
    for lane in range(LANES):
        is_waiting = view.players[lane] == 2 and view.knocker[lane] == NOBODY and view.points[lane] >= 2 * _HIGH_SCORE
        if view.acting[lane] and not is_waiting:
            think(view, lane, networks[0], thought)
            best = best_move(thought, legal_moves(view, lane))
            estimates[lane].chance = thought.values[best]
            outcome_chances(thought, best, estimates[lane].outcomes)
            view.acting[lane] = 0
            view.knocker[lane] = NOBODY
            twin.status[lane] = VACANT
            twin.running -= 1


def _roll_out(twin: Copies, network: Array, turns: float, estimates: Array) -> Array:
    """The seat that is to move plays at most `turns` more turns. Returns the card that each copy drew first."""
    seat = twin.view["seat"]
    address = twin.state["agent"][seat]
    estimates["chance"] = np.nan
    drawn = None
    twin.state["agent"][seat] = 0  # so that the loop returns here before each of its moves
    while (status := twin.advance()) != DONE:
        if status != NEEDS_MOVES:
            continue
        if drawn is None:
            drawn = twin.view["cards"][DRAWN].copy()
        if twin.view["seat"] == seat and twin.view["phase"] == DRAWING:
            turns -= 1
            if turns < 0:
                _cut_short(twin.states, network, estimates)
        twin.ask()
    twin.state["agent"][seat] = address
    return np.zeros(LANES, "u1") if drawn is None else drawn


@entry
def _collect(states: Array, twins: Array, networks: Array, estimates: Array, drawn: Array, samples: Array) -> None:
    view = states[0].seen
    twin = twins[0]
    copy = 0
    for sample in samples:
        for index in range(LUCKS):
            sample.luck[index] = 0
        for move in range(MOVES):
            if not sample.tried >> move & 1:
                continue
            estimate = estimates[copy]
            if math.isnan(estimate.chance):
                estimate.chance = chance_after(networks[0].equity, twin.seen, copy, i64(view.seat), i64(0))
                found = outcome_of(view, i64(sample.lane), twin.seen, copy)
                for outcome in range(OUTCOMES):
                    estimate.outcomes[outcome] = outcome == found
            sample.results[move] = estimate.chance
            for outcome in range(OUTCOMES):
                sample.outcomes[move, outcome] = estimate.outcomes[outcome]
            if move == DRAW_STOCK and sample.part == LAST_TURN:
                sample.points[move] = twin.points[view.seat, copy]
            elif move == DRAW_STOCK:
                note_draw_luck(states[0], sample.lane, drawn[copy], sample.luck)
            copy += 1


@entry
def _ask_teacher(states: Array, teachers: Array, samples: Array) -> None:
    """The teacher is an older network. It values a last draw by the score that the rollout got."""
    view = states[0].seen
    thought = _new_thought()
    for sample in samples:
        lane = i64(sample.lane)
        think(view, lane, teachers[0], thought)
        moves = legal_moves(view, lane)
        if thought.part == LAST_TURN:
            moves &= i64(sample.tried) | ~(1 << DRAW_STOCK)
            luck = thought.worth[sample.points[DRAW_STOCK]] - mean_worth_of_a_draw(view, thought)
            thought.outputs[DRAW_STOCK] += luck
        for move in range(MOVES):
            if moves >> move & 1 and thought.part == sample.part:
                sample.taught[move] = thought.outputs[move]


class Sampling(NamedTuple):
    """Which positions are sampled, and how they are played out."""

    share: float
    close: float = _CLOSE
    exploring: float = 0.0
    rare: float = 1.0  # see `_emphasis`
    parts: Sequence[str] = PARTS
    turns: float = math.inf  # how many more of the seat's turns a rollout plays, after the move that it tries
    guide: Agent | None = None  # it plays the first seat's games, so that the positions are those that it reaches
    teacher: Array | None = None

    def record(self) -> Array:
        parts = sum(1 << PARTS.index(part) for part in self.parts)
        guided_seat = 0 if self.guide else NOBODY
        return np.array([(self.share, self.close, self.exploring, self.rare, parts, guided_seat)], _SAMPLING)


class Sampled(NamedTuple):
    samples: Array  # SAMPLE
    hands: Array  # HAND_ROW, whose `job` is the samples' `game`
    winners: Array  # the winning seat of each game


def sample_games(
    rules: Rules,
    agents: Sequence[Agent | None],
    network: Array,
    sampling: Sampling,
    *,
    games: int,
    seed: int,
    stopped: Callable[[], bool] = bool,
) -> Sampled:
    """Plays whole games with the network in the seats that are None, and rolls out a share of its positions.

    Raises CancelledError soon after `stopped()` turns true.
    """
    hint = hint_policy("hint", new_player(network))
    others = iter(policies_of(agent for agent in agents if agent))
    seats = [next(others) if agent else None for agent in agents]
    guide = sampling.guide.policy() if sampling.guide else None
    count = len(seats)
    seatings = np.array([(*range(count), dealer) for dealer in range(count)])
    tables = Lanes(rules, seed, keep=KEEP_HANDS)
    tables.seat([policy or replace(hint, address=0) for policy in seats], np.arange(games), seatings)
    twin = Copies(rules, [policy or hint for policy in seats])
    settings = sampling.record()
    estimates = np.zeros(LANES, _ESTIMATE)
    fresh = np.zeros(LANES // 2, SAMPLE)
    samples = [np.zeros(0, "u1")]
    hands = []
    while (status := tables.advance()) != DONE:
        if stopped():
            raise CancelledError
        if status != NEEDS_MOVES:
            hands.append(tables.take_rows()[0])
            continue
        seat = tables.view["seat"]
        if seats[seat]:
            tables.ask()
            continue
        if sampled := _branch(tables.states, twin.states, network, settings, fresh):
            drawn = _roll_out(twin, network, sampling.turns, estimates)
            _collect(tables.states, twin.states, network, estimates, drawn, fresh[:sampled])
            if sampling.teacher is not None:
                _ask_teacher(tables.states, sampling.teacher, fresh[:sampled])
            samples.append(fresh[:sampled].view("u1").copy())
        if guide and seat == 0:
            guide.ask(tables.views)
    joined = np.concatenate(samples).view(SAMPLE)
    return Sampled(joined, np.concatenate([*hands, tables.take_rows()[0]]), tables.winners)
