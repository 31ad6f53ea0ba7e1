"""The page of a run or an experiment. It holds no dates or timings, so the same results give the same bytes."""

from collections.abc import Iterator
from pathlib import Path

from scatlab.files import write_file
from scatlab.game.rules import HOUSE_RULES
from scatlab.lab.stats.raw_results import RawResults
from scatlab.report import html, sections
from scatlab.report.findings import finding, listed
from scatlab.report.selection import written

_MOST_VALUES_LISTED = 16


def _figures(results: RawResults) -> dict[str, str]:
    figures = {"cells": f"{len(results.cells):,}"} if len(results.cells) > 1 else {}
    figures |= {"games": f"{results.games_played:,}", "hands": f"{results.hands_played:,}"}
    if results.games_played:
        turns = sum(cell.counts.totals.turns for cell in results.cells)
        figures["hands a game"] = f"{results.hands_played / results.games_played:.2f}"
        figures["turns a hand"] = f"{turns / results.hands_played:.2f}"
    return figures


def _facts(results: RawResults) -> Iterator[tuple[str, str]]:
    cells = results.cells
    yield "Seed", str(results.seed)
    fixed = {name: value for name, value in cells[0].rules.as_dict().items() if name not in results.dimensions}
    changed = [f"{name}={written(value)}" for name, value in fixed.items() if name in cells[0].rules.changes()]
    swept = [f"{name} swept" for name in results.dimensions if name in HOUSE_RULES]
    yield "Rules", f"{', '.join(changed + swept)}; otherwise the default rules" if changed or swept else "default rules"
    yield "Rules in full", ", ".join(f"{name}={written(value)}" for name, value in fixed.items())
    for name in results.dimensions:
        values = list(dict.fromkeys(written(cell.swept[name]) for cell in cells))
        shown = (
            values
            if len(values) <= _MOST_VALUES_LISTED
            else [*values[:3], "…", f"{values[-1]} ({len(values):,} values)"]
        )
        yield name, "; ".join(shown)
    if results.kind in ("sweep", "gauntlet"):
        yield "Opponents", listed(list(dict.fromkeys(label for cell in cells for label in cell.labels[1:])), 9)
    shared = " Every cell plays the same deals." * (len(cells) > 1)
    yield (
        "Games",
        f"{results.games:,} asked for{' in each cell' * bool(shared)}, rounded up to balance the seats.{shared}",
    )
    yield "Played by", f"scatlab {results.version}"


def _warnings(results: RawResults) -> list[str]:
    if results.complete:
        return list(results.caveats)
    wanted = sum(cell.rounded(results.games) for cell in results.cells)
    if results.games_played < wanted:
        return [f"Play stopped after {results.games_played:,} of {wanted:,} games.", *results.caveats]
    return ["Play stopped before the best cells were measured again, so their figures flatter them.", *results.caveats]


def write_report(results: RawResults, path: Path) -> None:
    page = html.render(
        "results.html",
        name=results.name,
        kind="one table" if results.kind == "table" else results.kind,
        finding=finding(results),
        warnings=_warnings(results),
        figures=_figures(results),
        sections=list(sections.of(results)) if results.games_played else [],
        command=results.command,
        facts=list(_facts(results)),
    )
    write_file(path, page.encode(errors="replace"))
