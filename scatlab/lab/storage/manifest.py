"""manifest.json: what the results in a folder are the results of."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any

from scatlab import values
from scatlab.errors import ScatlabError, shown
from scatlab.files import read_text, write_file
from scatlab.game.rules import check_seats, parse_rules
from scatlab.lab.play.cells import Cell, Counts
from scatlab.lab.spec.designs import KEEPS, KINDS
from scatlab.lab.stats.raw_results import RawResults

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_FORMAT = "scatlab results"
_MAX_BYTES = 100_000_000


def _cell_entry(cell: Cell) -> dict[str, Any]:
    return {
        "swept": dict(cell.swept),
        "agents": list(cell.labels),
        "rules": cell.rules.changes(),
        "start_lives": list(cell.start_lives),
        "identities": list(cell.identities),
    }


def signature(results: RawResults) -> str:
    """Of all that decides the games. Each Parquet file carries it, so it must not change within a format version."""
    decisive = [results.seed, results.kind, results.keep, [_cell_entry(cell) for cell in results.cells]]
    return sha256(json.dumps(decisive, sort_keys=True).encode()).hexdigest()[:32]


def write_manifest(folder: Path, results: RawResults, complete: bool) -> None:
    names = ("name", "kind", "command", "seed", "games", "dimensions", "choices", "keep", "caveats")
    manifest = {
        "format": _FORMAT,
        "format_version": FORMAT_VERSION,
        "package_version": results.version,
        **{name: getattr(results, name) for name in names},
        "complete": complete,
        "default_rules": parse_rules(None).as_dict(),
        "cells": [_cell_entry(cell) for cell in results.cells],
    }
    write_file(folder / MANIFEST, json.dumps(manifest, indent=1) + "\n")


def _read_cell(entry: dict[str, Any], default_rules: dict[str, Any], dimensions: tuple[str, ...]) -> Cell:
    labels = tuple(map(str, entry["agents"]))
    check_seats(len(labels))
    swept = {name: entry["swept"][name] for name in dimensions}
    rules = parse_rules(default_rules | entry["rules"])
    lives = tuple(entry["start_lives"])
    return Cell(swept, labels, tuple(entry["identities"]), rules, lives, Counts.empty(len(labels)))


def _results(manifest: dict[str, Any], folder: Path) -> RawResults:
    dimensions = tuple(map(str, manifest["dimensions"]))
    if not manifest["cells"]:
        raise ValueError("it has no cells")
    return RawResults(
        name=str(manifest["name"]),
        kind=values.choice(manifest["kind"], "kind", KINDS),
        seed=values.whole(manifest["seed"], "seed", 0, values.MAX_SEED),
        games=values.whole(manifest["games"], "games", 1, values.MAX_SEED),
        command=str(manifest["command"]),
        cells=tuple(_read_cell(entry, manifest["default_rules"], dimensions) for entry in manifest["cells"]),
        dimensions=dimensions,
        choices=tuple(map(str, manifest["choices"])),
        keep=tuple(values.choice(name, "table", KEEPS) for name in manifest["keep"]),
        caveats=tuple(map(str, manifest["caveats"])),
        version=str(manifest["package_version"]),
        folder=folder,
    )


def read_manifest(folder: Path) -> tuple[RawResults, bool]:
    """The results with no games in them, and whether the folder should hold every game."""
    path = folder / MANIFEST
    try:
        if not path.exists():
            raise ScatlabError(
                f"{folder} holds no results: there is no {MANIFEST if folder.is_dir() else 'such folder'}"
            )
    except OSError as error:
        raise ScatlabError(f"cannot read {folder}: {error.strerror}") from None
    text = read_text(path, _MAX_BYTES)
    try:
        manifest = json.loads(text)
        if not isinstance(manifest, dict) or manifest.get("format") != _FORMAT:
            raise ValueError("it is not a manifest of scatlab results")
        version = values.whole(manifest["format_version"], "format_version", 1, values.MAX_SEED)
        if version == FORMAT_VERSION:
            return _results(manifest, folder), bool(manifest["complete"])
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        reason = f"it has no {error}" if isinstance(error, KeyError) else error
        raise ScatlabError(f"{path} is damaged: {reason}") from None
    raise ScatlabError(
        f"{path} has format version {version}, and this scatlab reads up to version {FORMAT_VERSION}. Upgrade scatlab."
    )


def difference(stored: RawResults, wanted: RawResults) -> str | None:
    """How the stored experiment is not the one wanted. The name and the number of games may differ."""
    for name in ("kind", "seed", "keep"):
        if getattr(stored, name) != getattr(wanted, name):
            return f"its {name} is {shown(getattr(stored, name))}, not {shown(getattr(wanted, name))}"
    if len(stored.cells) != len(wanted.cells):
        return f"it has {len(stored.cells):,} cells, not {len(wanted.cells):,}"
    for number, (old, new) in enumerate(zip(stored.cells, wanted.cells, strict=True)):
        old_entry = _cell_entry(old)
        new_entry = _cell_entry(new)
        for name in ("swept", "agents", "rules", "start_lives"):
            if old_entry[name] != new_entry[name]:
                return f"cell {number} has {name} {json.dumps(old_entry[name])}, not {json.dumps(new_entry[name])}"
        for label, was, now in zip(new.labels, old.identities, new.identities, strict=True):
            if was != now:
                return f"the code or model of agent {shown(label)} has changed"
    return None
