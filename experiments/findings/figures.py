"""Figures with their 95% intervals, and how they are written."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from scatlab.lab.stats.intervals import wilson
from scatlab.results import Results

Rows = list[dict[str, Any]]
OFTEN, NEVER = 28, 31  # thresholds


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def share(part: int, whole: int) -> Estimate:
    return Estimate(part / max(whole, 1), *wilson(part, whole))


def _rows(frame: Any, where: Mapping[str, Any]) -> Any:
    for column, value in where.items():
        frame = frame[frame[column] == value]
    return frame


def row_of(frame: Any, **where: Any) -> Any:
    """The one row of a frame that has these values."""
    (row,) = _rows(frame, where).itertuples(index=False)
    return row


def win_rate(frame: Any, **where: Any) -> Estimate:
    row = row_of(frame, **where)
    return Estimate(row.win_rate, row.low, row.high)


def gain(results: Results, first: Mapping[str, Any], second: Mapping[str, Any], **where: Any) -> Estimate:
    """The paired difference between two cells under the same conditions."""
    return Estimate(*results.difference({**first, **where}, {**second, **where}))


def _written(estimate: Estimate, sign: str, digits: int) -> str:
    # Rounded up, so that an interval never looks narrower than it is.
    half = math.ceil(100 * (estimate.high - estimate.low) / 2 * 10**digits) / 10**digits
    return f"{100 * estimate.value:{sign}z.{digits}f} ± {half:.{digits}f}".replace("-", "−")


def points(estimate: Estimate, digits: int = 1) -> str:
    return _written(estimate, "+", digits)


def percent(estimate: Estimate, digits: int = 1) -> str:
    return _written(estimate, "", digits) + "%"


def table(rows: Rows) -> str:
    """A Markdown table. The first column is text, and the rest are figures."""
    lines = [list(rows[0]), ["---", *["---:"] * (len(rows[0]) - 1)], *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def variants(results: Results, across: str, heading: str) -> Rows:
    """A row for each subject: the first one's win rate, and what each of the others gains on it."""
    first, *others = results.ranking["subject"].unique()
    columns = {heading.format(value): {across: value} for value in results.ranking[across].unique().tolist()}
    rows = [
        {"": f"**{first}**"}
        | {name: percent(win_rate(results.ranking, subject=first, **at)) for name, at in columns.items()}
    ]
    for other in others:
        gains = {name: gain(results, {"subject": other}, {"subject": first}, **at) for name, at in columns.items()}
        rows.append({"": other} | {name: points(found) for name, found in gains.items()})
    return rows


def low_peak(results: Results, **where: Any) -> tuple[int, list[int]]:
    """The best threshold at which a player still knocks often, and all that a paired interval cannot tell from it."""
    rows = _rows(results.ranking, where).query(f"knock <= {OFTEN}")
    return best_of(results, {row.knock: row for row in rows.itertuples()})


def best_of(results: Results, rows: Mapping[int, Any]) -> tuple[int, list[int]]:
    best = max(rows, key=lambda score: rows[score].win_rate)
    return best, [score for score, row in rows.items() if results.difference(rows[best].cell, row.cell).low <= 0]


def with_ties(best: int, tied: list[int]) -> str:
    return f"**{best}**" + f" ({min(tied)}–{max(tied)})" * (len(tied) > 1)


def best_knocks(results: Results, **where: Any) -> dict[str, Any]:
    """The columns that describe the two peaks of a sweep of thresholds under one condition."""
    (peak, tied) = low_peak(results, **where)
    best = row_of(results.best, **where)
    again = Estimate(best.recheck_win_rate, best.recheck_low, best.recheck_high)
    return {
        f"Best up to {OFTEN}": with_ties(peak, tied),
        "Never knocking, against that": points(gain(results, {"knock": NEVER}, {"knock": peak}, **where)),
        "Best of all": "never" if best.knock == NEVER else best.knock,
        "Its wins on new seeds": percent(again),
    }
