"""Counts as tidy rows, whose columns results.py describes, and as JSON. Nothing here waits for pandas to load."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from scatlab.engine.layout import Array
from scatlab.engine.tallies import AGENT_COUNTS, ENDINGS, GAME_COUNTS, KNOCK_OUTCOMES
from scatlab.errors import ScatlabError
from scatlab.lab.play.cells import Cell, Counts, knock_shape
from scatlab.lab.stats.differences import paired, recheck_seed
from scatlab.lab.stats.league import League, leagues
from scatlab.lab.stats.measures import Measure
from scatlab.pages.result import Row
from scatlab.stats import Estimate, share

if TYPE_CHECKING:
    from scatlab.lab.results import Results

# Each cause of a lost life, and the tally that counts it.
CAUSES = {"lowest": "lost_lowest", "knocking": "lost_knocking", "thirty_one": "lost_to_31", "no_knock": "lost_no_knock"}
# `tables` shows these as rates or intervals, and any other tally of one number as it is.
_SHOWN_AS_RATES = ("turns", "reshuffles", "double_losses", "hands_squared", "turns_squared")
_RATES = ("hands_per_game", "turns_per_hand", "thirty_one_rate", "knock_rate", "double_loss_rate", "turn_limit_rate")


def _ratio(part: Any, whole: int) -> float:
    return float(part / whole) if whole else math.nan


def _count(cell: Cell, name: str, position: int | None = None) -> float:
    """One number of a tally. It is NaN if some of the games were stored before that tally was kept."""
    tally = cell.counts.totals.named().get(name)
    if tally is None:
        return math.nan
    return int(tally if position is None else tally[position])


def _cells(results: Results) -> Iterator[tuple[Cell, Row]]:
    for number, cell in enumerate(results.cells):
        yield cell, {"cell": number, **cell.swept, "players": cell.seats}


def _agents(results: Results) -> Iterator[tuple[Cell, int, Row]]:
    for cell, row in _cells(results):
        for position, label in enumerate(cell.labels):
            role = "field" if position else "subject"
            if results.kind in ("table", "round robin"):
                role = "player"
            yield cell, position, {**row, "position": position, "agent": label, "role": role}


def summary(results: Results) -> Iterator[Row]:
    for cell, position, row in _agents(results):
        totals = cell.counts.totals
        if position == 0:
            outcomes = cell.tally.knocks.sum(axis=(1, 2, 3))
        yield {
            **row,
            "games": totals.games,
            "wins": int(totals.wins[position]),
            **cell.counts.win_rate(position).columns("win_rate"),
            "par": 1 / cell.seats,
            "mean_place": _ratio(totals.places[position] @ np.arange(1, cell.seats + 1), totals.games),
            **{name: _count(cell, name, position) for name in AGENT_COUNTS},
            "knocks": int(outcomes[position].sum()),
            **{f"knocks_{name}": int(count) for name, count in zip(KNOCK_OUTCOMES, outcomes[position], strict=True)},
        }


def tables(results: Results) -> Iterator[Row]:
    for cell, row in _cells(results):
        totals = cell.counts.totals
        yield {
            **row,
            "name": cell.name,
            "rules": str(cell.rules),
            "games": totals.games,
            "hands": totals.hands,
            "hands_per_game": _ratio(totals.hands, totals.games),
            "turns_per_hand": _ratio(_count(cell, "turns"), totals.hands),
            "thirty_one_rate": _ratio(totals.endings[ENDINGS.index("thirty_one")], totals.hands),
            "knock_rate": _ratio(cell.counts.knock_counts.sum(), totals.hands),
            "double_loss_rate": _ratio(_count(cell, "double_losses"), totals.hands),
            "turn_limit_rate": _ratio(totals.endings[ENDINGS.index("turn_limit")], totals.hands),
            "reshuffles_per_hand": _ratio(_count(cell, "reshuffles"), totals.hands),
            **{name: _count(cell, name) for name in GAME_COUNTS if name not in _SHOWN_AS_RATES},
        }


def estimates(results: Results, measure: Measure) -> Iterator[Row]:
    for cell, row in _cells(results):
        if cell.counts.games:
            yield {**row, "name": cell.name, **measure.of(cell).columns(measure.column)}


def places(results: Results) -> Iterator[Row]:
    for cell, position, row in _agents(results):
        for place, games in enumerate(cell.counts.totals.places[position].tolist(), 1):
            yield {**row, "place": place, "games": games, "share": _ratio(games, cell.counts.games)}


def lives_lost(results: Results) -> Iterator[Row]:
    for cell, position, row in _agents(results):
        for cause, tally in CAUSES.items():
            lives = _count(cell, tally, position)
            yield {**row, "cause": cause, "lost": lives, "per_game": _ratio(lives, cell.counts.games)}


def endings(results: Results) -> Iterator[Row]:
    for cell, row in _cells(results):
        for ending, hands in zip(ENDINGS, cell.counts.totals.endings.tolist(), strict=True):
            yield {**row, "ending": ending, "hands": hands, "share": _ratio(hands, cell.counts.totals.hands)}


def seat_effect(results: Results) -> Iterator[Row]:
    for cell, row in _cells(results):
        games = cell.counts.games
        for seat, wins in enumerate(cell.counts.totals.seat_wins.tolist(), 1):
            shares = share(wins, games).columns("win_rate")
            yield {**row, "seat": seat, "games": games, "wins": wins, **shares, "par": 1 / cell.seats}


def _subject(results: Results, number: int) -> Row:
    cell = results.cells[number]
    return {
        "cell": number,
        **cell.swept,
        "players": cell.seats,
        "name": cell.name,
        "agent": cell.labels[0],
        "games": cell.counts.games,
        **cell.counts.win_rate().columns("win_rate"),
        "par": 1 / cell.seats,
    }


def best(results: Results) -> Iterator[Row]:
    for contest in results.contests:
        again = results.rechecks.get(contest.best, Counts.empty(results.cells[contest.best].seats))
        yield {
            **_subject(results, contest.best),
            "tied": list(contest.tied),
            "recheck_seed": recheck_seed(results.seed),
            "recheck_games": again.games,
            **again.win_rate().columns("recheck_win_rate", "recheck_"),
        }


def standing(number: int, best: int, tied: Container[int]) -> str:
    if number == best:
        return "best"
    return "tied" if number in tied else "worse"


def ranking(results: Results) -> Iterator[Row]:
    contest_of = {number: contest for contest in results.contests for number in contest.cells}
    for number, contest in sorted(contest_of.items()):
        gap = Estimate(0.0, 0.0, 0.0)
        if number != contest.best:
            gap = paired(results.cells[number].counts, results.cells[contest.best].counts)
        yield {
            **_subject(results, number),
            "standing": standing(number, contest.best, contest.tied),
            "best_cell": contest.best,
            **gap.columns("gap", "gap_"),
        }


def knocks(results: Results) -> dict[str, Array]:
    """By column, since there can be a million rows."""
    parts = []
    for number, cell in enumerate(results.cells):
        position, players, turn, score, outcome = np.unravel_index(cell.counts.knock_places, knock_shape(cell.seats))
        parts.append(
            {
                "cell": np.full(len(position), number, "i4"),
                "position": position.astype("i2"),
                "agent": np.array(cell.labels, object)[position],
                "players": players.astype("i2"),
                "turn": turn.astype("i2") + 1,
                "score": score.astype("i2"),
                "outcome": np.array(KNOCK_OUTCOMES, object)[outcome],
                "knocks": cell.counts.knock_counts,
            }
        )
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def check_round_robin(results: Results) -> None:
    if results.kind != "round robin":
        raise ScatlabError(f"ratings, head-to-head figures and populations need a round robin, not a {results.kind}")
    if not results.games_played:
        raise ScatlabError("the round robin has no games yet")


def by_league(results: Results, rows: Callable[[League], Iterable[Row]]) -> list[Row]:
    check_round_robin(results)
    return [{**each.conditions, "players": each.seats, **row} for each in leagues(results.cells) for row in rows(each)]


def head_to_head(league: League) -> Iterator[Row]:
    for agent, opponent in np.argwhere(league.meetings):
        yield {
            "agent": league.agents[agent],
            "opponent": league.agents[opponent],
            "games": int(league.meetings[agent, opponent]),
            **Estimate(*league.head_to_head[agent, opponent]).columns("win_rate"),
        }


def ratings(league: League) -> Iterator[Row]:
    rated, leader, tied = league.ratings
    for agent in league.ranked:
        yield {
            "agent": league.agents[agent],
            "games": int(league.games[agent]),
            "win_rate": float(league.win_rates[agent, 0]),
            **Estimate(*rated[agent].tolist()).columns("rating"),
            "standing": standing(agent, leader, tied),
        }


def population(league: League) -> Iterator[Row]:
    for generation, shares in enumerate(league.population.tolist()):
        for agent, part in zip(league.agents, shares, strict=True):
            yield {"generation": generation, "agent": agent, "share": part}


def _json_row(row: Row) -> Row:
    """With null for the rate of no games, and each interval as one pair."""
    row = {name: None if isinstance(value, float) and math.isnan(value) else value for name, value in row.items()}
    for prefix in ("", "recheck_"):
        if f"{prefix}low" in row:
            row[f"{prefix}ci95"] = [row.pop(f"{prefix}low"), row.pop(f"{prefix}high")]
    return row


def _one_table(results: Results) -> Row:
    (table,) = map(_json_row, tables(results))
    by_place = results.cells[0].counts.totals.places.tolist()
    unwanted = ("cell", "players", "position", "role", "games")
    agents = [
        {name: value for name, value in _json_row(row).items() if name not in unwanted} | {"places": own_places}
        for row, own_places in zip(summary(results), by_place, strict=True)
    ]
    return {"agents": agents, **{name: table[name] for name in _RATES}, "rules": results.cells[0].rules.changes()}


def _headline(results: Results) -> Row:
    measure = results.measure()
    return {"column": measure.column, "estimates": [_json_row(row) for row in estimates(results, measure)]}


def json_form(results: Results) -> Row:
    rechecks = [results.rechecks[cell] for cell in results.cells_to_recheck() if cell in results.rechecks]
    return {
        "name": results.name,
        "kind": results.kind,
        "games": results.games_played,
        "hands": results.hands_played,
        "seed": results.seed,
        "seconds": results.seconds,
        **(_one_table(results) if results.kind == "table" else {}),
        "hands_rechecked": sum(counts.totals.hands for counts in rechecks),
        "dimensions": results.dimensions,
        "summary": [_json_row(row) for row in summary(results)],
        "best": [_json_row(row) for row in best(results)],
        **(_headline(results) if results.contests else {}),
        "at_edge": results.at_edge,
        **({"comparison": results.comparison.as_dict()} if results.comparison else {}),
        "complete": results.complete,
    }
