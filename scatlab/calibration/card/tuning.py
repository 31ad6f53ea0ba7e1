"""Tunes a strategy card by CMA-ES, and keeps the result only if it wins on fresh deals.

Every candidate is a real card, with whole numbers and simple fractions. The candidates of a generation play the same
deals against the same line-ups, and each generation gets new ones.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count, cycle, product
from typing import Any, NamedTuple

import numpy as np
from cmaes import SepCMA

from scatlab.agents.base import Agent
from scatlab.agents.builtin.card import STARTING_CARD, card_agent, checked_card
from scatlab.calibration.card.space import CardSpace
from scatlab.engine.lanes import Lanes, Policy
from scatlab.engine.layout import LANES, Array
from scatlab.errors import ScatlabError
from scatlab.game.rules import Rules, check_seats
from scatlab.registry import make_agent
from scatlab.values import MAX_SEED

POOL = ("threshold:knock=22", "threshold:knock=25", "suit-commit", "opponent-aware", "tips")
_POPULATION = 24
_GENERATIONS = 50
_LINE_UPS = 3
# Towards the starting card, so that numbers which hardly matter do not drift with the luck of the deals.
_PULL = 2e-4
_SEARCH_SHARE = 0.8  # of the time; the rest is for the check
_FEWEST_CHECKS, _SURE = 8, 2.0  # line-ups, and standard errors

Card = dict[str, Any]


class _LineUp(NamedTuple):
    opponents: list[Policy]
    seed: int


class _OutOfTimeError(Exception):
    pass


class _Trials:
    """Plays cards against random line-ups from the field, until `deadline`."""

    def __init__(self, rules: Rules, field: Sequence[Agent], seats: Sequence[int], seed: int, threads: int) -> None:
        self._rules = rules
        self._seats = cycle(seats)
        self._random = np.random.default_rng(seed)
        self._field = [agent.policy() for agent in field or map(make_agent, POOL)]
        self._self_play = not field
        self.pool = ThreadPoolExecutor(threads, thread_name_prefix="scatlab")
        # A user's code may keep state, so it stays on the caller's thread.
        parallel = threads > 1 and all(agent.thread_safe for agent in field)
        self._map: Callable[..., Iterator[float]] = self.pool.map if parallel else map
        self.games = LANES
        self.deadline = 0.0

    def line_up(self, own_cards: Sequence[Card]) -> _LineUp:
        field = self._field + [card_agent(card).policy() for card in own_cards if self._self_play]
        chosen = self._random.integers(len(field), size=next(self._seats) - 1)
        return _LineUp([field[index] for index in chosen], int(self._random.integers(MAX_SEED)))

    def results(self, cards: Sequence[Card], line_ups: Sequence[_LineUp]) -> Array:
        """By card and line-up, the win rate in units of a game's spread at par, so that table sizes weigh alike."""
        jobs = product([card_agent(card).policy() for card in cards], line_ups)
        return np.reshape(list(self._map(self._play, jobs)), (len(cards), len(line_ups)))

    def _play(self, job: tuple[Policy, _LineUp]) -> float:
        player, (opponents, seed) = job
        seats = len(opponents) + 1
        tables = Lanes(self._rules, seed)
        seatings = np.array([[*range(seats), dealer] for dealer in range(seats)])
        tables.seat([player, *opponents], np.arange(self.games - self.games % seats), seatings)
        for _ in tables.play():
            if time.monotonic() > self.deadline:
                raise _OutOfTimeError
        return float(np.mean(tables.winners == 0) * seats / np.sqrt(seats - 1))


def _search(trials: _Trials, space: CardSpace, seed: int, tick: Callable[[], None]) -> Card:
    optimiser = SepCMA(np.zeros(space.size), 1.0, seed=seed % 2**32, population_size=_POPULATION)
    centres = [np.zeros(space.size)]
    planned = (trials.deadline - time.monotonic()) / _GENERATIONS
    with suppress(_OutOfTimeError):
        for generation in count():
            began = time.monotonic()
            points = [optimiser.ask() for _ in range(_POPULATION)]
            line_ups = [trials.line_up([space.card(centres[-1])] * 2) for _ in range(_LINE_UPS)]
            results = trials.results([space.card(point) for point in points], line_ups).mean(axis=1)
            results -= _PULL * np.square(points).sum(axis=1)
            optimiser.tell(list(zip(points, -results, strict=True)))
            centres.append(np.mean([points[best] for best in np.argsort(-results)[: _POPULATION // 2]], axis=0))
            # Opponents differ a thousandfold in speed, so the clock sizes the samples.
            pace = np.clip(planned / max(time.monotonic() - began, 1e-3), 0.25, 4) ** (1 if generation < 3 else 0.25)
            trials.games = max(LANES, int(trials.games * pace))
            tick()
    # The centre wanders with the luck of the deals; its late average is steadier than its last place.
    return space.card(np.mean(centres[len(centres) * 2 // 3 :], axis=0))


def _is_better(trials: _Trials, tuned: Card, start: Card, tick: Callable[[], None]) -> bool:
    gains: list[float] = []
    with suppress(_OutOfTimeError):
        while True:
            results = trials.results([tuned, start], [trials.line_up([tuned, start]) for _ in range(_FEWEST_CHECKS)])
            gains.extend(results[0] - results[1])
            tick()
    return bool(gains) and bool(np.mean(gains) > _SURE * np.std(gains, ddof=1) / np.sqrt(len(gains)))


def tune_card(
    rules: Rules,
    field: Sequence[Agent],
    *,
    seats: Sequence[int],
    seed: int,
    seconds: float,
    start: Mapping[str, Any] | None = None,
    threads: int = 1,
    progress: Callable[[float], None] = lambda share: None,
) -> Card:
    """The best card found for tables of these sizes: `start`, unless a tuned card clearly beats it on fresh deals.

    An empty `field` means `POOL` and the card itself. `progress` is given the share of the time used, from 0 to 1.
    """
    began = time.monotonic()
    first = checked_card(STARTING_CARD if start is None else start)
    if not seats:
        raise ScatlabError("give at least one number of players to tune the card for")
    for players in seats:
        check_seats(players)

    def tick() -> None:
        progress(min(1.0, (time.monotonic() - began) / seconds))

    trials = _Trials(rules, field, seats, seed, threads)
    try:
        trials.deadline = began + _SEARCH_SHARE * seconds
        tuned = _search(trials, CardSpace(first, rules, max(seats)), seed, tick)
        trials.deadline = began + seconds
        better = tuned != first and _is_better(trials, tuned, first, tick)
    finally:
        trials.deadline = 0  # stops any thread still playing
        trials.pool.shutdown(cancel_futures=True)
    progress(1.0)
    return tuned if better else first
