"""Translations of the Hint's phrases, for Python and JavaScript alike."""

import re

from scatlab.hint.advice.phrases import ENGLISH


def _in_cyrillic(match):
    """Keeps a placeholder, and replaces a letter."""
    return match[0] if len(match[0]) > 1 else chr(0x430 + ord(match[0]) % 32)


# `$&` would be obeyed by a careless `replace` in JavaScript.
NO_LATIN = {name: re.sub(r"\{\w+\}|[A-Za-z]", _in_cyrillic, text) + "$&" for name, text in ENGLISH.items()}

BAD_PHRASES = [
    ({**ENGLISH, "pat": "Stand pat."}, "phrase 'pat' lacks the placeholder {score}. In English it is: Stand pat on"),
    ({**ENGLISH, "pat": "{score} {carte}"}, "phrase 'pat' cannot use the placeholder {carte}"),
    ({**ENGLISH, "pat": "{score} {score.real}"}, "phrase 'pat' cannot use the placeholder {score.real}"),
    ({**ENGLISH, "pat": "{{score}}"}, "phrase 'pat' has a brace that is not part of a placeholder"),
    ({**ENGLISH, "note": "Oh"}, "phrase 'note' lacks the placeholder {table}"),
    ({**ENGLISH, "pat": None}, "phrase 'pat' must be text"),
    ({**ENGLISH, "constructor": "x"}, "unknown phrase 'constructor'"),
    ({name: text for name, text in ENGLISH.items() if name != "rank_Q"}, "phrase 'rank_Q' is missing"),
    ({**ENGLISH, "close_call": "Knapp."}, "these phrases are for the longer reasons of scatlab 0.2.0"),
    ([], "phrases must be a JSON object"),
]
