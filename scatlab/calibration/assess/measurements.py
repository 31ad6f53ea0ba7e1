"""The tables of an assessment, which its plots and its page are drawn from."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, eq=False)
class Measurements:
    """Tidy tables, in which `low` and `high` bound a 95% interval. docs/how-to/calibration.md describes them."""

    name: str
    command: str
    seed: int
    curve: pd.DataFrame
    headline: pd.DataFrame
    fields: pd.DataFrame
    levels: pd.DataFrame
    chances: pd.DataFrame
    gaps: pd.DataFrame
    knock_safety: pd.DataFrame
    mistakes: pd.DataFrame
    knocks: pd.DataFrame
    departures: pd.DataFrame
    inputs: pd.DataFrame

    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: value for name, value in vars(self).items() if isinstance(value, pd.DataFrame)}
