"""Checks `scatlab compare` by simulation: how often it errs, and how many games pairing saves.

Run `python experiments/stopping.py`, which rewrites results/stopping.md.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

import scatlab
from scatlab.files import write_file
from scatlab.lab.comparison import play_pairs
from scatlab.lab.play import seating
from scatlab.lab.play.chunks import Chunk
from scatlab.lab.play.workers import Threads
from scatlab.lab.spec.table import Table
from scatlab.lab.stats import sequential
from scatlab.lab.stats.sequential import Pairs
from scatlab.stats import Z95, wilson
from scatlab.threads import thread_count

MARGIN = 0.005
MOST_GAMES = 10_000_000
PLAYERS = 4
FIELD = "threshold:knock=25"
SIMULATED_RUNS = 10_000
PLAYED_RUNS = 100
REFERENCE_GAMES = 10_000_000
# The true difference, the share of pairs that only one agent wins, and the margin.
SCENARIOS = (
    (0, 0.4, MARGIN),
    (0, 0.1, MARGIN),
    (0, 0.001, MARGIN),
    (0, 0, MARGIN),
    (0, 0.4, 0),
    (0, 0.0001, 0),
    (0.0025, 0.1, MARGIN),
    (0.006, 0.1, MARGIN),
    (0.02, 0.4, MARGIN),
)
MATCHES = (
    ("threshold:knock=25", "threshold:knock=27"),
    ("threshold:knock=25", "threshold:knock=23"),
    ("opponent-aware", "threshold:knock=25"),
    ("tips", "tips:discarding=best"),
)


class Outcomes(NamedTuple):
    """Each has a value for each run."""

    verdicts: np.ndarray
    games: np.ndarray
    missed: np.ndarray  # whether the last interval left out the true difference

    def false_winners(self, difference: float) -> np.ndarray:
        return ((self.verdicts == "A") & (difference <= 0)) | ((self.verdicts == "B") & (difference >= 0))


def _outcomes(ahead: np.ndarray, behind: np.ndarray, games: np.ndarray, difference: float, margin: float) -> Outcomes:
    too_high = sequential.exceeds(difference, ahead, behind, games)
    too_low = sequential.exceeds(-difference, behind, ahead, games)
    return Outcomes(sequential.verdict(ahead, behind, games, margin), games, too_high | too_low)


def simulate(difference: float, split: float, margin: float, runs: int, most: int) -> tuple[Outcomes, np.ndarray]:
    """Comparisons with a known truth; also whether a watched ordinary interval would have left it out by then.

    As seatings do, half the games of a block favour A and the other half B.
    """
    random = np.random.default_rng(1)
    size = seating.block_size(PLAYERS)
    ahead = np.zeros(runs, int)
    behind = np.zeros(runs, int)
    games = np.zeros(runs, int)
    going = np.arange(runs)
    fooled = np.zeros(runs, bool)
    for step in sequential.steps(seating.blocks_for(most, PLAYERS), size):
        for lean in (difference + split / 4, difference - split / 4):
            chances = (split + lean) / 2, (split - lean) / 2, 1 - split
            drawn = random.multinomial(len(step) * size // 2, chances, len(going))
            ahead[going] += drawn[:, 0]
            behind[going] += drawn[:, 1]
        played = step.stop * size
        games[going] = played
        mean = (ahead[going] - behind[going]) / played
        error = np.sqrt(((ahead[going] + behind[going]) / played - mean**2) / played)
        fooled[going] |= abs(mean - difference) > Z95 * error
        going = going[sequential.verdict(ahead[going], behind[going], played, margin) == "undecided"]
    return _outcomes(ahead, behind, games, difference, margin), fooled


def play(a: str, b: str, difference: float, *, paired: bool, runs: int, margin: float = MARGIN) -> Outcomes:
    """Real comparisons on seeds from 1. Unpaired, B gets deals of its own."""
    first, second = (Table.of([agent, *[FIELD] * (PLAYERS - 1)]) for agent in (a, b))
    ends: list[Pairs] = []
    for seed in range(1, runs + 1):
        games_a = Chunk.of(first, seed, MOST_GAMES)
        games_b = Chunk.of(second, seed if paired else seed + runs, MOST_GAMES)
        *_, last = play_pairs(Threads(thread_count()), games_a, games_b, margin)
        ends.append(last.pairs)
    games, ahead, behind, _ = np.array(ends).T
    return _outcomes(ahead, behind, games, difference, margin)


def _share(happened: np.ndarray) -> str:
    return "{:.1%} ({:.1%} to {:.1%})".format(happened.mean(), *wilson(happened.sum(), len(happened)))


def _row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def _simulated() -> Iterator[str]:
    yield (
        f"## Simulated games\n\nEach row is {SIMULATED_RUNS:,} comparisons of imagined agents whose true difference "
        f"is known, with up to {MOST_GAMES:,} games each. Differences and margins are shares of the games.\n\n"
        "- **Pairs that differ** is the share of deals that only one of the two agents wins.\n"
        "- **False winner** is how often the verdict named an agent that is not the stronger.\n"
        "- **Interval missed** is how often the final interval left out the true difference. It should be under 5%.\n"
        "- **Ordinary interval missed** is how often an ordinary 95% interval, checked as often, left it out at least "
        "once.\n"
    )
    settings = ("True difference", "Pairs that differ", "Margin")
    yield _row(*settings, "Mean games", "False winner", "Interval missed", "Ordinary interval missed")
    yield _row(*["---:"] * 7)
    for difference, split, margin in SCENARIOS:
        found, fooled = simulate(difference, split, margin, SIMULATED_RUNS, MOST_GAMES)
        errors = map(_share, (found.false_winners(difference), found.missed, fooled))
        yield _row(difference, split, margin, f"{found.games.mean():,.0f}", *errors)


def _played() -> Iterator[str]:
    yield (
        f"\n## Played games\n\nEach row is {PLAYED_RUNS} real comparisons against {PLAYERS - 1} × `{FIELD}` on shared "
        f"deals, and {PLAYED_RUNS} more in which A and B get separate deals. The true difference is measured with "
        f"{REFERENCE_GAMES:,} games each on seed 0. The errors are those of the comparisons on shared deals.\n"
    )
    errors = ("False winner", "Interval missed")
    yield _row("A", "B", "True difference", *errors, "Mean games, shared deals", "Separate deals", "Ratio")
    yield _row("---", "---", *["---:"] * 6)
    for a, b in MATCHES:
        design = {"agents": [a, b], "field": FIELD, "players": PLAYERS}
        truth = scatlab.experiment(design, games=REFERENCE_GAMES, seed=0).difference(0, 1)
        paired = play(a, b, truth.difference, paired=True, runs=PLAYED_RUNS)
        unpaired = play(a, b, truth.difference, paired=False, runs=PLAYED_RUNS)
        ratio = unpaired.games.mean() / paired.games.mean()
        relative_variance = sum(each.games.var() / each.games.mean() ** 2 for each in (paired, unpaired))
        spread = np.exp(Z95 * np.sqrt(relative_variance / PLAYED_RUNS))
        yield _row(
            f"`{a}`",
            f"`{b}`",
            "{:+.4f} ({:+.4f} to {:+.4f})".format(*truth),
            _share(paired.false_winners(truth.difference)),
            _share(paired.missed),
            f"{paired.games.mean():,.0f}",
            f"{unpaired.games.mean():,.0f}",
            f"{ratio:.1f} ({ratio / spread:.1f} to {ratio * spread:.1f})",
        )


def main() -> None:
    heading = "# How often `scatlab compare` errs, and what shared deals save\n"
    origin = "Made by `python experiments/stopping.py`. Brackets hold 95% intervals.\n"
    path = Path(__file__).parents[1] / "results" / "stopping.md"
    path.parent.mkdir(exist_ok=True)
    write_file(path, "\n".join([heading, origin, *_simulated(), *_played(), ""]))


if __name__ == "__main__":
    main()
