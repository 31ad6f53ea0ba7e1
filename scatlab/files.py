"""Reading the files that people saved, and writing files so that a crash or a full disk never leaves half of one."""

import gzip
import io
import os
import secrets
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO

from scatlab.errors import ScatlabError, note

PathLike = str | os.PathLike[str]
STDIN = "-"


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


def _content(path: PathLike, limit: int) -> bytes:
    """The bytes of a file, unpacked if its name ends in .gz."""
    content = io.BytesIO()
    with reading(path) as stream:
        source = gzip.open(stream) if str(path).lower().endswith(".gz") else stream  # noqa: SIM115
        try:
            while block := source.read(1 << 20):
                content.write(block)
                if content.tell() > limit:
                    raise ScatlabError(f"{source_name(path)} is over the limit of {limit:,} bytes")
        except (EOFError, zlib.error):
            raise ScatlabError(f"cannot unpack {path}: it is damaged or was cut short") from None
    return content.getvalue()


def read_text(path: PathLike, limit: int) -> str:
    """A file that a person or their program saved, of at most `limit` bytes, with plain line ends."""
    from bs4 import UnicodeDammit

    decoded = UnicodeDammit(_content(path, limit), user_encodings=["utf-8", "windows-1252"])
    text = io.IncrementalNewlineDecoder(None, translate=True).decode(decoded.unicode_markup or "", final=True)
    # Further on, a crash can leave zeros in a log that is otherwise sound.
    if "\0" in text[:100].partition("\n")[0]:
        raise ScatlabError(f"{source_name(path)} is not a text file, or is in an unusual encoding. Save it as UTF-8.")
    if not str(decoded.original_encoding).startswith("utf"):
        note(f"{source_name(path)} was read as {decoded.original_encoding}. If a name looks wrong, save it as UTF-8.")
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
