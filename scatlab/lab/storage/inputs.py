"""The copies of an experiment's file and of its agents' files, which a folder keeps so that it can be played again."""

import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from scatlab.agents.user.sources import absolute, may_be_a_log
from scatlab.errors import note
from scatlab.folders import writing_in
from scatlab.lab.spec.origins import Origins
from scatlab.lab.storage.contents import INPUTS, remove

MAX_FILE_BYTES = 200_000_000


class Inputs(NamedTuple):
    """The manifest's entry. Its paths start from the folder INPUTS."""

    paths: Mapping[str, str]  # the copy of each path that the agents' texts name
    experiment_file: str | None

    def origins(self, folder: Path) -> Origins:
        """For making the agents again, from the copies in this folder of results."""
        home = folder / INPUTS
        experiment_file = home / self.experiment_file if self.experiment_file else None
        return Origins(home, experiment_file, {written: home / copy for written, copy in self.paths.items()})


def _places(files: Iterable[Path], folders: Iterable[Path]) -> dict[Path, Path]:
    """The shortest relative paths that keep the files and folders as they lie to one another."""
    holders = {file: file.parent for file in files} | {folder: folder for folder in folders}
    steps = zip(*(holder.parts for holder in holders.values()), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, steps)))
    return {path: Path(*path.parts[max(shared, 1) :]) for path in holders}  # never with the root or the drive


def _is_small(file: Path) -> bool:
    if file.stat().st_size <= MAX_FILE_BYTES:
        return True
    note(f"{file} is over {MAX_FILE_BYTES:,} bytes, so the folder of results keeps no copy of it.")
    return False


def note_rewritten_logs(origins: Origins, folder: Path) -> None:
    """A log only grows. A file that passes for one but was rewritten may be an agent's data, so the user is told."""
    with suppress(OSError):
        for copy in sorted((folder / INPUTS).rglob("*")):
            files = [file for file in origins.files if file.name == copy.name and may_be_a_log(file)]
            if files and copy.is_file() and not any(_starts_with(file, copy.read_bytes()) for file in files):
                note(
                    f"{copy.name} has been rewritten since the games in {folder} were played. It is taken for a log, "
                    "so those games are kept. If an agent reads it, use --overwrite or another folder."
                )


def _starts_with(file: Path, start: bytes) -> bool:
    with file.open("rb") as stream:
        return stream.read(len(start)) == start


def store_inputs(origins: Origins, folder: Path) -> Inputs:
    """Copies the files into a folder of results, in place of any earlier copies."""
    experiment_file = origins.experiment_file and absolute(origins.experiment_file)
    # The files may be the earlier copies themselves, so those go only when the new ones are whole.
    copies = folder / f".{INPUTS}.new.tmp"
    with writing_in(folder):
        files = origins.files | ({experiment_file} if experiment_file else set())
        files = {file for file in files if file.is_file() and _is_small(file)}
        places = _places(files, [path for path in origins.paths.values() if files and path.is_dir()])
        for path, place in places.items():
            if path in files:
                (copies / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copies / place)
            else:
                (copies / place).mkdir(parents=True, exist_ok=True)
        remove(folder / INPUTS)
        if places:
            copies.rename(folder / INPUTS)
    return Inputs(
        paths={written: places[path].as_posix() for written, path in origins.paths.items() if path in places},
        experiment_file=places[experiment_file].as_posix() if experiment_file in places else None,
    )
