"""Results as `--json` prints them."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from scatlab.lab.frames import rows as frames
from scatlab.pages.result import Row

if TYPE_CHECKING:
    from scatlab.lab.results import Results

_RATES = ("hands_per_game", "turns_per_hand", "thirty_one_rate", "knock_rate", "double_loss_rate", "turn_limit_rate")


def _json_row(row: Row) -> Row:
    """With null for the rate of no games, and each interval as one pair."""
    row = {name: None if isinstance(value, float) and math.isnan(value) else value for name, value in row.items()}
    for prefix in ("", "recheck_"):
        if f"{prefix}low" in row:
            row[f"{prefix}ci95"] = [row.pop(f"{prefix}low"), row.pop(f"{prefix}high")]
    return row


def _one_table(results: Results) -> Row:
    (table,) = map(_json_row, frames.tables(results))
    places = results.cells[0].counts.totals.places.tolist()
    unwanted = ("cell", "players", "position", "role", "games")
    agents = [
        {name: value for name, value in _json_row(row).items() if name not in unwanted} | {"places": own_places}
        for row, own_places in zip(frames.summary(results), places, strict=True)
    ]
    return {"agents": agents, **{name: table[name] for name in _RATES}, "rules": results.cells[0].rules.changes()}


def _headline(results: Results) -> Row:
    measure = results.measure()
    return {"column": measure.column, "estimates": [_json_row(row) for row in frames.estimates(results, measure)]}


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
        "summary": [_json_row(row) for row in frames.summary(results)],
        "best": [_json_row(row) for row in frames.best(results)],
        **(_headline(results) if results.contests else {}),
        "at_edge": results.at_edge,
        **({"comparison": results.comparison.as_dict()} if results.comparison else {}),
        "complete": results.complete,
    }
