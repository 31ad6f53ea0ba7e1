import json
import re

import pytest

from scatlab import Hint, ScatlabError
from scatlab.hint.advice.phrases import ENGLISH
from tests.support.phrases import BAD_PHRASES, NO_LATIN
from tests.support.positions import EXAMPLE, all_positions, confused_model


def test_every_word_of_a_reason_and_a_note_comes_from_the_phrases():
    hint = Hint(confused_model(), phrases=NO_LATIN)
    answers = [hint.advise(position) for position in all_positions()[::5]]
    assert sum("note" in answer for answer in answers) > 100
    for answer in answers:
        assert not re.search("[A-Za-z{}]", answer["reason"] + answer.get("note", "")), answer


def test_a_translation_changes_only_the_words():
    phrases = {**ENGLISH, "take_gain": "{after} statt {score}: nimm {card}, wirf {throw}.", "rank_Q": "D"}
    english = Hint().ask("KS 9S 4H", top="QS")
    assert Hint(phrases=phrases).ask("KS 9S 4H", top="QS") == english | {"reason": "29 statt 19: nimm D♠, wirf 4♥."}
    assert english["facts"] == {
        "sentences": ["take_gain"],
        "move": "take",
        "score": 19,
        "card": "QS",
        "throw": "4H",
        "after": 29,
    }


@pytest.mark.parametrize(("phrases", "message"), BAD_PHRASES)
def test_a_bad_phrase_is_named_before_it_is_needed(phrases, message):
    with pytest.raises(ScatlabError, match=re.escape(message)):
        Hint(phrases=phrases)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_command_takes_a_file_of_phrases(cli, tmp_path, encoding):
    (tmp_path / "own.json").write_text(json.dumps(NO_LATIN, ensure_ascii=False), encoding=encoding)
    answer = cli("hint", "--stream", "--phrases", "own.json", input=json.dumps(EXAMPLE))
    assert json.loads(answer.stdout) == Hint(phrases=NO_LATIN).advise(EXAMPLE)


def test_a_damaged_file_of_phrases_is_named(cli, tmp_path):
    (tmp_path / "own.json").write_text('{"knock": "Toc",}')
    result = cli("hint", "AS KS 4H", "--top", "9S", "--phrases", "own.json")
    assert result.exit_code == 2 and "own.json: not valid JSON" in result.stderr
