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
from scatlab.errors import ScatlabError, shown
from scatlab.files import read_text

SUFFIXES = (".mjs", ".js", ".cjs")
_HOST = Path(__file__).with_name("host.mjs")
_QUOTED_PATH = re.compile(r"""(?=["'`]([^"'`\n]{1,200})["'`])""")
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


def _options(given: Mapping[str, object], files: Iterable[Path]) -> dict[str, Any]:
    """Parameters are typed in any letter case. Each goes to the function as its code spells it, such as `minGain`."""
    if "random" in given:
        raise ScatlabError("no parameter may be called random, since options.random is the seeded source of chance")
    code = " ".join(read_text(file, MAX_FILE_BYTES) for file in _scripts(files)) if given else ""
    options = {}
    for key, value in typed_values(given).items():
        spellings = set(re.findall(rf"\b{re.escape(key)}\b", code, re.IGNORECASE))
        if not spellings:
            raise ScatlabError(f"unknown parameter {shown(key)}: that word is nowhere in the agent's code")
        # Lower case sorts last, so `knock` wins over a constant `KNOCK`.
        options[max(spellings)] = value
    return options


class JavaScriptAgent(ProgramAgent):
    def __init__(self, label: str, path: Path, name: str, given: Mapping[str, object]) -> None:
        sources = Sources(javascript_files(path))
        super().__init__(label, sources, given, (path, sources.digest))
        self._path = path
        self._name = name
        self._options = _options({key: value for key, value in given.items() if key != TIMEOUT}, sources.paths)
        self._identity = fingerprint("js", compact([name, sorted(self._options.items()), sources.digest]).encode())

    def _start(self) -> Process:
        node = shutil.which("node")
        if node is None:
            raise ProgramFailed("needs Node.js, but there is no command node on the PATH")
        return Process([node, str(_HOST), str(self._sources.locate(self._path))], None)

    def _greeting(self, batch: Batch | None) -> list[str]:
        rules = None if batch is None else batch.rules.as_dict()
        return [compact({"name": self._name, "options": self._options, "rules": rules})]

    def _questions(self, batch: Batch) -> list[str]:
        chances = (batch.random * 2**53).astype("i8").tolist()  # whole numbers are quicker to write and to read
        return [f"[{chance},{{{fields}}}]" for chance, fields in zip(chances, position_fields(batch), strict=True)]
