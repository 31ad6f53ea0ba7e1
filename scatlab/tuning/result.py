"""The result of a tuning, as users see it."""

from dataclasses import dataclass, fields
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from scatlab.errors import ScatlabError
from scatlab.files import PathLike, expanded
from scatlab.tuning.file import read_tuning
from scatlab.tuning.page import tuning_finding, tuning_warnings, write_tuning_report
from scatlab.tuning.raw_tuning import SEARCH_STAGES, RawTuning, Trial, gain_of

if TYPE_CHECKING:
    from pandas import DataFrame

_TRIAL_COLUMNS = ("round", "stage", "games", "wins", "win_rate", "low", "high")


def _frame(rows: list[dict[str, Any]]) -> "DataFrame":
    import pandas as pd

    return pd.DataFrame(rows)


def _win_rate_columns(trial: Trial) -> dict[str, Any]:
    low, high = trial.ci95
    return {"games": trial.games, "wins": trial.wins, "win_rate": trial.win_rate, "low": low, "high": high}


def _gain_columns(trial: Trial) -> dict[str, float]:
    return dict(zip(("gain", "gain_low", "gain_high"), gain_of(trial), strict=True))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tuning(RawTuning):
    """What `tune` and `load_tuning` return.

    `agent` is the tuned agent, and `parameters` are its tuned values. `win_rate` and `gain` (on the agent as it was
    given) were measured on deals that the search never used; `ci95` and `gain_ci95` are their intervals. `at_edge`
    names the parameters that ended at an end of their range.
    """

    @classmethod
    def of(cls, raw: RawTuning) -> Self:
        return cls(**{field.name: getattr(raw, field.name) for field in fields(raw)})

    @cached_property
    def summary(self) -> "DataFrame":
        """The final test, with a row for the agent as given and one for the tuned agent: `agent`, `games`, `wins`,
        `win_rate`, `low`, `high`, `gain`, `gain_low`, `gain_high`."""
        agents = zip((self.given, self.agent), self.test, strict=True)
        return _frame([{"agent": label, **_win_rate_columns(trial), **_gain_columns(trial)} for label, trial in agents])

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
        return _frame(rows)

    @cached_property
    def scans(self) -> "DataFrame":
        """The tuned agent with one parameter changed: `parameter`, `value`, `games`, `wins`, `win_rate`, `low`, `high`,
        and what that gains on the tuned agent as `gain`, `gain_low`, `gain_high`."""
        rows = []
        for key in self.ranges:
            for trial in self.scan(key):
                change = {"parameter": key, "value": trial.parameters[key]}
                rows.append({**change, **_win_rate_columns(trial), **_gain_columns(trial)})
        return _frame(rows)

    @cached_property
    def importance(self) -> "DataFrame":
        """A row for each parameter, the one that matters most first: `parameter`, its tuned `value`, the `worst_value`
        of its scan, and the win rate lost there as `loss`, `loss_low`, `loss_high`."""
        rows = []
        for key, worst_value, loss, _ in self.importances():
            losses = dict(zip(("loss", "loss_low", "loss_high"), loss, strict=True))
            rows.append({"parameter": key, "value": self.parameters[key], "worst_value": worst_value, **losses})
        return _frame(rows)

    @property
    def warnings(self) -> list[str]:
        """Signs that better values exist, such as a value at an end of its range."""
        return tuning_warnings(self)

    def finding(self) -> str:
        """The result in words."""
        return tuning_finding(self)

    def as_dict(self) -> dict[str, Any]:
        """What `scatlab tune --json` prints."""
        return {
            "agent": self.agent,
            "parameters": self.parameters,
            "win_rate": self.win_rate,
            "ci95": list(self.ci95),
            "gain": self.gain,
            "gain_ci95": list(self.gain_ci95),
            "at_edge": self.at_edge,
            "importance": {each.parameter: each.loss.difference for each in self.importances()},
            "given": self.given,
            "field": list(self.field),
            "players": self.players,
            "rules": self.rules.changes(),
            "seed": self.seed,
            "games": self.games_played,
            "warnings": [*self.warnings, *self.caveats],
        }

    def report(self, path: PathLike) -> None:
        """Writes a self-contained HTML page."""
        write_tuning_report(self, expanded(path))

    def to_csv(self, folder: PathLike, *, overwrite: bool = False) -> list[Path]:
        """Writes each frame as a CSV file, and returns their paths."""
        from scatlab.lab.storage.csv_export import write_csv_files

        frames = {name: [getattr(self, name)] for name in ("summary", "trials", "scans", "importance")}
        return write_csv_files(frames, expanded(folder), overwrite)

    def __repr__(self) -> str:
        return self.finding()

    def _repr_html_(self) -> str:
        # The classes keep MathJax away from dollar signs in names.
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(self.finding())}</p></div>'


def load_tuning(folder: PathLike) -> Tuning:
    """Reads the folder of a finished tuning. It plays nothing, and loads no agent."""
    stored = read_tuning(expanded(folder)).tuning
    if not stored.complete:
        raise ScatlabError(
            f"the tuning in {folder} was stopped after {stored.games_played:,} of {stored.games:,} games. "
            f"To finish it, give its command again with that folder as --out. The command was: {stored.command}"
        )
    return Tuning.of(stored)
