"""The command's own process: streams that cannot take what is written, and a quick start."""

import atexit
import codecs
import gc
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# Output redirected on Windows has no suit symbols. Python's own "replace" would turn every hand into A? K? 4?.
_STAND_INS = {"♣": "C", "♦": "D", "♥": "H", "♠": "S", "×": "x", "…": "...", "−": "-", "–": "-", "’": "'"}


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(_STAND_INS.get(letter, "?") for letter in error.object[error.start : error.end]), error.end


codecs.register_error("scatlab.stand_in", _stand_in)


def allow_any_text() -> None:
    """What a stream's encoding lacks is written plainly, so that A♠ becomes AS."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="scatlab.stand_in")


def drop_output() -> None:
    """Gives up on what standard output could not write, or Python would try again at exit and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Searching the objects that imports make for garbage, again and again and at exit, is a quarter of a small run."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
