"""What the Hint's advice costs, by `whatif`, over a sample of the positions that it meets."""

import sys
from typing import Any

import numpy as np
import pandas as pd

import scatlab
from findings.figures import Estimate
from findings.runner import StudyRunner
from scatlab.game.cards import parse_card, parse_cards, symbols
from scatlab.stats import Z95

SEED = 5300
TABLES = (2, 4)
POSITIONS = 300  # at each size of table
TRIAL_POSITIONS = 2
FIRST_ROLLOUTS = 1000  # to look for a better move
SECOND_ROLLOUTS = 3000  # to price it, on new deals
WORST_CHECKED = 5
WORST_ROLLOUTS = 20_000
TRIAL_ROLLOUTS = 100
LARGE_COST = 0.02


def _positions(hint: scatlab.Hint, players: int, count: int) -> list[dict[str, Any]]:
    """A random sample of one seat's decisions in games among Hints."""
    met = []

    def noting(view: scatlab.View) -> str:
        met.append(view.position)
        return hint.advise(met[-1])["move"]

    scatlab.run([noting, *["hint"] * (players - 1)], games=count, seed=SEED)
    return [met[place] for place in np.random.default_rng(SEED).choice(len(met), count, replace=False)]


def _lead(result: scatlab.WhatIf, better: str, advised: str) -> float:
    values = result.options.set_index("move")["value"]
    return values[better] - values[advised]


def _check(runner: StudyRunner, position: dict[str, Any], advised: str, number: int) -> dict[str, Any]:
    """The best of several noisy values looks better than it is, so a rival move is priced on deals of its own."""

    def played_out(rollouts: int, step: int) -> scatlab.WhatIf:
        count = TRIAL_ROLLOUTS if runner.games else rollouts
        return scatlab.whatif(
            position, field="hint", rollouts=count, seed=SEED + 2 * number + step, threads=runner.threads
        )

    better = played_out(FIRST_ROLLOUTS, 0).move
    cost = 0.0 if better == advised else _lead(played_out(SECOND_ROLLOUTS, 1), better, advised)
    return {"advised": advised, "better": better, "cost": cost, "position": position}


def _worst(runner: StudyRunner, checks: pd.DataFrame) -> dict[str, Any]:
    """The dearest few are measured once more, since they were picked for their figures."""
    rollouts = TRIAL_ROLLOUTS if runner.games else WORST_ROLLOUTS
    found = []
    for row in checks.nlargest(WORST_CHECKED, "cost").itertuples():
        result = scatlab.whatif(row.position, field="hint", rollouts=rollouts, seed=SEED - 1, threads=runner.threads)
        advised = result.options.set_index("move").loc[row.advised]
        drawn = row.position.get("drawn")
        found.append(
            {
                "cost": Estimate(advised["gap"], advised["gap_low"], advised["gap_high"]),
                "hand": symbols(parse_cards(row.position["hand"])),
                "drawn": parse_card(drawn["card"]).symbol if drawn else None,
                "advised": result.in_words(row.advised),
                "better": result.in_words(result.move),
            }
        )
    return max(found, key=lambda each: each["cost"])


def section(runner: StudyRunner) -> str:
    hint = scatlab.Hint()
    count = TRIAL_POSITIONS if runner.games else POSITIONS
    tables = {}
    frames = []
    for players in TABLES[:1] if runner.games else TABLES:
        print(f"Checking {count} hints with {players} players", file=sys.stderr, flush=True)
        positions = _positions(hint, players, count)
        checks = pd.DataFrame(
            _check(runner, position, hint.advise(position)["move"], number) for number, position in enumerate(positions)
        )
        mean = checks["cost"].mean()
        margin = Z95 * checks["cost"].sem()
        tables[players] = {
            "mean": Estimate(mean, mean - margin, mean + margin),
            "agrees": (checks["advised"] == checks["better"]).mean(),
            "large": (checks["cost"] > LARGE_COST).mean(),
            "worst": _worst(runner, checks),
        }
        frames.append(checks.drop(columns="position").assign(players=players))
    runner.save("hint-costs", pd.concat(frames))
    return runner.write(
        "hint-costs",
        tables=tables,
        count=count,
        first=FIRST_ROLLOUTS,
        second=SECOND_ROLLOUTS,
        large=LARGE_COST,
        seed=SEED,
    )
