"""What search gains: told an opponent's policy (`exploit`), and not told it (the expert)."""

import sys
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import scatlab
from findings.figures import Estimate, Rows, percent, points
from findings.runner import StudyRunner

SEED = 5400
EARLIER_MODEL = Path(__file__).parent.parent / "rivals" / "released.json"
EARLIER_HINT = f"hint:model={EARLIER_MODEL}"
NAMES = {"hint": "The Hint", EARLIER_HINT: "The earlier Hint"}
BUILT_IN = ("threshold:knock=25", "tips", "suit-commit", "opponent-aware", "card", "random")


class Match(NamedTuple):
    agent: str
    players: int
    games: int
    expert: bool = False
    model: Path | None = None  # the searcher's own


TOLD = (
    Match("hint", 2, 400),
    Match("hint", 4, 40),
    Match(EARLIER_HINT, 2, 200, model=EARLIER_MODEL),
)
STRANGERS = (Match(EARLIER_HINT, 2, 200, expert=True), Match(EARLIER_HINT, 4, 160, expert=True))
FIELDS = tuple(Match(agent, 4, 24, expert=True) for agent in BUILT_IN)
TRIAL = (Match("threshold:knock=12", 2, 2),)


def _name(agent: str) -> str:
    return NAMES.get(agent, f"`{agent}`")


def _play(runner: StudyRunner, match: Match) -> scatlab.Exploit:
    print(f"Searching against {match.players - 1} × {_name(match.agent)}", file=sys.stderr, flush=True)
    return scatlab.exploit(
        match.agent,
        players=match.players,
        games=match.games,
        expert=match.expert,
        model=match.model,
        seed=SEED + 10 * [*TOLD, *STRANGERS, *FIELDS, *TRIAL].index(match),
        threads=runner.threads,
    )


def _rows(results: list[scatlab.Exploit]) -> Rows:
    rows = []
    for found in results:
        par = 1 / found.players
        rows.append(
            {
                "Against": _name(found.agent),
                "Players": found.players,
                "Win rate": percent(Estimate(par + found.gain, *(par + end for end in found.ci95))),
                "Gained by the search": points(Estimate(found.search_gain, *found.search_gain_ci95)),
                "Moves changed": f"{found.changed:.0%}",
                "Games won": f"{found.wins} of {found.games}",
            }
        )
    return rows


def _saved_row(found: scatlab.Exploit) -> dict[str, object]:
    row = found.as_dict()
    row["agent"] = _name(found.agent).strip("`")
    for name, interval in (("gain", "ci95"), ("search_gain", "search_gain_ci95"), ("wins", "wins_ci95")):
        row[f"{name}_low"], row[f"{name}_high"] = row.pop(interval)
    return row


def section(runner: StudyRunner) -> str:
    groups = [TRIAL if runner.games else group for group in (TOLD, STRANGERS, FIELDS)]
    told, strangers, fields = ([_play(runner, match) for match in group] for group in groups)
    results = [*told, *strangers, *fields]
    runner.save("search", pd.DataFrame(map(_saved_row, results)))
    runner.expect("a player who knows the Hint's policy beats it heads-up", told[0].ci95[0] > 0)
    runner.expect("the expert never loses by searching", all(found.search_gain_ci95[1] > 0 for found in fields))
    return runner.write(
        "search",
        told=_rows(told),
        expert=_rows([*strangers, *fields]),
        games=sum(found.games for found in results),
        wins=sum(found.wins for found in results),
        expected=round(sum(found.games * (1 / found.players + found.gain) for found in results)),
        seed=SEED,
    )
