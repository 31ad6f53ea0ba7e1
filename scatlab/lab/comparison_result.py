"""What `compare` found."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

from scatlab.game.rules import Rules
from scatlab.lab.spec.table import counted
from scatlab.pages.result import Row, StudyResult, frame_of
from scatlab.stats import Estimate

if TYPE_CHECKING:
    from pandas import DataFrame

    from scatlab.lab.results import Results


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison(StudyResult):
    """What `compare` returns. `games` counts pairs: each agent played that many."""

    a: str
    b: str
    field: str  # the agents of a mixed field are joined by " + "
    opponents: tuple[str, ...]  # the field as it was seated
    players: int
    rules: Rules
    seed: int
    margin: float
    games: int
    win_rate_a: float
    win_rate_b: float
    difference: float  # A's win rate minus B's
    ci95: tuple[float, float]  # of the difference; valid whenever play stopped
    verdict: str  # "A", "B", "equal" (within the margin) or "undecided"
    pairing_gain: float | None  # how many times as many games unpaired deals would need; None if no pair differed
    interrupted: bool  # by Ctrl-C

    @classmethod
    def of(cls, results: Results) -> Comparison:
        assert results.stopping
        pairs, margin, _, interrupted = results.stopping
        first, second = results.cells
        return cls(
            a=first.labels[0],
            b=second.labels[0],
            field=" + ".join(dict.fromkeys(first.labels[1:])),
            opponents=first.labels[1:],
            players=first.seats,
            rules=first.rules,
            seed=results.seed,
            margin=margin,
            games=pairs.games,
            win_rate_a=pairs.win_rate_a,
            win_rate_b=pairs.win_rate_b,
            difference=pairs.difference,
            ci95=pairs.interval,
            verdict=pairs.verdict(margin),
            pairing_gain=pairs.pairing_gain,
            interrupted=interrupted,
            caveats=results.caveats,
        )

    def _json(self) -> Row:
        public = {field.name: getattr(self, field.name) for field in fields(self)}
        lists = {name: list(value) for name, value in public.items() if isinstance(value, tuple)}
        return public | lists | {"rules": self.rules.changes()}

    @property
    def summary(self) -> DataFrame:
        """One row, so that several comparisons can be joined by `pandas.concat`."""
        names = ("a", "b", "field", "players", "games", "win_rate_a", "win_rate_b", "difference")
        row = {name: getattr(self, name) for name in names}
        return frame_of([{**row, "low": self.ci95[0], "high": self.ci95[1], "verdict": self.verdict}])

    def finding(self) -> str:
        """The verdict in one sentence."""
        a = f"A ({self.a})"
        b = f"B ({self.b})"
        lead = Estimate(self.difference, *self.ci95).points
        spec = f".{max(2, 1 - math.floor(math.log10(lead.high - lead.low)))}f"
        unit = "points of win rate"
        if self.verdict == "A":
            return f"{a} beats {b} by {lead.in_words(spec, unit)}."
        if self.verdict == "B":
            return f"{b} beats {a} by {(-lead).in_words(spec, unit)}."
        gap = f"A minus B is {lead.in_words('+' + spec, unit)}"
        if self.verdict == "equal":
            return f"{a} and {b} are equal within a margin of {100 * self.margin:g} percentage points: {gap}."
        return f"Undecided between {a} and {b} after {self.games:,} games each: {gap}."

    def _details(self) -> Iterator[str]:
        rates = f"A wins {self.win_rate_a:.2%} and B {self.win_rate_b:.2%}"
        yield f"{rates} against {counted(self.opponents, ' + ')}; par is {1 / self.players:.2%}."
        yield f"{self.games:,} games each on the same deals, seed {self.seed}, {self.rules}."
        if self.pairing_gain and self.pairing_gain >= 1.05:
            yield f"On separate deals, this would take about {self.pairing_gain:,.1f} times as many games."
        if self.verdict == "undecided" and not self.interrupted:
            yield "For a verdict, raise --games or --margin."

    def _doubts(self) -> list[str]:
        return ["Stopped early. The interval is valid for the games that finished."] if self.interrupted else []
