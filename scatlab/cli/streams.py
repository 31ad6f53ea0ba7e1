"""Standard streams that cannot hold every character, such as output sent to a file on Windows."""

import codecs
import io
import sys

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
