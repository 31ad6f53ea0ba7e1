"""Runs an agent's Python file."""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from scatlab.agents.user.blame import blamed
from scatlab.agents.user.imports import python_files
from scatlab.agents.user.modules import OwnModules
from scatlab.agents.user.sources import MAX_FILE_BYTES
from scatlab.errors import unknown
from scatlab.files import read_text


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
        return python_files(self.path, self.text, self._own)
