"""Figures with their 95% intervals, and how they are written."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from scatlab.lab.results import Results
from scatlab.stats import Estimate

Rows = list[dict[str, Any]]
HIGHEST_OFTEN = 28  # the highest threshold at which a player still knocks often
NEVER = 31  # the threshold of a player who never knocks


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
    return results.difference({**first, **where}, {**second, **where})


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
    headings = list(rows[0])
    alignments = ["---"] + ["---:"] * (len(headings) - 1)
    lines = [headings, alignments, *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def gains_on_first(results: Results, across: str, heading: str) -> Rows:
    """What each subject gains on the first one, with a column for each value of the dimension `across`."""
    first, *others = results.ranking["subject"].unique()
    rows = []
    for other in others:
        row = {"Change": other}
        for value in results.ranking[across].unique().tolist():
            gained = gain(results, {"subject": other}, {"subject": first}, **{across: value})
            row[heading.format(value)] = points(gained)
        rows.append(row)
    return rows


class BestThreshold(NamedTuple):
    score: int
    tied: list[int]  # the thresholds that a paired interval cannot tell from it, itself included

    def __str__(self) -> str:
        if len(self.tied) == 1:
            return f"**{self.score}**"
        return f"**{self.score}** ({min(self.tied)}–{max(self.tied)})"


def best_threshold(results: Results, rows: Mapping[int, Any]) -> BestThreshold:
    """`rows` holds a row of the ranking for each threshold."""
    best = max(rows, key=lambda score: rows[score].win_rate)
    tied = [score for score, row in rows.items() if results.difference(rows[best].cell, row.cell).low <= 0]
    return BestThreshold(best, tied)


def best_low_threshold(results: Results, **where: Any) -> BestThreshold:
    """The best of the thresholds at which a player still knocks often."""
    rows = _rows(results.ranking, where).query(f"knock <= {HIGHEST_OFTEN}")
    return best_threshold(results, {row.knock: row for row in rows.itertuples()})


def threshold_columns(results: Results, **where: Any) -> dict[str, Any]:
    """Compares the best low threshold with never knocking, under one condition of a sweep."""
    low = best_low_threshold(results, **where)
    best = row_of(results.best, **where)
    on_new_deals = Estimate(best.recheck_win_rate, best.recheck_low, best.recheck_high)
    return {
        f"Best threshold up to {HIGHEST_OFTEN}": low,
        "Gain by never knocking instead": points(gain(results, {"knock": NEVER}, {"knock": low.score}, **where)),
        "Best of all": "never knock" if best.knock == NEVER else best.knock,
        "Its win rate on new deals": percent(on_new_deals),
    }
