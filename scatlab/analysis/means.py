"""`scatlab.mean_by_game`: a mean over rows, with an interval that allows for the rows of a game going together."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from scatlab.errors import ScatlabError, unknown
from scatlab.stats import mean_of_groups

_FIGURES = ["mean", "low", "high", "rows", "games"]


def _column(rows: pd.DataFrame, name: str) -> pd.Series:
    if name not in rows:
        raise unknown("column", name, map(str, rows.columns))
    return rows[name]


def mean_by_game(rows: pd.DataFrame, column: str, by: str | Sequence[str] = (), *, game: str = "game") -> pd.DataFrame:
    """The mean of a column over all the rows, or over each group that the columns `by` make.

    It gives the columns `by`, then `mean`, its 95% interval as `low` and `high`, and the counts of `rows` and `games`.
    Rows of one game are not independent, so the sample is the games, which the column `game` tells apart. The mean of
    True and False is a share, whose interval stays between 0 and 1. A missing value is left out.
    """
    keys = [by] if isinstance(by, str) else list(by)
    values = _column(rows, column)
    games = _column(rows, game)
    if not pd.api.types.is_numeric_dtype(values):
        raise ScatlabError(f"the column {column} must hold numbers, or True and False, not {values.dtype}")
    if games.isna().any():
        raise ScatlabError(f"some rows have no {game}. Give game= a column that tells the games apart, such as hand")
    is_share = pd.api.types.is_bool_dtype(values)
    groups = [_column(rows, key) for key in keys] or [pd.Series(0, rows.index, "i1")]
    totals = values.astype(float).groupby([*groups, games], observed=True, dropna=False).agg(["sum", "count"])
    found = []
    for labels, by_game in totals.groupby(level=list(range(len(groups))), observed=True, dropna=False):
        sizes = by_game["count"].to_numpy()
        estimate = mean_of_groups(by_game["sum"].to_numpy(), sizes, is_share=is_share)
        named = labels if isinstance(labels, tuple) else (labels,)
        found.append((*named[: len(keys)], *estimate, int(sizes.sum()), np.count_nonzero(sizes)))
    return pd.DataFrame(found, columns=[*keys, *_FIGURES])
