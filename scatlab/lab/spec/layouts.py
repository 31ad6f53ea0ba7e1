"""Who sits at each table of an experiment, for each combination of its swept values."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

from scatlab.errors import ScatlabError, at, shown
from scatlab.game.rules import Rules, parse_rules
from scatlab.lab.spec.agent_specs import AgentSpec, distinct_labels
from scatlab.lab.spec.grids import START_LIVES, Dimension
from scatlab.lab.spec.swept import Value
from scatlab.lab.spec.table import Table, opponents
from scatlab.lab.spec.value_lists import MAX_CELLS

Settings = Sequence[tuple[Dimension, Any]]  # each dimension with the value that it has in one cell


@dataclass(frozen=True)
class Layout:
    agents: Sequence[AgentSpec]
    field: Sequence[AgentSpec]  # empty if the agents fill the table
    players: int | None
    start_lives: Sequence[object] | None
    rules: Rules
    dimensions: Sequence[Dimension]  # the values of `agent` and `field` are AgentSpecs here
    round_robin: bool

    def tables(self) -> Iterator[tuple[dict[str, Value], Table]]:
        """Each cell's swept values and its table. The first dimension changes slowest."""
        count = self._cell_count()
        if count > MAX_CELLS:
            key = "sweep" if self.dimensions else "agents"
            raise ScatlabError(f"{key}: this makes {count:,} cells, and the limit is {MAX_CELLS:,}")
        names = [dimension.name for dimension in self.dimensions]
        points = product(*(dimension.values for dimension in self.dimensions))
        shown_points = product(*map(_shown_values, self.dimensions))
        for point, shown_point in zip(points, shown_points, strict=True):
            settings = list(zip(self.dimensions, point, strict=True))
            swept = dict(zip(names, shown_point, strict=True))
            replaced = {dimension.target: value for dimension, value in settings if not dimension.setting}
            for lineup in self._lineups(replaced):
                yield swept, self._table(lineup, settings)

    def _cell_count(self) -> int:
        sizes: Sequence[int] = [self.players or 2]
        other_values = 1
        for dimension in self.dimensions:
            if dimension.target == "players":
                sizes = dimension.values
            else:
                other_values *= len(dimension.values)
        if self.round_robin:
            return other_values * sum(math.comb(len(self.agents), size) for size in sizes)
        return other_values * len(sizes)

    def _lineups(self, replaced: Mapping[str, Any]) -> Iterator[Sequence[AgentSpec]]:
        """`replaced` holds this cell's `players`, `agent` and `field`, where those are swept."""
        players = replaced.get("players", self.players)
        field = [replaced["field"]] if "field" in replaced else self.field
        if self.round_robin:
            size = players or 2
            if size > len(self.agents):
                raise ScatlabError(f"agents: a round robin at tables of {size} needs at least that many agents")
            yield from combinations(self.agents, size)
        elif field:
            yield [replaced.get("agent", self.agents[0]), *opponents(field, players)]
        else:
            yield self.agents

    def _table(self, lineup: Sequence[AgentSpec], settings: Settings) -> Table:
        swept_rules = {dimension.setting: value for dimension, value in settings if dimension.target == "rules"}
        rules = parse_rules(self.rules.changes() | swept_rules)
        lives = list(self.start_lives or [rules.lives] * len(lineup))
        if len(lives) != len(lineup):
            raise ScatlabError(f"{START_LIVES}: give a number for each of the {len(lineup)} players, not {len(lives)}")
        agents = []
        lives_key = START_LIVES
        for position, spec in enumerate(lineup):
            targets = ("field", f"agent{position + 1}") if position else ("agent",)
            parameters = {}
            place = spec.key
            for dimension, value in settings:
                if dimension.target in targets and dimension.setting == START_LIVES:
                    lives[position] = value
                    lives_key = dimension.key
                elif dimension.target in targets and dimension.setting:
                    parameters[dimension.setting] = value
                    place += f", with {dimension.key} = {shown(value)}"
            with at(place):
                agents.append(spec.agent(parameters))
        for dimension, _ in settings:
            if dimension.target[-1].isdigit() and int(dimension.target[-1]) > len(lineup):
                raise ScatlabError(f"{dimension.key}: a table has only {len(lineup)} players")
        with at(lives_key):
            return Table.of(agents, rules, lives)


def _shown_values(dimension: Dimension) -> Sequence[Value]:
    if isinstance(dimension.values[0], AgentSpec):
        return distinct_labels(dimension.values)
    return dimension.shown_values()
