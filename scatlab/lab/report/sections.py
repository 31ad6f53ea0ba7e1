"""Which charts and tables go on the page of each kind of experiment."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from scatlab.lab.report import charts, tables
from scatlab.lab.report.cell_filters import all_numbers, select_cells, varying_values
from scatlab.lab.report.play_plots import LEAST_KNOCKS, MOST_BARS
from scatlab.lab.report.ranking import above_par, highest_first
from scatlab.lab.report.rate_plots import plotting_order
from scatlab.lab.spec.swept import Value, describe
from scatlab.lab.stats.league import leagues
from scatlab.lab.stats.measures import WIN_RATE
from scatlab.pages import style
from scatlab.pages.content import Chart, Section, TextTable

if TYPE_CHECKING:
    from scatlab.lab.results import Results

_MOST_HEAT_MAPS = 6
_MOST_LEAGUES = 4


def _knocking(results: Results, knock_tables: Sequence[TextTable] = ()) -> Section:
    # A plain run's report must be quick, so it gets fewer charts.
    drawn = list(charts.knock_safety(results, most=1 if results.kind == "table" else 3))
    if drawn:
        note = "Each square is the percentage of knocks that cost the knocker no life. "
        if len(results.cells) > 1:
            whose = "both sets of games" if results.kind == "comparison" else "all the cells"
            note += (
                f"The knocks of {whose} are counted together. They share their deals, and so repeat many knocks: "
                f"“~” marks a rough figure, which may rest on fewer than {LEAST_KNOCKS} different ones. "
            )
        note += (
            f"A square with fewer than {LEAST_KNOCKS} knocks is blank. Against other players, the figures may differ."
        )
    elif any(cell.counts.knock_counts.any() for cell in results.cells):
        note = "There were too few knocks to tell."
    else:
        note = "Nobody knocked."
    return Section("When a knock is safe", drawn, knock_tables, note)


def _table(results: Results) -> Iterator[Section]:
    yield Section("Who wins", [charts.win_rates(results), charts.places(results)], [tables.standings(results)])
    yield _knocking(results, [tables.knocks(results)])
    yield Section(
        "How the games went", [charts.lives_lost(results), charts.endings(results), *charts.seat_effect(results)]
    )


def _round_robin(results: Results) -> Iterator[Section]:
    found = leagues(results.cells)
    if len(found) > 1:
        note = ""
        if len(found) > _MOST_LEAGUES:
            note = f"Only the first {_MOST_LEAGUES} conditions are drawn below. `scatlab.plots` can draw the others."
        yield Section("The best under each condition", tables=[tables.conditions(found)], note=note)
    for league in found[:_MOST_LEAGUES]:
        drawn = [
            charts.ratings(results, league),
            charts.head_to_head(results, league),
            charts.population(results, league),
            charts.win_rates(results, league.conditions),
        ]
        title = f"Who wins at {describe(league.conditions)}" if league.conditions else "Who wins"
        yield Section(title, drawn, [tables.ratings(league), tables.pairs(league)])
    yield _knocking(results)
    lives = [charts.lives_lost(results)] if len(found) == 1 else []
    yield Section("How the games went", [*lives, charts.endings(results), *charts.seat_effect(results)])


def _heat_maps(results: Results, x: str, y: str, others: Sequence[str]) -> tuple[list[Chart], str]:
    """A map for each setting of the other dimensions, with a note if there are too many to draw."""
    cells = select_cells(results)
    varying = varying_values(cells)
    if not all_numbers(varying[x]):
        x, y = sorted((x, y), key=lambda name: len(varying[name]))  # names fit better down the side
    best_first = highest_first(cells, results.measure())
    settings = list(dict.fromkeys(tuple(cell.swept[name] for name in others) for cell in best_first))

    def swept_order(setting: tuple[Value, ...]) -> list[int]:
        return [varying[name].index(value) for name, value in zip(others, setting, strict=True)]

    shown = sorted(settings[:_MOST_HEAT_MAPS], key=swept_order)
    maps = [charts.heat_map(results, x, y, dict(zip(others, setting, strict=True))) for setting in shown]
    if len(settings) == len(shown):
        return maps, ""
    return maps, (
        f"The whole sweep would take {len(settings):,} heat maps, "
        f"so only the {_MOST_HEAT_MAPS} with the highest figures are drawn."
    )


def _sweep_charts(results: Results) -> tuple[list[Chart], str]:
    """The charts of what the sweep is about, and a note on what they leave out."""
    varying = varying_values(select_cells(results))
    dimensions = plotting_order(results, varying)
    x = dimensions[0] if dimensions else ""
    y = dimensions[1] if len(dimensions) > 1 else ""
    has_curves = x and all_numbers(varying[x]) and (not y or len(varying[y]) <= len(style.COLOURS))
    if results.measure() is WIN_RATE:
        drawn = [charts.sweep_curves(results, WIN_RATE, x, y)] if has_curves else []
        if len(results.contests) == 1 or not y:
            drawn.append(charts.win_rates(results, top=12 if drawn else 20))
    else:
        drawn = [
            charts.sweep_curves(results, measure, x, y) if has_curves else charts.cell_values(results, measure)
            for measure in tables.measures_shown(results)
        ]
    if not y:
        return drawn, ""
    maps, note = _heat_maps(results, x, y, dimensions[2:])
    return drawn + maps, note


def _sweep(results: Results) -> Iterator[Section]:
    cells = select_cells(results)
    where = None
    play_note = ""
    if len(cells) > MOST_BARS or "players" in varying_values(cells):
        top = max(cells, key=above_par)
        where = results.cells.index(top)
        play_note = f"The charts of places and lives show only the cell that is furthest above par, {top.name}."
    play = [charts.places(results, where), charts.lives_lost(results, where), charts.endings(results)]
    if results.among_equals:  # whose places are all alike
        play = [charts.endings(results)]
        play_note = ""
    drawn, left_out = _sweep_charts(results)
    if len(drawn) == 1 and where is None:
        drawn.append(play.pop(0))  # to fill the row
    what = "one of the agents under test" if results.kind == "gauntlet" else "one combination of the swept values"
    note = f"A cell is {what}, played for many games. An agent’s figures are those of the agent under test. {left_out}"
    if results.measure() is WIN_RATE:
        yield Section("What wins", drawn, [tables.best_cells(results), tables.cells(results)], note.strip())
    else:
        yield Section("What changes", drawn, [tables.measured_cells(results)], note.strip())
    yield _knocking(results)
    yield Section("How the games went", [*play, *charts.seat_effect(results)], note=play_note)


def _comparison(results: Results) -> Iterator[Section]:
    # No chart of win rates: its intervals would be those of a number of games that was fixed beforehand.
    note = (
        "A and B took turns in one seat: each played the same deals there, against the same opponents. "
        "A comparison stops early if the answer is known, and the interval above allows for that."
    )
    yield Section("How A and B did", [charts.places(results), charts.lives_lost(results)], note=note)
    yield _knocking(results)
    yield Section("How the games went", [charts.endings(results), *charts.seat_effect(results)])


def sections_for(results: Results) -> list[Section]:
    if not results.games_played:
        return []
    if results.kind == "table":
        return list(_table(results))
    if results.kind == "round robin":
        return list(_round_robin(results))
    if results.kind == "comparison":
        return list(_comparison(results))
    return list(_sweep(results))
