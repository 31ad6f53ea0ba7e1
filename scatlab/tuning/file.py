"""tuning.json: what a tuning was asked for, and every round that it has played.

Format 2 added `identified_by`, the digests of the inputs and each trial's `samples`. Its trials leave out the
parameters that they did not use.
"""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from scatlab.errors import ScatlabError, in_the_way, shown
from scatlab.files import PathLike, expanded, write_file
from scatlab.game.rules import parse_rules
from scatlab.lab.play.cells import Sample
from scatlab.lab.play.workers import Workers
from scatlab.lab.spec.origins import Origins
from scatlab.lab.spec.table import Table
from scatlab.lab.spec.value_lists import Value
from scatlab.lab.storage.folder import STAGED, TUNING_FILE, StudyFolder, recover
from scatlab.lab.storage.inputs import Inputs
from scatlab.lab.storage.manifest import Count, Games, StoredOrigin
from scatlab.lab.storage.same_agents import IDENTIFIED_BY, StoredGames, compare_agents
from scatlab.stats import Estimate
from scatlab.tuning.parameters import Range
from scatlab.tuning.result import Tuning
from scatlab.tuning.trials import Round, Stage, Trial, round_seed
from scatlab.versioned import StoredFormat

Samples = dict[tuple[int, int], tuple[Sample, ...]]  # by the numbers of the round and of its trial
TableFor = Callable[[Mapping[str, Value]], Table]
_MOST_TRIALS_PLAYED_AGAIN = 100


class _StoredTrial(Struct):
    parameters: dict[str, Value]
    games: Games
    wins: Count
    gain: tuple[float, float, float] | None
    samples: tuple[Sample, ...] = ()


class _StoredRound(Struct):
    stage: Stage
    trials: list[_StoredTrial]
    scanned: str


class _StoredFile(Struct):
    package_version: str
    command: str
    given: str
    ranges: dict[str, Range]
    field: tuple[str, ...]
    rules: dict[str, Any]
    seed: Count
    games: Games
    identities: tuple[str, ...]
    origins: tuple[StoredOrigin, ...]
    caveats: tuple[str, ...]
    inputs: Inputs
    agent: str
    rounds: list[_StoredRound]
    identified_by: str = ""


_FORMAT = StoredFormat("scatlab tuning", 2, "a tuning by scatlab", _StoredFile, 100_000_000)
_AS_THEY_ARE = ("command", "given", "ranges", "field", "seed", "games", "identities", "caveats", "agent")


class StoredTuning(NamedTuple):
    tuning: Tuning
    inputs: Inputs
    samples: Samples
    identified_by: str

    def compare_agents(self, table_for: TableFor, origins: Origins, workers: Workers) -> tuple[str | None, list[Path]]:
        """Plays again some trials from all through the tuning. See `same_agents.compare_agents`."""
        tuning = self.tuning
        places = [(number, place) for number, played in enumerate(tuning.rounds) for place in range(len(played.trials))]
        games = []
        for number, place in places[:: len(places) // _MOST_TRIALS_PLAYED_AGAIN + 1]:
            trial = tuning.rounds[number].trials[place]
            seed = round_seed(tuning.seed, number)
            games.append(
                StoredGames(table_for(trial.parameters), seed, trial.games, trial.wins, self.samples[number, place])
            )
        assert tuning.folder
        return compare_agents(games, self.inputs, tuning.folder, origins, workers)


def _write(tuning: Tuning, samples: Samples, folder: Path, inputs: Inputs) -> None:
    rounds = []
    for number, played in enumerate(tuning.rounds):
        trials = [trial._asdict() | {"samples": samples[number, place]} for place, trial in enumerate(played.trials)]
        rounds.append(played._asdict() | {"trials": trials})
    content = {
        **_FORMAT.heading,
        "package_version": tuning.version,
        "identified_by": IDENTIFIED_BY,
        **msgspec.to_builtins({name: getattr(tuning, name) for name in _AS_THEY_ARE}),
        "rules": tuning.rules.changes(),
        "origins": [{"text": text} for text in tuning.texts],
        "inputs": msgspec.to_builtins(inputs),
        "rounds": rounds,
    }
    write_file(folder / TUNING_FILE, json.dumps(content) + "\n")


def _trial(entry: _StoredTrial) -> Trial:
    if entry.wins > entry.games:
        raise ValueError("a trial has more wins than games")
    return Trial(entry.parameters, entry.games, entry.wins, Estimate(*entry.gain) if entry.gain else None)


def _build(folder: Path, stored: _StoredFile) -> StoredTuning:
    tuning = Tuning(
        **{name: getattr(stored, name) for name in _AS_THEY_ARE},
        texts=tuple(origin.text for origin in stored.origins),
        rules=parse_rules(stored.rules),
        version=stored.package_version,
        rounds=tuple(Round(each.stage, tuple(map(_trial, each.trials)), each.scanned) for each in stored.rounds),
        folder=folder,
    )
    if not len(tuning.identities) == len(tuning.texts) == tuning.players:
        raise ValueError("its identities and origins do not match its agents")
    if tuning.complete:
        closing_rounds = [played.scanned for played in tuning.rounds if played.stage in ("test", "scan")]
        if closing_rounds[:1] != [""] or closing_rounds[1:] != list(tuning.parameters):
            raise ValueError("some of its rounds are missing")
        tuning.importances()  # which reads every trial of the scans
    samples = {
        (number, place): trial.samples
        for number, played in enumerate(stored.rounds)
        for place, trial in enumerate(played.trials)
    }
    return StoredTuning(tuning, stored.inputs, samples, stored.identified_by)


def read_tuning(folder: Path) -> StoredTuning:
    recover(folder)
    return _FORMAT.read(folder / TUNING_FILE, partial(_build, folder))


def load_tuning(folder: PathLike) -> Tuning:
    """Reads the folder of a finished tuning. It plays nothing, and loads no agent."""
    stored = read_tuning(expanded(folder)).tuning
    if not stored.complete:
        raise ScatlabError(
            f"the tuning in {folder} was stopped after {stored.games_played:,} of {stored.games:,} games. "
            f"To finish it, give its command again with that folder as --out. The command was: {stored.command}"
        )
    return stored


def _difference(earlier: StoredTuning, wanted: Tuning) -> str | None:
    """As far as can be told without playing."""
    stored = earlier.tuning
    if list(stored.ranges.items()) != list(wanted.ranges.items()):
        return "its ranges are " + " ".join(f"{key}={span}" for key, span in stored.ranges.items())
    for name in ("players", "rules", "seed", "games"):
        if getattr(stored, name) != getattr(wanted, name):
            return f"it has {name} {getattr(stored, name)}, not {getattr(wanted, name)}"
    for seat, (was, now) in enumerate(zip((stored.given, *stored.field), (wanted.given, *wanted.field), strict=True)):
        if stored.identities[seat] == wanted.identities[seat]:
            continue
        if was != now:
            return f"its field has {shown(was)}, not {shown(now)}" if seat else f"it tunes {shown(was)}"
        if earlier.identified_by == IDENTIFIED_BY:
            return f"the code or model of agent {shown(now)} has changed"
    if stored.version != wanted.version and not stored.complete:
        return f"it was begun by scatlab {stored.version}, and another version cannot finish it"
    return None


def _readable(folder: Path) -> StoredTuning | None:
    with suppress(ScatlabError):
        return read_tuning(folder)
    return None


def stored_tuning_seed(folder: Path, wanted: Tuning) -> int | None:
    """The seed with which `wanted` goes on if it was given none."""
    staged = _readable(folder / STAGED)
    if staged and not _difference(staged, replace(wanted, seed=staged.tuning.seed)):
        return staged.tuning.seed
    stored = _readable(folder)
    return stored.tuning.seed if stored else None


class TuningStore:
    """The folder of a tuning. With `overwrite`, a finished tuning stays in place until this one has finished too."""

    def __init__(self, folder: StudyFolder) -> None:
        self.samples: Samples = {}
        self._folder = folder

    def start(self, wanted: Tuning, table_for: TableFor, overwrite: bool) -> Tuning:
        """`wanted`, with any rounds that the folder has of it."""
        folder = self._folder
        stored = read_tuning(folder.path) if folder.holds_study else None  # never replace what is not known as ours
        if stored and stored.tuning.games_played:
            if overwrite:
                folder.stage()
            else:
                wanted = self._go_on(stored, wanted, table_for)
        if not wanted.complete:
            folder.begin()
            self.save(wanted)  # before the user can edit an agent's files
        return wanted

    def _go_on(self, stored: StoredTuning, wanted: Tuning, table_for: TableFor) -> Tuning:
        folder = self._folder
        refusals = []
        for earlier in filter(None, (stored, _readable(folder.path / STAGED))):
            difference = _difference(earlier, wanted)
            if difference is None:
                difference, files = earlier.compare_agents(table_for, folder.origins, folder.workers)
            if difference is None:
                folder.place = earlier.tuning.folder or folder.path
                folder.inputs.go_on_from(files)
                self.samples = earlier.samples
                if earlier is stored and stored.tuning.complete:
                    return stored.tuning
                return replace(wanted, rounds=earlier.tuning.rounds)
            refusals.append(difference)
        raise in_the_way(f"{folder.path} already holds a different tuning: {refusals[0]}", "folder")

    def save(self, tuning: Tuning) -> None:
        self._folder.save(partial(_write, tuning, self.samples))
        if tuning.complete:
            self._folder.commit()

    def stop(self, tuning: Tuning) -> None:
        """After a failure or Ctrl-C, stores what it can. The first fault is the one to tell of."""
        if not tuning.games_played:
            self._folder.discard()
        else:
            with suppress(ScatlabError):
                self.save(tuning)
