"""What a round robin says about its agents, as tidy DataFrames.

Each frame starts with the swept dimensions, if any, and `players`: agents are rated afresh under each combination.
`low` and `high` bound a 95% interval.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from scatlab.errors import ScatlabError
from scatlab.lab.frames.rows import standing
from scatlab.lab.stats.league import League, leagues
from scatlab.pages.result import Row

if TYPE_CHECKING:
    from pandas import DataFrame

    from scatlab.lab.results import Results


def check_round_robin(results: Results) -> None:
    if results.kind != "round robin":
        raise ScatlabError(f"ratings, head-to-head figures and populations need a round robin, not a {results.kind}")
    if not results.games_played:
        raise ScatlabError("the round robin has no games yet")


def _frame(results: Results, rows: Callable[[League], Iterable[Row]]) -> DataFrame:
    import pandas as pd

    check_round_robin(results)
    found = leagues(results.cells)
    return pd.DataFrame([{**each.conditions, "players": each.seats, **row} for each in found for row in rows(each)])


def head_to_head(results: Results) -> DataFrame:
    """A row for each pair, both ways round: `agent`, `opponent`, `games` (that one of the two won, at tables that had
    both), and the agent's share of those as `win_rate`, `low`, `high`."""

    def rows(league: League) -> Iterator[Row]:
        for agent, opponent in np.argwhere(league.meetings):
            yield {
                "agent": league.agents[agent],
                "opponent": league.agents[opponent],
                "games": int(league.meetings[agent, opponent]),
                **dict(zip(("win_rate", "low", "high"), league.head_to_head[agent, opponent], strict=True)),
            }

    return _frame(results, rows)


def rating_rows(league: League) -> Iterator[Row]:
    estimates, best, tied = league.ratings
    for agent in league.ranked:
        yield {
            "agent": league.agents[agent],
            "games": int(league.games[agent]),
            "win_rate": float(league.win_rates[agent, 0]),
            **dict(zip(("rating", "low", "high"), estimates[agent].tolist(), strict=True)),
            "standing": standing(agent, best, tied),
        }


def ratings(results: Results) -> DataFrame:
    """A row for each agent, the best first: `agent`, `games`, `win_rate`, `rating` (on the Elo scale, where 0 is the
    mean strength), its `low` and `high`, and `standing`: `best`, `tied` (cannot be told from the best) or `worse`."""
    return _frame(results, rating_rows)


def population(results: Results) -> DataFrame:
    """Replicator dynamics from an even mix: `generation` (0 to 1,000), `agent`, `share`."""

    def rows(league: League) -> Iterator[Row]:
        for generation, shares in enumerate(league.population.tolist()):
            for agent, share in zip(league.agents, shares, strict=True):
                yield {"generation": generation, "agent": agent, "share": share}

    return _frame(results, rows)
