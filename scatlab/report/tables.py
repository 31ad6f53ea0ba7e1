"""The tables of a page. They read `frames` directly, since importing pandas would slow a small run."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from scatlab.engine.layout import KNOCK_OUTCOMES
from scatlab.lab.frames import rows as frames
from scatlab.lab.frames.ratings import rating_rows
from scatlab.lab.frames.rows import Row
from scatlab.lab.spec.swept import describe
from scatlab.lab.stats.league import League
from scatlab.lab.stats.raw_results import RawResults
from scatlab.report import html
from scatlab.report.findings import bracketed, leaders, listed
from scatlab.report.selection import rivals, seat_labels

MOST_ROWS = 300
_MOST_UNFOLDED_ROWS = 16


def _table(
    rows: Sequence[Row],
    caption: str,
    marked: Sequence[bool] = (),
    text: Sequence[str] = (),
    fold: bool = False,
    note: str = "",
) -> Markup:
    if len(rows) > MOST_ROWS:
        caption = f"{caption} (the first {MOST_ROWS} of {len(rows):,}; scatlab.load and the CSV export have them all)"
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


def agents(results: RawResults) -> list[Markup]:
    """Of one table."""
    cell = results.cells[0]
    labels = seat_labels(cell)
    leading = leaders(cell)
    ranked = sorted(frames.summary(results), key=lambda row: -row["wins"])
    standings = [
        {
            "Agent": labels[row["position"]],
            **_rate(row),
            "Wins": f"{row['wins']:,}",
            "Mean place": f"{row['mean_place']:.2f}",
            "31s a game": f"{row['thirty_ones'] / row['games']:.3f}",
        }
        for row in ranked
    ]
    knocks = [
        {
            "Agent": labels[row["position"]],
            "Knocks": f"{row['knocks']:,}",
            "A game": f"{row['knocks'] / row['games']:.2f}",
            **{
                name: f"{row[f'knocks_{outcome}'] / row['knocks']:.1%}" if row["knocks"] else None
                for name, outcome in zip(
                    ("Not lowest", "Tied lowest", "Lowest alone", "Met a 31"), KNOCK_OUTCOMES, strict=True
                )
            },
        }
        for row in ranked
    ]
    marked = [row["position"] in leading and len(leading) < cell.seats for row in ranked]
    return [_table(standings, "Standings", marked), _table(knocks, "Each agent’s knocks, and how they ended")]


def _listed_if_any(names: Sequence[str]) -> str | None:
    return listed(names, 4) if names else None


def best_cells(results: RawResults) -> Markup:
    def name(number: int) -> str:
        swept = results.cells[number].swept
        return bracketed({name: swept[name] for name in results.choices or swept})

    unmeasured = {"On new seeds": None, "95% interval": None}
    rows = [
        {
            **({"Conditions": describe(contest.conditions)} if contest.conditions else {}),
            "Best": name(row["cell"]),
            "At first": f"{row['win_rate']:.2%}",
            **(_rate(row, "On new seeds", "recheck_") if row["recheck_games"] else unmeasured),
            "Par": f"{row['par']:.1%}",
            "Cannot be told from it": _listed_if_any([*map(name, rivals(results, contest))]),
        }
        for contest, row in zip(results.contests, frames.best(results), strict=True)
    ]
    note = "The best of many looks better than it is, so trust the figure on new seeds."
    return _table(rows, "The best, measured again", text=("Best", "Cannot be told from it"), note=note)


def cells(results: RawResults) -> Markup:
    ranking = list(frames.ranking(results))
    if len(ranking) > MOST_ROWS or results.kind == "gauntlet":
        ranking.sort(key=lambda row: -row["gap"])
    rows = [
        {
            "Cell": row["name"],
            **_rate(row),
            "Par": f"{row['par']:.1%}",
            "Points from the best": "best" if row["standing"] == "best" else f"{100 * row['gap']:+z.2f}",
            "Paired 95% interval": None
            if row["standing"] == "best"
            else f"{100 * row['gap_low']:+z.2f} to {100 * row['gap_high']:+z.2f}",
            "Games": f"{row['games']:,}",
        }
        for row in ranking
    ]
    note = (
        "Bold cells are best or cannot be told from the best. That allows for comparing every pair of cells, "
        "so it is more cautious than a single paired interval."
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
            "Cannot be told from it": _listed_if_any([league.agents[agent] for agent in league.ratings.tied]),
        }
        for league in found
    ]
    return _table(rows, "The highest rating, with its 95% interval", text=("Best", "Cannot be told from it"))
