"""`exec:COMMAND`: any program that reads a position a line and writes a move a line."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from scatlab import values
from scatlab.agents.base import fingerprint
from scatlab.agents.user.batch import Batch
from scatlab.agents.user.programs.agent import TIMEOUT, ProgramAgent, compact, position_fields
from scatlab.agents.user.programs.process import ProgramFailed
from scatlab.agents.user.programs.program import Command
from scatlab.agents.user.sources import Sources, absolute
from scatlab.errors import ScatlabError, shown

_PLACE = re.compile(r"\{[\w-]+\}")


def split_command(command: str, on_windows: bool = os.name == "nt") -> list[str]:
    """As a shell would, except that on Windows a backslash is part of a path, and escapes nothing."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split = True
    words.commenters = ""
    words.escape = "" if on_windows else words.escape
    return list(words)


def _words(command: str, given: Mapping[str, object]) -> list[str]:
    """Each parameter's value takes the place of `{key}`, after the command has been split."""
    try:
        words = split_command(command)
    except ValueError as error:
        raise ScatlabError(f"cannot split the command into words: {str(error).lower()}") from None
    if not words:
        raise ScatlabError('give a command after exec:, as in "exec:python bot.py"')
    for key, value in given.items():
        places = [place for place in _PLACE.findall(command) if values.key(place[1:-1]) == key]
        if key != TIMEOUT and not places:
            raise ScatlabError(f"unknown parameter {shown(key)}: the command has no {{{key}}} for its value to go in")
        for place in places:
            words = [word.replace(place, str(value)) for word in words]
    return words


def _installed_command(name: str) -> str | None:
    """Also looks beside this Python, so that `scatlab` is found in an environment that is not activated."""
    return shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent)


def _named_files(words: list[str], find: Callable[[str], Path]) -> dict[str, Path]:
    """The files that the command names, by their text in it. A command such as `python` is not one of the user's."""
    texts = [word.partition("=")[2] if word.startswith("-") else word for word in words[1:]]
    program = Path(words[0])
    if program.name != words[0] and program not in map(Path, [sys.executable, _installed_command(program.name) or ""]):
        texts.insert(0, words[0])
    if "-m" in words[1:-1]:
        texts.append(words[words.index("-m") + 1].replace(".", "/") + ".py")
    found = {}
    for text in filter(None, texts):
        with suppress(OSError, ValueError):
            if find(text).is_file():
                found[text] = absolute(find(text))
    return found


class CommandAgent(ProgramAgent):
    def __init__(self, label: str, command: str, given: Mapping[str, object], find: Callable[[str], Path]) -> None:
        self._words = _words(command, given)
        self._folder = absolute(find("."))
        self._named = _named_files(self._words, find)
        sources = Sources(self._folder)
        for path in self._named.values():
            sources.note(path)
        self._identity = fingerprint("exec", compact(self._words).encode())
        super().__init__(label, sources, given, (self._folder, self._identity))

    def _command(self) -> Command:
        folder = self._program.sources.locate(self._folder)
        words = [self._located(word, folder) for word in self._words]
        if Path(words[0]).name == words[0]:
            installed = _installed_command(words[0])
            if installed is None:
                advice = f". For the file in this folder, write ./{words[0]}" if (folder / words[0]).is_file() else ""
                raise ProgramFailed(f"cannot start {words[0]}: there is no such command on the PATH{advice}")
            words[0] = installed
        return words, folder if folder.is_dir() else None

    def _located(self, word: str, folder: Path) -> str:
        """A word changes only if it names a file that is no longer there, as on a worker that was sent a copy."""
        text = word.partition("=")[2] if word.startswith("-") else word
        if self._named.get(text) not in self._program.sources.paths:
            return word
        path = self._program.sources.locate(self._named[text])
        return word if absolute(folder / text) == path else word.removesuffix(text) + str(path)

    def _questions(self, batch: Batch) -> list[str]:
        rules = compact(batch.rules.as_dict())
        return [f'{{{fields},"rules":{rules}}}' for fields in position_fields(batch)]
