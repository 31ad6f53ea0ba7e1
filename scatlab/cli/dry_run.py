"""What `--dry-run` prints."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import click

from scatlab.cli.options import print_json, tell
from scatlab.cli.showing import print_table
from scatlab.lab.spec.swept import describe
from scatlab.studies.dry_run import estimate
from scatlab.studies.plans import Plan


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"about {seconds / length:,.0f} {unit}"
    return f"about {seconds:.0f} seconds" if seconds >= 2 else "a second or two"


def show_dry_run(plan: Plan, options: Mapping[str, Any], as_json: bool) -> None:
    for caveat in plan.results.caveats:
        tell(f"Note: {caveat}")
    results, games, seconds, cores = estimate(plan, options["threads"], options["overwrite"])
    if as_json:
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
        print_json(
            {
                "name": results.name,
                "kind": results.kind,
                "cells": cells,
                "games_to_play": games,
                "estimated_seconds": seconds,
            }
        )
        return
    print_table(
        f"{results.name}: a {results.kind} of {len(results.cells):,} cell{'s' * (len(results.cells) > 1)}",
        ["Cell", "Games", "Stored", "Agents"],
        (
            [
                describe(cell.swept) or str(number),
                f"{cell.rounded(results.games):,}",
                f"{cell.counts.games:,}",
                _seated(cell.labels),
            ]
            for number, cell in enumerate(results.cells)
        ),
        text_last=True,
    )
    click.echo(f"\nEstimated time: {_duration(seconds)} for {games:,} games, on {cores} of this machine's cores.")


def _seated(labels: Sequence[str]) -> str:
    return " v ".join(label if count == 1 else f"{count} × {label}" for label, count in Counter(labels).items())
