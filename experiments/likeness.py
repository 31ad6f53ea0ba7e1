"""Checks `scatlab profile` on simulated logs, and rewrites results/likeness.md.

python experiments/likeness.py
"""

import math
import tempfile
from itertools import islice
from pathlib import Path

import scatlab
from scatlab.files import write_file
from scatlab.stats import Z95

FIELD = ["threshold:knock=25"] * 3
HANDS = 3000
GAMES = 48_000
LOG_SEED = 1
MATCH_SEED = 2
# Each agent is logged at one of these tables, and is then measured against FIELD.
TABLES = (
    ("threshold:knock=19", "threshold:knock=29,min_gain=4", "tips", "card"),
    ("suit-commit", "opponent-aware", "hint", "hint:level=easy"),
    ("hint:level=medium", "random", "tips:collecting=random", "threshold:by_turn=18/22/27,discarding=guard"),
)
PAGE = """# How like the fitted players are

Made by `python experiments/likeness.py`. The logs are **simulated**: the "people" in them are agents, four to a table.
Each log has {hands:,} hands, and a player who is put out of a game misses its later hands. `scatlab profile` fitted the
agent `player` to each name. The true agent and the fitted one then each played {games:,} new games against three
`threshold:knock=25`. ± is a 95% interval for those games; it leaves out the luck of the log.

| Agent in the log | Its hands | Choices predicted | True win rate | Fitted win rate | Difference, points |
| --- | --- | --- | --- | --- | --- |
{rows}
"""


def win_rate(agent: str) -> float:
    return float(scatlab.run([agent, *FIELD], games=GAMES, seed=MATCH_SEED).summary["win_rate"].iloc[0])


def table_rows(agents: tuple[str, ...], folder: Path) -> list[str]:
    played = folder / "played.jsonl"
    log = folder / "log.jsonl"
    scatlab.run(agents, games=HANDS // 4, seed=LOG_SEED, record=played, overwrite=True)
    with played.open(encoding="utf-8") as lines:
        write_file(log, "".join(islice(lines, HANDS)))
    players = scatlab.profile(log, out=folder / "players.json", overwrite=True).players.set_index("name")
    rows = []
    for agent in agents:
        player = players.loc[agent]
        true = win_rate(agent)
        fitted = win_rate(player["agent"])
        margin = Z95 * math.sqrt((true * (1 - true) + fitted * (1 - fitted)) / GAMES)
        figures = f"{player['hands']:,} | {player['predicted']:.1%} | {true:.1%} | {fitted:.1%}"
        rows.append(f"| `{agent}` | {figures} | {100 * (fitted - true):+.1f} ± {100 * margin:.1f} |")
        print(rows[-1], flush=True)
    return rows


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        found = [row for table in TABLES for row in table_rows(table, Path(scratch))]
    page = PAGE.format(hands=HANDS, games=GAMES, rows="\n".join(found))
    write_file(Path(__file__).parents[1] / "results" / "likeness.md", page)
