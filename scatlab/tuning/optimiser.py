"""Searches for the parameters that win most, when every win rate is only a noisy estimate.

The search itself is CMA-ES, from the `cmaes` library. It climbs the nearest hill, and games have several: knocking at
24 and never knocking both beat the thresholds between them. So a survey first picks where to start, and a probe along
each parameter then looks for a higher hill. A playoff settles the last small differences.

Nothing here plays a game or reads a clock. The same seed and the same win rates give the same search.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

import numpy as np
from cmaes import CMA
from scipy.stats import qmc

from scatlab.engine.layout import Array
from scatlab.tuning.parameters import Candidate, RangeSpace, Space
from scatlab.tuning.trials import Stage

FEWEST_USEFUL_GAMES = 300  # for one candidate in one round
# Shares of the search's games. The rest goes to the last climb and the playoff.
_SURVEY_SHARE = 0.15
_FIRST_CLIMB_SHARE = 0.22
_PROBE_SHARE = 0.18
_PLAYOFF_SHARE = 0.25
# How far a climb's first candidates lie from its start, as a share of each range.
_WIDE_STEP = 0.2
_NARROW_STEP = 0.1
_MOST_PLAYED_OFF = 64  # a space of no more candidates needs no search: they all enter the playoff
_MOST_FINALISTS = 16
_VALUES_PROBED = 9
_FEWEST_GENERATIONS = 3
_MOST_POINTS_DRAWN = 4096  # by a survey, to find enough that are allowed
_NOT_ALLOWED = -1.0  # below any win rate


class NothingAllowed(Exception):
    """The space allowed none of the points that were tried."""


class RoundPlayer(Protocol):
    def __call__(self, stage: Stage, candidates: Sequence[Candidate], share: float) -> Sequence[float]:
        """Plays the candidates on the same new deals, for this share of the budget, and gives their win rates."""


@dataclass(frozen=True)
class Optimiser:
    judge: RoundPlayer
    most_trials: int  # how many times over the budget would pay for FEWEST_USEFUL_GAMES
    seed: int

    def search_everywhere(self, space: RangeSpace) -> Candidate:
        """The best candidate found, with no idea given of where to look."""
        if space.count <= min(_MOST_PLAYED_OFF, max(_MOST_FINALISTS, self._trials(1 / 8))):
            return space.candidate(self._play_off(space, "playoff", space.every_point(), 1.0))
        best = self._survey(space)
        values_probed = min(_VALUES_PROBED, self._trials(_PROBE_SHARE / 4) // space.dimensions)
        if values_probed < 3:  # there are only games enough for one climb
            return self.search_near(space, best, _WIDE_STEP, 1 - _SURVEY_SHARE)
        climbed = self._climb(space, best, _WIDE_STEP, _FIRST_CLIMB_SHARE)
        summit = next(filter(space.allows, climbed), best).clip(0, 1)
        best = self._play_off(space, "probe", [summit, *space.lines_through(summit, values_probed)], _PROBE_SHARE)
        return self.search_near(space, best, _NARROW_STEP, 1 - _SURVEY_SHARE - _FIRST_CLIMB_SHARE - _PROBE_SHARE)

    def search_near(self, space: Space, start: Array, step: float, share: float = 1.0) -> Candidate:
        """The best candidate found by climbing from a good point. `step` is how far from it to look at first."""
        summit, *others = self._climb(space, start, step, share - _PLAYOFF_SHARE)
        room = min(_MOST_FINALISTS, max(4, self._trials(_PLAYOFF_SHARE / 8)))
        finalists = _distinct(space, [summit, start, *others])[:room]
        return space.candidate(self._play_off(space, "playoff", finalists, _PLAYOFF_SHARE))

    def _trials(self, share: float) -> int:
        return int(share * self.most_trials)

    def _scores(self, space: Space, stage: Stage, points: Sequence[Array], share: float) -> Array:
        """Points that stand for the same candidate share its games."""
        candidates = {_name(space, point): space.candidate(point) for point in points if space.allows(point)}
        win_rates = (
            self.judge(stage, list(candidates.values()), share) if len(candidates) > 1 else [0.0] * len(candidates)
        )
        by_name = dict(zip(candidates, win_rates, strict=True))
        return np.array([by_name.get(_name(space, point), _NOT_ALLOWED) - space.penalty(point) for point in points])

    def _survey(self, space: RangeSpace) -> Array:
        """The best of some points spread evenly through the whole space."""
        count = min(max(self._trials(_SURVEY_SHARE), 8), 64 * space.dimensions, 512)
        drawn = qmc.Sobol(space.dimensions, seed=self.seed).random(_MOST_POINTS_DRAWN)
        points = list(islice(filter(space.allows, drawn), 2 ** int(math.log2(count))))
        if not points:
            raise NothingAllowed
        scores = self._scores(space, "survey", points, _SURVEY_SHARE)
        return np.array(points[scores.argmax()])

    def _climb(self, space: Space, start: Array, step: float, share: float) -> list[Array]:
        """Runs CMA-ES. Returns the point where it settled, and then its late points, the most promising first."""
        population = min(24, 8 + 2 * space.dimensions)
        generations = min(50, 10 + 2 * space.dimensions, self._trials(share) // population)
        if generations < _FEWEST_GENERATIONS:
            population = 8
            generations = _FEWEST_GENERATIONS
        strategy = CMA(start.copy(), step, seed=self.seed % 2**32, population_size=population)
        late_centres = []
        late_points: dict[str, Array] = {}
        leads: dict[str, list[float]] = defaultdict(list)
        for generation in range(generations):
            points = [strategy.ask() for _ in range(population)]
            scores = self._scores(space, "climb", points, share / generations)
            strategy.tell(list(zip(points, -scores, strict=True)))
            if generation >= generations * 2 // 3:
                late_centres.append(strategy.mean.copy())
                # Each generation has its own deals, so only leads within one can be compared.
                for point, lead in zip(points, scores - np.median(scores), strict=True):
                    late_points[_name(space, point)] = point
                    leads[_name(space, point)].append(lead)
        ranked = sorted(late_points, key=lambda name: -np.mean(leads[name]))
        # The centre wanders with the luck of the deals, so its late average is steadier than its last place.
        return [np.mean(late_centres, axis=0), late_centres[-1], *(late_points[name] for name in ranked)]

    def _play_off(self, space: Space, stage: Stage, points: Iterable[Array], share: float) -> Array:
        """Successive halving: after each round the better half goes on, judged on all its games so far."""
        left = _distinct(space, points)
        if not left:
            raise NothingAllowed
        totals = np.zeros(len(left))
        rounds = math.ceil(math.log2(len(left)))
        for _ in range(rounds):
            # The fewer are left, the more games each plays, and the more the round counts.
            totals += self._scores(space, stage, left, share / rounds) / len(left)
            going_on = np.argsort(-totals, kind="stable")[: math.ceil(len(left) / 2)]
            left = [left[place] for place in going_on]
            totals = totals[going_on]
        return left[0]


def _name(space: Space, point: Array) -> str:
    return repr(space.candidate(point))


def _distinct(space: Space, points: Iterable[Array]) -> list[Array]:
    """The first point for each candidate that is allowed."""
    firsts: dict[str, Array] = {}
    for point in filter(space.allows, points):
        firsts.setdefault(_name(space, point), point)
    return list(firsts.values())
