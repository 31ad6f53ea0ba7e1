"""Reads an experiment's TOML file."""

import re
import tomllib
from typing import Any

from scatlab.errors import ScatlabError, shown
from scatlab.files import PathLike, read_text

MAX_FILE_BYTES = 1_000_000
# Release 0.1.0 read `True` for `true`, and no-break spaces pasted from a web page, so such files must keep opening.
# No TOML library reads them (tomllib, tomlkit, toml and rtoml all refuse). The first group skips texts and comments.
_TEXT_OR_SLIP = re.compile(r"""("(?:\\.|[^"\\\n])*+"|'[^'\n]*+'|#.*)|\b(?:true|false)\b|\xa0""", re.IGNORECASE)


def _mended(match: re.Match[str]) -> str:
    return match[1] or match[0].lower().replace("\xa0", " ")


def _decimal(text: str) -> float | str:
    """`20.000` stays as it was written, for the reader of its key to refuse if it may mean twenty thousand."""
    return text if text.endswith(".000") else float(text)


def _invalid(path: PathLike, text: str, error: Exception) -> ScatlabError:
    message = f"{path} is not valid TOML: {error}"
    if place := re.search(r"at line (\d+)", str(error)):
        line = text.split("\n")[int(place[1]) - 1].strip()
        message += f": {shown(line)}"
        if re.search(r"\d,\d", line):
            message += ". Write a large number like 20_000, and a list like [21, 23]"
        elif "=" in line:
            message += '. Texts and ranges need straight quotes, like "17..31"'
    return ScatlabError(message)


def read_experiment_file(path: PathLike) -> dict[str, Any]:
    text = read_text(path, MAX_FILE_BYTES)
    try:
        try:
            return tomllib.loads(text, parse_float=_decimal)
        except tomllib.TOMLDecodeError:
            return tomllib.loads(_TEXT_OR_SLIP.sub(_mended, text), parse_float=_decimal)
    except (ValueError, RecursionError) as error:
        raise _invalid(path, text, error) from None
