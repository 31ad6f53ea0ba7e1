"""The files that a study's agents were seen to read: their digests, which show an edit, and their copies."""

import hashlib
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import chdir, contextmanager, nullcontext, suppress
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct, structs

from scatlab.agents.user.sources import absolute
from scatlab.errors import ScatlabError, note
from scatlab.lab.spec.origins import Origins

INPUTS = "stored-inputs"
MAX_FILE_BYTES = 200_000_000


class InputFile(Struct, frozen=True):
    path: str | None  # of the original; format 2 did not keep it
    copy: str | None  # a hidden or very large file has none
    sha256: str

    @property
    def original(self) -> Path:
        return absolute(self.path or f"/{self.copy}")


class Inputs(Struct, frozen=True):
    """A stored study's entry. The paths of copies start from the folder INPUTS."""

    paths: dict[str, str] = {}  # the copy of each path that the agents' texts name
    experiment_file: str | None = None  # its copy
    current_folder: str = "/"  # where the command was given
    files: tuple[InputFile, ...] | None = None  # format 2 did not list them

    def __post_init__(self) -> None:
        for copy in self.copies():
            if Path(copy).anchor or ".." in Path(copy).parts:
                raise ValueError(f"the copy {copy} lies outside {INPUTS}")

    def copies(self) -> set[str]:
        """Those that scatlab is known to have written."""
        named = [*self.paths.values(), self.experiment_file, *(file.copy for file in self.files or ())]
        return set(filter(None, named))

    def listed(self, folder: Path) -> tuple[InputFile, ...]:
        if self.files is not None:
            return self.files
        copies = (path.relative_to(folder / INPUTS) for path in sorted((folder / INPUTS).rglob("*")))
        found = ((copy.as_posix(), digest(folder / INPUTS / copy)) for copy in copies if not _is_hidden(copy))
        return tuple(InputFile(None, copy, sha256) for copy, sha256 in found if sha256)


def digest(path: Path) -> str:
    """Empty if there is no such file to read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") and part != ".." for part in path.parts)


def _route(path: Path, start: Path) -> Path:
    return Path(os.path.relpath(path, start)) if path.anchor == start.anchor else path


def _moves(inputs: Inputs, files: Iterable[InputFile], origins: Origins) -> list[tuple[Path, Path]]:
    """Folders as they were when the games were played, each with what stands for it now."""
    originals = {file.copy: file.original for file in files}
    renamed = {path.name: path for written, path in origins.paths.items() if written not in inputs.paths}
    moves = []
    for written, copy in inputs.paths.items():
        now = origins.paths.get(written) or renamed.get(Path(copy).name)
        if now and copy in originals:
            moves.append((originals[copy].parent, now.parent))
    return [*moves, (absolute(inputs.current_folder), Path.cwd())]


def locate(inputs: Inputs, folder: Path, origins: Origins, read: Collection[Path]) -> dict[Path, InputFile]:
    """Where each stored file is now, even if the project has moved. `read` holds those read by this command so far.

    A file that the agents have not needed yet is looked for beside the nearest file that their texts name.
    """
    files = inputs.listed(folder)
    moves = _moves(inputs, files, origins)
    found = {}
    for file in files:
        if file.copy and file.copy == inputs.experiment_file:
            continue
        routes = [(_route(file.original, was), now) for was, now in moves]
        routes.sort(key=lambda route: (route[0].parts.count(".."), len(route[0].parts)))
        places = [*(absolute(now / route) for route, now in routes), file.original]
        likely = [place for place in places if place in read]
        if file.path:  # format 2 also copied files that were only named, such as logs
            likely += filter(os.path.isfile, places)
        if likely:
            found[likely[0]] = file
    return found


def _places(files: Iterable[Path], folders: Iterable[Path]) -> dict[Path, Path]:
    """The shortest relative paths that keep the files and folders as they lie to one another."""
    holders = {file: file.parent for file in files} | {folder: folder for folder in folders}
    steps = zip(*(holder.parts for holder in holders.values()), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, steps)))
    return {path: Path(*path.parts[max(shared, 1) :]) for path in holders}  # never with the root or the drive


class InputCollector:
    """Gathers the inputs of a study as its agents read them. A file keeps the content with which it was first met."""

    def __init__(self, origins: Origins) -> None:
        self._origins = origins
        self._current_folder = Path.cwd()
        self._earlier: set[Path] = set()
        self._digests: dict[Path, str] = {}
        self._sources: dict[Path, Path] = {}  # from which each file that may be copied is taken

    def go_on_from(self, located: Iterable[Path]) -> None:
        """Keeps the files of stored games, which have been found unchanged."""
        self._earlier = set(located)

    def _may_copy(self, path: Path) -> bool:
        homes = [self._current_folder, *(named.parent for named in self._origins.paths.values())]
        if all(_is_hidden(_route(path, home)) for home in homes):
            return False
        if path.stat().st_size > MAX_FILE_BYTES:
            note(f"{path} is over {MAX_FILE_BYTES:,} bytes, so the folder of results keeps no copy of it.")
            return False
        return True

    def collect(self, read: Collection[Path]) -> tuple[Inputs, dict[str, Path]]:
        """The entry to store, and the file from which to make each copy."""
        origins = self._origins
        if origins.copied_from:
            return _same_inputs(*origins.copied_from)
        experiment_file = origins.experiment_file and absolute(origins.experiment_file)
        paths = sorted({*read, *self._earlier, *filter(None, [experiment_file])})
        for path in paths:
            if path not in self._digests and (sha256 := digest(path)):
                self._digests[path] = sha256
                if self._may_copy(path):
                    self._sources[path] = path
        copied = [path for path in paths if path in self._sources]
        folders = [path for path in origins.paths.values() if copied and path.is_dir()]
        places = {path: place.as_posix() for path, place in _places(copied, folders).items() if not _is_hidden(place)}
        inputs = Inputs(
            paths={written: places[path] for written, path in origins.paths.items() if path in places},
            experiment_file=places.get(experiment_file) if experiment_file else None,
            current_folder=str(self._current_folder),
            files=tuple(
                InputFile(str(path), places.get(path), self._digests[path]) for path in paths if path in self._digests
            ),
        )
        return inputs, {places[path]: self._sources[path] for path in copied if path in places}

    def copied(self, inputs: Inputs, folder: Path) -> None:
        """From now on the copies are the sources, since the user may go on to edit the originals."""
        for path in self._sources.keys() - {file.original for file in inputs.files or ()}:
            del self._sources[path], self._digests[path]
        for file in inputs.files or ():
            if file.copy and file.original in self._sources:
                self._sources[file.original] = folder / INPUTS / file.copy


def _same_inputs(inputs: Inputs, folder: Path) -> tuple[Inputs, dict[str, Path]]:
    files = inputs.listed(folder)
    return structs.replace(inputs, files=files), {file.copy: folder / INPUTS / file.copy for file in files if file.copy}


@contextmanager
def from_copies(inputs: Inputs, folder: Path) -> Iterator[Origins]:
    """Makes agents from a folder's copies. They play in a scratch folder, so that what they write spoils no copy.

    An agent may open a file by a path from the current folder. So that changes too, unless it has the same files.
    """
    folder = folder.absolute()
    files = inputs.listed(folder)
    with TemporaryDirectory(prefix="scatlab-", ignore_cleanup_errors=True) as scratch:

        def mirrored(original: Path) -> Path:
            return Path(scratch, *original.parts[1:])

        places = {}
        for file in files:
            place = mirrored(file.original)
            place.parent.mkdir(parents=True, exist_ok=True)
            if file.copy is None:
                with suppress(OSError):
                    place.symlink_to(file.original)
                continue
            if file.copy != inputs.experiment_file and digest(folder / INPUTS / file.copy) != file.sha256:
                raise ScatlabError(f"{folder / INPUTS / file.copy} is missing, or is not the one that played")
            with suppress(FileNotFoundError):
                shutil.copy(folder / INPUTS / file.copy, place)
            places[file.copy] = place
        home = next((place.parents[len(Path(copy).parts) - 1] for copy, place in places.items()), Path(scratch))
        copies = {written: home / copy for written, copy in inputs.paths.items() if not _is_hidden(Path(copy))}
        started_in = absolute(inputs.current_folder)
        named = {None, inputs.experiment_file, *inputs.paths.values()}
        is_at_hand = all(
            digest(_route(file.original, started_in)) == file.sha256 for file in files if file.copy not in named
        )
        mirrored(started_in).mkdir(parents=True, exist_ok=True)
        with nullcontext() if is_at_hand else chdir(mirrored(started_in)):
            yield Origins(home, copies=copies, copied_from=(inputs, folder))
