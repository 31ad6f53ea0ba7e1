"""Reading text however people saved it, and writing files so that a crash or a full disk never leaves half of one."""

import codecs
import io
import json
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO

from scatlab.errors import ScatlabError

PathLike = str | os.PathLike[str]
STDIN = "-"
MAX_LINE = 16_000_000  # characters
_BLOCK = 1 << 16


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


# Bytes that are not UTF-8 are most often an accent in a note, saved by an older Windows editor.
codecs.register_error("scatlab.windows", _as_windows_text)


def _decoded(stream: IO[bytes]) -> Iterator[str]:
    """The text as it arrives, with plain line ends and no byte order mark."""
    read = getattr(stream, "read1", stream.read)
    block = b""
    while len(block) < 4 and b"\n" not in block and (more := read(_BLOCK)):
        block += more
    encoding = json.detect_encoding(block)
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("scatlab.windows"), translate=True)
    try:
        while block:
            yield decoder.decode(block)
            block = read(_BLOCK)
        yield decoder.decode(b"", final=True)
    except UnicodeError:
        raise ScatlabError(f"the input starts like {encoding} text, but is not") from None


def line_batches(stream: IO[bytes], limit: int = MAX_LINE) -> Iterator[list[str]]:
    """The whole lines that have arrived, without their ends, each time before waiting for more.

    A line longer than `limit` comes as soon as that is known, cut to `limit + 1` characters; its rest is dropped.
    """
    started = ""
    dropping = False
    for text in _decoded(stream):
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
        for number, line in enumerate((line for lines in line_batches(stream, limit) for line in lines), 1):
            _check_is_text(line, path)
            if len(line) > limit:
                raise ScatlabError(f"{source_name(path)}, line {number}: over the limit of {limit:,} characters a line")
            yield line


def read_text(path: PathLike, limit: int) -> str:
    """A whole file of at most `limit` bytes, in UTF-8, UTF-16 or Windows-1252, with any line ends."""
    with reading(path) as stream:
        content = stream.read(limit + 1)
    if len(content) > limit:
        raise ScatlabError(f"{source_name(path)} is over the limit of {limit:,} bytes")
    text = "".join(_decoded(io.BytesIO(content)))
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
