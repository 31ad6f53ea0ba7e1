"""A tuning as plain data: what was asked for, and the rounds of games that have been played."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from scatlab.game.rules import Rules
from scatlab.lab.spec.origins import Origin
from scatlab.lab.spec.swept import Value
from scatlab.lab.stats.edges import Edge, find_edge
from scatlab.stats import Estimate, wilson
from scatlab.tuning.parameters import Range
from scatlab.version import __version__

# The first four search for the best values. The test then measures the winner against the agent as it was given,
# and each scan moves one parameter away from the winner's value.
Stage = Literal["survey", "climb", "probe", "playoff", "test", "scan"]
SEARCH_STAGES = ("survey", "climb", "probe", "playoff")
_NEAR_AN_END = 0.02  # of a real range


class Trial(NamedTuple):
    """The games of one candidate in one round."""

    parameters: Mapping[str, Value]  # empty for the agent as it was given
    games: int
    wins: int
    gain: Estimate | None = None  # in a test or a scan: on the round's first trial, paired by deal

    @property
    def win_rate(self) -> float:
        return self.wins / self.games

    @property
    def ci95(self) -> tuple[float, float]:
        low, high = wilson(self.wins, self.games)
        return float(low), float(high)


class Round(NamedTuple):
    """Candidates that played the same deals. No other round has those deals."""

    stage: Stage
    trials: tuple[Trial, ...]
    scanned: str = ""  # the parameter that a scan moves


class Importance(NamedTuple):
    """How much one parameter matters, by the worst of the values that its scan tried."""

    parameter: str
    worst_value: Value
    loss: Estimate
    as_good: list[Value]  # the values that did not clearly lose to the tuned one, itself included


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RawTuning:
    """Storage and the report work from this. The public `Tuning` adds the DataFrames."""

    given: str  # the agent as it was given
    field: tuple[str, ...]  # the agent in each other seat
    identities: tuple[str, ...]  # of the given agent and then the field
    origins: tuple[Origin, ...]  # of the same agents
    rules: Rules
    ranges: Mapping[str, Range]
    seed: int
    games: int  # the budget
    command: str
    caveats: tuple[str, ...] = ()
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
        return gain_of(self.test[1]).difference

    @property
    def gain_ci95(self) -> tuple[float, float]:
        _, low, high = gain_of(self.test[1])
        return low, high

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
        for key in self.ranges:
            trials = self.scan(key)
            worst = min((trial for trial in trials if trial.gain), key=gain_of)
            change = gain_of(worst)
            loss = Estimate(-change.difference, -change.high, -change.low)
            as_good = [trial.parameters[key] for trial in trials if gain_of(trial).high >= 0]
            found.append(Importance(key, worst.parameters[key], loss, as_good))
        return sorted(found, key=lambda importance: -importance.loss.difference)


def gain_of(trial: Trial) -> Estimate:
    """The first trial of a round gains nothing on itself."""
    return trial.gain or Estimate(0.0, 0.0, 0.0)
