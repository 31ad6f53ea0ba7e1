"""Joins the export's ES modules into one classic script, so that `hint.js` needs no source of its own.

It knows only the few forms of import and export that those modules use, and refuses any other.
"""

import posixpath
import re
from collections.abc import Mapping

_IMPORT = re.compile(r'^(import|export) \{([^}]*)\} from "([^"]+)";\n', re.MULTILINE)
_DECLARATION = re.compile(r"^export ((?:const|function|class) (\w+))", re.MULTILINE)
_LEFT_OVER = re.compile(r"^(?:import|export)\b.*", re.MULTILINE)


def _add_module(path: str, sources: Mapping[str, str], blocks: dict[str, str]) -> None:
    """Adds the module to `blocks` as a function that returns its exports, after every module that it imports."""
    if path in blocks:
        return
    source = sources[path]
    exported = [name for _, name in _DECLARATION.findall(source)]

    def lookup(statement: re.Match[str]) -> str:
        keyword, names, relative_path = statement.groups()
        imported = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative_path))
        _add_module(imported, sources, blocks)
        if keyword == "export":
            exported.append(names.strip())
        return f'const {{{names.replace(" as ", ": ")}}} = modules["{imported}"];\n'

    body = _DECLARATION.sub(r"\1", _IMPORT.sub(lookup, source))
    if statement := _LEFT_OVER.search(body):
        raise ValueError(f"{path} has a statement that cannot be bundled: {statement[0]}")
    blocks[path] = f'modules["{path}"] = (() => {{\n{body}\nreturn {{ {", ".join(exported)} }};\n}})();\n'


def bundle(sources: Mapping[str, str], entry: str, name: str) -> str:
    """A script that adds the exports of the module `entry` to the global object `name`. `sources` are by path."""
    blocks: dict[str, str] = {}
    _add_module(entry, sources, blocks)
    script = "\n".join(
        [
            f"// Made from {entry} and the modules that it imports. It defines the global `{name}`.",
            '(() => {\n"use strict";\nconst modules = {};\n',
            *blocks.values(),
            f'globalThis.{name} = Object.assign(globalThis.{name} ?? {{}}, modules["{entry}"]);',
            "})();\n",
        ]
    )
    # A browser reads a classic script in the encoding of its page, which may not be UTF-8. ASCII is safe in any.
    return re.sub(r"[^\0-\x7f]", lambda letter: f"\\u{ord(letter[0]):04x}", script)
