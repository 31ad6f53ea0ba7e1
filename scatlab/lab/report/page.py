"""The page of a run or an experiment: which charts and tables suit each kind, and how it was made."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from scatlab.game.rules import HOUSE_RULES
from scatlab.lab.report import charts, tables
from scatlab.lab.report.play_plots import LEAST_KNOCKS, MOST_BARS
from scatlab.lab.report.rate_plots import plotting_order
from scatlab.lab.report.selection import all_numbers, highest_first, select_cells, varying_values
from scatlab.lab.spec.value_lists import Value, describe, text_of
from scatlab.lab.stats.league import leagues
from scatlab.lab.stats.measures import WIN_RATE
from scatlab.pages import style
from scatlab.pages.content import Chart, Page, Section, TextTable, listed

if TYPE_CHECKING:
    from scatlab.lab.results import Results

_MOST_HEAT_MAPS = 6
_MOST_LEAGUES = 4
_MOST_VALUES_LISTED = 16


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
        top = highest_first(cells, WIN_RATE)[0]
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


def _figures(results: Results) -> dict[str, str]:
    has_cells = len(results.cells) > 1 and results.kind != "comparison"
    figures = {"cells": f"{len(results.cells):,}"} if has_cells else {}
    figures |= {"games": f"{results.games_played:,}", "hands": f"{results.hands_played:,}"}
    if results.games_played:
        turns = sum(cell.counts.totals.turns for cell in results.cells)
        figures["hands a game"] = f"{results.hands_played / results.games_played:.2f}"
        figures["turns a hand"] = f"{turns / results.hands_played:.2f}"
    return figures


def _shortened(values: Sequence[str]) -> str:
    if len(values) > _MOST_VALUES_LISTED:
        values = [*values[:3], "…", f"{values[-1]} ({len(values):,} values)"]
    return "; ".join(values)


def _rule_facts(results: Results) -> Iterator[tuple[str, str]]:
    rules = results.cells[0].rules
    fixed = {name: f"{name}={text_of(value)}" for name, value in rules.as_dict().items()}
    swept = [name for name in results.dimensions if name in HOUSE_RULES]
    for name in swept:
        del fixed[name]
    unusual = [text for name, text in fixed.items() if name in rules.changes()]
    unusual += [f"{name} is swept" for name in swept]
    yield "Rules", f"{', '.join(unusual)}; otherwise the default rules" if unusual else "The default rules"
    yield "Rules in full", ", ".join(fixed.values())


def _facts(results: Results) -> Iterator[tuple[str, str]]:
    cells = results.cells
    if results.column:
        yield "About", f"`--column {results.column}`"
    yield "Seed", str(results.seed)
    yield from _rule_facts(results)
    for name in results.dimensions:
        values = list(dict.fromkeys(text_of(cell.swept[name]) for cell in cells))
        yield "Agents under test" if name == "subject" else f"Values of {name}", _shortened(values)
    if results.kind in ("sweep", "gauntlet", "comparison"):
        opponents = dict.fromkeys(label for cell in cells for label in cell.labels[1:])
        yield "Opponents", listed(list(opponents), 9)
    rounding = "That is rounded up, so that the players sit in every order equally often."
    if results.stopping:
        yield "Games", f"A and B each played {results.games:,} on the same deals. Play stops once there is a verdict."
    elif len(cells) > 1:
        yield "Games", f"{results.games:,} were asked for in each cell. {rounding} Every cell plays the same deals."
    else:
        yield "Games", f"{results.games:,} were asked for. {rounding}"
    yield "Played by", f"scatlab {results.version}"


def page(results: Results) -> Page:
    kind = "one table" if results.kind == "table" else results.kind
    return Page(results.title, kind, _figures(results), sections_for(results), results.command, list(_facts(results)))
