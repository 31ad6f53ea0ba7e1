"""`scatlab.experiment` and `scatlab.sweep`: many tables on the same deals."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Unpack

from scatlab import values
from scatlab.errors import ScatlabError, at, keeping_notes, shown, unknown
from scatlab.files import PathLike, expanded, read_text
from scatlab.folders import read_folder
from scatlab.game.rules import RulesLike, parse_rules
from scatlab.lab.options import Options, overrides, read_games
from scatlab.lab.plans import Plan
from scatlab.lab.results import Results
from scatlab.lab.row_tables import read_keep
from scatlab.lab.runner import play_plan
from scatlab.lab.spec.grids import START_LIVES
from scatlab.lab.spec.layouts import read_layout
from scatlab.lab.spec.origins import Origins
from scatlab.lab.spec.value_lists import listed
from scatlab.lab.stats.measures import measure_of
from scatlab.lab.storage.store import stored_seed
from scatlab.pages.commands import command, python_call
from scatlab.registry import AgentLike

KEYS = ("name", "kind", "games", "seed", "agent", "agents", "field", "players", START_LIVES, "rules", "sweep", "keep")
DEFAULT_GAMES = 100_000
Source = PathLike | Mapping[str, Any]
MAX_FILE_BYTES = 1_000_000
# Release 0.1.0 read `True` for `true`, and no-break spaces pasted from a web page, so such files must keep opening.
# No TOML library reads them (tomllib, tomlkit, toml and rtoml all refuse). The first group skips texts and comments.
_TEXT_OR_SLIP = re.compile(r"""("(?:\\.|[^"\\\n])*+"|'[^'\n]*+'|#.*)|\b(?:true|false)\b|\xa0""", re.IGNORECASE)


def _mended(match: re.Match[str]) -> str:
    return match[1] or match[0].lower().replace("\xa0", " ")


def _decimal(text: str) -> float | str:
    """`20.000` stays as it was written, for the reader of its key to refuse if it may mean twenty thousand."""
    return text if text.endswith(".000") else float(text)


def _invalid(path: PathLike, text: str, error: Exception) -> ScatlabError:
    message = f"{path} is not valid TOML: {error}"
    if place := re.search(r"at line (\d+)", str(error)):
        line = text.split("\n")[int(place[1]) - 1].strip()
        message += f": {shown(line)}"
        if re.search(r"\d,\d", line):
            message += ". Write a large number like 20_000, and a list like [21, 23]"
        elif "=" in line:
            message += '. Texts and ranges need straight quotes, like "17..31"'
    return ScatlabError(message)


def read_experiment_file(path: PathLike) -> dict[str, Any]:
    text = read_text(path, MAX_FILE_BYTES)
    try:
        try:
            return tomllib.loads(text, parse_float=_decimal)
        except tomllib.TOMLDecodeError:
            return tomllib.loads(_TEXT_OR_SLIP.sub(_mended, text), parse_float=_decimal)
    except (ValueError, RecursionError) as error:
        raise _invalid(path, text, error) from None


def _read_keys(given: Mapping[Any, Any]) -> dict[str, Any]:
    keys = {name: value for name, value in values.keyed(given.items(), "key").items() if value is not None}
    for name in keys:
        if name not in KEYS:
            raise unknown("key", name, KEYS)
    return keys


def _plan(given: Mapping[str, Any], options: Options, file: Path | None = None) -> Plan:
    """With no command yet."""
    folder = read_folder(options.get("out"))
    replaced = overrides(options)
    origins = Origins()
    if file:
        whole_path = expanded(file).absolute()
        origins = Origins(whole_path.parent, whole_path)
    with at(str(file)) if file else nullcontext():
        keys = _read_keys(given) | replaced
        name = keys.get("name") or (file.stem if file else "Experiment")
        if not isinstance(name, str | int | float):
            raise ScatlabError(f"name must be a text, not {shown(name)}")
        described = {
            "name": str(name),
            "games": read_games(keys.get("games", DEFAULT_GAMES)),
            "seed": values.read_seed(keys.get("seed")),
            "keep": read_keep(keys.get("keep")),
        }
        layout = read_layout(keys, origins)
        plan = Plan.of(
            layout.tables(),
            origins,
            **described,
            kind=layout.kind,
            dimensions=tuple(dimension.name for dimension in layout.dimensions),
            choices=tuple(dimension.name for dimension in layout.dimensions if dimension.is_choice),
            command="",
            folder=folder,
        )
    if "seed" in keys or folder is None or options.get("overwrite"):
        return plan
    seed = stored_seed(folder, [cell.identities for cell in plan.results.cells])
    return plan if seed is None else plan.changed(seed=seed)


def experiment_plan(source: Source, options: Options) -> Plan:
    if isinstance(source, Mapping):
        plan = _plan(source, options)
        keys = _read_keys(source) | {"games": plan.results.games, "seed": plan.results.seed}
        return plan.changed(command=python_call("experiment", keys))
    if not isinstance(source, str | os.PathLike):
        raise ScatlabError(f"an experiment is the path of a TOML file or a dict, not {shown(source)}")
    plan = _plan(read_experiment_file(source), options, Path(source))
    return plan.changed(command=command("experiment", Path(source), games=plan.results.games, seed=plan.results.seed))


@keeping_notes()
def experiment(source: Source, **options: Unpack[Options]) -> Results:
    """Plays the experiment in a TOML file, or in a dict with the same keys, whose agents may also be functions.

    With `out`, results are stored as they come. A later call with the same `out` plays only what is missing, also if
    it asks for more games or more cells. The other options are `games`, `seed`, `overwrite`, `threads`, `client` and
    `progress`. Ctrl-C raises `Stopped`, which holds what finished.
    """
    return play_plan(experiment_plan(source, options), options)


def sweep_plan(
    agent: AgentLike,
    grid: Mapping[str, Any],
    field: object,
    players: object,
    rules: RulesLike,
    keep: object,
    options: Options,
) -> Plan:
    if not grid:
        raise ScatlabError("say what to sweep, such as knock=17..31")
    others = None if field is None else listed(field)
    keys = {"name": "Sweep", "agent": agent, "field": others, "players": players, "rules": rules, "sweep": grid}
    plan = _plan(keys | {"keep": keep}, options)
    results = plan.results
    settings = {"rules": parse_rules(rules), "keep": results.keep, "games": results.games, "seed": results.seed}
    return plan.changed(command=command("sweep", agent, grid, field=others, players=players, **settings))


@keeping_notes()
def sweep(
    agent: AgentLike,
    grid: Mapping[str, Any],
    *,
    field: AgentLike | Iterable[AgentLike] | None = None,
    players: int | str | None = None,
    rules: RulesLike = None,
    keep: str | Iterable[str] | None = None,
    column: str | None = None,
    **options: Unpack[Options],
) -> Results:
    """Plays `agent` against a field for each value in `grid`, such as `{"knock": range(17, 32)}`.

    `grid` is an experiment's `sweep` table. By default there are four players, and the field is `agent` as it was
    given. `keep` names the tables of rows to keep, as for `run`, and `column` is as for `Results.about`. The other
    options are those of `experiment`.
    """
    measure = None if column is None else measure_of(column)
    results = play_plan(sweep_plan(agent, grid, field, players, rules, keep, options), options)
    return results.about(measure.column) if measure else results
