"""`scatlab.rerun`: plays a stored study again, from the copies of the agents' files that its folder holds."""

from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Unpack

import numpy as np

from scatlab.agents.base import Agent
from scatlab.errors import ScatlabError, at, keeping_notes, note, notes_so_far, shown
from scatlab.files import PathLike, expanded
from scatlab.folders import read_folder
from scatlab.lab.comparison import play_comparison
from scatlab.lab.options import Options, open_workers, overrides
from scatlab.lab.plans import Plan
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
from scatlab.tuning.file import read_tuning
from scatlab.tuning.result import Tuning


def _games_asked(results: Results) -> int:
    """A comparison is asked for the most games that it may play, unless Ctrl-C set its limit."""
    if results.stopping and not results.stopping.interrupted:
        return results.stopping.most_games
    return results.games


def same_games(stored: Results, again: Results) -> bool | None:
    """Whether every count is the same. None if the seeds or the numbers of games differ, so that none should be."""
    if stored.seed != again.seed or not (stored.complete and again.complete):
        return None
    if _games_asked(stored) != _games_asked(again):
        return None
    for old, new in zip(stored.cells, again.cells, strict=True):
        tallies = new.tally.named()
        if not all(np.array_equal(value, tallies[name]) for name, value in old.tally.named().items()):
            return False
    return True


def same_rounds(stored: Tuning, again: Tuning) -> bool | None:
    """As `same_games`, for a tuning."""
    if (stored.seed, stored.games) != (again.seed, again.games) or not (stored.complete and again.complete):
        return None
    return _counts(stored) == _counts(again)


def _counts(tuning: Tuning) -> list[tuple[object, int, int]]:
    return [(trial.parameters, trial.games, trial.wins) for played in tuning.rounds for trial in played.trials]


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


def _with_whole_out(options: Options) -> Options:
    """Playing from copies may change the current folder."""
    out = read_folder(options.get("out"))
    return {**options, "out": out and out.absolute()}


def _note_other_games(path: Path) -> None:
    note(f"These games differ from those stored in {path}. An agent may have chance or a memory of its own.")


@keeping_notes()
def rerun_results(folder: PathLike, **options: Unpack[Options]) -> Results:
    path = expanded(folder)
    whole_path = path.absolute()
    replaced = overrides(options)
    options = _with_whole_out(options)
    stored = load(path)
    if stored.kind == "comparison" and stored.stopping is None:
        raise ScatlabError(f"{path} holds a comparison that never finished. Its command was: {stored.command}")
    inputs = read_manifest(path).inputs
    with ExitStack() as stack:
        with at(f"cannot play {path} again"):
            # A folder of format 1 has no copies. Its agents are made from their names, as if those were typed here.
            origins = stack.enter_context(from_copies(inputs, path)) if inputs else Origins()
            plan = _plan(stored, origins).changed(folder=options["out"], **replaced)
            pairs = zip(plan.tables, stored.cells, strict=True)
            games = [stored_games(table, stored.seed, cell.counts) for table, cell in pairs if cell.counts.games]
            with open_workers(options.get("threads"), options.get("client")) as workers:
                change, _ = compare_agents(games, inputs or Inputs(), whole_path, origins, workers)
            if change:
                raise ScatlabError(change)
        if replaced:
            plan = plan.changed(command=command("rerun", path, games=plan.results.games, seed=plan.results.seed))
        results = (
            play_comparison(plan, stored.stopping.margin, options) if stored.stopping else play_plan(plan, options)
        )
    if same_games(stored, results) is False:
        _note_other_games(path)
    return replace(results, caveats=notes_so_far())


@keeping_notes()
def rerun_tuning(folder: PathLike, **options: Unpack[Options]) -> Tuning:
    from scatlab.tuning.tuner import Request, play_tuning

    path = expanded(folder)
    earlier = read_tuning(path.absolute())
    stored = earlier.tuning
    options = _with_whole_out(options)
    for name in ("games", "seed"):
        if options.get(name) is None:
            options[name] = getattr(stored, name)
    with ExitStack() as stack:
        with at(f"cannot play {path} again"):
            for label, text in zip((stored.given, *stored.field), stored.texts, strict=True):
                if text is None:
                    raise _no_file(label, stored)
            origins = stack.enter_context(from_copies(earlier.inputs, path))
            given, *field = stored.texts
            request = Request(given, stored.ranges, field, stored.players, stored.rules, origins)
            with open_workers(options.get("threads"), options.get("client")) as workers:
                change, _ = earlier.compare_agents(request.table_for, origins, workers)
            if change:
                raise ScatlabError(change)
        tuning = play_tuning(request, options)
    if same_rounds(stored, tuning) is False:
        _note_other_games(path)
    return replace(tuning, caveats=notes_so_far())


def rerun(folder: PathLike, **options: Unpack[Options]) -> Results | Tuning:
    """Plays again the run, experiment, sweep, comparison or tuning whose results are in `folder`.

    It runs the agents' code that the folder holds, so use it only on a folder that you trust. The options are those of
    `experiment`; by default, the games and the seed are the stored ones and nothing is written.
    """
    if holds_tuning(expanded(folder)):
        return rerun_tuning(folder, **options)
    return rerun_results(folder, **options)
