"""The result of a tuning, as users see it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from scatlab.files import PathLike, expanded
from scatlab.game.rules import Rules
from scatlab.lab.spec.value_lists import Value
from scatlab.lab.stats.differences import Edge, find_edge
from scatlab.pages.content import Block, Page
from scatlab.pages.result import ReportedResult, Row, frame_of
from scatlab.stats import share
from scatlab.tuning.page import parameter_table, tuning_finding, tuning_page, tuning_warnings
from scatlab.tuning.parameters import Range
from scatlab.tuning.trials import SEARCH_STAGES, Importance, Round, Trial, gain_of
from scatlab.version import __version__

if TYPE_CHECKING:
    from pandas import DataFrame

_NEAR_AN_END = 0.02  # of a real range
_TRIAL_COLUMNS = ("round", "stage", "games", "wins", "win_rate", "low", "high")


def _win_rate_columns(trial: Trial) -> Row:
    return {"games": trial.games, "wins": trial.wins, **share(trial.wins, trial.games).columns("win_rate")}


def _gain_columns(trial: Trial) -> Row:
    return gain_of(trial).columns("gain", "gain_")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tuning(ReportedResult):
    """What `tune` and `load_tuning` return.

    `agent` is the tuned agent, and `parameters` are its tuned values. `win_rate` and `gain` (on the agent as it was
    given) were measured on deals that the search never used; `ci95` and `gain_ci95` are their intervals. `at_edge`
    names the parameters that ended at an end of their range.
    """

    given: str  # the agent as it was given
    field: tuple[str, ...]  # the agent in each other seat
    identities: tuple[str, ...]  # of the given agent and then the field
    texts: tuple[str | None, ...]  # that make the same agents; None for a Python object
    rules: Rules
    ranges: Mapping[str, Range]
    seed: int
    games: int  # the budget
    command: str
    version: str = __version__
    rounds: tuple[Round, ...] = ()
    agent: str = ""  # with the tuned values; empty until every round has been played
    folder: Path | None = None

    @property
    def complete(self) -> bool:
        return bool(self.agent)

    @property
    def players(self) -> int:
        return len(self.field) + 1

    @property
    def games_played(self) -> int:
        return sum(trial.games for played in self.rounds for trial in played.trials)

    @property
    def test(self) -> tuple[Trial, Trial]:
        """The agent as given and the tuned agent, on deals that the search never used."""
        (played,) = [each for each in self.rounds if each.stage == "test"]
        given, tuned = played.trials
        return given, tuned

    @property
    def parameters(self) -> dict[str, Value]:
        return dict(self.test[1].parameters)

    @property
    def win_rate(self) -> float:
        return self.test[1].win_rate

    @property
    def ci95(self) -> tuple[float, float]:
        return self.test[1].ci95

    @property
    def gain(self) -> float:
        return gain_of(self.test[1]).value

    @property
    def gain_ci95(self) -> tuple[float, float]:
        return gain_of(self.test[1]).ci95

    @property
    def edges(self) -> list[Edge]:
        found = []
        for key, value in self.parameters.items():
            span = self.ranges[key]
            if span.kind != "choices":
                near = _NEAR_AN_END if span.kind == "real" else 0
                found.append(find_edge(key, float(value), float(span.listed[0]), float(span.listed[-1]), near))
        return [edge for edge in found if edge]

    @property
    def at_edge(self) -> list[str]:
        return [edge.name for edge in self.edges]

    def scan(self, parameter: str) -> list[Trial]:
        """The trials that moved only this parameter, with the tuned agent's, in the order of its range."""
        (played,) = [each for each in self.rounds if each.scanned == parameter]
        span = self.ranges[parameter]

        def place(trial: Trial) -> float:
            value = trial.parameters[parameter]
            return float(value) if span.is_numeric else span.listed.index(value)

        return sorted(played.trials, key=place)

    def importances(self) -> list[Importance]:
        """The parameter that matters most comes first."""
        found = []
        for key in self.parameters:
            trials = self.scan(key)
            worst = min((trial for trial in trials if trial.gain), key=gain_of, default=trials[0])
            as_good = [trial.parameters[key] for trial in trials if gain_of(trial).high >= 0]
            found.append(Importance(key, worst.parameters[key], -gain_of(worst), as_good))
        return sorted(found, key=lambda importance: -importance.loss.value)

    @cached_property
    def summary(self) -> "DataFrame":
        """The final test, with a row for the agent as given and one for the tuned agent: `agent`, `games`, `wins`,
        `win_rate`, `low`, `high`, `gain`, `gain_low`, `gain_high`."""
        agents = zip((self.given, self.agent), self.test, strict=True)
        return frame_of(
            [{"agent": label, **_win_rate_columns(trial), **_gain_columns(trial)} for label, trial in agents]
        )

    @cached_property
    def trials(self) -> "DataFrame":
        """A row for each candidate in each round of the search: `round`, `stage`, a column for each parameter,
        `games`, `wins`, `win_rate`, `low`, `high`. A parameter with one of those names becomes `agent.NAME`."""
        columns = {key: f"agent.{key}" if key in _TRIAL_COLUMNS else key for key in self.ranges}
        rows = []
        for number, played in enumerate(self.rounds):
            if played.stage in SEARCH_STAGES:
                for trial in played.trials:
                    parameters = {columns[key]: value for key, value in trial.parameters.items()}
                    rows.append({"round": number, "stage": played.stage, **parameters, **_win_rate_columns(trial)})
        return frame_of(rows)

    @cached_property
    def scans(self) -> "DataFrame":
        """The tuned agent with one parameter changed: `parameter`, `value`, `games`, `wins`, `win_rate`, `low`, `high`,
        and what that gains on the tuned agent as `gain`, `gain_low`, `gain_high`."""
        rows = []
        for key in self.parameters:
            for trial in self.scan(key):
                change = {"parameter": key, "value": trial.parameters[key]}
                rows.append({**change, **_win_rate_columns(trial), **_gain_columns(trial)})
        return frame_of(rows)

    @cached_property
    def importance(self) -> "DataFrame":
        """A row for each parameter, the one that matters most first: `parameter`, its tuned `value`, the `worst_value`
        of its scan, and the win rate lost there as `loss`, `loss_low`, `loss_high`."""
        rows = []
        for key, worst_value, loss, _ in self.importances():
            losses = loss.columns("loss", "loss_")
            rows.append({"parameter": key, "value": self.parameters[key], "worst_value": worst_value, **losses})
        return frame_of(rows)

    @property
    def warnings(self) -> list[str]:
        """Signs that better values exist, such as a value at an end of its range."""
        return tuning_warnings(self)

    def finding(self) -> str:
        """The result in words."""
        return tuning_finding(self)

    def _json(self) -> Row:
        return {
            "agent": self.agent,
            "parameters": self.parameters,
            "win_rate": self.win_rate,
            "ci95": list(self.ci95),
            "gain": self.gain,
            "gain_ci95": list(self.gain_ci95),
            "at_edge": self.at_edge,
            "importance": {each.parameter: each.loss.value for each in self.importances()},
            "given": self.given,
            "field": list(self.field),
            "players": self.players,
            "rules": self.rules.changes(),
            "seed": self.seed,
            "games": self.games_played,
            "warnings": self.all_caveats(),
            "complete": self.complete,
        }

    def _doubts(self) -> list[str]:
        if self.games_played <= 1.1 * self.games:
            return self.warnings
        overrun = (
            f"A budget of {self.games:,} games is too small for this search, so {self.games_played:,} were played."
        )
        return [*self.warnings, overrun]

    def _details(self) -> list[Block]:
        return [f"{self.games_played:,} games, seed {self.seed}, {self.rules}.", parameter_table(self)]

    def _page(self) -> Page:
        return tuning_page(self)

    def to_csv(self, folder: PathLike, *, overwrite: bool = False) -> list[Path]:
        """Writes each frame as a CSV file, and returns their paths."""
        from scatlab.lab.csv_export import write_csv_files

        frames = {name: [getattr(self, name)] for name in ("summary", "trials", "scans", "importance")}
        return write_csv_files(frames, expanded(folder), overwrite)
