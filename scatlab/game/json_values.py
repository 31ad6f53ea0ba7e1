"""The JSON values in a log: one to a line, or spread over lines, or in an array. A broken one costs no other."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from scatlab.errors import ScatlabError

_DECODER = json.JSONDecoder()
# Anything but what may stand between values: an array's punctuation, and the byte order marks of joined files.
_VALUE_START = re.compile(r"[^\s\[\],\ufeff]")
_INDENT = re.compile(r"[ \t]*")
_TEXT = r'"(?:[^"\\\n]|\\.)*+"'
_PLAIN_FIELDS = rf"(?:\s*{_TEXT}\s*:\s*(?:{_TEXT}|[\w.+-]+)\s*,)*+"
# A record holds a list or an object, and a turn holds neither. Straight after a key, only our own keys tell a record
# from that key's value.
_RECORD = rf'(?<!":)(?<!": )\{{{_PLAIN_FIELDS}\s*{_TEXT}\s*:[ \t]*[\[{{]'
_RECORD_AFTER_KEY = rf'\{{{_PLAIN_FIELDS}\s*"(?i:agents|rules|lives|hands|turns)"\s*:[ \t]*[\[{{]'
_FIRST_WINDOW = 1 << 13  # characters
_LONGEST_WORD = len("-Infinity")


class _CutShort(ScatlabError):
    pass


def _decode(text: str, start: int, line: int) -> tuple[object, int]:
    """The value that starts here, on this line, and where it ends.

    It is parsed from a window that widens as needed, since the json module counts every line before an error.
    """
    size = _FIRST_WINDOW
    while True:
        window = text[start : start + size]
        try:
            value, length = _DECODER.raw_decode(window)
            return value, start + length
        except json.JSONDecodeError as error:
            open_text = error.msg.startswith("Unterminated")
            if len(window) == size and (open_text or error.pos > size - _LONGEST_WORD):
                size *= 4
                continue
            if open_text or error.pos == len(window):
                raise _CutShort("the file ends in the middle of this record") from None
            column = start + error.pos - text.rfind("\n", 0, start + error.pos)
            place = f"line {line + error.lineno - 1}, column {column}"
            raise ScatlabError(f"not valid JSON: {error.msg.removesuffix(' at')} at {place}") from None
        except (RecursionError, ValueError):
            raise ScatlabError("not a record: its JSON is nested too deeply or holds a huge number") from None


def _after_broken(text: str, start: int) -> int:
    """Where the next record starts, or the next line that opens an object and is indented no further than this one."""
    indent = _INDENT.match(text, text.rfind("\n", 0, start) + 1)
    assert indent
    next_start = re.compile(rf"\n[ \t]{{0,{len(indent[0])}}}(?=\{{)|(?={_RECORD}|{_RECORD_AFTER_KEY})")
    found = next_start.search(text, start + 1)
    return found.end() if found else len(text)


def _value_at(text: str, start: int, line: int, read_line: Callable[[str], object]) -> tuple[object, int]:
    """The value that starts here, or its fault, and where to look for the next."""
    end = text.find("\n", start, start + _FIRST_WINDOW)
    try:
        return read_line(text[start : max(start, end)]), end
    except (ValueError, RecursionError):
        pass
    try:
        value, end = _decode(text, start, line)
    except ScatlabError as error:
        value = error
    return value, end if isinstance(value, dict) else _after_broken(text, start)


def json_values(pieces: Iterable[str], read_line: Callable[[str], object]) -> Iterator[tuple[int, object]]:
    """Each value, with the line on which it starts. A broken one comes as a ScatlabError, and reading goes on.

    `pieces` are whole lines of the text. `read_line` is a quicker reader, which is offered the rest of each line
    first. It declines by raising ValueError.
    """
    text = ""  # from the start of the first line that is not yet done with
    start = 0
    line = 1  # of `start`
    enough = 0
    for piece in chain(pieces, [None]):
        text += piece or ""
        has_more = piece is not None
        if has_more and len(text) < enough:
            continue
        end = start
        while found := _VALUE_START.search(text, end):
            line += text.count("\n", start, found.start())
            start = found.start()
            value, end = _value_at(text, start, line, read_line)
            if has_more and (end == len(text) or isinstance(value, _CutShort)):
                # It may go on in later pieces. Waiting for twice the text saves parsing a long one over and over.
                line_start = text.rfind("\n", 0, start) + 1
                text = text[line_start:]
                start -= line_start
                break
            yield line, value
        else:
            line += text.count("\n", start)
            text = ""
            start = 0
        enough = 2 * len(text)
