"""`scatlab hint --stream`: a position a line in, an answer a line out."""

import io
import json
from collections.abc import Mapping
from typing import Any, BinaryIO

from scatlab import values
from scatlab.errors import ScatlabError
from scatlab.game.position import Position
from scatlab.game.records import read_position
from scatlab.hint.advice.advisor import Advisor

MAX_LINE = 1_000_000  # characters; the longest hand that any rules allow needs under a tenth of it
_encode = json.JSONEncoder(check_circular=False).encode


def _read(line: str, rules: Mapping[str, Any]) -> Position:
    if len(line) > MAX_LINE:
        raise ScatlabError(f"the line is over the limit of {MAX_LINE:,} characters")
    if "\0" in line:
        raise ScatlabError("the line is not UTF-8 text")
    try:
        data = json.loads(line)
    except json.JSONDecodeError as error:
        raise ScatlabError(f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}") from None
    except (RecursionError, ValueError):
        raise ScatlabError("not a position: its JSON is nested too deeply or holds a huge number") from None
    if rules and isinstance(data, dict) and not any(values.key(key) == "rules" for key in data):
        data["rules"] = rules
    return read_position(data)


def _answer(line: str, hint: Advisor, rules: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return hint.advise(_read(line, rules))
    except ScatlabError as error:
        return {"error": str(error)}


def answer_stream(source: BinaryIO, sink: BinaryIO, hint: Advisor, rules: Mapping[str, Any]) -> None:
    """Answers every line of UTF-8 that is not blank, at once. `rules` are for positions that give none."""
    lines = io.TextIOWrapper(source, "utf-8", errors="replace")
    while line := lines.readline(MAX_LINE + 1):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = lines.readline(MAX_LINE)
        # Files that were joined together have byte order marks at the start of some lines.
        line = line.removeprefix("\ufeff").removesuffix("\n")
        if line.strip():
            sink.write((_encode(_answer(line, hint, rules)) + "\n").encode())
            sink.flush()
