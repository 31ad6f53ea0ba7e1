import json

import msgspec
import pytest

from scatlab import ScatlabError
from scatlab.versioned import StoredFormat, TooNew


class Score(msgspec.Struct):
    name: str
    games: int = 0


SCORES = StoredFormat("scores", 2, "a file of scores", Score, max_bytes=400)
SOUND = SCORES.heading | {"name": "Åsa", "games": 3}


def checked(score):
    if score.games < 0:
        raise ValueError("it has fewer than no games")
    if score.name == "future":
        raise TooNew("it names an unknown player")
    return score


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again_reads_the_same(tmp_path, encoding):
    path = tmp_path / "scores.json"
    path.write_text(json.dumps(SOUND, indent=1, ensure_ascii=False), encoding=encoding, newline="\r\n")
    assert SCORES.read(path, checked) == Score("Åsa", 3)


def test_an_earlier_version_is_read():
    assert SCORES.convert({"format": "scores", "format_version": 1, "name": "A"}, checked) == Score("A", 0)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "it is damaged, or is not a file of scores"),
        ("[]", "it is not a file of scores"),
        (" " * 401, "it is over the limit of 400 bytes"),
        (SOUND | {"format": "other"}, "it is not a file of scores"),
        (SOUND | {"format_version": 3}, "its format version is 3, and this scatlab reads up to version 2. Upgrade"),
        (SOUND | {"format_version": True}, "it is damaged: its format version is True"),
        (SOUND | {"games": "many"}, "it is damaged: .*games"),
        (SOUND | {"games": -1}, "it is damaged: it has fewer than no games"),
        (SOUND | {"name": "future"}, "it names an unknown player. Upgrade"),
    ],
)
def test_an_error_names_the_file_and_the_cause(tmp_path, content, cause):
    path = tmp_path / "scores.json"
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(ScatlabError, match=f"scores.json: {cause}"):
        SCORES.read(path, checked)
