"""Tunes a strategy card with the optimiser of `scatlab.tune`, and keeps the result only if it wins on new deals.

What is particular to the card is whom it plays, and for how long. It must be good at every size of table and against a
pool of opponents, so each round draws new line-ups. And a calibration's budget is time, so the clock sizes each round.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from itertools import cycle
from typing import Any

import numpy as np

from scatlab.agents.base import Agent
from scatlab.agents.builtin.card import STARTING_CARD, card_agent, checked_card
from scatlab.calibration.card.space import CardSpace
from scatlab.engine.layout import Array
from scatlab.errors import ScatlabError
from scatlab.game.rules import Rules, check_seats
from scatlab.lab.play.chunks import Chunk
from scatlab.lab.play.workers import Threads
from scatlab.lab.spec.table import Table
from scatlab.registry import make_agent
from scatlab.stats import mean
from scatlab.tuning.optimiser import FEWEST_USEFUL_GAMES, Optimiser
from scatlab.tuning.trials import Stage
from scatlab.values import MAX_SEED

POOL = ("threshold:knock=22", "threshold:knock=25", "suit-commit", "opponent-aware", "tips")
_LINE_UPS_A_ROUND = 3
_SEARCH_SHARE = 0.8  # of the time; the rest is for the check
_ROUNDS_OF_CHECKS = 8
_FEWEST_LINE_UPS_CHECKED = 8

Card = dict[str, Any]


class _OutOfTimeError(Exception):
    pass


class _LineUps:
    """Plays cards against line-ups drawn from the field. `tick` is called often, and may raise to stop them."""

    def __init__(
        self,
        rules: Rules,
        field: Sequence[Agent],
        seats: Sequence[int],
        seed: int,
        threads: int,
        tick: Callable[[], None],
    ) -> None:
        self._rules = rules
        self._field = list(field) or [make_agent(name) for name in POOL]
        self._plays_itself = not field
        self._seats = cycle(seats)
        self._random = np.random.default_rng(seed)
        self._workers = Threads(threads)
        self._tick = tick
        self._slowness = 1.0  # the seconds that games really take, for each second of `Table.cost`

    def warm_up(self, card: Card) -> None:
        player = card_agent(card)
        self._workers.warm_up([Table.of([player, agent], self._rules) for agent in self._field])

    def _line_up(self, own_card: Card) -> list[Agent]:
        """One agent takes one seat and another takes the rest. A richer mix would have too many orders to play."""
        pool = self._field + [card_agent(own_card)] * (2 if self._plays_itself else 0)
        first, rest = self._random.integers(len(pool), size=2)
        return [pool[first]] + [pool[rest]] * (next(self._seats) - 2)

    def play(self, cards: Sequence[Card], own_card: Card, seconds: float) -> Array:
        """Each card's score against each of a few line-ups, in games that take about `seconds` in all.

        A score is a win rate divided by one game's standard deviation at par, so that all sizes of table weigh alike.
        """
        began = time.monotonic()
        drawn = [self._line_up(own_card) for _ in range(_LINE_UPS_A_ROUND)]
        seeds = self._random.integers(MAX_SEED, size=len(drawn)).tolist()
        tables = [Table.of([player, *line_up], self._rules) for player in map(card_agent, cards) for line_up in drawn]
        games = max(FEWEST_USEFUL_GAMES, int(seconds / self._slowness / sum(table.cost for table in tables)))
        tournaments = [Chunk.of(table, seed, games) for table, seed in zip(tables, cycle(seeds))]
        scores = []
        cost = 0.0
        with closing(self._workers.counts(tournaments)) as results:
            for table, counts in zip(tables, results, strict=True):
                win_rate = counts.totals.wins[0] / counts.games
                scores.append(win_rate * table.seats / np.sqrt(table.seats - 1))
                cost += table.cost * counts.games
                self._tick()
        self._slowness = max(time.monotonic() - began, 1e-6) / cost
        return np.reshape(scores, (len(cards), len(drawn)))


def _search(line_ups: _LineUps, space: CardSpace, seed: int, deadline: float) -> Card:
    leader = space.candidate(space.origin)
    began = time.monotonic()
    line_ups.play([leader], leader, seconds=0)
    smallest_trial = max(time.monotonic() - began, 1e-6)
    share_left = 1.0

    def judge(stage: Stage, candidates: Sequence[Card], share: float) -> list[float]:
        nonlocal leader, share_left
        seconds = (deadline - time.monotonic()) * share / max(share_left, share)
        share_left -= share
        scores = line_ups.play(candidates, leader, seconds).mean(axis=1)
        leader = candidates[scores.argmax()]
        return list(scores)

    optimiser = Optimiser(judge, int((deadline - time.monotonic()) / smallest_trial), seed)
    return optimiser.search_near(space, space.origin, step=1.0)


def _is_better(line_ups: _LineUps, tuned: Card, start: Card, deadline: float) -> bool:
    """Plays both on new deals until the time is up. Each line-up gives one sample of the gain."""
    seconds = (deadline - time.monotonic()) / _ROUNDS_OF_CHECKS
    gains: list[float] = []
    with suppress(_OutOfTimeError):
        for own_card in cycle([tuned, start]):
            tuned_scores, start_scores = line_ups.play([tuned, start], own_card, seconds)
            gains.extend(tuned_scores - start_scores)
    return len(gains) >= _FEWEST_LINE_UPS_CHECKED and mean(gains).low > 0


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
    """The best card found for tables of these sizes: `start`, unless a tuned card clearly beats it on new deals.

    An empty `field` means `POOL` and the card itself. `progress` is given the share of the time used, from 0 to 1.
    """
    began = time.monotonic()
    first = checked_card(STARTING_CARD if start is None else start)
    if not seats:
        raise ScatlabError("give at least one number of players to tune the card for")
    for players in seats:
        check_seats(players)

    def tick() -> None:
        used = time.monotonic() - began
        if used >= seconds:
            raise _OutOfTimeError
        progress(used / seconds)

    line_ups = _LineUps(rules, field, seats, seed, threads, tick)
    line_ups.warm_up(first)
    best = first
    with suppress(_OutOfTimeError):
        tuned = _search(line_ups, CardSpace(first, rules, max(seats)), seed, began + _SEARCH_SHARE * seconds)
        if tuned != first and _is_better(line_ups, tuned, first, began + seconds):
            best = tuned
    progress(1.0)
    return best
