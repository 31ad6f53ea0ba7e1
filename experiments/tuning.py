"""Checks how close `scatlab tune` comes to the best there is, and writes results/tuning.md.

python experiments/tuning.py [--seeds N]
"""

import math
import sys
import warnings
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import click

import scatlab
from scatlab.files import write_file
from scatlab.lab.options import open_workers
from scatlab.lab.play.cells import Counts
from scatlab.lab.play.chunks import Chunk
from scatlab.lab.spec.table import Table
from scatlab.lab.stats.differences import paired
from scatlab.registry import with_parameters
from scatlab.stats import wilson

FIELD = "threshold:knock=25"
RANGES = {"knock": range(12, 32), "min_gain": range(1, 16), "reach": range(10, 32)}
BUDGET = 20_000_000
# The games that each combination plays in each round. After a round, the best sixth go on.
ROUNDS = (2_400, 14_400, 86_400, 500_000)
FINAL_GAMES = 4_000_000
FIRST_SEED = 5100  # of the rounds and the final; the tunings have the seeds from 1 up


def play(agents: Sequence[str], games: int, seed: int, threads: int | None) -> dict[str, Counts]:
    tournaments = [Chunk.of(Table.of([agent, FIELD, FIELD, FIELD]), seed, games) for agent in agents]
    with open_workers(threads) as workers:
        return dict(zip(agents, workers.counts(tournaments), strict=True))


def best_first(played: dict[str, Counts]) -> list[str]:
    return sorted(played, key=lambda agent: -played[agent].totals.wins[0])


def best_of_all(threads: int | None) -> list[str]:
    """The leaders among all the combinations. It shares no code with the optimiser."""
    settings = [dict(zip(RANGES, values, strict=True)) for values in product(*RANGES.values())]
    agents = [with_parameters("threshold", setting) for setting in settings]
    for number, games in enumerate(ROUNDS):
        print(f"{len(agents):,} combinations play {games:,} games each", file=sys.stderr, flush=True)
        agents = best_first(play(agents, games, FIRST_SEED + number, threads))[: len(agents) // 6]
    return agents


def tuned(seed: int, threads: int | None) -> str:
    print(f"Tuning with seed {seed}", file=sys.stderr, flush=True)
    with warnings.catch_warnings(action="ignore"):  # the best knock is at an end of its range
        return scatlab.tune("threshold", RANGES, field=FIELD, games=BUDGET, seed=seed, threads=threads).agent


def row(agent: str, final: dict[str, Counts], best: str, winners: dict[int, str]) -> str:
    counts = final[agent]
    wins = counts.totals.wins[0]
    low, high = wilson(wins, counts.games)
    gap = paired(final[best], counts)
    behind = "" if agent == best else f"{100 * gap.difference:.2f} ({100 * gap.low:z.2f} to {100 * gap.high:.2f})"
    seeds = ", ".join(str(seed) for seed, winner in winners.items() if winner == agent)
    return f"| `{agent}` | {wins / counts.games:.2%} ({low:.2%} to {high:.2%}) | {behind} | {seeds} |"


@click.command()
@click.option("--seeds", type=click.IntRange(1), default=10, help="How many tunings to check.")
@click.option("--threads", type=click.IntRange(1), help="Every core by default. It changes no figure.")
def main(seeds: int, threads: int | None) -> None:
    leaders = best_of_all(threads)
    winners = {seed: tuned(seed, threads) for seed in range(1, seeds + 1)}
    final = play(list(dict.fromkeys([*leaders, *winners.values()])), FINAL_GAMES, FIRST_SEED + len(ROUNDS), threads)
    ranked = best_first(final)
    worst_gap = max(paired(final[ranked[0]], final[winner]).difference for winner in winners.values())
    ranges = " ".join(f"{key}={span[0]}..{span[-1]}" for key, span in RANGES.items())
    rows = "\n".join(row(agent, final, ranked[0], winners) for agent in ranked)
    page = f"""# How close a tuning comes to the best

`python experiments/tuning.py --seeds {seeds}` writes this page. It runs this [tuning](../docs/how-to/tuning.md) with the seeds 1 to {seeds}:

```sh
scatlab tune threshold {ranges} --field {FIELD} --games {BUDGET}
```

**The worst of the {seeds} tunings ended {100 * worst_gap:.2f} points of win rate behind the best combination.**

To find that combination without the optimiser, all {math.prod(map(len, RANGES.values())):,} of them play {len(ROUNDS)} rounds, of {ROUNDS[0]:,} games each at first and
{ROUNDS[-1]:,} at last. After each round, the best sixth go on. The {len(leaders)} that are left, and any other that a tuning chose, then play
the same {FINAL_GAMES:,} new games. The brackets hold 95% intervals.

| Agent | Win rate | Points behind the best | Seeds that chose it |
| --- | ---: | ---: | --- |
{rows}
"""  # noqa: E501
    write_file(Path(__file__).resolve().parent.parent / "results" / "tuning.md", page)


if __name__ == "__main__":
    main()
