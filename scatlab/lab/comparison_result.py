"""The result of a comparison, as users see it."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from scatlab.game.rules import Rules
from scatlab.lab.results import Results, notebook_html

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison:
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
    caveats: tuple[str, ...]
    _finding: str

    @classmethod
    def of(cls, results: Results) -> "Comparison":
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
            _finding=results.stopping.sentence(first.labels[0], second.labels[0]),
        )

    def as_dict(self) -> dict[str, Any]:
        """What `scatlab compare --json` prints."""
        public = {field.name: getattr(self, field.name) for field in fields(self) if not field.name.startswith("_")}
        lists = {name: list(value) for name, value in public.items() if isinstance(value, tuple)}
        return public | lists | {"rules": self.rules.changes()}

    @property
    def summary(self) -> "DataFrame":
        """One row, so that several comparisons can be joined by `pandas.concat`."""
        import pandas as pd

        names = ("a", "b", "field", "players", "games", "win_rate_a", "win_rate_b", "difference")
        row = {name: getattr(self, name) for name in names}
        return pd.DataFrame([{**row, "low": self.ci95[0], "high": self.ci95[1], "verdict": self.verdict}])

    def finding(self) -> str:
        """The verdict in one sentence."""
        return self._finding

    def __repr__(self) -> str:
        return self.finding()

    def _repr_html_(self) -> str:
        return notebook_html(self.finding(), self.summary)
