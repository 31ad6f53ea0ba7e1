"""`scatlab hint --stream`: a position a line in, an answer a line out."""

import json
from collections.abc import Mapping
from typing import IO, Any

from scatlab import values
from scatlab.errors import ScatlabError
from scatlab.files import line_batches
from scatlab.game.position import Position
from scatlab.game.records import read_position
from scatlab.hint.advice.advisor import Advisor

MAX_LINE = 1_000_000  # characters; the longest hand that any rules allow needs under a tenth of it
_encode = json.JSONEncoder(check_circular=False).encode


def _read(line: str, rules: Mapping[str, Any]) -> Position:
    if len(line) > MAX_LINE:
        raise ScatlabError(f"the line is over the limit of {MAX_LINE:,} characters")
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


def answer_stream(source: IO[bytes], sink: IO[bytes], hint: Advisor, rules: Mapping[str, Any]) -> None:
    """Answers every line that is not blank, and flushes before each wait. `rules` are for positions that give none."""
    for batch in line_batches(source, MAX_LINE):
        # Files that were joined together have byte order marks at the start of some lines.
        lines = [line.removeprefix("\ufeff") for line in batch]
        answers = [_encode(_answer(line, hint, rules)) + "\n" for line in lines if line.strip()]
        sink.write("".join(answers).encode())
        sink.flush()
