"""What games come to: whole-number counts, which add up to the same in any order."""

from dataclasses import dataclass, fields

import numpy as np

from scatlab.engine.layout import TALLY, Array, Record


@dataclass(frozen=True, eq=False)
class Tally:
    """The axes are named in `engine.layout`. Agents are in the order given."""

    games: int
    turns: int
    reshuffles: int
    double_losses: int
    endings: Array  # hands by ENDINGS
    seat_wins: Array  # games won, by place in the first hand's order of play
    places: Array  # [agent, place - 1]; players who go out in the same hand share the better place
    counts: Array  # [agent, COUNTS]
    knocks: Array  # [agent, players, own turn - 1, whole score, KNOCK_OUTCOMES]

    @classmethod
    def of(cls, record: Record, seats: int) -> "Tally":
        return cls(
            games=int(record["games"]),
            turns=int(record["turns"]),
            reshuffles=int(record["reshuffles"]),
            double_losses=int(record["double_losses"]),
            endings=record["endings"].copy(),
            seat_wins=record["seat_wins"][:seats].copy(),
            places=record["places"][:seats, :seats].copy(),
            counts=record["counts"][:seats].copy(),
            knocks=record["knocks"][:seats, : seats + 1].copy(),
        )

    @classmethod
    def empty(cls, seats: int) -> "Tally":
        return cls.of(np.zeros(1, TALLY)[0], seats)

    @property
    def hands(self) -> int:
        return int(self.endings.sum())

    @property
    def wins(self) -> Array:
        return self.places[:, 0]

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(getattr(self, field.name) + getattr(other, field.name) for field in fields(self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tally) and all(
            np.array_equal(getattr(self, field.name), getattr(other, field.name)) for field in fields(self)
        )
