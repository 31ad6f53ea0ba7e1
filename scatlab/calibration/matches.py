"""Tournaments sized by a budget of time, in which one agent meets a field."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scatlab.agents.base import Agent
from scatlab.engine.layout import Array
from scatlab.game.rules import DEFAULT_RULES, Rules
from scatlab.lab.play import seating
from scatlab.lab.play.chunks import Chunk
from scatlab.lab.play.workers import Threads
from scatlab.lab.spec.table import Table, opponents

BASELINE = "threshold:knock=25"
_FEWEST_GAMES = 500
_MOST_GAMES = 2_000_000


def field_text(field: Sequence[str], players: int) -> str:
    """The opponents at a table, like "3 × tips"."""
    return f"{players - 1} × {field[0]}" if len(field) == 1 else f"{players - 1} of {', '.join(field)}"


def _line_ups(field: Sequence[Agent], players: int) -> list[list[Agent]]:
    """Tables of opponents in which each agent of the field sits equally often."""
    return [opponents(field, players, first) for first in range(len(field))]


@dataclass(frozen=True)
class Matches:
    """Every tournament with the same seed and number of seats gets the same deals and seatings."""

    rules: Rules
    seed: int
    threads: int

    def fewer_if_long(self, games: int) -> int:
        """As many games as take the time that `games` would with the usual lives."""
        return min(games, games * DEFAULT_RULES.lives // self.rules.lives)

    def games_in(self, seconds: float, agents: Sequence[Agent]) -> int:
        """Roughly what one core plays in that time. It comes from the agents' stated costs, so a seed fixes it."""
        games = int(seconds / Table.of(agents, self.rules).cost)
        return min(max(self.fewer_if_long(_FEWEST_GAMES), games), _MOST_GAMES)

    def wins(self, agents: Sequence[Agent], games: int) -> Array:
        """For each game, whether the first agent beat the rest. `games` is rounded up to be fair."""
        table = Table.of(agents, self.rules)
        whole = Chunk.of(table, self.seed, games)
        if games < seating.block_size(table.seats):
            # A block of every order is too many. Against a field of one kind, it is enough that all deal equally often.
            whole = replace(whole, games=range(games + -games % table.seats))
        return np.equal(Threads(self.threads).winners(whole), 0)

    def games_against(self, seconds: float, agent: Agent, field: Sequence[Agent], players: int) -> int:
        return min(self.games_in(seconds, [agent, *others]) for others in _line_ups(field, players))

    def wins_against(self, agent: Agent, field: Sequence[Agent], players: int, games: int) -> Array:
        """As `wins`, where the opponents come from the field in turn. Each line-up has deals of its own."""
        each = math.ceil(games / len(field))
        wins = []
        for number, others in enumerate(_line_ups(field, players)):
            wins.append(replace(self, seed=self.seed ^ number << 8).wins([agent, *others], each))
        return np.concatenate(wins)
