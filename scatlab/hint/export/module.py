"""Writes a model as an ES module: the source in `js/`, and one more module with everything that Python knows."""

import json
from collections.abc import Iterator
from pathlib import Path

from scatlab.errors import ScatlabError
from scatlab.files import PathLike, write_file
from scatlab.folders import make_folder, read_folder, writing_in
from scatlab.game.rules import HOUSE_RULES
from scatlab.hint.advice import reasons
from scatlab.hint.advice.phrases import PHRASES
from scatlab.hint.export.model_data import model_data
from scatlab.hint.net.model import CAVEAT, Model
from scatlab.version import __version__

SOURCE = Path(__file__).with_name("js")
MODULE = "hint.mjs"
MODEL_MODULE = "hint/model.mjs"
TYPES = "hint.d.mts"
_RULE_TYPES_MARK = b"  // The export lists the house rules here."


def _rule_types() -> Iterator[str]:
    """The lines of the TypeScript interface `Rules`."""
    for key, rule in HOUSE_RULES.items():
        choices = " | ".join(json.dumps(rule.write(choice)) for choice in rule.choices)
        allowed = {"whole": "number", "switch": "boolean", "choice": choices}[rule.kind]
        yield f"  /** {rule.meaning}. */\n"
        yield f"  {key}?: {allowed};\n"


def _model_module(model: Model) -> str:
    exports = {
        "HOUSE_RULES": {key: rule.as_dict() for key, rule in HOUSE_RULES.items()},
        "PHRASES": PHRASES | {"note": CAVEAT},
        "REASONS": {name: getattr(reasons, name) for name in ("CLOSE", "GOOD_SCORE", "SAFE", "TARGETS")},
        **model_data(model),
    }
    lines = (f"export const {name} = {json.dumps(value)};\n" for name, value in exports.items())
    return "\n".join([f"// The Hint's model, its shapes and its words. Written by scatlab {__version__}.\n", *lines])


def export_module(model: Model, folder: PathLike, *, overwrite: bool = False) -> Path:
    """Returns the path of the module. Nothing is written if a file is in the way, unless `overwrite`."""
    home = read_folder(folder) or Path()
    sources = [path for pattern in ("*.mjs", "*.mts") for path in sorted(SOURCE.rglob(pattern))]
    files = {home / path.relative_to(SOURCE): path.read_bytes() for path in sources}
    files[home / MODEL_MODULE] = _model_module(model).encode()
    files[home / TYPES] = files[home / TYPES].replace(_RULE_TYPES_MARK, "".join(_rule_types()).rstrip().encode())
    with writing_in(home):
        changed = [path for path, content in files.items() if not path.is_file() or path.read_bytes() != content]
        for path in changed:
            if path.is_dir() or (path.exists() and not overwrite):
                remedy = "" if path.is_dir() else ", or ask to overwrite it (--overwrite)"
                raise ScatlabError(f"{path} already exists, with other content. Choose another folder{remedy}.")
    make_folder(home)
    make_folder((home / MODEL_MODULE).parent)
    for path in changed:
        write_file(path, files[path])
    return home / MODULE
