"""Which charts and tables suit each kind of experiment."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from scatlab.lab.spec.swept import describe
from scatlab.lab.stats.league import leagues
from scatlab.lab.stats.raw_results import RawResults
from scatlab.report import charts, style, tables
from scatlab.report.play_plots import LEAST_KNOCKS, MOST_BARS
from scatlab.report.rate_plots import plotting_order
from scatlab.report.selection import edge, levels, numeric, select

_MOST_SLICES = 6
_MOST_LEAGUES = 4


class Section(NamedTuple):
    title: str
    charts: Sequence[Markup] = ()
    tables: Sequence[Markup] = ()
    note: str = ""


def _knocking(results: RawResults, more: Sequence[Markup] = ()) -> Section:
    # A plain run's report must be quick.
    found = list(charts.knock_safety(results, select(results, None), 1 if results.kind == "table" else 3))
    pooled = " All cells are pooled." * (len(results.cells) > 1)
    note = (
        "The percentage of knocks that cost the knocker no life, against these players; others may differ."
        f"{pooled} Squares with fewer than {LEAST_KNOCKS} distinct knocks are blank."
    )
    if not found:
        knocked = any(cell.counts.knock_counts.any() for cell in results.cells)
        note = "There were too few knocks to tell." if knocked else "Nobody knocked."
    return Section("When a knock is safe", found, more, note)


def _table(results: RawResults) -> Iterator[Section]:
    standings, knocks = tables.agents(results)
    yield Section("Who wins", [charts.win_rates(results), charts.places(results)], [standings])
    yield _knocking(results, [knocks])
    yield Section(
        "How the games went", [charts.lives_lost(results), charts.endings(results), *charts.seat_effect(results)]
    )


def _round_robin(results: RawResults) -> Iterator[Section]:
    found = leagues(results.cells)
    if len(found) > 1:
        cut = f"The first {_MOST_LEAGUES} are drawn below; scatlab.plots draws any other." * (
            len(found) > _MOST_LEAGUES
        )
        yield Section("The best under each condition", tables=[tables.conditions(found)], note=cut)
    for league in found[:_MOST_LEAGUES]:
        drawn = [chart(results, league) for chart in (charts.ratings, charts.head_to_head, charts.population)]
        drawn.append(charts.win_rates(results, league.conditions))
        title = f"Who wins at {describe(league.conditions)}" if league.conditions else "Who wins"
        yield Section(title, drawn, [tables.ratings(league), tables.pairs(league)])
    yield _knocking(results)
    drawn = [charts.lives_lost(results)] if len(found) == 1 else []
    yield Section("How the games went", [*drawn, charts.endings(results), *charts.seat_effect(results)])


def _sweep_charts(results: RawResults) -> tuple[list[Markup], str]:
    """With a note on what they leave out."""
    cells = select(results, None)
    varying = levels(cells)
    x, y, *others = *plotting_order(results, varying), None, None
    drawn = []
    note = ""
    if x and numeric(varying[x]) and (not y or len(varying[y]) <= len(style.COLOURS)):
        drawn.append(charts.sweep_curves(results, x, y))
    if len(results.contests) == 1 or not (x and y):
        drawn.append(charts.win_rates(results, top=12 if drawn else 20))
    if x and y:
        if not numeric(varying[x]):
            x, y = sorted((x, y), key=lambda name: len(varying[name]))
        by_edge = sorted(cells, key=edge, reverse=True)
        slices = list(dict.fromkeys(tuple((name, cell.swept[name]) for name in others if name) for cell in by_edge))
        if len(slices) > _MOST_SLICES:
            note = f"Of the grid’s {len(slices):,} slices, the maps show the {_MOST_SLICES} with the highest cells."
        shown = sorted(slices[:_MOST_SLICES], key=lambda held: [varying[name].index(value) for name, value in held])
        drawn += [charts.heat_map(results, x, y, dict(held)) for held in shown]
    return drawn, note


def _sweep(results: RawResults) -> Iterator[Section]:
    cells = select(results, None)
    where = None
    whose = ""
    if len(cells) > MOST_BARS or "players" in levels(cells):
        where = results.cells.index(top := max(cells, key=edge))
        whose = f"Places and lives are those of the cell furthest above par, {top.name}."
    play = [charts.places(results, where), charts.lives_lost(results, where), charts.endings(results)]
    drawn, note = _sweep_charts(results)
    if len(drawn) == 1 and where is None:
        drawn.append(play.pop(0))  # to fill the row
    best = [tables.best_cells(results)] if any(len(contest.cells) > 1 for contest in results.contests) else []
    yield Section("What wins", drawn, [*best, tables.cells(results)], note)
    yield _knocking(results)
    yield Section("How the games went", [*play, *charts.seat_effect(results)], note=whose)


def of(results: RawResults) -> Iterator[Section]:
    return {"table": _table, "round robin": _round_robin}.get(results.kind, _sweep)(results)
