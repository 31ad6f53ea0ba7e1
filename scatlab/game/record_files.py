"""Files of hand records: one to a line, or spread over lines, or in a JSON array."""

import json
import re
from collections.abc import Iterator
from typing import Any

from scatlab.errors import ScatlabError, at
from scatlab.files import MAX_LINE, PathLike, read_lines, source_name
from scatlab.game.records import record_fields, referee_record
from scatlab.game.referee import Hand

# What may stand between records: an array's punctuation, and the byte order marks of files joined together.
_BETWEEN = re.compile(r"[\s\[\],\ufeff]*")
_DECODER = json.JSONDecoder()


def _lines_for(lines: Iterator[str], size: int) -> str:
    """The next lines, until they hold `size` characters or the file ends."""
    taken = []
    while size > 0 and (line := next(lines, None)) is not None:
        taken.append(line + "\n")
        size -= len(line) + 1
    return "".join(taken)


def _json_values(path: PathLike) -> Iterator[tuple[int, object]]:
    """Each value, with the line on which it starts."""
    lines = read_lines(path)
    text = ""
    start = 0
    line = 1
    while True:
        between = _BETWEEN.match(text, start)
        assert between
        line = line + between[0].count("\n")
        start = between.end()
        if start == len(text):
            text = _lines_for(lines, 1)
            start = 0
            if not text:
                return
            continue
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            if error.pos < len(text):
                fault_line = line + text.count("\n", start, error.pos)
                fault = f"not valid JSON: {error.msg.removesuffix(' at')} at line {fault_line}, column {error.colno}"
            elif len(text) - start > MAX_LINE:
                fault = f"over the limit of {MAX_LINE:,} characters a record"
            # Doubling the text keeps a record of many lines from being parsed once for each.
            elif more := _lines_for(lines, len(text) - start):
                line_start = text.rfind("\n", 0, start) + 1
                text = text[line_start:] + more
                start = start - line_start
                continue
            else:
                fault = "the file ends in the middle of this record"
        except (RecursionError, ValueError):
            fault = "not a record: its JSON is nested too deeply or holds a huge number"
        else:
            yield line, value
            line = line + text.count("\n", start, end)
            start = end
            continue
        raise ScatlabError(f"{source_name(path)}, line {line}: {fault}")


def read_records(path: PathLike) -> Iterator[tuple[int, dict[str, Any], Hand]]:
    """For each record as it is read: its line, its fields by lower-case key, and the hand refereed to its end.

    The text `-` means standard input.
    """
    empty = True
    for line, value in _json_values(path):
        with at(f"{source_name(path)}, line {line}"):
            found = record_fields(value)
            hand = referee_record(found)
        empty = False
        yield line, found, hand
    if empty:
        raise ScatlabError(f"{source_name(path)} holds no records")
