"""`scatlab.experiment` and `scatlab.sweep`: many tables on the same deals."""

import os
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from scatlab.errors import ScatlabError, at, keeping_notes, note, shown
from scatlab.files import PathLike, expanded
from scatlab.folders import read_folder
from scatlab.game.rules import parse_rules
from scatlab.lab.options import Options, open_workers, overrides
from scatlab.lab.plans import Plan
from scatlab.lab.results import Results
from scatlab.lab.runner import Runner
from scatlab.lab.spec.designs import Design, read_design, read_keys
from scatlab.lab.spec.experiment_file import read_experiment_file
from scatlab.lab.spec.origins import Origins
from scatlab.lab.spec.value_lists import listed
from scatlab.lab.storage.store import stored_seed
from scatlab.pages.commands import command, python_call
from scatlab.registry import AgentLike

Source = PathLike | Mapping[str, Any]


def _design(given: Mapping[str, Any], options: Options, file: Path | None = None) -> Design:
    folder = read_folder(options.get("out"))
    replaced = overrides(options)
    origins = Origins()
    if file:
        whole_path = expanded(file).absolute()
        origins = Origins(whole_path.parent, whole_path)
    with at(str(file)) if file else nullcontext():
        keys = read_keys(given) | replaced
        design = read_design(keys, origins, file.stem if file else "Experiment")
    if "seed" in keys or folder is None or options.get("overwrite"):
        return design
    identities = [tuple(agent.identity for agent in table.agents) for _, table in design.cells]
    seed = stored_seed(folder, identities)
    return design if seed is None else replace(design, seed=seed)


def experiment_plan(source: Source, options: Options) -> Plan:
    if isinstance(source, Mapping):
        design = _design(source, options)
        again = python_call("experiment", read_keys(source) | {"games": design.games, "seed": design.seed})
    elif isinstance(source, str | os.PathLike):
        design = _design(read_experiment_file(source), options, Path(source))
        again = command("experiment", Path(source), games=design.games, seed=design.seed)
    else:
        raise ScatlabError(f"an experiment is the path of a TOML file or a dict, not {shown(source)}")
    return Plan.of(design, again, read_folder(options.get("out")))


def play_plan(plan: Plan, options: Options) -> Results:
    if plan.results.keep and not plan.results.folder:
        raise ScatlabError("keep: rows for each hand or knock are streamed to a folder, so give one as `out`")
    with (
        open_workers(options.get("threads"), options.get("client")) as workers,
        plan.store(resume=True, overwrite=options.get("overwrite", False)) as store,
    ):
        results = Runner(plan, workers, store, progress=options.get("progress")).play()
    for warning in results.edge_warnings():
        note(warning)
    return results


@keeping_notes()
def experiment(source: Source, **options: Unpack[Options]) -> Results:
    """Plays the experiment in a TOML file, or in a dict with the same keys, whose agents may also be functions.

    With `out`, results are stored as they come. A later call with the same `out` plays only what is missing, also if
    it asks for more games or more cells. The other options are `games`, `seed`, `overwrite`, `threads`, `client` and
    `progress`. Ctrl-C raises `Stopped`, which holds what finished.
    """
    return play_plan(experiment_plan(source, options), options)


def sweep_plan(
    agent: AgentLike, grid: Mapping[str, Any], field: object, players: object, rules: object, options: Options
) -> Plan:
    if not grid:
        raise ScatlabError("say what to sweep, such as knock=17..31")
    others = None if field is None else listed(field)
    keys = {"name": "Sweep", "agent": agent, "field": others, "players": players, "rules": rules, "sweep": grid}
    design = _design(keys, options)
    settings = {"players": players, "rules": parse_rules(rules), "games": design.games, "seed": design.seed}
    again = command("sweep", agent, grid, field=others, **settings)
    return Plan.of(design, again, read_folder(options.get("out")))


@keeping_notes()
def sweep(
    agent: AgentLike,
    grid: Mapping[str, Any],
    *,
    field: AgentLike | Iterable[AgentLike] | None = None,
    players: int | str | None = None,
    rules: object = None,
    **options: Unpack[Options],
) -> Results:
    """Plays `agent` against a field for each value in `grid`, such as `{"knock": range(17, 32)}`.

    `grid` is an experiment's `sweep` table. By default there are four players, and the field is `agent` as it was
    given. The other options are those of `experiment`.
    """
    return play_plan(sweep_plan(agent, grid, field, players, rules, options), options)
