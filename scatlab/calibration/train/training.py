"""Policy iteration: worker threads roll out positions with the latest network, while this one learns from them."""

import math
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from threading import Event

import numpy as np

from scatlab.calibration.request import Request
from scatlab.calibration.train.backprop import BATCH, Learner
from scatlab.calibration.train.equity_fit import StandingFit
from scatlab.calibration.train.opponents import Opponents
from scatlab.calibration.train.rollouts import Sampled, sample_games
from scatlab.engine.layout import LANES, Array
from scatlab.game.rules import Rules
from scatlab.hint.net.model import Model
from scatlab.hint.net.player import new_player
from scatlab.values import MAX_SEED

_MEMORY, _REUSE = 400_000, 2.5  # samples kept, and how often each is learnt from
_SHARE, _SHARE_ALONE = 0.4, 0.8  # of the learner's positions are rolled out; with one seat, it has few
_FIRST_RATE, _LATER_RATE = 1.2e-3, 2e-4  # from scratch, and on from a trained network
# A beginner's hands can go on for ever, so its first games are cut short and studied harder.
_BEGINNER_POSITIONS = 150_000
_BEGINNER_TURN_LIMIT = 40
_BEGINNER_STEPS = 20


class Trainer:
    """Use it in a `with` block, which stops its threads. The same seed, threads and calls give the same network."""

    def __init__(self, start: Model, request: Request, *, seed: int, positions: int = 0) -> None:
        """`positions` have been learnt from already, by a calibration that was stopped."""
        self._random = np.random.default_rng([seed, positions])
        self._learner = Learner(start.network, self._new_seed(), _MEMORY)
        self._fit = StandingFit(start.standing)
        self._rules = request.rules
        self._opponents = Opponents(request.field, request.sizes, self._random)
        self._from_scratch = request.from_scratch
        self._earlier_positions = positions
        self._stop = Event()
        self._pool = ThreadPoolExecutor(request.threads, thread_name_prefix="scatlab")
        # A user's code may keep state, so it stays on the caller's thread.
        self._jobs_ahead = request.threads + 2 if all(agent.thread_safe for agent in request.field) else 0
        self._jobs: deque[Future[Sampled]] = deque()

    def __enter__(self) -> "Trainer":
        return self

    def __exit__(self, *error: object) -> None:
        self._stop.set()
        self._pool.shutdown(cancel_futures=True)

    @property
    def positions(self) -> int:
        return self._earlier_positions + self._learner.positions

    def network(self) -> Array:
        return self._learner.network()

    def standing(self) -> Array:
        return self._fit.standing()

    def _new_seed(self) -> int:
        return int(self._random.integers(MAX_SEED))

    @property
    def _is_beginner(self) -> bool:
        return self._from_scratch and self.positions < _BEGINNER_POSITIONS

    def _job(self) -> Callable[[], Sampled]:
        network = self.network()
        agents, bus = self._opponents.line_up(network)
        turn_limit = min(self._rules.turn_limit, _BEGINNER_TURN_LIMIT) if self._is_beginner else self._rules.turn_limit
        rules = replace(self._rules, bus=bus != self._rules.bus, turn_limit=turn_limit)
        # A game's length grows with its lives and the square of its seats. Long ones are fewer, to keep jobs short.
        games = min(LANES, LANES * 80 // (rules.total_lives * len(agents) ** 2))
        if not all(agent is None or agent.thread_safe for agent in agents):
            games //= 8
        policies = [None if agent is None else agent.policy() for agent in agents]
        job = partial(sample_games, rules, policies, new_player(network), self.standing(), self._new_seed())
        share = _SHARE_ALONE if agents.count(None) == 1 else _SHARE
        return partial(job, games=max(games, len(agents)), share=share, stopped=self._stop.is_set)

    def warm_up(self) -> None:
        """Compiles what training needs, so that a budget of time leaves that out."""
        network = self.network()
        rules = Rules(turn_limit=_BEGINNER_TURN_LIMIT)
        spare = Learner(network, 0, BATCH)
        spare.remember(
            sample_games(rules, [None] * 2, new_player(network), self.standing(), 0, games=2, share=1).samples
        )
        spare.learn(1, 0.0, 1.0)

    def step(self, progress: float) -> None:
        """Learns from one more batch of games. The learning rate falls as `progress` goes from 0 to 1."""
        while len(self._jobs) < self._jobs_ahead:
            self._jobs.append(self._pool.submit(self._job()))
        samples, hands, winners = self._jobs.popleft().result() if self._jobs else self._job()()
        if not len(samples):
            return
        if samples["self_play"][0] and not self._is_beginner:
            self._fit.add(hands, winners)
        self._learner.remember(samples)
        steps = max(math.ceil(_REUSE * len(samples) / BATCH), _BEGINNER_STEPS * self._is_beginner)
        rate = (_FIRST_RATE if self._from_scratch else _LATER_RATE) * (1.02 - min(progress, 1.0))
        if not self._is_beginner:
            rate *= min(
                1.0, self._learner.positions / _BEGINNER_POSITIONS
            )  # gently, until it has seen all kinds of table
        self._learner.learn(steps, rate, smoothing_steps=min(max(10, 0.04 * self.positions / BATCH), 2000))
