"""Reading text however people saved it, and writing files so that a crash or a full disk never leaves half of one."""

import codecs
import io
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import chain
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes

from scatlab.errors import ScatlabError, note

PathLike = str | os.PathLike[str]
STDIN = "-"
MAX_LINE = 16_000_000  # characters
_BLOCK = 1 << 18
# Among all the encodings that it knows, the library takes many a short Western name for Baltic or Chinese text.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251"]
_NOT_ASCII = bytes(range(128, 256))


def _encoding(start: bytes, name: str) -> str:
    # The start may end in the middle of a character.
    matches = from_bytes(start.rstrip(_NOT_ASCII), steps=1, chunk_size=_BLOCK, threshold=1, cp_isolation=_ENCODINGS)
    if not matches:
        raise ScatlabError(f"{name} is not a text file")
    # Valid UTF-8 is no accident, but the library ranks it below a code page when it holds symbols such as A♠.
    encoding = min(matches, key=lambda match: match.encoding != "utf_8").encoding
    if encoding.startswith("cp"):
        note(f"{name} was read as Windows-{encoding[2:]} text. If a name looks wrong, save the file as UTF-8.")
    return encoding


def _decoded(stream: IO[bytes], name: str) -> Iterator[str]:
    """The text as it arrives, with plain line ends and no byte order mark."""
    read = getattr(stream, "read1", stream.read)
    block = read(_BLOCK)
    decoder = codecs.getincrementaldecoder(_encoding(block, name))("backslashreplace")
    newlines = io.IncrementalNewlineDecoder(decoder, translate=True)
    yield newlines.decode(block).removeprefix("\ufeff")
    while block := read(_BLOCK):
        yield newlines.decode(block)
    yield newlines.decode(b"", final=True)


def line_batches(stream: IO[bytes], limit: int = MAX_LINE, name: str = "the input") -> Iterator[list[str]]:
    """The whole lines that have arrived, without their ends, each time before waiting for more.

    A line longer than `limit` comes as soon as that is known, cut to `limit + 1` characters; its rest is dropped.
    """
    started = ""
    dropping = False
    for text in _decoded(stream, name):
        if dropping:
            _, ended, text = text.partition("\n")
            dropping = not ended
        *lines, rest = text.split("\n")
        if lines:
            lines[0] = started + lines[0]
            started = ""
        started += rest
        if len(started) > limit:
            lines = [*lines, started]
            started = ""
            dropping = True
        if lines:
            yield [line[: limit + 1] for line in lines]
    if started:
        yield [started]


def expanded(path: PathLike) -> Path:
    """With `~` as a shell reads it: the name of a user who does not exist is an ordinary name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises RuntimeError)


def source_name(path: PathLike) -> str:
    """The file, as a message names it."""
    return "standard input" if path == STDIN else str(path)


@contextmanager
def reading(path: PathLike) -> Iterator[IO[bytes]]:
    """A file's bytes. The text `-` means standard input."""
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else expanded(path).open("rb") as stream:
            yield stream
    except OSError as error:
        raise ScatlabError(f"cannot read {source_name(path)}: {error.strerror or error}") from None


def _check_is_text(text: str, path: PathLike) -> None:
    if "\0" in text:
        raise ScatlabError(f"{source_name(path)} is not a text file")


def read_lines(path: PathLike, limit: int = MAX_LINE) -> Iterator[str]:
    """Every line without its end, blank ones too, read as needed. `limit` is the most characters in a line."""
    with reading(path) as stream:
        lines = chain.from_iterable(line_batches(stream, limit, source_name(path)))
        for number, line in enumerate(lines, 1):
            if number == 1:  # further on, a crash can leave zeros in a log that is otherwise sound
                _check_is_text(line, path)
            if len(line) > limit:
                raise ScatlabError(f"{source_name(path)}, line {number}: over the limit of {limit:,} characters a line")
            yield line


def read_text(path: PathLike, limit: int) -> str:
    """A whole file of at most `limit` bytes, in Unicode or a Windows code page, with any line ends."""
    with reading(path) as stream:
        content = stream.read(limit + 1)
    if len(content) > limit:
        raise ScatlabError(f"{source_name(path)} is over the limit of {limit:,} bytes")
    text = "".join(_decoded(io.BytesIO(content), source_name(path)))
    _check_is_text(text, path)
    return text


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a temporary path to write. It takes the place of `path` only if the block finishes."""
    temporary = path.parent / f".{path.name}.{secrets.token_hex(4)}.tmp"
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise ScatlabError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_file(path: Path, content: str | bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)
