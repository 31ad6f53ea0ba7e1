"""The page of a run or an experiment."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from scatlab.game.rules import HOUSE_RULES
from scatlab.lab.report.sections import sections_for
from scatlab.lab.spec.swept import text_of
from scatlab.pages.content import Page, listed

if TYPE_CHECKING:
    from scatlab.lab.results import Results

_MOST_VALUES_LISTED = 16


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
