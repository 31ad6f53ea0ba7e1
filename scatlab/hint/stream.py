"""`scatlab hint --stream`: a position a line in, an answer a line out."""

import json
from collections.abc import Mapping
from typing import IO, Any

from scatlab.errors import ScatlabError
from scatlab.files import line_batches
from scatlab.hint.advisor import Hint

MAX_LINE = 1_000_000  # characters; the longest hand that any rules allow needs under a tenth of it
_encode = json.JSONEncoder(check_circular=False).encode


def _answer(line: str, hint: Hint, rules: Mapping[str, Any]) -> dict[str, Any]:
    if len(line) > MAX_LINE:
        return {"error": f"the line is over the limit of {MAX_LINE:,} characters"}
    try:
        position = json.loads(line)
    except json.JSONDecodeError as error:
        return {"error": f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"}
    except (RecursionError, ValueError):
        return {"error": "not a position: its JSON is nested too deeply or holds a huge number"}
    if rules and isinstance(position, dict) and not any(key.strip().lower() == "rules" for key in position):
        position["rules"] = rules
    try:
        return hint.advise(position)
    except ScatlabError as error:
        return {"error": str(error)}


def answer_stream(source: IO[bytes], sink: IO[bytes], hint: Hint, rules: Mapping[str, Any]) -> None:
    """Answers every line that is not blank, and flushes before each wait. `rules` are for positions that give none."""
    for lines in line_batches(source, MAX_LINE):
        # Files joined together leave byte order marks at the start of lines.
        asked = [line for line in (line.removeprefix("\ufeff") for line in lines) if line.strip()]
        sink.write("".join([_encode(_answer(line, hint, rules)) + "\n" for line in asked]).encode())
        sink.flush()
