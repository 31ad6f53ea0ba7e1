"""manifest.json: what the results in a folder are the results of.

Format 2 added `inputs`, `stopping` and each cell's `origins`, and gave each tally a column (see checkpoints.py).
Format 3 added `identified_by`, the digests of the inputs, the counts' samples, and rows for turns and players.
"""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from scatlab import values
from scatlab.errors import ScatlabError
from scatlab.files import write_file
from scatlab.game.rules import MAX_LIVES, check_seats, parse_rules
from scatlab.lab.play.cells import Cell, Counts
from scatlab.lab.results import Results
from scatlab.lab.row_tables import KEEPS
from scatlab.lab.spec.value_lists import Value
from scatlab.lab.stats.sequential import Pairs, Stopping
from scatlab.lab.storage.folder import MANIFEST, holds_tuning
from scatlab.lab.storage.inputs import Inputs
from scatlab.lab.storage.same_agents import IDENTIFIED_BY
from scatlab.versioned import StoredFormat

Count = Annotated[int, Meta(ge=0, le=values.MAX_SEED)]
Games = Annotated[int, Meta(ge=1, le=values.MAX_SEED)]


class StoredOrigin(Struct):
    text: str | None  # that makes the agent; None for a function or an object given from Python


class _StoredCell(Struct):
    swept: dict[str, Value]
    agents: tuple[str, ...]
    rules: dict[str, Any]
    start_lives: tuple[Annotated[int, Meta(ge=1, le=MAX_LIVES)], ...]
    identities: tuple[str, ...]
    origins: tuple[StoredOrigin, ...] = ()


class _StoredStopping(Struct):
    pairs: dict[str, Count]
    margin: Annotated[float, Meta(ge=0, le=1)]
    most_games: Games
    interrupted: bool


class _StoredManifest(Struct):
    package_version: str
    name: str
    kind: Literal["table", "round robin", "gauntlet", "sweep", "comparison"]
    command: str
    seed: Count
    games: Games
    dimensions: tuple[str, ...]
    choices: tuple[str, ...]
    keep: tuple[str, ...]
    caveats: tuple[str, ...]
    complete: bool
    default_rules: dict[str, Any]
    cells: Annotated[list[_StoredCell], Meta(min_length=1)]
    stopping: _StoredStopping | None = None
    inputs: Inputs | None = None
    identified_by: str = ""


_FORMAT = StoredFormat("scatlab results", 3, "a manifest of scatlab results", _StoredManifest, 100_000_000)
_AS_THEY_ARE = ("name", "kind", "command", "seed", "games", "dimensions", "choices", "keep", "caveats")


class Manifest(NamedTuple):
    results: Results  # with no games in them
    complete: bool  # whether the folder should hold every game
    inputs: Inputs | None  # format 1 kept none
    identified_by: str


def write_manifest(results: Results, complete: bool, folder: Path, inputs: Inputs) -> None:
    stopping = results.stopping
    entries = {
        **_FORMAT.heading,
        "package_version": results.version,
        "identified_by": IDENTIFIED_BY,
        **{name: getattr(results, name) for name in _AS_THEY_ARE},
        "complete": complete,
        "stopping": stopping and stopping._asdict() | {"pairs": stopping.pairs._asdict()},
        "inputs": msgspec.to_builtins(inputs),
        "default_rules": parse_rules(None).as_dict(),
        "cells": [cell.as_dict() | {"origins": [{"text": text} for text in cell.texts]} for cell in results.cells],
    }
    write_file(folder / MANIFEST, json.dumps(entries, indent=1) + "\n")


def _cell(entry: _StoredCell, manifest: _StoredManifest) -> Cell:
    seats = len(entry.agents)
    check_seats(seats)
    if {len(entry.origins) or seats, len(entry.identities), len(entry.start_lives)} != {seats}:
        raise ValueError("a cell's lists do not match its agents")
    return Cell(
        swept={name: entry.swept[name] for name in manifest.dimensions},
        labels=entry.agents,
        identities=entry.identities,
        rules=parse_rules(manifest.default_rules | entry.rules),
        start_lives=entry.start_lives,
        counts=Counts.empty(seats),
        texts=tuple(origin.text for origin in entry.origins),
    )


def _stopping(entry: _StoredStopping) -> Stopping:
    pairs = Pairs(*(entry.pairs[name] for name in Pairs._fields))
    if not pairs.games:
        raise ValueError("its comparison has no games")
    return Stopping(pairs, entry.margin, entry.most_games, entry.interrupted)


def _check_exists(path: Path) -> None:
    folder = path.parent
    try:
        if holds_tuning(folder):
            raise ScatlabError(f"{folder} holds a tuning, which scatlab.load_tuning reads")
        if not path.exists():
            missing = MANIFEST if folder.is_dir() else "such folder"
            raise ScatlabError(f"{folder} holds no results: there is no {missing}")
    except OSError as error:
        raise ScatlabError(f"cannot read {folder}: {error.strerror}") from None


def read_manifest(folder: Path) -> Manifest:
    def build(stored: _StoredManifest) -> Manifest:
        for name in stored.keep:
            values.choice(name, "table", KEEPS)
        results = Results(
            **{name: getattr(stored, name) for name in _AS_THEY_ARE},
            cells=tuple(_cell(entry, stored) for entry in stored.cells),
            stopping=_stopping(stored.stopping) if stored.stopping else None,
            version=stored.package_version,
            folder=folder,
        )
        return Manifest(results, stored.complete, stored.inputs, stored.identified_by)

    _check_exists(folder / MANIFEST)
    return _FORMAT.read(folder / MANIFEST, build)
