"""`bot.mjs:NAME`: an exported function, which `host.mjs` calls under Node."""

import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from scatlab.agents.base import fingerprint
from scatlab.agents.user.batch import Batch
from scatlab.agents.user.parameters import typed_values
from scatlab.agents.user.programs.agent import TIMEOUT, ProgramAgent
from scatlab.agents.user.programs.lines import compact, position_fields
from scatlab.agents.user.programs.process import Process, ProgramFailed
from scatlab.agents.user.sources import MAX_FILE_BYTES, Sources, files_named
from scatlab.errors import ScatlabError, note, shown
from scatlab.files import read_text

SUFFIXES = (".mjs", ".js", ".cjs")
_HOST = Path(__file__).with_name("host.mjs")
_QUOTED_PATH = re.compile(r"""(?=["'`]([^"'`\n]{1,200})["'`])""")
_COMMENT_OR_TEXT = re.compile(r"""//.*|/\*(?s:.*?)\*/|(["'])(?:\\.|.)*?\1""")
_KEY_IN_BRACKETS = re.compile(r"""\[["'`](\w+)["'`]\]""")
_LEFT_OUT_BY_REQUIRE = ("", ".js", ".json", "/index.js")


def _scripts(paths: Iterable[Path]) -> list[Path]:
    return [path for path in paths if path.suffix.lower() in SUFFIXES]


def javascript_files(path: Path) -> list[Path]:
    """The file, and every file that its code names by a relative path, such as its imports and theirs."""
    files = [path]
    for file in files:  # which grows as it is read
        if file.suffix.lower() not in SUFFIXES:
            continue
        quoted = dict.fromkeys(_QUOTED_PATH.findall(read_text(file, MAX_FILE_BYTES)))
        names = [text + ending for text in quoted if "." in text for ending in _LEFT_OUT_BY_REQUIRE]
        found = files_named(names, file.parent)
        if file.suffix.lower() == ".js":
            # The nearest package.json says which kind of module a .js file is.
            found += [package for folder in file.parents if (package := folder / "package.json").is_file()][:1]
        files += [other for other in dict.fromkeys(found) if other not in files]
    return files


def _spellings(key: str, code: str) -> list[str]:
    """The ways in which the code writes a parameter's name, the likeliest first."""
    word = re.compile(rf"\b{re.escape(key)}\b", re.IGNORECASE)
    everywhere = set(word.findall(code))
    if not everywhere:
        raise ScatlabError(f"unknown parameter {shown(key)}: that word is nowhere in the agent's code")
    # Every bot holds the move "knock", which says nothing of how it spells a parameter.
    as_names = set(word.findall(_COMMENT_OR_TEXT.sub(" ", _KEY_IN_BRACKETS.sub(r".\1 ", code))))
    if not as_names:
        note(f"A JavaScript agent may ignore its parameter {shown(key)}: that word is only in comments and strings.")
    # Lower case sorts last, so `knock` wins over a constant `KNOCK`.
    return sorted(everywhere, key=lambda spelling: (spelling in as_names, spelling), reverse=True)


def _options(given: Mapping[str, object], files: Iterable[Path]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Parameters are typed in any letter case. Each goes to the function as its code spells it, such as `minGain`.

    The code may hold both an option `T` and a variable `t`, so the values are also given under their other spellings.
    """
    if "random" in given:
        raise ScatlabError("no parameter may be called random, since options.random is the seeded source of chance")
    code = "\n".join(read_text(file, MAX_FILE_BYTES) for file in _scripts(files)) if given else ""
    options = {}
    aliases: dict[str, Any] = {}
    for key, value in typed_values(given).items():
        likeliest, *others = _spellings(key, code)
        options[likeliest] = value
        aliases |= dict.fromkeys(others, value)
    return options, aliases


class JavaScriptAgent(ProgramAgent):
    def __init__(self, label: str, path: Path, name: str, given: Mapping[str, object]) -> None:
        sources = Sources(javascript_files(path))
        super().__init__(label, sources, given, (path, sources.digest))
        self._path = path
        self._name = name
        parameters = {key: value for key, value in given.items() if key != TIMEOUT}
        self._options, self._aliases = _options(parameters, sources.paths)
        self._identity = fingerprint("js", compact([name, sorted(self._options.items()), sources.digest]).encode())

    def _start(self) -> Process:
        node = shutil.which("node")
        if node is None:
            raise ProgramFailed("needs Node.js, but there is no command node on the PATH")
        return Process([node, str(_HOST), str(self._sources.locate(self._path))], None)

    def _greeting(self, batch: Batch | None) -> list[str]:
        rules = None if batch is None else batch.rules.as_dict()
        return [compact({"name": self._name, "options": self._options, "aliases": self._aliases, "rules": rules})]

    def _questions(self, batch: Batch) -> list[str]:
        chances = (batch.random * 2**53).astype("i8").tolist()  # whole numbers are quicker to write and to read
        return [f"[{chance},{{{fields}}}]" for chance, fields in zip(chances, position_fields(batch), strict=True)]
