"""The JSON values in a file: one to a line, or spread over lines, or in an array. They are read as they are needed."""

import json
import re
from collections.abc import Iterator

from scatlab.errors import ScatlabError
from scatlab.files import MAX_LINE

# What may stand between values: an array's punctuation, and the byte order marks of files joined together.
_BETWEEN = re.compile(r"[\s\[\],\ufeff]*")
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
        """The value, or a ScatlabError that says why there is none."""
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
                self._advance(end)
                return value

    def skip_broken_value(self) -> None:
        """Moves past the lines that are indented further than this one, or that only close a bracket."""
        line = self.text[self._line_start() :]
        indent = len(line) - len(line.lstrip(" \t"))
        belongs = re.compile(rf'[ \t]{{{indent + 1}}}|[ \t]*[\]}}"\n]')
        while True:
            self._advance(self.text.index("\n", self.start) + 1)
            if self.start == len(self.text) and not self._read_more():
                return
            if not belongs.match(self.text, self.start):
                return


def json_values(lines: Iterator[str]) -> Iterator[tuple[int, object]]:
    """Each value, with the line on which it starts. A broken one comes as a ScatlabError, and reading goes on."""
    reader = _Reader(lines)
    while reader.find_value():
        line = reader.line
        value = reader.read_value()
        yield line, value
        if isinstance(value, ScatlabError):
            reader.skip_broken_value()
