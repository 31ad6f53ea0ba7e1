"""The cells of a round robin that were played under the same conditions, and the statistics of their agents."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from scatlab.engine.layout import Array
from scatlab.lab.play.cells import GROUPS, Cell
from scatlab.lab.spec.value_lists import Value
from scatlab.stats import Z95, pairwise_z, wilson

GENERATIONS = 1000
_ELO = 400 / np.log(10)
# Each agent is given this many wins at an imagined table of all, which keeps one that never wins at a finite rating.
_IMAGINED_WINS = 0.5


class Ratings(NamedTuple):
    estimates: Array  # [agent, (rating, low, high)]
    best: int
    tied: list[int]  # the other agents that cannot be told from the best


class League:
    def __init__(self, conditions: Mapping[str, Value], cells: Sequence[Cell]) -> None:
        self.conditions = conditions
        self.cells = cells
        self.seats = cells[0].seats
        self.agents = list(dict.fromkeys(label for cell in cells for label in cell.labels))
        self._games = np.array([cell.counts.games for cell in cells], float)
        self._seated = np.array([[self.agents.index(label) for label in cell.labels] for cell in cells])
        # By cell and agent: whether it sat there, and the games that it won.
        self._seats = np.zeros((len(cells), len(self.agents)))
        self._wins = np.zeros_like(self._seats)
        places = np.arange(len(cells))[:, None], self._seated
        np.add.at(self._seats, places, 1)
        np.add.at(self._wins, places, [cell.counts.totals.wins for cell in cells])

    @property
    def games(self) -> Array:
        """Played by each agent."""
        return np.asarray(self._games @ self._seats)

    def _variance(self, weights: Array) -> Array:
        """Of each row of `weights` times the agents' total wins.

        Cells share their deals, so their errors go together. Heads-up, the groups of games measure by how much. At
        bigger tables only the first agent's groups are kept, so the worst case is assumed: the errors add up in full.
        """
        if self.seats > 2:
            rates = self._wins / self._games[:, None]
            by_cell = np.maximum(rates @ weights.T**2 - (rates @ weights.T) ** 2, 0) * self._games[:, None]
            return np.asarray(np.sqrt(by_cell).sum(axis=0) ** 2)
        errors = np.zeros((len(self.agents), GROUPS))
        for cell, (first, second) in zip(self.cells, self._seated, strict=True):
            wins = cell.counts.group_wins
            error = wins - wins.sum() / cell.counts.games * cell.counts.group_sizes
            errors[first] += error
            errors[second] -= error
        return np.asarray(np.sum((weights @ errors) ** 2, axis=1))

    @cached_property
    def win_rates(self) -> Array:
        """[agent, (rate, low, high)], over all its tables."""
        rates = self._wins.sum(axis=0) / self.games
        variance = self._variance(np.diag(1 / self.games))
        # As many independent games as would give this variance.
        worth = np.full(len(rates), self._games.min())
        np.divide(rates * (1 - rates), variance, out=worth, where=variance > 0)
        return np.column_stack([rates, *wilson(rates * worth, worth)])

    @cached_property
    def meetings(self) -> Array:
        """[agent, opponent]: the games that one of the two won, at tables that had both."""
        won = self._wins.T @ self._seats
        return np.asarray((won + won.T) * (1 - np.eye(len(self.agents))))

    @cached_property
    def head_to_head(self) -> Array:
        """[agent, opponent, (share, low, high)]: the agent's share of their `meetings`, or NaN if they had none."""
        won = self._wins.T @ self._seats
        roots = np.zeros_like(self.meetings)
        # At tables of more than two a pair meets in several cells, and as above their errors may add up in full.
        for seated, wins in zip(self._seated, self._wins, strict=True):
            roots[np.ix_(seated, seated)] += np.sqrt(wins[seated] + wins[seated, None])
        with np.errstate(invalid="ignore", divide="ignore"):
            shares = np.where(self.meetings > 0, won / (won + won.T), np.nan)
            worth = (self.meetings / roots) ** 2
        bounds = (np.where(self.meetings > 0, bound, np.nan) for bound in wilson(shares * worth, worth))
        return np.stack([shares, *bounds], axis=-1)

    def _fit(self) -> tuple[Array, Array]:
        """Log strengths, such that a seat wins in proportion to its strength; and how they move with total wins.

        The mean strength is 1. Fixing the mean of the logs instead would let the doubt about a hopeless agent, whose
        log strength hardly shows in its games, widen every other agent's interval.
        """
        count = len(self.agents)
        seats = np.vstack([self._seats, np.ones(count)])
        wins = np.vstack([self._wins, np.full(count, _IMAGINED_WINS)])
        strengths = np.zeros(count)
        for _ in range(200):
            chances = seats * np.exp(strengths)
            chances /= chances.sum(axis=1, keepdims=True)
            expected = wins.sum(axis=1, keepdims=True) * chances
            # The fit leaves the common level free. Adding ones fixes it, and the next line moves it where it belongs.
            response = np.linalg.inv(np.diag(expected.sum(axis=0)) - expected.T @ chances + 1)
            response -= chances[-1] @ response
            step = response @ (wins - expected).sum(axis=0)
            strengths += step / max(1, np.abs(step).max())
            strengths -= np.log(np.exp(strengths).mean())
            if np.abs(step).max() < 1e-8:
                break
        return strengths, response

    @cached_property
    def ratings(self) -> Ratings:
        strengths, response = self._fit()

        def error(weights: Array) -> Array:
            # The imagined wins keep the interval wide where the games say little.
            return np.asarray(np.sqrt(self._variance(weights) + _IMAGINED_WINS * np.sum(weights**2, axis=1)))

        best = int(strengths.argmax())
        half = Z95 * error(response)
        z = pairwise_z(len(strengths))
        near = strengths[best] - strengths <= z * error(response[best] - response)
        estimates = _ELO * np.column_stack([strengths, strengths - half, strengths + half])
        return Ratings(estimates, best, [int(agent) for agent in np.flatnonzero(near) if agent != best])

    @property
    def ranked(self) -> Array:
        """The agents' numbers, the highest rated first."""
        return np.argsort(-self.ratings.estimates[:, 0], kind="stable")

    @cached_property
    def population(self) -> Array:
        """[generation, agent]: from equal shares, each grows by its win rate against the mix, relative to the mean."""
        payoffs = np.nan_to_num(self.head_to_head[..., 0], nan=0.5)
        shares = np.full((GENERATIONS + 1, len(self.agents)), 1 / len(self.agents))
        for generation in range(GENERATIONS):
            grown = shares[generation] * (payoffs @ shares[generation])
            shares[generation + 1] = grown / grown.sum()
        return shares


def leagues(cells: Iterable[Cell]) -> list[League]:
    """One for each combination of swept values that has any games."""
    grouped: dict[tuple[tuple[str, Value], ...], list[Cell]] = {}
    for cell in cells:
        if cell.counts.games:
            grouped.setdefault(tuple(cell.swept.items()), []).append(cell)
    return [League(dict(conditions), members) for conditions, members in grouped.items()]
