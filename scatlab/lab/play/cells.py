"""A cell of an experiment: a table, and what its games came to. A run is one cell."""

import math
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from scatlab.engine.layout import Array
from scatlab.engine.tallies import tally_shape
from scatlab.game.rules import Rules
from scatlab.lab.play import seating
from scatlab.lab.play.tally import Tally
from scatlab.lab.spec.table import Table
from scatlab.lab.spec.value_lists import Value, describe
from scatlab.stats import Estimate, share

# Game n is in group n % GROUPS in every cell, so groups pair up by their deals. A prime mixes the seatings evenly.
GROUPS = 1021
_MOST_SAMPLES = 6


def knock_shape(seats: int) -> tuple[int, ...]:
    return tally_shape("knocks", seats)


class Sample(NamedTuple):
    """Some games, with a checksum of how they went. Playing them again shows whether the agents are still the same."""

    start: int
    stop: int
    checksum: int  # it is stored, so its recipe must not change


@dataclass(frozen=True, eq=False)
class Counts:
    """A compact Tally, since an experiment holds thousands. It lists only the knock counts that are not zero."""

    totals: Tally  # its `knocks` is empty
    knock_places: Array  # in the flattened `Tally.knocks`
    knock_counts: Array
    group_wins: Array  # the first agent's wins in each group of games
    samples: tuple[Sample, ...] = ()  # of the first chunks

    @classmethod
    def of(cls, tally: Tally, winners: Array, first_game: int) -> "Counts":
        start = first_game % GROUPS
        laps = math.ceil((start + len(winners)) / GROUPS)
        won = np.zeros(laps * GROUPS, bool)
        np.equal(winners, 0, out=won[start : start + len(winners)])
        checksum = zlib.crc32(
            f"{tally.hands} {tally.turns}".encode(), zlib.crc32(np.ascontiguousarray(winners, "u1").data)
        )
        samples = [Sample(first_game, first_game + len(winners), checksum)] if len(winners) else []
        return cls._packed(tally, tally.knocks.ravel(), won.reshape(-1, GROUPS).sum(axis=0), samples)

    @classmethod
    def _packed(cls, totals: Tally, knocks: Array, group_wins: Array, samples: Sequence[Sample]) -> "Counts":
        places = np.flatnonzero(knocks != 0)
        totals = totals.replace(knocks=np.zeros(0, "i8"))
        return cls(totals, places.astype("i4"), knocks[places], group_wins, tuple(samples[:_MOST_SAMPLES]))

    @staticmethod
    @cache
    def empty(seats: int) -> "Counts":
        return Counts.of(Tally.empty(seats), np.zeros(0), 0)

    @property
    def games(self) -> int:
        return int(self.totals.games)

    @property
    def wins(self) -> int:
        """Of the first agent."""
        return int(self.totals.wins[0])

    def win_rate(self, position: int = 0) -> Estimate:
        return share(self.totals.wins[position], self.games)

    @property
    def group_sizes(self) -> Array:
        """The games in each group."""
        return np.asarray(self.games // GROUPS + (np.arange(GROUPS) < self.games % GROUPS))

    @property
    def tally(self) -> Tally:
        knocks = np.zeros(knock_shape(len(self.totals.wins)), "i8")
        knocks.ravel()[self.knock_places] = self.knock_counts
        return self.totals.replace(knocks=knocks)

    def __add__(self, other: "Counts") -> "Counts":
        knocks = self.tally.knocks.ravel()
        knocks[other.knock_places] += other.knock_counts
        return self._packed(
            self.totals + other.totals, knocks, self.group_wins + other.group_wins, self.samples + other.samples
        )


class Key(NamedTuple):
    """Names one series of games: those of a cell, or those that measure the cell again on a new seed."""

    cell: int
    recheck: bool


@dataclass(frozen=True, eq=False)
class Cell:
    swept: Mapping[str, Value]  # by dimension
    labels: tuple[str, ...]  # of the agents, in the order given; the subject of a gauntlet or sweep is first
    identities: tuple[str, ...]
    rules: Rules
    start_lives: tuple[int, ...]  # by agent, without the bus
    counts: Counts
    texts: tuple[str | None, ...] = ()  # that make the agents; None for a Python object, and format 1 kept none

    @classmethod
    def of(cls, table: Table, swept: Mapping[str, Value]) -> "Cell":
        """With no games yet."""
        return cls(
            swept=swept,
            labels=tuple(table.labels),
            identities=tuple(agent.identity for agent in table.agents),
            rules=table.rules,
            start_lives=tuple(count - table.rules.bus for count in table.start_lives),
            counts=Counts.empty(table.seats),
            texts=tuple(agent.text for agent in table.agents),
        )

    @property
    def seats(self) -> int:
        return len(self.labels)

    @property
    def tally(self) -> Tally:
        return self.counts.tally

    @property
    def above_par(self) -> float:
        """The first agent's win rate minus par."""
        return self.counts.wins / self.counts.games - 1 / self.seats

    @property
    def name(self) -> str:
        """Such as `knock=25, players=4`, or the agents if nothing is swept."""
        return describe(self.swept) or " v ".join(self.labels)

    def as_dict(self) -> dict[str, Any]:
        return {
            "swept": dict(self.swept),
            "agents": list(self.labels),
            "rules": self.rules.changes(),
            "start_lives": list(self.start_lives),
            "identities": list(self.identities),
        }

    def rounded(self, games: int) -> int:
        """Games rounded up to balance the seats."""
        return seating.rounded(games, self.seats)
