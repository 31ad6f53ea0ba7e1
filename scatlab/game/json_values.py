"""The JSON values in a file: one to a line, or spread over lines, or in an array. They are read as they are needed."""

import json
import re
from collections.abc import Iterator

from scatlab.errors import ScatlabError
from scatlab.files import MAX_LINE

# What may stand between values: an array's punctuation, and the byte order marks of files joined together.
_BETWEEN = re.compile(r"[\s\[\],\ufeff]*")
_INDENT = re.compile(r"[ \t]*")
_TEXT = r'"(?:[^"\\\n]|\\.)*+"'
# A record is an object that is no key's value, and that holds a list or an object. A turn holds neither.
_BEFORE_RECORD = rf'(?<!":)(?<!": )(?=\{{(?:\s*{_TEXT}\s*:\s*(?:{_TEXT}|[\w.+-]+)\s*,)*+\s*{_TEXT}\s*:[ \t]*[\[{{])'
_DECODER = json.JSONDecoder()


class _Reader:
    """`text` holds whole lines. The part before `start` is done with, and `line` is the line that `start` is on."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self.text = ""
        self.start = 0
        self.line = 1

    def _advance(self, end: int) -> None:
        self.line += self.text.count("\n", self.start, end)
        self.start = end

    def _line_start(self) -> int:
        return self.text.rfind("\n", 0, self.start) + 1

    def _read_more(self) -> bool:
        """Doubles the text that is left, which keeps a value of many lines from being parsed once for each."""
        wanted = max(1, len(self.text) - self.start)
        more = []
        while wanted > 0 and (line := next(self._lines, None)) is not None:
            more.append(line + "\n")
            wanted -= len(line) + 1
        done = self._line_start()
        self.text = self.text[done:] + "".join(more)
        self.start -= done
        return bool(more)

    def find_value(self) -> bool:
        """Moves to the start of the next value, if there is one."""
        while True:
            between = _BETWEEN.match(self.text, self.start)
            assert between
            self._advance(between.end())
            if self.start < len(self.text):
                return True
            if not self._read_more():
                return False

    def read_value(self) -> object:
        """The value, or a ScatlabError that says why there is none. It moves on only past an object."""
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.start)
            except json.JSONDecodeError as error:
                if error.pos < len(self.text):
                    line = self.line + self.text.count("\n", self.start, error.pos)
                    fault = error.msg.removesuffix(" at")
                    return ScatlabError(f"not valid JSON: {fault} at line {line}, column {error.colno}")
                if len(self.text) - self.start > MAX_LINE:
                    return ScatlabError(f"over the limit of {MAX_LINE:,} characters a record")
                if not self._read_more():
                    return ScatlabError("the file ends in the middle of this record")
            except (RecursionError, ValueError):
                return ScatlabError("not a record: its JSON is nested too deeply or holds a huge number")
            else:
                if isinstance(value, dict):
                    self._advance(end)
                return value

    def skip_broken_value(self) -> None:
        """Moves to the next record, or to the next line that opens an object and is indented no further than this."""
        indent = _INDENT.match(self.text, self._line_start())
        assert indent
        next_start = re.compile(rf"\n[ \t]{{0,{len(indent[0])}}}(?=\{{)|{_BEFORE_RECORD}")
        while not (found := next_start.search(self.text, self.start + 1)):
            # A record of many lines may have begun at the last brace.
            end = len(self.text) - 1
            last_brace = self.text.rfind("{", max(self.start + 1, end - MAX_LINE))
            self._advance(max(self.start, (end if last_brace < 0 else last_brace) - 1))
            if not self._read_more():
                self._advance(len(self.text))
                return
        self._advance(found.end())


def json_values(lines: Iterator[str]) -> Iterator[tuple[int, object]]:
    """Each value, with the line on which it starts. A broken one comes as a ScatlabError, and reading goes on."""
    reader = _Reader(lines)
    while reader.find_value():
        line = reader.line
        value = reader.read_value()
        yield line, value
        if not isinstance(value, dict):
            reader.skip_broken_value()
