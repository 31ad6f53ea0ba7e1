"""What a folder of results holds, and how all of that is replaced with no moment at which results could be lost.

Results that are to replace a folder's own are played in its subfolder STAGED. Renaming that to READY is the one step
that decides the matter: until then the old results stand, and after it whoever opens the folder completes the move.
"""

import os
import shutil
from pathlib import Path

from scatlab.errors import ScatlabError
from scatlab.lab.spec.designs import KEEPS

MANIFEST = "manifest.json"
TUNING_FILE = "tuning.json"  # a tuning has this in place of a manifest
REPORT = "report.html"
COUNTS = "counts"
INPUTS = "stored-inputs"
STAGED = ".new"
READY = ".ready"
DERIVED = ("summary.parquet", "tables.parquet", REPORT)
_SUBFOLDERS = (COUNTS, *KEEPS, INPUTS)
# The manifest is last, so that a folder that a crash leaves half emptied is still known as ours.
_OURS = (*DERIVED, *_SUBFOLDERS, MANIFEST)


def remove(path: Path) -> None:
    """A file or a whole folder, if it is there."""
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def clear(folder: Path) -> None:
    """Deletes the results, and leaves the folder's other files."""
    for name in _OURS:
        remove(folder / name)


def holds_tuning(folder: Path) -> bool:
    return os.path.exists(folder / TUNING_FILE)  # noqa: PTH110 (pathlib's raises for a folder that cannot be read)


def check_free(folder: Path) -> None:
    """In a folder with no manifest, files with our names are someone else's."""
    if holds_tuning(folder):
        raise ScatlabError(f"{folder} holds a tuning. Choose another folder.")
    for name in (*_OURS, STAGED):
        if (folder / name).exists():
            raise ScatlabError(f"{folder / name} is in the way, with no {MANIFEST}. Choose another folder.")


def remove_leftovers(folder: Path) -> None:
    """Deletes the files that a killed process was writing."""
    patterns = [f".{name}.*.tmp" for name in _OURS] + [f"{name}/.*.tmp" for name in _SUBFOLDERS]
    for pattern in patterns:
        for leftover in folder.glob(pattern):
            remove(leftover)


def replace_with_staged(folder: Path) -> None:
    (folder / STAGED).rename(folder / READY)
    finish_replacing(folder)


def finish_replacing(folder: Path) -> None:
    """Safe to repeat after a crash at any point, because each manifest goes last."""
    ready = folder / READY
    if (ready / MANIFEST).exists():
        if (folder / MANIFEST).exists():
            clear(folder)
        for name in _OURS:
            if (ready / name).exists():
                (ready / name).rename(folder / name)
    if ready.is_dir():
        remove_leftovers(ready)
        ready.rmdir()
