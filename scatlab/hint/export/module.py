"""Writes the Hint as JavaScript: the source in `js/`, filled in with what Python knows."""

import json
from collections.abc import Iterator
from pathlib import Path

from scatlab.files import PathLike, write_file
from scatlab.folders import check_replaceable, claimed_folder, make_folder, read_folder, writing_in
from scatlab.game.rules import HOUSE_RULES
from scatlab.hint.advice import phrases, reasons
from scatlab.hint.advice.phrases import ENGLISH
from scatlab.hint.export.bundle import bundle
from scatlab.hint.export.card_data import card_data
from scatlab.hint.export.model_data import model_data
from scatlab.hint.net.model import Model
from scatlab.stats import share
from scatlab.version import __version__

SOURCE = Path(__file__).with_name("js")
MODULE = "hint.mjs"
SCRIPT = "hint.js"
CARD = "card.js"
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
        "WORDING": {"RETIRED_PHRASE": phrases.RETIRED_PHRASE, "OUTDATED": phrases.OUTDATED},
        "REASONS": {name: value for name, value in vars(reasons).items() if name.isupper() and isinstance(value, int)},
        **model_data(model),
    }
    heading = f"// The Hint's model, its shapes and its words. Written by scatlab {__version__}.\n"
    lines = [f"export const {name} = {json.dumps(value)};\n" for name, value in exports.items()]
    return "\n".join([heading, *lines])


def _source(name: str) -> str:
    return (SOURCE / name).read_text(encoding="utf-8")


def _network_files(model: Model) -> dict[str, str]:
    """The text of each file, by its path within the folder."""
    modules = [path.relative_to(SOURCE).as_posix() for path in sorted(SOURCE.rglob("*.mjs"))]
    files = {name: _source(name) for name in modules}
    files[MODEL_MODULE] = _model_module(model)
    files[SCRIPT] = bundle(files, MODULE, "scatlab")
    files[TYPES] = _source(TYPES).replace(_RULE_TYPES_MARK, "".join(_rule_types()))
    return files


def _card_script(model: Model) -> str:
    script = _source(CARD)
    for name, entries in card_data(model).items():
        lines = "".join(f"  {key}: {json.dumps(value)},\n" for key, value in entries.items())
        script = script.replace(f"const {name} = EXPORTED;", f"const {name} = {{\n{lines}}};")
    return script


def _strength(model: Model, agent: str) -> str:
    if agent not in model.wins:
        return "This model’s file is too old to say how often it wins."
    wins = share(*model.wins[agent]).in_words(".1%", "of games")
    return f"Against three players who follow the usual tips, it wins {wins}."


def _example(model: Model, scripts: dict[str, str], with_network: bool) -> str:
    page = _source(EXAMPLE)
    if not with_network:
        page = page.replace(f'    <script src="{SCRIPT}"></script>\n', "")
    for agent, name in (("hint", SCRIPT), ("card", CARD)):
        page = page.replace(f"<!-- {name} -->", f"It is {len(scripts[name]) / 1000:,.0f} kB. {_strength(model, agent)}")
    return page


def _holds(path: Path, text: str) -> bool:
    return path.is_file() and path.read_bytes() == text.encode()


def export_module(model: Model, folder: PathLike, *, card: bool = False, overwrite: bool = False) -> Path:
    """Returns the path of the module, or with `card` that of the card's script, which is then the only one written.

    Nothing is written if a different file is in the way, unless `overwrite`.
    """
    home = read_folder(folder) or Path()
    network = _network_files(model)
    files = {CARD: _card_script(model), PHRASES: json.dumps(ENGLISH, indent=2) + "\n"}
    scripts = network | files
    if not card:
        files |= network
    with claimed_folder(home), writing_in(home):
        files[EXAMPLE] = _example(model, scripts, not card or _holds(home / SCRIPT, network[SCRIPT]))
        changed = [name for name, text in files.items() if not _holds(home / name, text)]
        for name in changed:
            # The page that came with the card alone may gain the network.
            if name != EXAMPLE or not _holds(home / name, _example(model, scripts, with_network=False)):
                check_replaceable(home / name, overwrite, "folder")
        for name in changed:
            make_folder((home / name).parent)
            write_file(home / name, files[name].encode())
    return home / (CARD if card else MODULE)
