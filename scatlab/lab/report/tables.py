"""The tables of a page. They read `frames` directly, since importing pandas would slow a small run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from markupsafe import Markup

from scatlab.engine.tallies import KNOCK_OUTCOMES
from scatlab.lab.frames import rows as frames
from scatlab.lab.frames.ratings import rating_rows
from scatlab.lab.frames.rows import Row
from scatlab.lab.report.findings import bracketed, listed
from scatlab.lab.report.ranking import leaders, seat_labels, tied_cells
from scatlab.lab.spec.swept import describe
from scatlab.lab.stats.league import League
from scatlab.pages import html

if TYPE_CHECKING:
    from scatlab.lab.results import Results

MOST_ROWS = 300
_MOST_UNFOLDED_ROWS = 16
_KNOCK_HEADINGS = ("Not lowest", "Tied for lowest", "Lowest alone", "Someone made 31")  # of KNOCK_OUTCOMES


def _table(
    rows: Sequence[Row],
    caption: str,
    marked: Sequence[bool] = (),
    text: Sequence[str] = (),
    fold: bool = False,
    note: str = "",
) -> Markup:
    if len(rows) > MOST_ROWS:
        caption = f"{caption} (the first {MOST_ROWS} of {len(rows):,}; `scatlab report --csv` exports them all)"
    return html.table(
        rows[:MOST_ROWS],
        caption=caption,
        text_columns=[next(iter(rows[0])), *text],
        marked=np.flatnonzero(marked).tolist(),
        folded=fold or len(rows) > _MOST_UNFOLDED_ROWS,
        note=note,
    )


def _rate(row: Row, name: str = "Win rate", prefix: str = "") -> Row:
    return {
        name: f"{row[f'{prefix}win_rate']:.2%}",
        "95% interval": f"{row[f'{prefix}low']:.2%} to {row[f'{prefix}high']:.2%}",
    }


def _ranked_agents(results: Results) -> list[Row]:
    """The summary of one table, with the winner first and a label of its own for each agent."""
    labels = seat_labels(results.cells[0])
    rows = [{**row, "agent": labels[row["position"]]} for row in frames.summary(results)]
    return sorted(rows, key=lambda row: -row["wins"])


def standings(results: Results) -> Markup:
    agents = _ranked_agents(results)
    rows = [
        {
            "Agent": agent["agent"],
            **_rate(agent),
            "Wins": f"{agent['wins']:,}",
            "Average place": f"{agent['mean_place']:.2f}",
            "31s in a game": f"{agent['thirty_ones'] / agent['games']:.3f}",
        }
        for agent in agents
    ]
    leading = leaders(results.cells[0])
    is_anyone_behind = len(leading) < len(agents)
    return _table(rows, "Standings", [is_anyone_behind and agent["position"] in leading for agent in agents])


def knocks(results: Results) -> Markup:
    rows = []
    for agent in _ranked_agents(results):
        made = agent["knocks"]
        row = {"Agent": agent["agent"], "Knocks": f"{made:,}", "Knocks in a game": f"{made / agent['games']:.2f}"}
        for heading, outcome in zip(_KNOCK_HEADINGS, KNOCK_OUTCOMES, strict=True):
            row[heading] = f"{agent[f'knocks_{outcome}'] / made:.1%}" if made else None
        rows.append(row)
    return _table(rows, "Each agent’s knocks, and how they ended")


def _listed_if_any(names: Sequence[str]) -> str | None:
    return listed(names, 4) if names else None


def best_cells(results: Results) -> Markup:
    def name(number: int) -> str:
        swept = results.cells[number].swept
        return bracketed({name: swept[name] for name in results.choices or swept})

    unmeasured = {"Win rate on new deals": None, "95% interval": None}
    rows = [
        {
            **({"Conditions": describe(contest.conditions)} if contest.conditions else {}),
            "Best": name(row["cell"]),
            "Win rate in the sweep": f"{row['win_rate']:.2%}",
            **(_rate(row, "Win rate on new deals", "recheck_") if row["recheck_games"] else unmeasured),
            "Par": f"{row['par']:.1%}",
            "May be just as good": _listed_if_any([*map(name, tied_cells(results, contest))]),
        }
        for contest, row in zip(results.contests, frames.best(results), strict=True)
    ]
    note = "The best of many cells was probably a little lucky, so it played again. Trust the win rate on new deals."
    return _table(rows, "The best, measured again", text=("Best", "May be just as good"), note=note)


def _gap(row: Row) -> Row:
    if row["standing"] == "best":
        return {"Points behind the best": "best", "95% interval of that": None}
    return {
        "Points behind the best": f"{-100 * row['gap']:z.2f}",
        "95% interval of that": f"{-100 * row['gap_high']:z.2f} to {-100 * row['gap_low']:z.2f}",
    }


def cells(results: Results) -> Markup:
    ranking = list(frames.ranking(results))
    if len(ranking) > MOST_ROWS or results.kind == "gauntlet":
        ranking.sort(key=lambda row: -row["gap"])
    rows = [
        {
            "Cell": row["name"],
            **_rate(row),
            "Par": f"{row['par']:.1%}",
            **_gap(row),
            "Games": f"{row['games']:,}",
        }
        for row in ranking
    ]
    note = (
        "A row is bold if its cell is the best, or may be just as good. Among many cells, some differences look "
        "real by chance, so a row can be bold even though its own interval does not reach zero."
    )
    return _table(rows, "Every cell", [row["standing"] != "worse" for row in ranking], note=note)


def ratings(league: League) -> Markup:
    found = list(rating_rows(league))
    rows = [
        {
            "Agent": row["agent"],
            "Rating": f"{row['rating']:+z.1f}",
            "95% interval": f"{row['low']:+z.1f} to {row['high']:+z.1f}",
            "Win rate": f"{row['win_rate']:.2%}",
            "Games": f"{row['games']:,}",
        }
        for row in found
    ]
    return _table(rows, "Standings", [row["standing"] != "worse" for row in found])


def pairs(league: League) -> Markup:
    order = league.ranked
    rows = [
        {
            "Agent": league.agents[agent],
            "Opponent": league.agents[opponent],
            **_rate(dict(zip(("win_rate", "low", "high"), league.head_to_head[agent, opponent], strict=True)), "Won"),
            "Games": f"{league.meetings[agent, opponent]:,.0f}",
        }
        for rank, agent in enumerate(order)
        for opponent in order[rank + 1 :]
        if league.meetings[agent, opponent]
    ]
    return _table(rows, "Every pair", text=("Opponent",), fold=True)


def conditions(found: Sequence[League]) -> Markup:
    rows = [
        {
            "Conditions": describe(league.conditions),
            "Best": league.agents[league.ratings.best],
            "Rating": "{:+z.0f} ({:+z.0f} to {:+z.0f})".format(*league.ratings.estimates[league.ratings.best]),
            "May be just as good": _listed_if_any([league.agents[agent] for agent in league.ratings.tied]),
        }
        for league in found
    ]
    return _table(rows, "The highest rating, with its 95% interval", text=("Best", "May be just as good"))
