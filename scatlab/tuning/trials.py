"""The rounds of games that a tuning plays."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Literal, NamedTuple

from scatlab.lab.spec.value_lists import Value
from scatlab.stats import Estimate, share

# The first four search for the best values. The test then measures the winner against the agent as it was given,
# and each scan moves one parameter away from the winner's value.
Stage = Literal["survey", "climb", "probe", "playoff", "test", "scan"]
SEARCH_STAGES = ("survey", "climb", "probe", "playoff")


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
        return share(self.wins, self.games).ci95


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


def gain_of(trial: Trial) -> Estimate:
    """The first trial of a round gains nothing on itself."""
    return trial.gain or Estimate(0.0, 0.0, 0.0)


def round_seed(seed: int, number: int) -> int:
    """Every round has deals of its own."""
    return int.from_bytes(sha256(f"tuning {seed} round {number}".encode()).digest()[:6], "big")
