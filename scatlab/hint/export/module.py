"""Writes the Hint as JavaScript: the source in `js/`, with one more module of everything that Python knows."""

import json
from collections.abc import Iterator
from pathlib import Path

from scatlab.files import PathLike, write_file
from scatlab.folders import check_replaceable, claimed_folder, make_folder, read_folder, writing_in
from scatlab.game.rules import HOUSE_RULES
from scatlab.hint.advice import reasons, wording
from scatlab.hint.advice.phrases import ENGLISH
from scatlab.hint.export.bundle import bundle
from scatlab.hint.export.model_data import model_data
from scatlab.hint.net.model import Model
from scatlab.version import __version__

SOURCE = Path(__file__).with_name("js")
MODULE = "hint.mjs"
SCRIPT = "hint.js"
TYPES = "hint.d.mts"
MODEL_MODULE = "hint/model.mjs"
PHRASES = "phrases.en.json"
EXAMPLE = "example.html"
_RULE_TYPES_MARK = "  // The export lists the house rules here.\n"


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
        "PHRASES": ENGLISH,
        "WORDING": {name: getattr(wording, name) for name in ("MOVE_FACTS", "CHOICE_FACTS")},
        "REASONS": {name: getattr(reasons, name) for name in ("CLOSE", "GOOD_CARD", "GOOD_SCORE", "SAFE")},
        **model_data(model),
    }
    heading = f"// The Hint's model, its shapes and its words. Written by scatlab {__version__}.\n"
    lines = [f"export const {name} = {json.dumps(value)};\n" for name, value in exports.items()]
    return "\n".join([heading, *lines])


def _files(model: Model) -> dict[str, str]:
    """The text of every file of an export, by its path within the folder."""
    sources = [SOURCE / TYPES, SOURCE / EXAMPLE, *sorted(SOURCE.rglob("*.mjs"))]
    files = {path.relative_to(SOURCE).as_posix(): path.read_text(encoding="utf-8") for path in sources}
    files[TYPES] = files[TYPES].replace(_RULE_TYPES_MARK, "".join(_rule_types()))
    files[MODEL_MODULE] = _model_module(model)
    files[SCRIPT] = bundle(files, MODULE, "scatlab")
    files[PHRASES] = json.dumps(ENGLISH, indent=2) + "\n"
    return files


def export_module(model: Model, folder: PathLike, *, overwrite: bool = False) -> Path:
    """Returns the path of the module. Nothing is written if a different file is in the way, unless `overwrite`."""
    home = read_folder(folder) or Path()
    files = {home / name: text.encode() for name, text in _files(model).items()}
    with claimed_folder(home), writing_in(home):
        changed = [path for path, content in files.items() if not path.is_file() or path.read_bytes() != content]
        for path in changed:
            check_replaceable(path, overwrite, "folder")
        make_folder((home / MODEL_MODULE).parent)
        for path in changed:
            write_file(path, files[path])
    return home / MODULE
