"""What `scatlab.profile` finds, as DataFrames."""

from dataclasses import dataclass

import pandas as pd

EVERYONE = "(everyone)"  # the name of the rows about the whole crowd


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ProfileTables:
    """Each table starts with `name`, and `low` and `high` bound a 95% interval. docs/how-to/logs.md describes them."""

    log: str
    command: str
    hands: int
    players: pd.DataFrame
    habits: pd.DataFrame
    knocks: pd.DataFrame
    takes: pd.DataFrame
    mistakes: pd.DataFrame
    predictions: pd.DataFrame

    def finding(self) -> str:
        """What the crowd should change, in one sentence."""
        crowd = self.players.iloc[0]
        if not crowd["change"]:
            return "No move in this log costs anything beside the Hint’s."
        return (
            f"These players’ mistakes cost each of them {crowd['cost']:.2f} points of the chance of winning in a hand "
            f"(95% interval {crowd['low']:.2f} to {crowd['high']:.2f}). "
            f"The change that would gain them most: {crowd['change'].lower()}."
        )
