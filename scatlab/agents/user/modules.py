"""Runs an agent's Python file with modules of its own, so that two agents can each have a `settings.py`.

Python keeps one table of modules for the whole process. So an agent's modules are in that table only while its code
runs. That serves every way to import, early or late: the statement, `importlib` and `pickle`.
"""

import hashlib
import importlib
import sys
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import decode_source
from pathlib import Path
from threading import RLock
from types import CodeType, ModuleType
from typing import Any

from scatlab.agents.user.forms import blamed
from scatlab.agents.user.sources import absolute, is_own_module, read_code
from scatlab.agents.user.watchers.sitecustomize import is_installed
from scatlab.errors import ScatlabError, unknown

_MODULE_TABLE = RLock()


class StandingIn:
    """Puts these modules in Python's table for a while, and takes the `hidden` ones out of it."""

    def __init__(self, modules: Mapping[str, ModuleType], hidden: Sequence[str] = ()) -> None:
        self._modules = modules
        self._hidden = hidden

    def __enter__(self) -> None:
        _MODULE_TABLE.acquire()
        names = (*self._modules, *self._hidden)
        self._displaced = {name: sys.modules.pop(name) for name in names if name in sys.modules}
        sys.modules.update(self._modules)

    def __exit__(self, *error: object) -> None:
        for name in self._modules:
            sys.modules.pop(name, None)
        sys.modules.update(self._displaced)
        _MODULE_TABLE.release()


def _source_text(path: Path) -> str:
    try:
        return decode_source(read_code(path))
    except (SyntaxError, UnicodeDecodeError) as error:
        raise ScatlabError(f"Python cannot read {path} ({error}). Save it as UTF-8.") from None


class _Loader(SourceFileLoader):
    """Runs the text that was read. Python's cached bytecode would miss an edit made within the same second."""

    def __init__(self, name: str, path: str, text: str) -> None:
        super().__init__(name, path)
        self._text = text

    def get_code(self, fullname: str) -> CodeType:
        return compile(self._text, self.path, "exec", dont_inherit=True)


class LoadedFile:
    """An agent's file, with the modules beside it and in any folder that its code adds to `sys.path`."""

    def __init__(self, path: Path) -> None:
        self.text = _source_text(path)
        self.module_texts: dict[str, str] = {}  # of those imported so far, by name
        self.modules: dict[str, ModuleType] = {}
        self._module = ModuleType(f"scatlab_user_agent_{hashlib.sha256(self.text.encode()).hexdigest()[:12]}")
        self._module.__file__ = str(path)
        self._home = path.parent
        self._folders = [str(path.parent)]
        self._specs: dict[str, ModuleSpec] = {}
        self._names_beside = {other.name.partition(".")[0] for other in path.parent.iterdir()}
        self._others_path: list[str] = []
        self._modules_searched = 0
        self._found_namesakes: list[str] = []
        importlib.invalidate_caches()

    def run(self, name: str, shown_path: Path) -> Any:
        """Runs the file, and returns what it calls `name`. Messages name `shown_path`, since a worker runs a copy."""
        names = vars(self._module)
        sys.modules[self._module.__name__] = self._module  # dataclasses look their module up
        with blamed(f"loading {shown_path}"):
            exec(compile(self.text, shown_path, "exec", dont_inherit=True), names)
        if name not in names:
            own = [key for key, thing in names.items() if getattr(thing, "__module__", None) == self._module.__name__]
            raise unknown(f"name in {shown_path}", name, own)
        return names[name]

    def __enter__(self) -> None:
        """Lets the code inside import this agent's modules, and no other agent's.

        What it prints goes to standard error, since a debugging print would spoil the command's standard output.
        """
        self._standing_in = StandingIn(self.modules, self._namesakes())
        self._standing_in.__enter__()
        self._others_stdout = sys.stdout
        sys.stdout = sys.stderr
        # A new list, since another thread may be part way through the old one.
        self._others_path = sys.path
        sys.path = [*self._folders, *sys.path]
        self._token = _in_use.set(self)

    def __exit__(self, *error: object) -> None:
        _in_use.reset(self._token)
        if sys.path != [*self._folders, *self._others_path]:
            self._keep_added_folders()
        sys.path = self._others_path
        sys.stdout = self._others_stdout
        self.modules.update({name: sys.modules[name] for name in self._specs if name in sys.modules})
        self._standing_in.__exit__()

    def _keep_added_folders(self) -> None:
        """A folder that a library added is for all to use. Any other stays this agent's own."""
        added = self._added_folders()
        self._folders = [folder for folder in added if folder in self._folders or not is_installed(f"{folder}/")]
        self._others_path += [folder for folder in added if folder not in self._folders]

    def _namesakes(self) -> list[str]:
        """Modules that the user has imported elsewhere, under the name of one beside this file."""
        if self._modules_searched != len(sys.modules):
            self._modules_searched = len(sys.modules)
            clashes = {name for name in self._names_beside & sys.modules.keys() if is_own_module(name)}
            self._found_namesakes = [name for name in list(sys.modules) if name.partition(".")[0] in clashes]
        return self._found_namesakes

    def _added_folders(self) -> list[str]:
        added = [str(absolute(folder)) for folder in sys.path if folder not in self._others_path]
        return list(dict.fromkeys([*added, *self._folders]))

    def find_spec(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        """None for a module that is not the agent's own."""
        package = name.rpartition(".")[0]
        if name == "scatlab" or (package and package not in self._specs):
            return None
        if name not in self._specs:
            spec = PathFinder.find_spec(name, path)
            if spec is None or not (package or self._is_own(spec)):
                return None
            if isinstance(spec.loader, SourceFileLoader):
                self.module_texts[name] = _source_text(Path(spec.loader.path))
                spec.loader = _Loader(name, spec.loader.path, self.module_texts[name])
            self._specs[name] = spec
        return self._specs[name]

    def _is_own(self, spec: ModuleSpec) -> bool:
        place = str(next(iter(spec.submodule_search_locations or ()), spec.origin))
        folder = absolute(place).parent
        return folder == self._home or (str(folder) in self._added_folders() and not is_installed(place))


class _Finder:
    """Python's hook for finding a module. It does nothing unless an agent's code is running on this thread."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        own = _in_use.get()
        return own.find_spec(name, path) if own else None


_in_use: ContextVar[LoadedFile | None] = ContextVar("agent's modules", default=None)
sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder())
