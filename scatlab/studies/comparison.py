"""Which of two agents is stronger: each plays the same deals from the same seat, until the answer is known."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from scatlab import values
from scatlab.errors import at
from scatlab.game.rules import MAX_SEATS, MIN_SEATS, Rules
from scatlab.lab.play import seating
from scatlab.lab.play.chunks import Chunk
from scatlab.lab.play.threads import play_chunks, split
from scatlab.lab.spec.designs import read_games
from scatlab.lab.spec.table import Table
from scatlab.lab.stats import sequential
from scatlab.registry import AgentLike, make_agent
from scatlab.threads import thread_count
from scatlab.values import read_seed

if TYPE_CHECKING:
    from pandas import DataFrame


class Pairs(NamedTuple):
    """Pairs of games, and how many of them A alone, B alone, and both won."""

    games: int = 0
    only_a: int = 0
    only_b: int = 0
    both: int = 0

    def verdict(self, margin: float) -> str:
        return str(sequential.verdict(self.only_a, self.only_b, self.games, margin))


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison:
    """What `compare` returns. `games` counts pairs: each agent played that many."""

    a: str
    b: str
    field: str
    players: int
    rules: Rules
    seed: int
    margin: float
    games: int
    win_rate_a: float
    win_rate_b: float
    difference: float  # A's win rate less B's
    ci95: tuple[float, float]  # of the difference; valid whenever play stopped
    verdict: str  # "A", "B", "equal" (within the margin) or "undecided"
    pairing_gain: float | None  # how many times the games unpaired deals would need; None if no pair differed
    interrupted: bool  # by Ctrl-C
    caveats: tuple[str, ...]

    def as_dict(self) -> dict[str, Any]:
        """What `scatlab compare --json` prints."""
        return {**vars(self), "rules": self.rules.changes(), "ci95": list(self.ci95), "caveats": list(self.caveats)}

    @property
    def summary(self) -> "DataFrame":
        """One row, so that several comparisons can be joined by `pandas.concat`."""
        import pandas as pd

        shown = ("a", "b", "field", "players", "games", "win_rate_a", "win_rate_b", "difference")
        row = {name: getattr(self, name) for name in shown}
        return pd.DataFrame([{**row, "low": self.ci95[0], "high": self.ci95[1], "verdict": self.verdict}])

    def finding(self) -> str:
        """The verdict in one sentence."""
        a = f"A ({self.a})"
        b = f"B ({self.b})"
        (low, high) = self.ci95
        digits = max(2, 1 - math.floor(math.log10(100 * (high - low))))
        if self.verdict in ("A", "B"):
            if self.verdict == "B":
                a, b, low, high = b, a, -high, -low
            return (
                f"{a} beats {b} by {100 * abs(self.difference):.{digits}f} points of win rate "
                f"(95% interval {100 * low:.{digits}f} to {100 * high:.{digits}f})."
            )
        gap = (
            f"A less B is {100 * self.difference:+.{digits}f} points of win rate "
            f"(95% interval {100 * low:+.{digits}f} to {100 * high:+.{digits}f})"
        )
        if self.verdict == "equal":
            return f"{a} and {b} are equal within {100 * self.margin:g} points: {gap}."
        return f"Undecided between {a} and {b} after {self.games:,} games each: {gap}."

    def __repr__(self) -> str:
        return self.finding()

    def _repr_html_(self) -> str:
        rates = dict.fromkeys(("win_rate_a", "win_rate_b", "difference", "low", "high"), "{:.2%}".format)
        table = self.summary.to_html(index=False, formatters=dict(rates.items()))
        # The classes keep MathJax away from dollar signs in names.
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(self.finding())}</p>{table}</div>'


def play_pairs(
    tables: tuple[Table, Table], seeds: tuple[int, int], *, margin: float, games: int, threads: int
) -> Iterator[Pairs]:
    """Yields the running count of the first agents' wins, until a look gives a verdict or the games run out."""
    seats = tables[0].seats
    steps = list(sequential.steps(seating.blocks_for(games, seats), seating.block_size(seats)))
    looks = {step.stop for step in steps}
    slower = max(tables, key=lambda table: table.cost)

    def chunks() -> Iterator[Chunk]:
        for step in steps:
            for chunk in split(slower, seeds[0], step):
                yield from (replace(chunk, table=table, seed=seed) for table, seed in zip(tables, seeds, strict=True))

    pairs = Pairs()
    with closing(play_chunks(chunks(), threads)) as played:
        for (chunk, first), (_, second) in zip(played, played, strict=True):
            a = first.winners == 0
            b = second.winners == 0
            more = len(a), np.sum(a & ~b), np.sum(b & ~a), np.sum(a & b)
            pairs = Pairs(*(before + int(count) for before, count in zip(pairs, more, strict=True)))
            yield pairs
            if chunk.blocks.stop in looks and pairs.verdict(margin) != "undecided":
                return


def compare(
    a: AgentLike,
    b: AgentLike,
    *,
    field: AgentLike = "threshold:knock=25",
    players: int = 4,
    rules: object = None,
    seed: int | None = None,
    margin: float = 0.005,
    games: int = 10_000_000,
    threads: int | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> Comparison:
    """Plays `a`, and on the same deals `b`, in one seat against `players - 1` copies of `field`.

    It stops once one is known to be stronger, or the difference is known to lie within `margin`, or after `games`
    games each (rounded up to balance the seats). Ctrl-C returns what is known so far. Without a `seed` it picks one.
    `progress` is called with the games played and the most that may be.
    """
    players = values.whole(players, "players", MIN_SEATS, MAX_SEATS)
    margin = values.number(margin, "margin", 0, 1)
    games = read_games(games)
    seed = read_seed(seed)
    threads = thread_count(threads)
    agents = []
    for place, agent in (("A", a), ("B", b), ("the field", field)):
        with at(place):
            agents.append(make_agent(agent))
    first, second = (Table.of([agent, *agents[2:] * (players - 1)], rules) for agent in agents[:2])

    pairs = Pairs()
    interrupted = False
    try:
        for pairs in play_pairs((first, second), (seed, seed), margin=margin, games=games, threads=threads):
            if progress:
                progress(pairs.games, max(games, pairs.games))
    except KeyboardInterrupt:
        if not pairs.games:
            raise
        interrupted = True

    rate_a = (pairs.only_a + pairs.both) / pairs.games
    rate_b = (pairs.only_b + pairs.both) / pairs.games
    difference = (pairs.only_a - pairs.only_b) / pairs.games
    paired_variance = (pairs.only_a + pairs.only_b) / pairs.games - difference**2
    unpaired_variance = rate_a * (1 - rate_a) + rate_b * (1 - rate_b)
    return Comparison(
        a=agents[0].label,
        b=agents[1].label,
        field=agents[2].label,
        players=players,
        rules=first.rules,
        seed=seed,
        margin=margin,
        games=pairs.games,
        win_rate_a=rate_a,
        win_rate_b=rate_b,
        difference=difference,
        ci95=sequential.interval(pairs.only_a, pairs.only_b, pairs.games),
        verdict=pairs.verdict(margin),
        pairing_gain=unpaired_variance / paired_variance if paired_variance > 0 else None,
        interrupted=interrupted,
        caveats=tuple(dict.fromkeys(first.caveats() + second.caveats())),
    )
