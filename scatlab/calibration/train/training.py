"""Policy iteration: worker threads roll out positions with the latest network, while this one learns from them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scatlab.calibration.request import Request
from scatlab.calibration.train.equity_fit import EquityFit
from scatlab.calibration.train.growing import grown, heads_up_from_general
from scatlab.calibration.train.learner import SMALLEST_BATCH, Learner
from scatlab.calibration.train.opponents import LineUp, Opponents
from scatlab.calibration.train.rollouts import SAMPLE, Sampled, Sampling, sample_games
from scatlab.engine.layout import Array, new_record
from scatlab.game.rules import Rules
from scatlab.hint.net.inputs import INPUT_OFFSETS, THROWS
from scatlab.hint.net.layout import GENERAL, HEADS_UP, NETWORK, PARTS
from scatlab.hint.net.model import Model
from scatlab.threads import IsStopped, thread_map
from scatlab.values import MAX_SEED

# Rollouts play the whole hand until the network has learnt the outcomes against these opponents. After that, they
# stop at the seat's next turn.
_WHOLE_HAND_POSITIONS = 400_000
_LONGER_ROLLOUTS = 0.1  # this share of them plays one more turn before it stops
_EXPLORING = 0.15  # see `rollouts`
_RARE = 2.0
_KEEPS_TRIPS = INPUT_OFFSETS["keeps_trips"] + np.arange(THROWS)
_SAMPLED = 0.4  # the share of positions, at a table with one learner
_POSITIONS_BETWEEN_SELVES = 20_000_000  # so often, the network joins the league of its opponents
# Games fill the lanes better in long jobs, which only a long run can afford to wait for.
_POSITIONS_BEFORE_LONG_JOBS = 500_000
_MOST_GAMES = 256
_LONG_JOB = 2
# A beginner's hands can go on for ever, so its first games are cut short and studied harder.
_BEGINNER_POSITIONS = 150_000
_BEGINNER_TURN_LIMIT = 40
_BEGINNER_REUSE = 4  # how often each of its samples is learnt from; later ones are used once


class _Job(NamedTuple):
    """A batch of games at one table."""

    rules: Rules
    line_up: LineUp
    network: Array
    sampling: Sampling
    seed: int
    is_long: bool

    def is_thread_safe(self) -> bool:
        return all(agent is None or agent.thread_safe for agent in self.line_up.seats)

    def _games(self) -> int:
        """A game's length grows with its lives and the square of its seats, so long ones are fewer."""
        seats = len(self.line_up.seats)
        games = min(_MOST_GAMES, _MOST_GAMES * 80 // (self.rules.total_lives * seats**2))
        games *= _LONG_JOB if self.is_long else 1
        return max(games if self.is_thread_safe() else games // 8, seats)

    def play(self, is_stopped: IsStopped) -> tuple["_Job", Sampled]:
        seats = self.line_up.seats
        return self, sample_games(
            self.rules, seats, self.network, self.sampling, games=self._games(), seed=self.seed, stopped=is_stopped
        )


class Trainer:
    """Close it to stop its threads. The same seed, threads and calls give the same network."""

    def __init__(self, start: Model, request: Request, *, seed: int, positions: int = 0, origin: Model | None) -> None:
        """A calibration that was stopped goes on from `start`, which has learnt from `positions` since its `origin`.

        An origin that gives no outcomes is the teacher: the new network keeps its ranking of moves, unless the rollouts
        are clearly against it.
        """
        self._random = np.random.default_rng([seed, positions])
        network = grown(start.network, self._new_seed())
        has_new_outputs = not start.weights.has_outcomes
        self._learners = [
            Learner(name, network[name], self._new_seed(), request.threads, has_new_outputs) for name in PARTS
        ]
        self._fit = EquityFit(start.equity, against_a_field=bool(request.field))
        self._teacher = origin.network if origin and not origin.weights.has_outcomes else None
        self._request = request
        self._opponents = Opponents(request, origin.network if origin else None, self._random)
        self._earlier_positions = positions
        self._batches = thread_map(_Job.play, self._jobs(), request.threads, _Job.is_thread_safe)

    def close(self) -> None:
        self._batches.close()

    @property
    def positions(self) -> int:
        return self._earlier_positions + self._new_positions

    @property
    def _new_positions(self) -> int:
        return sum(learner.positions for learner in self._learners)

    def network(self) -> Array:
        network = new_record(NETWORK)
        network["specialised"] = network["has_outcomes"] = True
        network["equity"] = self._fit.equity()
        for name, learner in zip(PARTS, self._learners, strict=True):
            learner.write_average(network[name])
        return network

    def _new_seed(self) -> int:
        return int(self._random.integers(MAX_SEED))

    @property
    def _is_beginner(self) -> bool:
        return self._request.from_scratch and self.positions < _BEGINNER_POSITIONS

    def _turns_to_roll_out(self) -> float:
        if self.positions < _WHOLE_HAND_POSITIONS:
            return math.inf
        return int(self._random.random() < _LONGER_ROLLOUTS)

    def _jobs(self) -> Iterator[_Job]:
        while True:
            network = self.network()
            line_up = self._opponents.line_up(network)
            rules = self._request.rules
            if line_up.other_bus:
                rules = replace(rules, bus=not rules.bus)
            if self._is_beginner:
                rules = replace(rules, turn_limit=min(rules.turn_limit, _BEGINNER_TURN_LIMIT))
            sampling = Sampling(
                # A table should not count for more because the learner has several seats at it.
                share=_SAMPLED / line_up.seats.count(None),
                exploring=_EXPLORING,
                rare=1.0 if self._request.field else _RARE,
                parts=self._request.parts,
                turns=self._turns_to_roll_out(),
                guide=line_up.guide,
                teacher=self._teacher,
            )
            is_long = self.positions >= _POSITIONS_BEFORE_LONG_JOBS
            yield _Job(rules, line_up, network, sampling, self._new_seed(), is_long)

    def warm_up(self) -> None:
        """Compiles what training needs, so that a budget of time leaves that out."""
        network = self.network()
        rules = Rules(turn_limit=_BEGINNER_TURN_LIMIT)
        sampling = Sampling(share=1, turns=0, teacher=self._teacher)
        samples = sample_games(rules, [None] * 2, network, sampling, games=2, seed=0).samples
        for name in PARTS:
            Learner(name, network[name], 0).learn(_rows(samples)[:1], rate=0.0, reuse=2 * SMALLEST_BATCH)

    def step(self, progress: float) -> None:
        """Learns from one more batch of games. The learning rate falls as `progress` goes from 0 to 1."""
        job, (samples, hands, winners) = next(self._batches)
        if not len(samples):
            return
        # Older networks are at their worst with three of a kind heads-up, so only the rollouts teach that.
        samples["taught"][samples["inputs"][:, _KEEPS_TRIPS].any(axis=1)] = np.nan
        if job.line_up.fits_table and not self._is_beginner:
            self._fit.add(hands, winners)
        rate = self._request.learning_rate * (1.02 - min(progress, 1.0))
        if not self._is_beginner:
            # Gently, until it has seen all kinds of table.
            rate *= min(1.0, (self._new_positions + len(samples)) / _BEGINNER_POSITIONS)
        was_beginner = self._is_beginner
        is_young = self._request.from_scratch and self.positions < _WHOLE_HAND_POSITIONS
        reuse = _BEGINNER_REUSE if is_young else 1
        selves_before = self._new_positions // _POSITIONS_BETWEEN_SELVES
        for part, learner in enumerate(self._learners):
            learner.learn(_rows(samples)[samples["part"] == part], rate, reuse)
        if self._new_positions // _POSITIONS_BETWEEN_SELVES > selves_before:
            self._opponents.add_to_league(self.network())
        if was_beginner and not self._is_beginner:
            self._catch_up_heads_up()

    def _catch_up_heads_up(self) -> None:
        """A beginner at a big table seldom lasts until it is heads-up, so that part starts again as the general one."""
        if self._learners[HEADS_UP].positions < self._learners[GENERAL].positions / 4:
            part = heads_up_from_general(self.network(), self._new_seed())
            self._earlier_positions += self._learners[HEADS_UP].positions
            self._learners[HEADS_UP] = Learner(PARTS[HEADS_UP], part, self._new_seed(), self._request.threads)


def _rows(samples: Array) -> Array:
    return samples.view("u1").reshape(len(samples), SAMPLE.itemsize)
