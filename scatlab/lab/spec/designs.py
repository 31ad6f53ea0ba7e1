"""Turns the keys of an experiment into its cells. Every mistake is found here, by key, before anything is played."""

import math
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, cycle, islice, product
from pathlib import Path
from typing import Any

from scatlab import values
from scatlab.errors import ScatlabError, at, shown, unknown
from scatlab.files import PathLike, read_text
from scatlab.game.rules import MAX_SEATS, MIN_SEATS, Rules, check_seats, parse_rules
from scatlab.lab.spec.agent_specs import AgentSpec, read_agent_specs
from scatlab.lab.spec.grids import MAX_CELLS, START_LIVES, Dimension, listed, read_dimensions
from scatlab.lab.spec.swept import Value
from scatlab.lab.spec.table import Table
from scatlab.values import read_seed

KEYS = ("name", "kind", "games", "seed", "agent", "agents", "field", "players", START_LIVES, "rules", "sweep", "keep")
KINDS = ("table", "round robin", "gauntlet", "sweep")
KEEPS = ("hands", "knocks")
DEFAULT_GAMES = 100_000
MAX_GAMES = 10**12
MAX_FILE_BYTES = 1_000_000
_TEXT_OR_SLIP = re.compile(r"""("(?:\\.|[^"\\\n])*+"|'[^'\n]*+'|#.*)|\b(?:true|false)\b|\xa0""", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Design:
    """An experiment that has been checked and is ready to play. `RawResults` explains the fields."""

    name: str
    kind: str
    seed: int
    games: int
    cells: Sequence[tuple[Mapping[str, Value], Table]]  # each cell's swept values and its table
    dimensions: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()


def read_games(games: object) -> int:
    return values.whole(games, "games", 1, MAX_GAMES)


def read_file(path: PathLike) -> dict[str, Any]:
    text = read_text(path, MAX_FILE_BYTES)
    try:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            # TOML knows only `true` and `false`, but Python's users type `True`; and web pages hold no-break spaces.
            return tomllib.loads(_TEXT_OR_SLIP.sub(lambda match: match[1] or match[0].lower().strip() or " ", text))
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
        advice = '. Texts and ranges need straight quotes, like "17..31"' if "=" in line else ""
        raise ScatlabError(f"{path} is not valid TOML: {error}{f': {shown(line)}' if line else ''}{advice}") from None


@dataclass(frozen=True)
class _Layout:
    agents: Sequence[AgentSpec]
    field: Sequence[AgentSpec]  # empty if the agents fill the table
    players: int | None
    start_lives: Sequence[object] | None
    rules: Rules
    dimensions: Sequence[Dimension]  # the values of `agent` and `field` are specs here
    round_robin: bool

    def _lineups(self, chosen: Mapping[str, Any]) -> Iterator[Sequence[AgentSpec]]:
        players = chosen.get("players", self.players)
        if self.round_robin:
            if (players or 2) > len(self.agents):
                raise ScatlabError(f"agents: a round robin at tables of {players or 2} needs at least that many agents")
            yield from combinations(self.agents, players or 2)
        elif field := [chosen["field"]] if "field" in chosen else self.field:
            others = (players or (len(field) + 1 if len(field) > 1 else 4)) - 1
            yield [chosen.get("agent", self.agents[0]), *islice(cycle(field), others)]
        else:
            yield self.agents

    def _table(self, lineup: Sequence[AgentSpec], settings: Sequence[tuple[Dimension, Any]]) -> Table:
        own_rules = {dimension.setting: value for dimension, value in settings if dimension.target == "rules"}
        rules = parse_rules(self.rules.changes() | own_rules)
        agents = []
        lives = list(self.start_lives or [rules.lives] * len(lineup))
        lives_key = START_LIVES
        if len(lives) != len(lineup):
            raise ScatlabError(f"{START_LIVES}: give a number for each of the {len(lineup)} players, not {len(lives)}")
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

    def _count(self) -> int:
        sizes = next((each.values for each in self.dimensions if each.target == "players"), [self.players or 2])
        lineups = sum(math.comb(len(self.agents), size) for size in sizes) if self.round_robin else len(sizes)
        return lineups * math.prod(len(each.values) for each in self.dimensions if each.target != "players")

    def tables(self) -> Iterator[tuple[dict[str, Value], Table]]:
        if (count := self._count()) > MAX_CELLS:
            key = "sweep" if self.dimensions else "agents"
            raise ScatlabError(f"{key}: this makes {count:,} cells, and the limit is {MAX_CELLS:,}")
        axes = [list(zip(dimension.values, _shown_values(dimension), strict=True)) for dimension in self.dimensions]
        for point in product(*axes):
            settings = [(dimension, value) for dimension, (value, _) in zip(self.dimensions, point, strict=True)]
            swept = {dimension.name: text for dimension, (_, text) in zip(self.dimensions, point, strict=True)}
            for lineup in self._lineups({each.target: value for each, value in settings if not each.setting}):
                yield swept, self._table(lineup, settings)


def _shown_values(dimension: Dimension) -> list[Value]:
    if isinstance(dimension.values[0], AgentSpec):
        return list(_distinct_labels(dimension.values))
    return dimension.shown_values()


def _distinct_labels(specs: Sequence[AgentSpec]) -> list[str]:
    labels: dict[str, None] = {}
    for spec in specs:
        with at(spec.key):
            if (label := spec.label) in labels:
                raise ScatlabError(f"two agents are called {shown(label)}. List each once, or give them names.")
        labels[label] = None
    return list(labels)


def _read_kind(keys: Mapping[str, Any]) -> str | None:
    if "kind" not in keys:
        return None
    with at("kind"):
        return values.choice(values.key(keys["kind"]).replace("_", " "), "kind", KINDS)


def _read_layout(keys: Mapping[str, Any], home: Path | None) -> _Layout:
    kind = _read_kind(keys)
    with at("rules"):
        rules = parse_rules(keys.get("rules"))
    players = values.whole(keys["players"], "players", MIN_SEATS, MAX_SEATS) if "players" in keys else None
    dimensions = []
    for dimension in read_dimensions(keys.get("sweep", {})):
        if dimension.name in ("subject", "field"):
            dimension = dimension._replace(values=read_agent_specs(dimension.values, dimension.key, home))
        dimensions.append(dimension)
    swept = {dimension.name: dimension for dimension in dimensions}
    fixed = {name: name for name in ("players", "field") if name in keys}
    fixed |= {name: f"rules.{name}" for name in rules.changes()}
    for name in fixed.keys() & swept.keys():
        raise ScatlabError(f"{swept[name].key}: it is also set by {fixed[name]}. Remove one of them.")
    sources = [name for name in ("agent", "agents") if name in keys] + ["sweep.agent"] * ("subject" in swept)
    if len(sources) != 1:
        trouble = f"{' and '.join(sources)} both say who plays" if sources else "nobody plays"
        raise ScatlabError(f'agents: {trouble}. Give one list, like agents = ["tips", "random"].')
    agents = swept["subject"].values if "subject" in swept else read_agent_specs(keys[sources[0]], sources[0], home)
    field = read_agent_specs(keys["field"], "field", home) if "field" in keys else []
    has_field = bool(field) or "field" in swept
    if kind == "sweep" and not dimensions:
        raise ScatlabError("sweep: a sweep needs a [sweep] table that says what to vary")
    if has_field and kind in ("table", "round robin"):
        raise ScatlabError(f"field: a {kind} has no field; list everyone under agents")
    if kind == "round robin":
        _distinct_labels(agents)
        for dimension in dimensions:
            if dimension.target not in ("players", "rules"):
                raise ScatlabError(f"{dimension.key}: a round robin can sweep only players and house rules")
    elif has_field:
        with at("field"):
            check_seats(max(len(field) + 1, MIN_SEATS))
            if players and len(field) >= players:
                raise ScatlabError(f"{len(field)} agents and the subject do not fit a table of {players} players")
        if "subject" not in swept and (len(agents) > 1 or not dimensions):
            dimensions.insert(0, Dimension(sources[0], "agent", "", agents))
    elif kind == "gauntlet" or "subject" in swept:
        raise ScatlabError('field: say whom the agents play against, like field = "threshold:knock=25"')
    elif len(agents) == 1:
        field = list(agents)
    else:
        with at(sources[0]):
            check_seats(len(agents))
        if "players" in swept or players not in (None, len(agents)):
            key = swept["players"].key if "players" in swept else "players"
            raise ScatlabError(
                f"{key}: the {len(agents)} agents are the whole table. Give a field to fill other sizes."
            )
    lives = listed(keys[START_LIVES]) if START_LIVES in keys else None
    return _Layout(agents, field, players, lives, rules, dimensions, kind == "round robin")


def read_keys(given: Mapping[Any, Any]) -> dict[str, Any]:
    keys = {name: value for name, value in values.keyed(given.items(), "key").items() if value is not None}
    for name in keys:
        if name not in KEYS:
            raise unknown("key", name, KEYS)
    return keys


def read_design(keys: Mapping[str, Any], home: Path | None, name: str) -> Design:
    """`keys` come from `read_keys`. `name` stands if they give none."""
    games = read_games(keys.get("games", DEFAULT_GAMES))
    seed = read_seed(keys.get("seed"))
    with at("keep"):
        keep = {values.choice(table, "table", KEEPS) for table in listed(keys.get("keep", ()))}
    if not isinstance(name := keys.get("name") or name, str | int | float):
        raise ScatlabError(f"name must be a text, not {shown(name)}")
    layout = _read_layout(keys, home)
    names = tuple(dimension.name for dimension in layout.dimensions)
    return Design(
        name=str(name),
        kind="round robin" if layout.round_robin else {(): "table", ("subject",): "gauntlet"}.get(names, "sweep"),
        seed=seed,
        games=games,
        cells=list(layout.tables()),
        dimensions=names,
        choices=tuple(dimension.name for dimension in layout.dimensions if dimension.is_choice),
        keep=tuple(sorted(keep)),
    )
