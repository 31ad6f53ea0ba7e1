"""Gives an agent's file modules of its own, so that two agents can each have a `settings.py`.

Python keeps one table of modules for the whole process. So an agent's modules are in that table only while its code
runs. That serves every way to import, early or late: the statement, `importlib` and `pickle`.
"""

import importlib
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from threading import RLock
from types import CodeType, ModuleType

from scatlab.agents.user.sources import MAX_FILE_BYTES, absolute, is_installed, is_own_module
from scatlab.files import read_text

_MODULE_TABLE = RLock()


@contextmanager
def standing_in(modules: Mapping[str, ModuleType], hidden: Sequence[str] = ()) -> Iterator[None]:
    """Puts these modules in Python's table for a while, and takes the `hidden` ones out of it."""
    with _MODULE_TABLE:
        displaced = {name: sys.modules.pop(name) for name in (*modules, *hidden) if name in sys.modules}
        sys.modules.update(modules)
        try:
            yield
        finally:
            for name in modules:
                sys.modules.pop(name, None)
            sys.modules.update(displaced)


class _Loader(SourceFileLoader):
    """Runs the text that was read. Python's cached bytecode would miss an edit made within the same second."""

    def __init__(self, name: str, path: str, text: str) -> None:
        super().__init__(name, path)
        self._text = text

    def get_code(self, fullname: str) -> CodeType:
        return compile(self._text, self.path, "exec", dont_inherit=True)


class OwnModules:
    """The modules beside an agent's file, and in any folder that its code adds to `sys.path`."""

    def __init__(self, folder: Path) -> None:
        self.folders = [str(folder)]
        self.specs: dict[str, ModuleSpec] = {}  # of those found so far, by name
        self.texts: dict[str, str] = {}  # of those that are Python source
        self._home = folder
        self._modules: dict[str, ModuleType] = {}
        self._names_beside = {path.name.partition(".")[0] for path in folder.iterdir()}
        self._others_path: list[str] = []
        importlib.invalidate_caches()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Lets the code inside import this agent's modules, and no other agent's."""
        with standing_in(self._modules, self._namesakes()):
            # A new list, since another thread may be part way through the old one.
            others_path = sys.path
            self._others_path = others_path
            own_path = [*self.folders, *others_path]
            sys.path = own_path.copy()
            token = _in_use.set(self)
            try:
                yield
            finally:
                _in_use.reset(token)
                if sys.path != own_path:
                    self._keep_added_folders()
                sys.path = others_path
                self._modules.update({name: sys.modules[name] for name in self.specs if name in sys.modules})

    def _keep_added_folders(self) -> None:
        """A folder that a library added is for all to use. Any other stays this agent's own."""
        added = self._added_folders()
        self.folders = [folder for folder in added if folder in self.folders or not is_installed(f"{folder}/")]
        self._others_path += [folder for folder in added if folder not in self.folders]

    def _namesakes(self) -> list[str]:
        """Modules that the user has imported elsewhere, under the name of one beside this file."""
        clashes = {name for name in self._names_beside & sys.modules.keys() if is_own_module(name)}
        return [name for name in list(sys.modules) if name.partition(".")[0] in clashes] if clashes else []

    def _added_folders(self) -> list[str]:
        added = [str(absolute(folder)) for folder in sys.path if folder not in self._others_path]
        return list(dict.fromkeys([*added, *self.folders]))

    def find_spec(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        """None for a module that is not the agent's own."""
        package = name.rpartition(".")[0]
        if name == "scatlab" or (package and package not in self.specs):
            return None
        if name not in self.specs:
            spec = PathFinder.find_spec(name, path)
            if spec is None or not (package or self._is_own(spec)):
                return None
            if isinstance(spec.loader, SourceFileLoader):
                self.texts[name] = read_text(spec.loader.path, MAX_FILE_BYTES)
                spec.loader = _Loader(name, spec.loader.path, self.texts[name])
            self.specs[name] = spec
        return self.specs[name]

    def _is_own(self, spec: ModuleSpec) -> bool:
        place = str(next(iter(spec.submodule_search_locations or ()), spec.origin))
        folder = absolute(place).parent
        return folder == self._home or (str(folder) in self._added_folders() and not is_installed(place))

    def read_ahead(self, name: str) -> None:
        """Reads a module that may be imported later, if it is the agent's own, and runs none of its code."""
        package = name.rpartition(".")[0]
        if not package:
            if name not in sys.modules:
                self.find_spec(name, None)
            return
        self.read_ahead(package)
        if package in self.specs and (folders := self.specs[package].submodule_search_locations):
            self.find_spec(name, list(folders))


class _Finder:
    """Python's hook for finding a module. It does nothing unless an agent's code is running on this thread."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        own = _in_use.get()
        return own.find_spec(name, path) if own else None


_in_use: ContextVar[OwnModules | None] = ContextVar("agent's modules", default=None)
sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder())


class LateImports:
    """The user's modules that a notebook's agent imports inside its functions. On a worker, `copies` stand in."""

    def __init__(self, names: Iterable[str], copies: Mapping[str, ModuleType] | None = None) -> None:
        self.names = tuple(names)
        self._copies = copies

    def modules(self) -> Mapping[str, ModuleType]:
        """With the packages that hold them."""
        packages = {name.partition(".")[0] for name in self.names}
        return self._copies or {
            name: module for name, module in list(sys.modules.items()) if name.partition(".")[0] in packages
        }

    def in_use(self) -> AbstractContextManager[None]:
        return standing_in(self._copies) if self._copies else nullcontext()
