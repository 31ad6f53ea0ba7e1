"""`scatlab.rerun`: plays stored results again, with the copies of the agents' files that their folder holds."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Unpack

import numpy as np

from scatlab.agents.base import Agent
from scatlab.errors import ScatlabError, at, note, shown
from scatlab.files import PathLike, expanded
from scatlab.folders import read_folder
from scatlab.lab.comparison import play_comparison
from scatlab.lab.experiments import play_plan
from scatlab.lab.options import Options, overrides
from scatlab.lab.plans import Plan
from scatlab.lab.results import Results
from scatlab.lab.spec.designs import Design
from scatlab.lab.spec.origins import Origins
from scatlab.lab.spec.table import Table
from scatlab.lab.storage.contents import holds_tuning
from scatlab.lab.storage.manifest import Manifest, read_manifest
from scatlab.lab.storage.store import load
from scatlab.pages.commands import command
from scatlab.tuning.file import read_tuning
from scatlab.tuning.result import Tuning


def _games_asked(results: Results) -> int:
    """A comparison is asked for the most games that it may play, unless Ctrl-C set its limit."""
    if results.stopping and not results.stopping.interrupted:
        return results.stopping.most_games
    return results.games


def _design(manifest: Manifest, folder: Path) -> Design:
    stored = manifest.results
    # A folder of format 1 has no copies. Its agents are made from their names, as if those were typed here.
    origins = manifest.inputs.origins(folder) if manifest.inputs else Origins()

    @cache
    def made_again(label: str, identity: str, text: str | None) -> Agent:
        if text is None:
            raise ScatlabError(
                f"the agent {shown(label)} was a Python object, so there is no file of it to keep. "
                f"Repeat the call instead: {stored.command}"
            )
        agent = origins.make_agent(text)
        if agent.identity != identity:
            raise ScatlabError(f"the code or model of agent {shown(label)} is not the one that played")
        agent.label = label
        return agent

    cells = []
    for cell in stored.cells:
        texts = [origin.text for origin in cell.origins] or cell.labels
        agents = list(map(made_again, cell.labels, cell.identities, texts))
        cells.append((cell.swept, Table.of(agents, cell.rules, cell.start_lives)))
    return Design(
        name=stored.name,
        kind=stored.kind,
        seed=stored.seed,
        games=_games_asked(stored),
        cells=cells,
        origins=origins,
        dimensions=stored.dimensions,
        choices=stored.choices,
        keep=stored.keep,
    )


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


def _play(plan: Plan, stored: Results, options: Options) -> Results:
    if stored.kind != "comparison":
        return play_plan(plan, options)
    if stored.stopping is None:
        raise ScatlabError(f"{stored.folder} holds a comparison that never finished. Its command was: {stored.command}")
    return play_comparison(plan, stored.stopping.margin, options)


def rerun(folder: PathLike, **options: Unpack[Options]) -> "Results | Tuning":
    """Plays again the run, experiment, sweep, comparison or tuning whose results are in `folder`.

    It runs the agents' code that the folder holds, so use it only on a folder that you trust. The options are those of
    `experiment`; by default, the games and the seed are the stored ones and nothing is written.
    """
    if holds_tuning(expanded(folder)):
        return rerun_tuning(folder, **options)
    return rerun_results(folder, **options)


def _note_other_games(path: Path) -> None:
    note(
        f"These games differ from those stored in {path}. An agent may use chance of its own, remember earlier "
        "games, or read a file that the folder does not hold."
    )


def rerun_tuning(folder: PathLike, **options: Unpack[Options]) -> "Tuning":
    from scatlab.tuning.tuner import tune_again

    path = expanded(folder)
    stored, inputs = read_tuning(path)
    tuning = tune_again(stored, inputs.origins(path), options)
    if same_rounds(stored, tuning) is False:
        _note_other_games(path)
    return tuning


def rerun_results(folder: PathLike, **options: Unpack[Options]) -> Results:
    path = expanded(folder)
    replaced = overrides(options)
    stored = load(path)
    with at(f"cannot play {path} again"):
        design = replace(_design(read_manifest(path), path), **replaced)
    again = command("rerun", path, games=design.games, seed=design.seed) if replaced else stored.command
    results = _play(Plan.of(design, again, read_folder(options.get("out"))), stored, options)
    if same_games(stored, results) is False:
        _note_other_games(path)
    return results
