"""tuning.json: what a tuning was asked for, and every round that it has played."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, cast, get_args

from scatlab import values
from scatlab.errors import ScatlabError, in_the_way, shown
from scatlab.files import PathLike, expanded, read_text, write_file
from scatlab.folders import claimed_folder, make_folder, writing_in
from scatlab.game.rules import parse_rules
from scatlab.lab.spec.origins import Origins
from scatlab.lab.storage.contents import MANIFEST, REPORT, STAGED, TUNING_FILE, check_free, holds_tuning, remove
from scatlab.lab.storage.inputs import Inputs, note_rewritten_logs, store_inputs
from scatlab.lab.storage.manifest import read_inputs, read_origin
from scatlab.stats import Estimate
from scatlab.tuning.parameters import Range
from scatlab.tuning.result import Tuning
from scatlab.tuning.trials import Round, Stage, Trial

FORMAT_VERSION = 1
_FORMAT = "scatlab tuning"
_MAX_BYTES = 100_000_000


class StoredTuning(NamedTuple):
    tuning: Tuning
    inputs: Inputs


def _round_entry(played: Round) -> dict[str, Any]:
    return {**played._asdict(), "trials": [trial._asdict() for trial in played.trials]}


def _question(tuning: Tuning) -> dict[str, Any]:
    """All that decides the games, but for the agents' code."""
    return {
        "given": tuning.given,
        "ranges": {key: {"kind": span.kind, "listed": span.listed} for key, span in tuning.ranges.items()},
        "field": tuning.field,
        "rules": tuning.rules.changes(),
        "seed": tuning.seed,
        "games": tuning.games,
    }


def _write(folder: Path, tuning: Tuning, inputs: Inputs) -> None:
    content = {
        "format": _FORMAT,
        "format_version": FORMAT_VERSION,
        "package_version": tuning.version,
        "command": tuning.command,
        **_question(tuning),
        "identities": tuning.identities,
        "origins": [origin._asdict() for origin in tuning.origins],
        "caveats": tuning.caveats,
        "inputs": inputs._asdict(),
        "agent": tuning.agent,
        "rounds": [_round_entry(played) for played in tuning.rounds],
    }
    write_file(folder / TUNING_FILE, json.dumps(content) + "\n")


def _read_trial(entry: dict[str, Any]) -> Trial:
    games = values.whole(entry["games"], "games", 1, values.MAX_SEED)
    wins = values.whole(entry["wins"], "wins", 0, games)
    gain = Estimate(*map(float, entry["gain"])) if entry["gain"] else None
    return Trial(dict(entry["parameters"]), games, wins, gain)


def _read_round(entry: dict[str, Any]) -> Round:
    stage = cast(Stage, values.choice(entry["stage"], "stage", get_args(Stage)))
    return Round(stage, tuple(map(_read_trial, entry["trials"])), str(entry["scanned"]))


def _read_content(content: dict[str, Any], folder: Path) -> Tuning:
    tuning = Tuning(
        given=str(content["given"]),
        field=tuple(map(str, content["field"])),
        identities=tuple(map(str, content["identities"])),
        origins=tuple(map(read_origin, content["origins"])),
        rules=parse_rules(content["rules"]),
        ranges={key: Range(span["kind"], tuple(span["listed"])) for key, span in dict(content["ranges"]).items()},
        seed=values.whole(content["seed"], "seed", 0, values.MAX_SEED),
        games=values.whole(content["games"], "games", 1, values.MAX_SEED),
        command=str(content["command"]),
        caveats=tuple(map(str, content["caveats"])),
        version=str(content["package_version"]),
        rounds=tuple(map(_read_round, content["rounds"])),
        agent=str(content["agent"]),
        folder=folder,
    )
    if not len(tuning.identities) == len(tuning.origins) == tuning.players:
        raise ValueError("its identities and origins do not match its agents")
    if tuning.complete:
        closing_rounds = [played.scanned for played in tuning.rounds if played.stage in ("test", "scan")]
        if closing_rounds != ["", *tuning.ranges] or tuning.parameters.keys() != tuning.ranges.keys():
            raise ValueError("some of its rounds are missing")
        tuning.importances()  # which reads every trial of the scans
    return tuning


def read_tuning(folder: Path) -> StoredTuning:
    path = folder / TUNING_FILE
    text = read_text(path, _MAX_BYTES)
    try:
        content = json.loads(text)
        if not isinstance(content, dict) or content.get("format") != _FORMAT:
            raise ValueError("it is not a tuning by scatlab")
        version = values.whole(content["format_version"], "format_version", 1, values.MAX_SEED)
        if version == FORMAT_VERSION:
            return StoredTuning(_read_content(content, folder), read_inputs(content["inputs"]))
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        reason = f"it has no {error}" if isinstance(error, KeyError) else error
        raise ScatlabError(f"{path} is damaged: {reason}") from None
    raise ScatlabError(
        f"{path} has format version {version}, and this scatlab reads up to version {FORMAT_VERSION}. Upgrade scatlab."
    )


def _difference(stored: Tuning, wanted: Tuning) -> str | None:
    if stored.given != wanted.given:
        return f"it tunes {shown(stored.given)}"
    if list(stored.ranges.items()) != list(wanted.ranges.items()):
        return "its ranges are " + " ".join(f"{key}={span}" for key, span in stored.ranges.items())
    for name, was in _question(stored).items():
        now = _question(wanted)[name]
        if was != now:
            return f"it has {name} {json.dumps(was)}, not {json.dumps(now)}"
    for seat, label in enumerate((wanted.given, *wanted.field)):
        if stored.identities[seat] != wanted.identities[seat]:
            return f"the code or model of agent {shown(label)} has changed"
        if stored.origins[seat].data != wanted.origins[seat].data:
            return f"a file that agent {shown(label)} names has changed"
    if stored.version != wanted.version and not stored.complete:
        return f"it was begun by scatlab {stored.version}, and another version cannot finish it"
    return None


def _readable(folder: Path) -> Tuning | None:
    with suppress(ScatlabError):
        return read_tuning(folder).tuning
    return None


def stored_tuning_seed(folder: Path, wanted: Tuning) -> int | None:
    """The seed with which `wanted` goes on if it was given none."""
    staged = _readable(folder / STAGED)
    if staged and not _difference(staged, replace(wanted, seed=staged.seed)):
        return staged.seed
    stored = _readable(folder)
    return stored.seed if stored else None


class TuningStore:
    """The folder of a tuning. `origins` knows the agents' files, of which the folder keeps copies."""

    def __init__(self, folder: Path, origins: Origins) -> None:
        self._folder = folder
        self._origins = origins
        self._inputs: dict[Path, Inputs] = {}  # by the place that holds them
        self._place = folder  # of the rounds so far

    @contextmanager
    def locked(self, wanted: Tuning, overwrite: bool) -> Iterator[Tuning]:
        """Holds the folder against other processes, and gives `wanted` with any rounds that the folder has of it.

        With `overwrite`, a finished tuning stays in place until this one has finished too.
        """
        with claimed_folder(self._folder):
            yield self._open(wanted, overwrite)

    def _open(self, wanted: Tuning, overwrite: bool) -> Tuning:
        folder = self._folder
        if not holds_tuning(folder):
            if (folder / MANIFEST).exists():
                raise ScatlabError(f"{folder} holds results that are not a tuning. Choose another folder.")
            check_free(folder)
            return wanted
        stored = read_tuning(folder).tuning  # never replace what is not known to be ours
        if overwrite:
            self._place = folder / STAGED if stored.complete else folder
            return wanted
        if difference := _difference(stored, wanted):
            staged = _readable(folder / STAGED)
            if staged is None or _difference(staged, wanted):
                raise in_the_way(f"{folder} already holds a different tuning: {difference}", "folder")
            self._place = folder / STAGED
            return replace(staged, folder=folder)
        note_rewritten_logs(self._origins, folder)
        return stored

    def save(self, tuning: Tuning) -> None:
        place = self._folder if tuning.complete else self._place
        if place not in self._inputs:
            make_folder(place)
            if not holds_tuning(place):
                # Without this file, the copies would be taken for someone else's after a crash.
                _write(place, tuning, Inputs({}, None))
            with writing_in(place):
                (place / REPORT).unlink(missing_ok=True)  # it tells of an earlier tuning
            self._inputs[place] = store_inputs(self._origins, place)
        _write(place, tuning, self._inputs[place])
        if tuning.complete:
            with writing_in(place):
                remove(place / STAGED)


def load_tuning(folder: PathLike) -> Tuning:
    """Reads the folder of a finished tuning. It plays nothing, and loads no agent."""
    stored = read_tuning(expanded(folder)).tuning
    if not stored.complete:
        raise ScatlabError(
            f"the tuning in {folder} was stopped after {stored.games_played:,} of {stored.games:,} games. "
            f"To finish it, give its command again with that folder as --out. The command was: {stored.command}"
        )
    return stored
