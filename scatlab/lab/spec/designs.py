"""Turns the keys of an experiment into its cells. Every mistake is found here, by key, before anything is played."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scatlab import values
from scatlab.errors import ScatlabError, at, shown, unknown
from scatlab.game.rules import Rules, check_seats, parse_rules
from scatlab.lab.spec.agent_specs import AgentSpec, distinct_labels, read_agent_specs
from scatlab.lab.spec.grids import START_LIVES, Dimension, read_dimensions
from scatlab.lab.spec.layouts import Layout
from scatlab.lab.spec.origins import Origins
from scatlab.lab.spec.swept import Value
from scatlab.lab.spec.table import Table, check_field, read_players
from scatlab.lab.spec.value_lists import listed
from scatlab.values import read_seed

KEYS = ("name", "kind", "games", "seed", "agent", "agents", "field", "players", START_LIVES, "rules", "sweep", "keep")
KINDS = ("table", "round robin", "gauntlet", "sweep")
KEEPS = ("hands", "knocks", "turns", "players")
DEFAULT_GAMES = 100_000
MAX_GAMES = 10**12


@dataclass(frozen=True, kw_only=True)
class Design:
    """An experiment that has been checked and is ready to play. `Results` explains the fields."""

    name: str
    kind: str
    seed: int
    games: int
    cells: Sequence[tuple[Mapping[str, Value], Table]]  # each cell's swept values and its table
    origins: Origins
    dimensions: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()


def read_games(games: object) -> int:
    return values.whole(games, "games", 1, MAX_GAMES)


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


def _read_layout(keys: Mapping[str, Any], origins: Origins) -> Layout:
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


def _kind_of(layout: Layout) -> str:
    if layout.round_robin:
        return "round robin"
    if not layout.dimensions:
        return "table"
    return "gauntlet" if [dimension.name for dimension in layout.dimensions] == ["subject"] else "sweep"


def read_keys(given: Mapping[Any, Any]) -> dict[str, Any]:
    keys = {name: value for name, value in values.keyed(given.items(), "key").items() if value is not None}
    for name in keys:
        if name not in KEYS:
            raise unknown("key", name, KEYS)
    return keys


def read_design(keys: Mapping[str, Any], origins: Origins, name: str) -> Design:
    """`keys` come from `read_keys`. `name` is used if they give none."""
    games = read_games(keys.get("games", DEFAULT_GAMES))
    seed = read_seed(keys.get("seed"))
    with at("keep"):
        keep = {values.choice(table, "table", KEEPS) for table in listed(keys.get("keep", ()))}
    name = keys.get("name") or name
    if not isinstance(name, str | int | float):
        raise ScatlabError(f"name must be a text, not {shown(name)}")
    layout = _read_layout(keys, origins)
    return Design(
        name=str(name),
        kind=_kind_of(layout),
        seed=seed,
        games=games,
        cells=list(layout.tables()),
        origins=origins,
        dimensions=tuple(dimension.name for dimension in layout.dimensions),
        choices=tuple(dimension.name for dimension in layout.dimensions if dimension.is_choice),
        keep=tuple(sorted(keep)),
    )
