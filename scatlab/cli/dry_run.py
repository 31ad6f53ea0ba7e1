"""What `--dry-run` prints."""

from pathlib import Path
from typing import Any

import click

from scatlab.cli.options import print_blocks, print_json, tell
from scatlab.lab.forecast import Forecast, forecast, free_bytes, size_text
from scatlab.lab.plans import Plan
from scatlab.lab.spec.table import counted
from scatlab.lab.spec.value_lists import describe
from scatlab.lab.storage.store import with_stored_games
from scatlab.pages.content import TextTable


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"about {seconds / length:,.0f} {unit}"
    return f"about {seconds:.0f} seconds" if seconds >= 2 else "a second or two"


def _as_json(estimate: Forecast) -> dict[str, Any]:
    results = estimate.results
    cells = [
        {
            "swept": cell.swept,
            "agents": cell.labels,
            "rules": cell.rules.changes(),
            "games": cell.rounded(results.games),
            "games_stored": cell.counts.games,
        }
        for cell in results.cells
    ]
    return {
        "name": results.name,
        "kind": results.kind,
        "cells": cells,
        "games_to_play": estimate.games,
        "estimated_seconds": estimate.seconds,
        "estimated_bytes": estimate.row_bytes,
        "caveats": results.caveats,
        "free_bytes": free_bytes(results.folder or Path()),
    }


def _show(estimate: Forecast) -> None:
    results = estimate.results
    rows = [
        {
            "Cell": describe(cell.swept) or str(number),
            "Games": f"{cell.rounded(results.games):,}",
            "Already stored": f"{cell.counts.games:,}",
            "Agents": counted(cell.labels, " v "),
        }
        for number, cell in enumerate(results.cells)
    ]
    size = "1 cell" if len(rows) == 1 else f"{len(rows):,} cells"
    title = f"{results.name}: a {results.kind} of {size}"
    print_blocks([TextTable(title, rows, words=["Agents"])])
    click.echo(
        f"\nEstimated time: {_duration(estimate.seconds)} for {estimate.games:,} games, "
        f"on {estimate.cores} of this machine's cores."
    )
    if results.keep:
        free = free_bytes(results.folder or Path())
        fits = "" if estimate.row_bytes <= free else " They do not fit."
        click.echo(
            f"Estimated size on disk: {size_text(estimate.row_bytes)} of rows, with {size_text(free)} free.{fits}"
        )


def show_dry_run(plan: Plan, *, afresh: bool, threads: str | None, as_json: bool) -> None:
    for caveat in plan.results.caveats:
        tell(f"Note: {caveat}")
    found = forecast(plan, plan.results if afresh else with_stored_games(plan), threads)
    if as_json:
        print_json(_as_json(found))
    else:
        _show(found)
