"""Runs an agent's Python file, and finds the other files that the agent is made from."""

import ast
import hashlib
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

from scatlab.agents.user.blame import blamed
from scatlab.agents.user.modules import OwnModules
from scatlab.agents.user.sources import MAX_FILE_BYTES, files_named
from scatlab.errors import unknown
from scatlab.files import read_text

_IMPORT_FUNCTIONS = ("import_module", "__import__")


class LoadedFile:
    """A file that has been run. Messages name it as `shown_path`, since a worker runs a copy."""

    def __init__(self, path: Path, shown_path: Path) -> None:
        self.path = path
        self.text = read_text(path, MAX_FILE_BYTES)
        self._shown_path = shown_path
        self._own = OwnModules(path.parent)
        self._module = ModuleType(f"scatlab_user_agent_{hashlib.sha256(self.text.encode()).hexdigest()[:12]}")
        self._module.__file__ = str(path)
        sys.modules[self._module.__name__] = self._module  # dataclasses look their module up
        with blamed(f"loading {shown_path}"), self.running():
            exec(compile(self.text, shown_path, "exec", dont_inherit=True), vars(self._module))

    @contextmanager
    def running(self) -> Iterator[None]:
        """Surrounds any call of the file's code. A debugging print would spoil the command's standard output."""
        with self._own.in_use(), redirect_stdout(sys.stderr):
            yield

    def get(self, name: str) -> Any:
        names = vars(self._module)
        if name not in names:
            own = [key for key, thing in names.items() if getattr(thing, "__module__", None) == self._module.__name__]
            raise unknown(f"name in {self._shown_path}", name, own)
        return names[name]

    @property
    def module_texts(self) -> dict[str, str]:
        """The source of the agent's other modules, by name."""
        return self._own.texts

    def find_files(self) -> list[Path]:
        """This file, the modules that it imports now or may import later, and the files that their code names."""
        scanned: set[str] = set()
        with self._own.in_use():
            files = [self.path, *self._scan(self.text, self.path, "")]
            while waiting := sorted(self._own.specs.keys() - scanned):
                for name in waiting:
                    scanned.add(name)
                    spec = self._own.specs[name]
                    if spec.origin:
                        files.append(Path(spec.origin))
                        files += self._scan(self._own.texts.get(name, ""), Path(spec.origin), spec.parent or "")
        return files

    def _scan(self, text: str, path: Path, package: str) -> list[Path]:
        """Reads the modules that a source imports. Returns the other files that it names."""
        try:
            nodes = list(ast.walk(ast.parse(text)))
        except SyntaxError:
            return []  # it is reported if the module is ever imported
        for node in nodes:
            for name in self._imported_by(node):
                with suppress(ImportError):
                    self._own.read_ahead(resolve_name(name, package))
        paths = [text for node in nodes if (text := _path_in(node))]
        return files_named(paths, path.parent)

    def _imported_by(self, node: ast.AST) -> list[str]:
        match node:
            case ast.Import(names=aliases):
                return [alias.name for alias in aliases]
            case ast.ImportFrom(module=module, names=aliases, level=level):
                start = "." * level + (f"{module}." if module else "")
                return [start + alias.name for alias in aliases]
            case ast.Call(func=ast.Name(id=called) | ast.Attribute(attr=called), args=[name, *_]):
                if called not in _IMPORT_FUNCTIONS:
                    return []
                if isinstance(name, ast.Constant):
                    return [str(name.value)]
                # The name is worked out as the agent plays, so it could be any module here.
                return [module.name for module in pkgutil.iter_modules([str(self.path.parent)])]
        return []


def _path_in(node: ast.AST) -> str:
    """The text of `"weights.npy"`, or the fixed end of `folder / "data" / "weights.npy"` or of a call of `join`."""
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.BinOp(left=left, op=ast.Div(), right=ast.Constant(value=str(text))):
            return str(Path(_path_in(left), text))
        case ast.Call(func=ast.Attribute(attr="join" | "joinpath"), args=parts):
            return str(Path(*[_path_in(part) for part in parts]))
    return ""
