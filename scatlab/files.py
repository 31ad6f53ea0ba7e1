"""Reading the files that people saved, and writing files so that a crash or a full disk never leaves half of one."""

import gzip
import os
import re
import secrets
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO

from scatlab.errors import ScatlabError, note

PathLike = str | os.PathLike[str]
STDIN = "-"
_opens_an_object = re.compile(rb"[ \t]*\{").match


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


@contextmanager
def _unpacked(path: PathLike) -> Iterator[IO[bytes] | gzip.GzipFile]:
    """A file's bytes, unpacked if its name ends in .gz."""
    with reading(path) as stream:
        try:
            yield gzip.open(stream) if str(path).lower().endswith(".gz") else stream  # noqa: SIM115
        except (EOFError, zlib.error):
            raise ScatlabError(f"cannot unpack {path}: it is damaged or was cut short") from None


def _pieces(path: PathLike, limit: int) -> Iterator[bytes]:
    """A file's bytes, cut only before lines that open a JSON object. Plain records go many at a time, for speed."""
    enough = 0 if path == STDIN else 1 << 14
    piece = bytearray()
    with _unpacked(path) as stream:
        while line := stream.readline(limit + 1):
            if _opens_an_object(line) and (len(piece) > enough or not piece.isascii()):
                yield bytes(piece)
                piece.clear()
            piece += line
            if len(piece) > limit:
                raise _too_long(path, limit)
    yield bytes(piece)


def _too_long(path: PathLike, limit: int) -> ScatlabError:
    return ScatlabError(f"{source_name(path)} is over the limit of {limit:,} bytes")


def _decoded(path: PathLike, pieces: Iterable[bytes]) -> Iterator[str]:
    from bs4 import UnicodeDammit

    name = source_name(path)
    is_noted = False
    for place, piece in enumerate(pieces):
        decoded = UnicodeDammit(piece, user_encodings=["utf-8", "windows-1252"])
        text = (decoded.unicode_markup or "").replace("\r\n", "\n").replace("\r", "\n")
        # Further on, a crash can leave zeros in a log that is otherwise sound.
        if not place and "\0" in text[:100].partition("\n")[0]:
            raise ScatlabError(f"{name} is not a text file, or is in an unusual encoding. Save it as UTF-8.")
        if not is_noted and not str(decoded.original_encoding).startswith("utf"):
            note(f"Text in {name} was read as {decoded.original_encoding}. If a name looks wrong, save it as UTF-8.")
            is_noted = True
        yield text


def read_text(path: PathLike, limit: int) -> str:
    """A file that a person or their program saved, of at most `limit` bytes, with plain line ends."""
    with _unpacked(path) as stream:
        content = stream.read(limit + 1)
    if len(content) > limit:
        raise _too_long(path, limit)
    return "".join(_decoded(path, [content]))


def read_in_pieces(path: PathLike, limit: int) -> Iterator[str]:
    """The text of a log as it arrives, in pieces of at most `limit` bytes.

    Many programs may have added to a log, so no piece has two records that are not plain ASCII, and a stray byte
    in one changes no other.
    """
    return _decoded(path, _pieces(path, limit))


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
