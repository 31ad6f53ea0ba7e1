"""Tournaments sized by a budget of time, in which one agent meets a field."""

import math
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scatlab.agents.base import Agent
from scatlab.engine.layout import Array
from scatlab.game.rules import Rules
from scatlab.lab import seating
from scatlab.lab.intervals import Z95
from scatlab.lab.table import Table
from scatlab.lab.threads import play_chunks, split

BASELINE = "threshold:knock=25"
_FEWEST_GAMES, _MOST_GAMES = 500, 2_000_000


class Gain(NamedTuple):
    """A difference of win rates on shared deals."""

    mean: float
    error: float  # one standard error

    @property
    def interval(self) -> tuple[float, float]:
        return self.mean - Z95 * self.error, self.mean + Z95 * self.error

    @classmethod
    def of(cls, wins: Array, other_wins: Array) -> "Gain":
        differences = wins.astype(float) - other_wins
        return cls(float(differences.mean()), float(differences.std(ddof=1) / math.sqrt(len(differences))))


@dataclass(frozen=True)
class Trials:
    """Every tournament with the same seed and number of seats gets the same deals and seatings."""

    rules: Rules
    seed: int
    threads: int

    def games_in(self, seconds: float, agents: Sequence[Agent]) -> int:
        """Roughly what one core plays in that time. It comes from the agents' stated costs, so a seed fixes it."""
        return min(max(_FEWEST_GAMES, int(seconds / Table.of(agents, self.rules).cost)), _MOST_GAMES)

    def wins(self, agents: Sequence[Agent], games: int) -> Array:
        """For each game, whether the first agent won. `games` is rounded up to balance the seats."""
        table = Table.of(agents, self.rules)
        chunks = split(table, self.seed, range(seating.blocks_for(games, table.seats)), self.threads)
        with closing(play_chunks(chunks, self.threads)) as results:
            return np.concatenate([played.winners == 0 for _, played in results])
