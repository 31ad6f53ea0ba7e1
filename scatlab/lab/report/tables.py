"""The tables of a run or an experiment. They read `frames` directly, since importing pandas would slow a small run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from scatlab.engine.tallies import KNOCK_OUTCOMES
from scatlab.lab import frames
from scatlab.lab.report.findings import bracketed
from scatlab.lab.report.selection import leaders, seat_labels, tied_cells
from scatlab.lab.spec.value_lists import describe
from scatlab.lab.stats.league import League, leagues
from scatlab.lab.stats.measures import OF_THE_GAME, WIN_RATE, Measure
from scatlab.pages.content import Block, TextTable, listed, with_interval
from scatlab.pages.result import Row
from scatlab.stats import Estimate

if TYPE_CHECKING:
    from scatlab.lab.results import Results

CAUSE_NAMES = ("Another’s knock", "Own knock", "Another’s 31", "No knock")  # of frames.CAUSES
PLACE_NAMES = ("1st", "2nd", "3rd", "4th", "5th", "6th", "7th", "8th", "9th")
_KNOCK_HEADINGS = ("Not lowest", "Tied for lowest", "Lowest alone", "Someone made 31")  # of KNOCK_OUTCOMES
_STANDINGS = {"best": "best", "tied": "may be just as good", "worse": ""}
_MOST_ROWS = 300
_MOST_UNFOLDED_ROWS = 16


def _table(
    caption: str, rows: Sequence[Row], words: Sequence[str] = (), marked: Sequence[bool] = (), note: str = ""
) -> TextTable:
    stressed = [place for place, is_marked in enumerate(marked) if is_marked]
    return TextTable(caption, rows, words, stressed, len(rows) > _MOST_UNFOLDED_ROWS, note).head(_MOST_ROWS)


def _win_rate(row: Row) -> Row:
    return with_interval("Win rate", Estimate.in_row(row, "win_rate"), ".2%")


def _ranked_agents(results: Results) -> list[Row]:
    """The summary of one table, with the winner first and a label of its own for each agent."""
    labels = seat_labels(results.cells[0])
    rows = [{**row, "agent": labels[row["position"]]} for row in frames.summary(results)]
    return sorted(rows, key=lambda row: -row["wins"])


def standings(results: Results) -> TextTable:
    agents = _ranked_agents(results)
    rows = [
        {
            "Agent": agent["agent"],
            **_win_rate(agent),
            "Average place": f"{agent['mean_place']:.2f}",
            "31s in a game": f"{agent['thirty_ones'] / agent['games']:.3f}",
        }
        for agent in agents
    ]
    leading = leaders(results.cells[0])
    is_anyone_behind = len(leading) < len(agents)
    return _table("Standings", rows, marked=[is_anyone_behind and agent["position"] in leading for agent in agents])


def _places(results: Results) -> TextTable:
    rows = []
    for agent in _ranked_agents(results):
        shares = results.cells[0].counts.totals.places[agent["position"]] / agent["games"]
        places = {name: f"{share:.1%}" for name, share in zip(PLACE_NAMES, shares, strict=False)}
        rows.append({"Agent": agent["agent"], **places})
    return _table("Finishing places", rows)


def _lives_lost(results: Results) -> TextTable:
    causes = dict(zip(CAUSE_NAMES, frames.CAUSES.values(), strict=True))
    rows = [
        {"Agent": agent["agent"], **{name: f"{agent[tally] / agent['games']:.2f}" for name, tally in causes.items()}}
        for agent in _ranked_agents(results)
    ]
    return _table("Lives lost in a game, by cause", rows)


def knocks(results: Results) -> TextTable:
    rows = []
    for agent in _ranked_agents(results):
        made = agent["knocks"]
        row: Row = {"Agent": agent["agent"], "In a game": f"{made / agent['games']:.2f}"}
        for heading, outcome in zip(_KNOCK_HEADINGS, KNOCK_OUTCOMES, strict=True):
            row[heading] = f"{agent[f'knocks_{outcome}'] / made:.1%}" if made else None
        rows.append(row)
    return _table("Each agent’s knocks, and how they ended", rows)


def _listed_if_any(names: Sequence[str]) -> str | None:
    return listed(names, 4) if names else None


def best_cells(results: Results) -> TextTable:
    def name(number: int) -> str:
        swept = results.cells[number].swept
        return bracketed({name: swept[name] for name in results.choices or swept})

    rows = [
        {
            **({"Conditions": describe(contest.conditions)} if contest.conditions else {}),
            "Best": name(row["cell"]),
            "Win rate": f"{row['win_rate']:.2%}",
            **with_interval("On new deals", Estimate.in_row(row, "recheck_win_rate", "recheck_"), ".2%"),
            "May be just as good": _listed_if_any([*map(name, tied_cells(results, contest))]),
        }
        for contest, row in zip(results.contests, frames.best(results), strict=True)
        if row["recheck_games"]
    ]
    note = "The best of many cells was probably a little lucky, so it played again. Trust the win rate on new deals."
    return _table("The best, measured again", rows, ("Best", "May be just as good"), note=note)


def cells(results: Results) -> TextTable:
    ranking = list(frames.ranking(results))
    if len(ranking) > _MOST_ROWS or results.kind == "gauntlet":
        ranking.sort(key=lambda row: -row["gap"])
    rivalled = set(results.cells_to_recheck())
    rows = []
    for row in ranking:
        behind = -Estimate.in_row(row, "gap", "gap_").points
        rows.append({"Cell": row["name"], **_win_rate(row), "Par": f"{row['par']:.1%}"})
        if rivalled:
            rows[-1]["Points behind the best"] = None if row["standing"] == "best" else f"{behind:.2f}"
            rows[-1]["Standing"] = _STANDINGS[row["standing"]]
    if not rivalled:
        return _table("Every cell", rows)
    note = "Among many cells, some gaps look real by chance. The standing allows for that, and the intervals do not."
    return _table("Every cell", rows, ["Standing"], [row["standing"] != "worse" for row in ranking], note)


def measures_shown(results: Results) -> list[Measure]:
    """For a sweep that is not about win rates."""
    return list(OF_THE_GAME) if results.column is None else [results.measure()]


def measured_cells(results: Results) -> TextTable:
    measures = measures_shown(results)
    rows = [
        {"Cell": cell.name, **{measure.heading: format(measure.of(cell), measure.spec) for measure in measures}}
        for cell in results.cells
        if cell.counts.games
    ]
    return _table("Every cell, with 95% intervals", rows)


def ratings(league: League) -> TextTable:
    found = list(frames.ratings(league))
    rows = [
        {
            "Agent": row["agent"],
            **with_interval("Rating", Estimate.in_row(row, "rating"), "+.1f"),
            "Win rate": f"{row['win_rate']:.2%}",
            "Games": f"{row['games']:,}",
            "Standing": _STANDINGS[row["standing"]],
        }
        for row in found
    ]
    caption = f"Standings at {describe({**league.conditions, 'players': league.seats})}"
    return _table(caption, rows, ["Standing"], [row["standing"] != "worse" for row in found])


def pairs(league: League) -> TextTable:
    order = league.ranked
    rows = [
        {
            "Agent": league.agents[agent],
            "Opponent": league.agents[opponent],
            **with_interval("Won", Estimate(*league.head_to_head[agent, opponent]), ".2%"),
            "Games": f"{league.meetings[agent, opponent]:,.0f}",
        }
        for rank, agent in enumerate(order)
        for opponent in order[rank + 1 :]
        if league.meetings[agent, opponent]
    ]
    return _table("Every pair", rows, ["Opponent"])._replace(folded=True)


def conditions(found: Sequence[League]) -> TextTable:
    rows = [
        {
            "Conditions": describe(league.conditions),
            "Best": league.agents[league.ratings.best],
            **with_interval("Rating", Estimate(*league.ratings.estimates[league.ratings.best]), "+.0f"),
            "May be just as good": _listed_if_any([league.agents[agent] for agent in league.ratings.tied]),
        }
        for league in found
    ]
    return _table("The highest rating", rows, ("Best", "May be just as good"))


def details(results: Results) -> Iterator[Block]:
    """For a terminal or a notebook."""
    size = f"{len(results.cells):,} cells, " if len(results.cells) > 1 else ""
    rules = f", {results.cells[0].rules}" if len({cell.rules for cell in results.cells}) == 1 else ""
    played = f"{results.games_played:,} games, {results.hands_played:,} hands"
    yield f"{results.title}: {size}{played}, seed {results.seed}{rules}."
    if not results.games_played:
        return
    if results.kind == "table":
        yield from (standings(results), _places(results), _lives_lost(results), knocks(results))
        (table,) = frames.tables(results)
        yield f"A game has {table['hands_per_game']:.2f} hands, and a hand has {table['turns_per_hand']:.2f} turns."
        yield (
            f"Of the hands, {table['knock_rate']:.1%} had a knock, {table['thirty_one_rate']:.1%} ended by 31 "
            f"and {table['turn_limit_rate']:.2%} reached the turn limit."
        )
    elif results.kind == "round robin":
        for league in leagues(results.cells):
            yield from (ratings(league), pairs(league))
    elif results.measure() is WIN_RATE:
        yield from (cells(results), best_cells(results))
    else:
        yield measured_cells(results)
