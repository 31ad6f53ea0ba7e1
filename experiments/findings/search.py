"""What search gains: told an opponent's policy (`exploit`), and not told it (the expert)."""

import sys
from typing import NamedTuple

import pandas as pd

import scatlab
from findings.figures import Estimate, Rows, percent, points
from findings.runner import StudyRunner

SEED = 5400


class Match(NamedTuple):
    agent: str
    games: int
    expert: bool = False


MATCHES = (Match("hint", 150), Match("hint", 60, expert=True))
TRIAL = (Match("threshold:knock=12", 2),)


def _play(runner: StudyRunner, match: Match, seed: int) -> scatlab.Exploit:
    print(f"Searching against {match.agent}", file=sys.stderr, flush=True)
    return scatlab.exploit(
        match.agent, players=2, games=match.games, expert=match.expert, seed=seed, threads=runner.threads
    )


def _rows(results: list[scatlab.Exploit]) -> Rows:
    return [
        {
            "Searcher": "The expert" if found.expert else "`exploit`",
            "Against": f"`{found.agent}`",
            "Win rate": percent(Estimate(0.5 + found.gain, *(0.5 + end for end in found.ci95))),
            "Gained by the search": points(Estimate(found.search_gain, *found.search_gain_ci95)),
            "Games won": f"{found.wins} of {found.games}",
        }
        for found in results
    ]


def _saved_row(found: scatlab.Exploit) -> dict[str, object]:
    row = found.as_dict()
    for name, interval in (("gain", "ci95"), ("search_gain", "search_gain_ci95"), ("wins", "wins_ci95")):
        row[f"{name}_low"], row[f"{name}_high"] = row.pop(interval)
    return row


def section(runner: StudyRunner) -> str:
    matches = TRIAL if runner.games else MATCHES
    results = [_play(runner, match, SEED + 10 * number) for number, match in enumerate(matches)]
    runner.save("search", pd.DataFrame(map(_saved_row, results)))
    runner.expect("a player who knows the Hint's policy beats it heads-up", results[0].ci95[0] > 0)
    return runner.write("search", rows=_rows(results), seed=SEED)
