"""What games come to: whole-number counts, which add up to the same in any order."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from scatlab.engine.layout import Array, Record
from scatlab.engine.tallies import AGENT_COUNTS, TALLIES, TALLY, tally_shape


class Tally:
    """Has an attribute for each entry of `TALLIES`: an int, or an array whose agents are in the order given.

    A tally that was read from an older file lacks those that were not counted then.
    """

    def __init__(self, **tallies: Any) -> None:
        for name, value in tallies.items():
            setattr(self, name, value if TALLIES[name] else int(value))

    @classmethod
    def of(cls, record: Record, seats: int) -> "Tally":
        """Copies the engine's record, cut down to this many seats."""
        tallies = {}
        for name in TALLIES:
            whole = record["agent_counts"][:, AGENT_COUNTS.index(name)] if name in AGENT_COUNTS else record[name]
            used = tuple(slice(size) for size in tally_shape(name, seats))
            tallies[name] = whole[used].copy()
        return cls(**tallies)

    @classmethod
    def empty(cls, seats: int) -> "Tally":
        return cls.of(np.zeros(1, TALLY)[0], seats)

    @classmethod
    def from_named(cls, tallies: Mapping[str, Any], seats: int) -> "Tally":
        """The reverse of `named`. The arrays may be flat, and a name that is not a tally is ignored."""
        return cls(**{name: np.reshape(tallies[name], tally_shape(name, seats)) for name in TALLIES if name in tallies})

    def named(self) -> dict[str, Any]:
        return dict(vars(self))

    def replace(self, **tallies: Any) -> "Tally":
        return Tally(**(self.named() | tallies))

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"these games have no tally called {name}")

    @property
    def hands(self) -> int:
        return int(self.endings.sum())

    @property
    def wins(self) -> Array:
        wins: Array = self.places[:, 0]
        return wins

    def __add__(self, other: "Tally") -> "Tally":
        """A tally that either side lacks is left out, since its total is unknown."""
        theirs = vars(other)
        return Tally(**{name: value + theirs[name] for name, value in vars(self).items() if name in theirs})

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tally) or vars(self).keys() != vars(other).keys():
            return False
        return all(np.array_equal(value, getattr(other, name)) for name, value in vars(self).items())

    def __repr__(self) -> str:
        return f"<Tally of {self.games:,} games>"
