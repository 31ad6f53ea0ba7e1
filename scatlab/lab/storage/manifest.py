"""manifest.json: what the results in a folder are the results of.

Format 2 added `inputs`, `stopping` and each cell's `origins`, and gave each tally a column (see checkpoints.py).
"""

import json
from pathlib import Path
from typing import Any, NamedTuple

from scatlab import values
from scatlab.errors import ScatlabError
from scatlab.files import read_text, write_file
from scatlab.game.rules import MAX_LIVES, check_seats, parse_rules
from scatlab.lab.play.cells import Cell, Counts
from scatlab.lab.results import Results
from scatlab.lab.spec.designs import KEEPS, KINDS
from scatlab.lab.spec.origins import Origin
from scatlab.lab.stats.pairs import Pairs, Stopping
from scatlab.lab.storage.contents import MANIFEST, holds_tuning
from scatlab.lab.storage.inputs import Inputs

FORMAT_VERSION = 2
_FORMAT = "scatlab results"
_MAX_BYTES = 100_000_000


class Manifest(NamedTuple):
    results: Results  # with no games in them
    complete: bool  # whether the folder should hold every game
    inputs: Inputs | None  # format 1 kept none


def write_manifest(folder: Path, manifest: Manifest) -> None:
    results = manifest.results
    stopping = results.stopping
    names = ("name", "kind", "command", "seed", "games", "dimensions", "choices", "keep", "caveats")
    entries = {
        "format": _FORMAT,
        "format_version": FORMAT_VERSION,
        "package_version": results.version,
        **{name: getattr(results, name) for name in names},
        "complete": manifest.complete,
        "stopping": stopping and stopping._asdict() | {"pairs": stopping.pairs._asdict()},
        "inputs": manifest.inputs and manifest.inputs._asdict(),
        "default_rules": parse_rules(None).as_dict(),
        "cells": [cell.as_dict() | {"origins": [each._asdict() for each in cell.origins]} for cell in results.cells],
    }
    write_file(folder / MANIFEST, json.dumps(entries, indent=1) + "\n")


def read_origin(entry: dict[str, Any]) -> Origin:
    return Origin(entry["text"] and str(entry["text"]), str(entry["data"]))


def _read_cell(entry: dict[str, Any], default_rules: dict[str, Any], dimensions: tuple[str, ...]) -> Cell:
    labels = tuple(map(str, entry["agents"]))
    check_seats(len(labels))
    origins = tuple(map(read_origin, entry.get("origins", ())))
    if len(origins) not in (0, len(labels)):
        raise ValueError("a cell's origins do not match its agents")
    return Cell(
        swept={name: entry["swept"][name] for name in dimensions},
        labels=labels,
        identities=tuple(entry["identities"]),
        rules=parse_rules(default_rules | entry["rules"]),
        start_lives=tuple(values.whole(lives, "start_lives", 1, MAX_LIVES) for lives in entry["start_lives"]),
        counts=Counts.empty(len(labels)),
        origins=origins,
    )


def _read_stopping(entry: dict[str, Any]) -> Stopping:
    pairs = Pairs(*(values.whole(entry["pairs"][name], name, 0, values.MAX_SEED) for name in Pairs._fields))
    if not pairs.games:
        raise ValueError("its comparison has no games")
    margin = values.number(entry["margin"], "margin", 0, 1)
    most_games = values.whole(entry["most_games"], "most_games", 1, values.MAX_SEED)
    return Stopping(pairs, margin, most_games, bool(entry["interrupted"]))


def read_inputs(entry: dict[str, Any]) -> Inputs:
    return Inputs(
        paths={written: str(copy) for written, copy in dict(entry["paths"]).items()},
        experiment_file=entry["experiment_file"] and str(entry["experiment_file"]),
    )


def _read_entries(entries: dict[str, Any], folder: Path) -> Manifest:
    dimensions = tuple(map(str, entries["dimensions"]))
    if not entries["cells"]:
        raise ValueError("it has no cells")
    results = Results(
        name=str(entries["name"]),
        kind=values.choice(entries["kind"], "kind", (*KINDS, "comparison")),
        seed=values.whole(entries["seed"], "seed", 0, values.MAX_SEED),
        games=values.whole(entries["games"], "games", 1, values.MAX_SEED),
        command=str(entries["command"]),
        cells=tuple(_read_cell(entry, entries["default_rules"], dimensions) for entry in entries["cells"]),
        dimensions=dimensions,
        choices=tuple(map(str, entries["choices"])),
        keep=tuple(values.choice(name, "table", KEEPS) for name in entries["keep"]),
        caveats=tuple(map(str, entries["caveats"])),
        stopping=_read_stopping(entries["stopping"]) if entries.get("stopping") else None,
        version=str(entries["package_version"]),
        folder=folder,
    )
    inputs = read_inputs(entries["inputs"]) if entries.get("inputs") else None
    return Manifest(results, bool(entries["complete"]), inputs)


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
    path = folder / MANIFEST
    _check_exists(path)
    text = read_text(path, _MAX_BYTES)
    try:
        entries = json.loads(text)
        if not isinstance(entries, dict) or entries.get("format") != _FORMAT:
            raise ValueError("it is not a manifest of scatlab results")
        version = values.whole(entries["format_version"], "format_version", 1, values.MAX_SEED)
        if version <= FORMAT_VERSION:
            return _read_entries(entries, folder)
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        reason = f"it has no {error}" if isinstance(error, KeyError) else error
        raise ScatlabError(f"{path} is damaged: {reason}") from None
    raise ScatlabError(
        f"{path} has format version {version}, and this scatlab reads up to version {FORMAT_VERSION}. Upgrade scatlab."
    )
