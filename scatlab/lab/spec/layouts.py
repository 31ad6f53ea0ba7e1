"""Reads from the keys of an experiment who sits at each table, for each combination of its swept values."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

from scatlab import values
from scatlab.errors import ScatlabError, at, shown
from scatlab.game.rules import Rules, check_seats, parse_rules
from scatlab.lab.spec.agent_specs import AgentSpec, distinct_labels, read_agent_specs
from scatlab.lab.spec.grids import START_LIVES, Dimension, read_dimensions
from scatlab.lab.spec.origins import Origins
from scatlab.lab.spec.table import Table, check_field, opponents, read_players
from scatlab.lab.spec.value_lists import MAX_CELLS, Value, listed

KINDS = ("table", "round robin", "gauntlet", "sweep")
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

    @property
    def kind(self) -> str:
        if self.round_robin:
            return "round robin"
        if not self.dimensions:
            return "table"
        return "gauntlet" if [dimension.name for dimension in self.dimensions] == ["subject"] else "sweep"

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


def _read_kind(keys: Mapping[str, Any]) -> str | None:
    if "kind" not in keys:
        return None
    with at("kind"):
        return values.choice(values.key(keys["kind"]).replace("_", " "), "kind", KINDS)


def _read_dimensions(keys: Mapping[str, Any], rules: Rules, origins: Origins) -> list[Dimension]:
    fixed = {name: name for name in ("players", "field") if name in keys}
    fixed |= {name: f"rules.{name}" for name in rules.changes()}
    dimensions = []
    for dimension in read_dimensions(keys.get("sweep", {})):
        if dimension.name in fixed:
            raise ScatlabError(f"{dimension.key}: it is also set by {fixed[dimension.name]}. Remove one of them.")
        if dimension.name in ("subject", "field"):
            dimension = dimension._replace(values=read_agent_specs(dimension.values, dimension.key, origins))
        dimensions.append(dimension)
    return dimensions


def _key_of_agents(keys: Mapping[str, Any], swept: Mapping[str, Dimension]) -> str:
    """The one key that says who plays."""
    given = [name for name in ("agent", "agents") if name in keys]
    if "subject" in swept:
        given.append("sweep.agent")
    if len(given) != 1:
        trouble = f"{' and '.join(given)} both say who plays" if given else "nobody plays"
        raise ScatlabError(f'agents: {trouble}. Give one list, like agents = ["tips", "random"].')
    return given[0]


def _check_round_robin(agents: Sequence[AgentSpec], dimensions: Sequence[Dimension]) -> None:
    distinct_labels(agents)
    for dimension in dimensions:
        if dimension.target not in ("players", "rules"):
            raise ScatlabError(f"{dimension.key}: a round robin can sweep only players and house rules")


def _check_whole_table(agents: int, players: int | None, swept: Mapping[str, Dimension]) -> None:
    if "players" in swept or players not in (None, agents):
        key = swept["players"].key if "players" in swept else "players"
        raise ScatlabError(f"{key}: the {agents} agents are the whole table. Give a field to fill other sizes.")


def read_layout(keys: Mapping[str, Any], origins: Origins) -> Layout:
    """Every mistake is found here or in `Layout.tables`, by key, before anything is played."""
    kind = _read_kind(keys)
    with at("rules"):
        rules = parse_rules(keys.get("rules"))
    players = read_players(keys.get("players"))
    dimensions = _read_dimensions(keys, rules, origins)
    swept = {dimension.name: dimension for dimension in dimensions}
    agents_key = _key_of_agents(keys, swept)
    agents = swept["subject"].values if "subject" in swept else read_agent_specs(keys[agents_key], agents_key, origins)
    field = read_agent_specs(keys["field"], "field", origins) if "field" in keys else []
    has_field = bool(field) or "field" in swept

    if kind == "sweep" and not dimensions:
        raise ScatlabError("sweep: a sweep needs a [sweep] table that says what to vary")
    if has_field and kind in ("table", "round robin"):
        raise ScatlabError(f"field: a {kind} has no field; list everyone under agents")
    if kind == "round robin":
        _check_round_robin(agents, dimensions)
    elif has_field:
        with at("field"):
            check_field(len(field), players)
        if "subject" not in swept and (len(agents) > 1 or not dimensions):
            dimensions.insert(0, Dimension(agents_key, "agent", "", agents))  # a gauntlet sweeps its subject
    elif kind == "gauntlet" or "subject" in swept:
        raise ScatlabError('field: say whom the agents play against, like field = "threshold:knock=25"')
    elif len(agents) == 1:
        field = list(agents)  # it plays copies of itself
    else:
        with at(agents_key):
            check_seats(len(agents))
        _check_whole_table(len(agents), players, swept)

    lives = listed(keys[START_LIVES]) if START_LIVES in keys else None
    return Layout(agents, field, players, lives, rules, dimensions, kind == "round robin")
