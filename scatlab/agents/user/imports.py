"""Finds the files that a Python agent is made from by reading its code, since it may import or open them late."""

import ast
import pkgutil
from contextlib import suppress
from importlib.util import resolve_name
from pathlib import Path

from scatlab.agents.user.modules import OwnModules
from scatlab.agents.user.sources import MAX_FILE_BYTES, files_named
from scatlab.files import read_text

_IMPORT_FUNCTIONS = ("import_module", "__import__")


def python_files(path: Path, text: str, own: OwnModules) -> list[Path]:
    """The file, the modules that it has imported or may import later, and the files that their code names."""
    scanned: set[str] = set()
    with own.in_use():
        files = [path, *_scan(text, path, "", own)]
        while waiting := sorted(own.specs.keys() - scanned):
            for name in waiting:
                scanned.add(name)
                spec = own.specs[name]
                if spec.origin:
                    files.append(Path(spec.origin))
                    files += _scan(own.texts.get(name, ""), Path(spec.origin), spec.parent or "", own)
    return files


def script_files(path: Path) -> list[Path]:
    """The same for a script that another process will run. None of its code runs here."""
    return python_files(path, read_text(path, MAX_FILE_BYTES), OwnModules(path.parent))


def _scan(text: str, path: Path, package: str, own: OwnModules) -> list[Path]:
    """Reads the modules that a source imports. Returns the other files that it names."""
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except SyntaxError:
        return []  # it is reported if the module is ever imported
    for node in nodes:
        for name in _imported_by(node, path.parent, package):
            with suppress(ImportError):
                own.read_ahead(resolve_name(name, package))
    return files_named(filter(None, map(_path_in, nodes)), path.parent)


def _imported_by(node: ast.AST, folder: Path, package: str) -> list[str]:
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
            return [module.name for module in pkgutil.iter_modules([str(folder)], "." if package else "")]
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
