"""Who the Hint trains against: itself, and a pool of players with the habits of people."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scatlab.agents.base import Agent
from scatlab.agents.builtin.card import STARTING_CARD, card_agent
from scatlab.engine.layout import Array
from scatlab.hint.net.hint_agent import NetworkAgent
from scatlab.registry import make_agent

# How often each size of table is played. A big table also gives practice at every smaller one, as players go out.
_TABLE_SHARES = {2: 16, 3: 10, 4: 42, 5: 8, 6: 10, 7: 4, 8: 4, 9: 6}
_SELF_PLAY, _ALONE = 0.3, 0.45  # the other tables seat it at random among the pool
_SELF_PLAY_BESIDE_A_FIELD = 0.05


class LineUp(NamedTuple):
    seats: list[Agent | None]  # None is the learner
    bus: bool


class Opponents:
    """`field` replaces the pool. A little self-play remains, since the Hint's chances are those among equals."""

    def __init__(self, field: Sequence[Agent], seats: Sequence[int], generator: np.random.Generator) -> None:
        self._field = field
        self._sizes = seats
        self._random = generator
        self._shares = np.array([_TABLE_SHARES[size] for size in seats]) / sum(_TABLE_SHARES[size] for size in seats)

    def _opponent(self, network: Array) -> Agent:
        """`suit-commit` and `random` are left out, so that a report can show how it does against strangers."""
        random = self._random
        if self._field:
            return self._field[int(random.integers(len(self._field)))]
        kind = random.random()
        knock = round(random.triangular(19, 25, 30))
        if kind < 0.08:
            # Without rash knockers it would learn that a poor hand is lost whatever it does.
            return make_agent(f"threshold:knock={random.integers(8, 20)}")
        if kind < 0.56:
            return make_agent(f"threshold:knock={knock}")
        if kind < 0.66:
            return make_agent("tips")
        if kind < 0.76:
            return make_agent(f"opponent-aware:knock={knock}")
        if kind < 0.89:
            return card_agent(STARTING_CARD)
        return NetworkAgent("careless hint", network, random.uniform(0.01, 0.1))

    def line_up(self, network: Array) -> LineUp:
        random = self._random
        others = random.choice(self._sizes, p=self._shares) - 1
        kind = random.random()
        if kind < (_SELF_PLAY_BESIDE_A_FIELD if self._field else _SELF_PLAY):
            seats: list[Agent | None] = [None] * others
        elif self._field:
            seats = [self._opponent(network) for _ in range(others)]
        elif kind < _SELF_PLAY + _ALONE:
            seats = [self._opponent(network)] * others
        else:
            seats = [self._opponent(network) if random.random() < 0.6 else None for _ in range(others)]
        return LineUp([None, *seats], random.random() < 0.3)
