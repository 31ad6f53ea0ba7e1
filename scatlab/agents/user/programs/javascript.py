"""`bot.mjs:NAME` or `bot.ts:NAME`: an exported function, which `host.mjs` calls under Node."""

import re
import shutil
import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from scatlab.agents.base import fingerprint
from scatlab.agents.user.batch import Batch
from scatlab.agents.user.forms import typed_value
from scatlab.agents.user.programs.agent import TIMEOUT, ProgramAgent, compact, position_fields
from scatlab.agents.user.programs.process import ProgramFailed
from scatlab.agents.user.programs.program import Command
from scatlab.agents.user.sources import Sources, read_code
from scatlab.errors import ScatlabError, note, shown

_HOST = Path(__file__).with_name("host.mjs")
_SCRIPT_SUFFIX = re.compile(r"\.[mc]?[jt]s", re.IGNORECASE)
_COMMENT_OR_TEXT = re.compile(r"""//.*|/\*(?s:.*?)\*/|(["'])(?:\\.|.)*?\1""")
_KEY_IN_BRACKETS = re.compile(r"""\[["'`](\w+)["'`]\]""")
# The first also handles enums. The second is all that some versions of Node have.
_TYPESCRIPT_OPTIONS = ("--experimental-transform-types", "--experimental-strip-types")


@cache
def _typescript_option(node: str, name: str) -> str:
    for option in _TYPESCRIPT_OPTIONS:
        if subprocess.run([node, option, "--version"], capture_output=True).returncode == 0:
            return option
    version = subprocess.run([node, "--version"], capture_output=True, text=True).stdout.strip()
    raise ProgramFailed(
        f"is TypeScript, which needs Node.js 22.6 or later, and this is {version}. Install a newer Node.js, or compile "
        f"the bot first and seat bot.mjs: npx esbuild {name} --bundle --platform=node --format=esm --outfile=bot.mjs"
    )


def _as_names(key: str, code: str) -> set[str]:
    """Every bot holds the move "knock", so a word in a string or a comment says nothing of a parameter."""
    bare_code = _COMMENT_OR_TEXT.sub(" ", _KEY_IN_BRACKETS.sub(r".\1 ", code))
    return set(re.findall(rf"\b{re.escape(key)}\b", bare_code, re.IGNORECASE))


def _spellings(key: str, code: str) -> list[str]:
    """The ways in which the code writes a parameter's name, the likeliest first."""
    everywhere = set(re.findall(rf"\b{re.escape(key)}\b", code, re.IGNORECASE))
    if not everywhere:
        raise ScatlabError(f"unknown parameter {shown(key)}: that word is nowhere in the agent's code")
    as_names = _as_names(key, code)
    if not as_names:
        note(f"A JavaScript agent may ignore its parameter {shown(key)}: that word is only in comments and strings.")
    # Lower case sorts last, so `knock` wins over a constant `KNOCK`.
    return sorted(everywhere, key=lambda spelling: (spelling in as_names, spelling), reverse=True)


class JavaScriptAgent(ProgramAgent):
    def __init__(self, label: str, path: Path, name: str, given: Mapping[str, object]) -> None:
        if "random" in given:
            raise ScatlabError("no parameter may be called random, since options.random is the seeded source of chance")
        code = read_code(path).decode(errors="replace")
        parameters = {key: typed_value(key, text) for key, text in given.items() if key != TIMEOUT}
        sources = Sources(path.parent)
        sources.note(path)
        if path.suffix.lower() in (".js", ".ts"):
            # The nearest package.json says which kind of module such a file is. Node reads it where no hook can see.
            packages = [package for folder in path.parents if (package := folder / "package.json").is_file()]
            sources.note_named(packages[:1])
        super().__init__(label, sources, given, path)
        self._program.sources.note_named(parameters.values())
        self._path = path
        self._name = name
        self._identity = fingerprint("js", compact([name, sorted(parameters.items()), code.splitlines()]).encode())
        self._options: dict[str, Any] = {}
        self._aliases: dict[str, Any] = {}
        if not all(_as_names(key, code) for key in parameters):
            code = self._code_with_imports()
        self._spell(parameters, code)

    def _code_with_imports(self) -> str:
        """Only loading the bot shows what it imports."""
        self._ask(self._greeting(None), [])
        contents = self._program.sources.contents
        return b"\n".join(contents[file] for file in contents if _SCRIPT_SUFFIX.fullmatch(file.suffix)).decode(
            errors="replace"
        )

    def _spell(self, parameters: Mapping[str, Any], code: str) -> None:
        """Parameters are typed in any letter case. Each goes to the function as its code spells it, such as `minGain`.

        The code may hold both an option `T` and a variable `t`, so each value is also given under its other spellings.
        """
        for key, value in parameters.items():
            likeliest, *others = _spellings(key, code)
            self._options[likeliest] = value
            self._aliases |= dict.fromkeys(others, value)

    def _command(self) -> Command:
        node = shutil.which("node")
        if node is None:
            raise ProgramFailed("needs Node.js, but there is no command node on the PATH")
        options = []
        if self._path.suffix.lower().endswith("ts"):
            options = [_typescript_option(node, self._path.name), "--disable-warning=ExperimentalWarning"]
        return [node, *options, str(_HOST), str(self._program.sources.locate(self._path))], None

    def _greeting(self, batch: Batch | None) -> list[str]:
        rules = None if batch is None else batch.rules.as_dict()
        return [compact({"name": self._name, "options": self._options, "aliases": self._aliases, "rules": rules})]

    def _questions(self, batch: Batch) -> list[str]:
        chances = (batch.random * 2**53).astype("i8").tolist()  # whole numbers are quicker to write and to read
        return [f"[{chance},{{{fields}}}]" for chance, fields in zip(chances, position_fields(batch), strict=True)]
