"""The files that a study's agents were seen to read: their digests, which show an edit, and their copies.

People share results, so stored paths start from the project: the deepest folder that holds these files and the folder
where the command was given. Nothing says where the project lay.
"""

import hashlib
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import chdir, contextmanager, nullcontext, suppress
from itertools import islice, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct, structs

from scatlab.agents.user.sources import absolute
from scatlab.errors import ScatlabError, note
from scatlab.lab.spec.origins import Origins

INPUTS = "stored-inputs"
MAX_FILE_BYTES = 200_000_000
_HIDDEN_DIGITS = 4  # of a hidden file's digest: enough to show an edit, and too few to confirm a guess at a password

Source = Path | bytes  # of a copy


class InputFile(Struct, frozen=True):
    path: str | None  # of the original, from the project; format 2 did not keep it
    copy: str | None  # a hidden or very large file has none
    sha256: str

    @property
    def original(self) -> Path:
        return Path(self.path or self.copy or "")

    def matches(self, path: Path) -> bool:
        return digest(path).startswith(self.sha256)


class Inputs(Struct, frozen=True):
    """A stored study's entry. The paths of copies start from the folder INPUTS."""

    paths: dict[str, str] = {}  # the copy of each path that the agents' texts name
    experiment_file: str | None = None  # its copy
    current_folder: str = "."  # where the command was given
    files: tuple[InputFile, ...] | None = None  # format 2 did not list them

    def __post_init__(self) -> None:
        originals = [file.original for file in self.files or ()]
        for path in (*map(Path, self.copies()), Path(self.current_folder), *originals):
            if path.anchor or ".." in path.parts:
                raise ValueError(f"the path {path} lies outside {INPUTS}")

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
    return [*moves, (Path(inputs.current_folder), Path.cwd())]


def _above(folder: Path, file: InputFile) -> list[Path]:
    """Where the file would be if the project were this folder, or one above it."""
    return [project / file.original for project in (folder, *folder.parents)]


def _likely_places(file: InputFile, moves: Iterable[tuple[Path, Path]]) -> list[Path]:
    routes = [(_route(file.original, was), now) for was, now in moves]
    routes.sort(key=lambda route: (route[0].parts.count(".."), len(route[0].parts)))
    return [*(absolute(now / route) for route, now in routes), *_above(Path.cwd(), file)]


def locate(inputs: Inputs, folder: Path, origins: Origins, read: Collection[Path]) -> dict[InputFile, list[Path]]:
    """What stands for each stored file now, even if the project has moved. `read` holds those read so far.

    A file that the agents have not needed yet is looked for beside the nearest file that their texts name.
    """
    files = inputs.listed(folder)
    moves = _moves(inputs, files, origins)
    places = {
        file: _likely_places(file, moves) for file in files if not file.copy or file.copy != inputs.experiment_file
    }
    found = {file: [place for place in places[file] if place in read][:1] for file in places}
    others = set(read).difference(*found.values())
    for file, paths in found.items():
        if file.path and not paths:  # format 2 also copied files that were only named, such as logs
            # An agent may name a file by its whole path, which does not move with the project.
            paths += [path for path in others if path.as_posix().endswith(f"/{file.path}")]
            paths += islice(filter(os.path.isfile, places[file]), 1)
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
        self._sources: dict[Path, Source] = {}  # from which each file that may be copied is taken
        self._collected: dict[Path, InputFile] = {}

    def go_on_from(self, located: Iterable[Path]) -> None:
        """Keeps the files of stored games, which have been found unchanged."""
        self._earlier = set(located)

    def _may_copy(self, path: Path) -> bool:
        homes = [self._current_folder, *(named.parent for named in self._origins.paths.values())]
        if all(_is_hidden(_route(path, home)) for home in homes):
            return False
        if path.stat().st_size > MAX_FILE_BYTES:
            note(f"{path.name} is over {MAX_FILE_BYTES:,} bytes, so the folder of results keeps no copy of it.")
            return False
        return True

    def _meet(self, paths: Iterable[Path]) -> None:
        """The user may have edited a file since an agent read it."""
        as_read = {path: content for agent in self._origins.agents for path, content in agent.files_as_read.items()}
        for path in paths:
            if on_disk := digest(path):
                self._digests[path] = hashlib.sha256(as_read[path]).hexdigest() if path in as_read else on_disk
                if self._may_copy(path):
                    self._sources[path] = path if self._digests[path] == on_disk else as_read[path]

    def collect(self, read: Collection[Path]) -> tuple[Inputs, dict[str, Source]]:
        """The entry to store, and that from which to make each copy."""
        origins = self._origins
        if origins.copied_from:
            return _same_inputs(*origins.copied_from)
        experiment_file = origins.experiment_file and absolute(origins.experiment_file)
        paths = sorted({*read, *self._earlier, *filter(None, [experiment_file])})
        self._meet(path for path in paths if path not in self._digests)
        copied = [path for path in paths if path in self._sources]
        folders = [path for path in origins.paths.values() if copied and path.is_dir()]
        places = {path: place.as_posix() for path, place in _places(copied, folders).items() if not _is_hidden(place)}
        originals = _places(self._digests.keys() & paths, [self._current_folder])
        self._collected = {
            path: self._entry(path, originals[path], places.get(path)) for path in paths if path in self._digests
        }
        inputs = Inputs(
            paths={written: places[path] for written, path in origins.paths.items() if path in places},
            experiment_file=places.get(experiment_file) if experiment_file else None,
            current_folder=originals[self._current_folder].as_posix(),
            files=tuple(self._collected.values()),
        )
        return inputs, {places[path]: self._sources[path] for path in copied if path in places}

    def _entry(self, path: Path, original: Path, copy: str | None) -> InputFile:
        digits = _HIDDEN_DIGITS if copy is None and _is_hidden(original) else None
        return InputFile(original.as_posix(), copy, self._digests[path][:digits])

    def copied(self, folder: Path) -> None:
        """From now on the copies are the sources, since the user may go on to edit the originals."""
        for path in list(self._sources):
            if path not in self._collected:
                del self._sources[path], self._digests[path]
            elif copy := self._collected[path].copy:
                self._sources[path] = folder / INPUTS / copy


def _same_inputs(inputs: Inputs, folder: Path) -> tuple[Inputs, dict[str, Source]]:
    files = inputs.listed(folder)
    return structs.replace(inputs, files=files), {file.copy: folder / INPUTS / file.copy for file in files if file.copy}


def _link_original(file: InputFile, link: Path, started_in: Path, folder: Path) -> None:
    """A file with no copy is looked for from the current folder, and from that of the results."""
    places = [*_likely_places(file, [(started_in, Path.cwd())]), *_above(folder, file)]
    if existing := list(filter(os.path.isfile, places)):
        with suppress(OSError):
            link.symlink_to(next(filter(file.matches, existing), existing[0]))


@contextmanager
def from_copies(inputs: Inputs, folder: Path) -> Iterator[Origins]:
    """Makes agents from a folder's copies. They play in a scratch folder, so that what they write spoils no copy.

    An agent may open a file by a path from the current folder. So that changes too, unless it has the same files.
    """
    folder = absolute(folder)
    files = inputs.listed(folder)
    started_in = Path(inputs.current_folder)
    with TemporaryDirectory(prefix="scatlab-", ignore_cleanup_errors=True) as scratch:
        project = Path(scratch, "project")
        home = project
        for file in files:
            place = project / file.original
            place.parent.mkdir(parents=True, exist_ok=True)
            if file.copy is None:
                _link_original(file, place, started_in, folder)
                continue
            copy = folder / INPUTS / file.copy
            if file.copy != inputs.experiment_file and not file.matches(copy):
                raise ScatlabError(f"{copy} is missing, or is not the one that played")
            with suppress(FileNotFoundError):
                shutil.copy(copy, place)
            home = place.parents[len(Path(file.copy).parts) - 1]
        copies = {written: home / copy for written, copy in inputs.paths.items() if not _is_hidden(Path(copy))}
        named = {None, inputs.experiment_file, *inputs.paths.values()}
        is_at_hand = all(file.matches(_route(file.original, started_in)) for file in files if file.copy not in named)
        (project / started_in).mkdir(parents=True, exist_ok=True)
        with nullcontext() if is_at_hand else chdir(project / started_in):
            yield Origins(home, copies=copies, copied_from=(inputs, folder))
