"""`scatlab.rerun`: plays a stored study again, from the copies of the agents' files that its folder holds."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from scatlab.agents.base import Agent
from scatlab.errors import ScatlabError, at, keeping_notes, note, shown
from scatlab.files import PathLike, expanded
from scatlab.folders import read_folder
from scatlab.lab.comparison import play_comparison
from scatlab.lab.options import Options, open_workers, overrides
from scatlab.lab.plans import Plan
from scatlab.lab.play.workers import Workers
from scatlab.lab.results import Results
from scatlab.lab.runner import play_plan
from scatlab.lab.spec.origins import Origins
from scatlab.lab.spec.table import Table
from scatlab.lab.storage.folder import holds_tuning
from scatlab.lab.storage.inputs import Inputs, from_copies
from scatlab.lab.storage.manifest import read_manifest
from scatlab.lab.storage.same_agents import compare_agents
from scatlab.lab.storage.store import load, stored_games
from scatlab.pages.commands import command
from scatlab.tuning.file import StoredTuning, read_tuning
from scatlab.tuning.result import Tuning


def _games_asked(results: Results | Tuning) -> int:
    """A comparison is asked for the most games that it may play, unless Ctrl-C set its limit."""
    if isinstance(results, Results) and results.stopping and not results.stopping.interrupted:
        return results.stopping.most_games
    return results.games


def _counts(study: Results | Tuning) -> list[dict[str, Any]]:
    if isinstance(study, Results):
        return [cell.tally.named() for cell in study.cells]
    return [{**trial._asdict(), "gain": None} for played in study.rounds for trial in played.trials]


def same_counts(stored: Results | Tuning, again: Results | Tuning) -> bool | None:
    """Whether every count is the same. None if the seeds or the numbers of games differ, so that none should be."""
    if (stored.seed, _games_asked(stored)) != (again.seed, _games_asked(again)) or not (
        stored.complete and again.complete
    ):
        return None
    old = _counts(stored)
    new = _counts(again)
    pairs = zip(old, new, strict=False)
    return len(old) == len(new) and all(np.array_equal(was[name], now[name]) for was, now in pairs for name in was)


def _no_file(label: str, stored: Results | Tuning) -> ScatlabError:
    return ScatlabError(
        f"the agent {shown(label)} was a Python object, so there is no file of it to keep. "
        f"Repeat the call instead: {stored.command}"
    )


def _plan(stored: Results, origins: Origins) -> Plan:
    @cache
    def made_again(label: str, text: str | None) -> Agent:
        if text is None:
            raise _no_file(label, stored)
        agent = origins.make_agent(text)
        agent.label = label
        return agent

    cells = []
    for cell in stored.cells:
        agents = list(map(made_again, cell.labels, cell.texts or cell.labels))
        cells.append((cell.swept, Table.of(agents, cell.rules, cell.start_lives)))
    described = {
        name: getattr(stored, name) for name in ("name", "kind", "seed", "command", "dimensions", "choices", "keep")
    }
    return Plan.of(cells, origins, games=_games_asked(stored), **described)


def _play_results(stored: Results, inputs: Inputs, origins: Origins, path: Path, options: Options) -> Results:
    assert stored.folder
    replaced = overrides(options)
    with at(f"cannot play {path} again"):
        plan = _plan(stored, origins).changed(folder=options["out"], **replaced)
        pairs = zip(plan.tables, stored.cells, strict=True)
        games = [stored_games(table, stored.seed, cell.counts) for table, cell in pairs if cell.counts.games]
        _refuse_a_change(partial(compare_agents, games, inputs, stored.folder, origins), options)
    if replaced:
        plan = plan.changed(command=command("rerun", path, games=plan.results.games, seed=plan.results.seed))
    return play_comparison(plan, stored.stopping.margin, options) if stored.stopping else play_plan(plan, options)


def _play_tuning(earlier: StoredTuning, origins: Origins, path: Path, options: Options) -> Tuning:
    from scatlab.tuning.tuner import TuningRequest, play_tuning

    stored = earlier.tuning
    with at(f"cannot play {path} again"):
        if None in stored.texts:
            raise _no_file((stored.given, *stored.field)[stored.texts.index(None)], stored)
        given, *field = stored.texts
        request = TuningRequest(given, stored.ranges, field, stored.players, stored.rules, origins)
        _refuse_a_change(partial(earlier.compare_agents, request.table_for, origins), options)
    asked = {"games": stored.games, "seed": stored.seed} | overrides(options)
    return play_tuning(request, {**options, "games": asked["games"], "seed": asked["seed"]})


def _refuse_a_change(compare: Callable[[Workers], tuple[str | None, object]], options: Options) -> None:
    with open_workers(options.get("threads"), options.get("client")) as workers:
        change, _ = compare(workers)
    if change:
        raise ScatlabError(change)


def stored_study(folder: PathLike) -> Results | Tuning:
    """Finished or not."""
    return read_tuning(expanded(folder)).tuning if holds_tuning(expanded(folder)) else load(folder)


@keeping_notes()
def rerun(folder: PathLike, **options: Unpack[Options]) -> Results | Tuning:
    """Plays again the run, experiment, sweep, comparison or tuning whose results are in `folder`.

    It runs the agents' code that the folder holds, so use it only on a folder that you trust. The options are those of
    `experiment`; by default, the games and the seed are the stored ones and nothing is written.
    """
    path = expanded(folder)
    # Playing from copies may change the current folder.
    whole_path = path.absolute()
    out = read_folder(options.get("out"))
    options["out"] = out and out.absolute()
    stored = stored_study(path)
    again: Results | Tuning
    if isinstance(stored, Tuning):
        earlier = read_tuning(whole_path)
        with from_copies(earlier.inputs, path) as origins:
            again = _play_tuning(earlier, origins, path, options)
    elif stored.kind == "comparison" and stored.stopping is None:
        raise ScatlabError(f"{path} holds a comparison that never finished. Its command was: {stored.command}")
    else:
        inputs = read_manifest(path).inputs
        # A folder of format 1 has no copies. Its agents are made from their names, as if those were typed here.
        with from_copies(inputs, path) if inputs else nullcontext(Origins()) as origins:
            again = _play_results(replace(stored, folder=whole_path), inputs or Inputs(), origins, path, options)
    if same_counts(stored, again) is False:
        message = f"These games differ from those stored in {path}. An agent may have chance or a memory of its own."
        note(message)
        return replace(again, caveats=(*again.caveats, message))
    return again
