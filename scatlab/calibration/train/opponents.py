"""Who the Hint trains against: itself, its earlier selves, and a pool of simpler players."""

from typing import NamedTuple

import numpy as np

from scatlab.agents.base import Agent
from scatlab.agents.builtin.card import STARTING_CARD, card_agent
from scatlab.calibration.request import Request
from scatlab.engine.layout import Array
from scatlab.hint.agents.hint import NetworkAgent
from scatlab.registry import make_agent

# How often each size of table is played. A big table also gives practice at every smaller one, as players go out.
# Heads-up games are short, and every game ends in one, so they are played most.
_TABLE_WEIGHTS = {2: 40, 3: 8, 4: 36, 5: 3, 6: 4, 7: 2, 8: 2, 9: 5}
_EARLIER_SELF = 0.45  # of the tables of Hints alone
_LEAGUE_SIZE = 8  # the network that training started from, and the latest of those that joined it
_MIXED = 0.25  # of the tables of the pool, which otherwise seat copies of one opponent
_OTHER_BUS = 0.3
_GUIDED = 0.25  # of the tables without a field
_PATIENT = 0.6  # of the guides


class LineUp(NamedTuple):
    seats: list[Agent | None]  # None is the learner
    guide: Agent | None  # it plays for the learner, which so meets the positions that ordinary players reach
    fits_table: bool  # whether the games are of the kind that the table of chances describes
    other_bus: bool  # whether to play with the bus if the rules have none, or the other way round


class Opponents:
    """A request's field replaces the pool."""

    def __init__(self, request: Request, start: Array | None, generator: np.random.Generator) -> None:
        """`start` is the network that training starts from, if it can play already."""
        self._request = request
        self._league: list[Agent] = []
        if start is not None:
            self.add_to_league(start)
        self._random = generator
        weights = np.array([_TABLE_WEIGHTS[size] for size in request.sizes])
        self._shares = weights / weights.sum()

    def add_to_league(self, network: Array) -> None:
        """A player that meets only its present self can forget how to beat the ways of playing that it has left."""
        if len(self._league) == _LEAGUE_SIZE:
            del self._league[1]
        self._league.append(NetworkAgent("earlier hint", network))

    def _an_equal(self) -> Agent | None:
        random = self._random
        if self._request.field or not self._league or random.random() >= _EARLIER_SELF:
            return None
        return self._league[0 if random.random() < 0.5 else random.integers(len(self._league))]

    def _from_the_pool(self, network: Array) -> Agent:
        """`suit-commit` and `random` are left out, so that a report can show how it does against strangers."""
        random = self._random
        kind = random.random()
        knock = round(random.triangular(19, 25, 30))
        if kind < 0.08:
            # Without rash knockers it would learn that a poor hand is lost whatever it does.
            return make_agent(f"threshold:knock={random.integers(8, 20)}")
        if kind < 0.12:
            return make_agent("threshold:knock=30")
        if kind < 0.56:
            return make_agent(f"threshold:knock={knock}")
        if kind < 0.68:
            return make_agent("tips")
        if kind < 0.80:
            return make_agent(f"opponent-aware:knock={knock}")
        if kind < 0.92:
            return card_agent(STARTING_CARD)
        return NetworkAgent("careless hint", network, random.uniform(0.01, 0.1))

    def _guide(self, network: Array) -> Agent | None:
        """A patient one holds on to a high score, as people do, and so makes long hands."""
        random = self._random
        if self._request.field or random.random() >= _GUIDED:
            return None
        if random.random() < _PATIENT:
            return make_agent(f"threshold:knock={random.integers(29, 32)}")
        return self._from_the_pool(network)

    def line_up(self, network: Array) -> LineUp:
        random = self._random
        field = self._request.field
        others = random.choice(self._request.sizes, p=self._shares) - 1
        seats: list[Agent | None]
        among_equals = random.random() < self._request.self_play
        if among_equals:
            seats = [self._an_equal()] * others
        elif field:
            seats = [field[int(random.integers(len(field)))] for _ in range(others)]
        elif random.random() < _MIXED:
            seats = [self._from_the_pool(network) if random.random() < 0.6 else None for _ in range(others)]
        else:
            seats = [self._from_the_pool(network)] * others
        guide = self._guide(network)
        fits_table = not among_equals if field else not (guide or any(seats))
        return LineUp([None, *seats], guide, fits_table, random.random() < _OTHER_BUS)
