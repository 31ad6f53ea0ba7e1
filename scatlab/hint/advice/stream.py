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


def _read(line: str, rules: Mapping[str, Any]) -> Position | str:
    """The position, or what is wrong with it."""
    if len(line) > MAX_LINE:
        return f"the line is over the limit of {MAX_LINE:,} characters"
    try:
        data = json.loads(line)
        if rules and isinstance(data, dict) and not any(values.key(key) == "rules" for key in data):
            data["rules"] = rules
        return read_position(data)
    except ScatlabError as error:
        return str(error)
    except json.JSONDecodeError as error:
        return f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
    except (RecursionError, ValueError):
        return "not a position: its JSON is nested too deeply or holds a huge number"


def answer_stream(source: IO[bytes], sink: IO[bytes], hint: Advisor, rules: Mapping[str, Any]) -> None:
    """Answers every line that is not blank, and flushes before each wait. `rules` are for positions that give none."""
    for lines in line_batches(source, MAX_LINE):
        # Files joined together leave byte order marks at the start of lines.
        asked = [_read(line, rules) for line in (line.removeprefix("\ufeff") for line in lines) if line.strip()]
        answers = [{"error": each} if isinstance(each, str) else hint.advise(each) for each in asked]
        sink.write("".join([_encode(answer) + "\n" for answer in answers]).encode())
        sink.flush()
