import json
import re
import subprocess
import sys

import pytest

from scatlab import Hint
from scatlab.hint.advice.stream import MAX_LINE
from tests.support.positions import EXAMPLE, all_decisions, confused_model

LINE = json.dumps(EXAMPLE)


def streamed(cli, text, *options):
    result = cli("hint", "--stream", *options, input=text)
    assert result.exit_code == 0
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_person_gets_the_reason_the_chances_and_the_assumptions(cli):
    shown = cli("hint", "AS", "KS", "4H", "--top", "QS", "--players", 2, "--lives", "2,1").stdout
    assert shown.startswith("Take the Q♠: it gives you 31")
    assert re.search("Take Q♠ +100.0%", shown) and "Assumed: this is your first turn;" in shown


def test_json_is_what_python_gives(cli):
    options = "--top 9S --drawn 3D --turn 3 --place 2 --knocker 2 --next-took 8D --rule pat=true --json"
    said = {"top": "9S", "drawn": "3D", "turn": 3, "place": 2, "knocked": 2, "next_took": "8D", "rules": {"pat": True}}
    assert json.loads(cli("hint", "AS KS 4H", *options.split()).stdout) == Hint().ask("AS KS 4H", **said)


def test_the_expert_can_be_asked(cli):
    expert = Hint(level="expert")
    assert streamed(cli, LINE, "--level", "expert") == [expert.advise(EXAMPLE)] != streamed(cli, LINE)
    answer = json.loads(cli("hint", "KS 9S 4S", "--top", "2D", "--level", "Expert", "--json").stdout)
    assert answer == expert.ask("KS 9S 4S", top="2D")


def test_a_model_can_be_given(cli, tmp_path):
    confused_model().save(tmp_path / "own.json")
    assert streamed(cli, LINE, "--model", "own.json") == [Hint(confused_model()).advise(EXAMPLE)] != streamed(cli, LINE)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give your three cards"),
        (["AS KS 1H", "--top", "9S"], "'1H' is not a card"),
        (["AS KS 4H", "--top", "9S", "--model", "missing.json"], "cannot read missing.json"),
        (["--stream", "--top", "9S"], "takes only --rule, --model"),
    ],
)
def test_bad_input(cli, arguments, message):
    result = cli("hint", *arguments)
    assert (result.exit_code, result.stdout) == (2, "") and message in result.stderr


def test_the_stream_gives_the_moves_of_a_tournament(cli):
    played = [(position, move) for position, move, agent in all_decisions() if agent == "hint"]
    assert sum("rules" in position for position, _ in played) > 500
    answers = streamed(cli, "\n".join(json.dumps(position) for position, _ in played))
    for answer, (_, move) in zip(answers, played, strict=True):
        advised, *others = answer["options"]
        # The agent of an older model may bluff. Its move is then shown as level with the advised one.
        bluffs = [
            other["move"] for other in others if other["loses_life"] is None and other["value"] == advised["value"]
        ]
        assert move in [answer["move"], *bluffs]


def test_the_stream_goes_on_after_bad_lines(cli):
    bad = {
        "{": "not valid JSON",
        "[]": "must be a JSON object",
        "[" * 100_000: "nested too deeply",
        "9" * 5000: "huge number",
        "x" * (3 * MAX_LINE): "over the limit",
        LINE.replace('"AS"', '"2S"'): "2♠ (2S) cannot be in the hand: it is in the discard pile",
        LINE.replace('"AS"', '"\\ud800"'): "is not a card",
        LINE.replace('"seat": 1', '"seat": true'): "turn 2: seat must be a whole number",
    }
    answers = streamed(cli, "".join(f"{line}\n{LINE}\n" for line in bad))
    assert answers[1::2] == [Hint().advise(EXAMPLE)] * len(bad)
    for answer, message in zip(answers[::2], bad.values(), strict=True):
        assert message in answer["error"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_the_stream_reads_text_however_it_was_saved(cli, encoding):
    text = f"{LINE.replace('AS', 'a♠')}\r\n\r\n\ufeff{LINE.upper()}"
    assert streamed(cli, text.encode(encoding)) == [Hint().advise(EXAMPLE)] * 2


def test_the_stream_names_an_encoding_that_it_cannot_read(cli):
    assert streamed(cli, LINE.encode("utf-16")) == [{"error": "the line is not UTF-8 text"}]


def test_rule_options_serve_positions_that_give_no_rules(cli):
    answers = streamed(cli, f"{LINE}\n{json.dumps(EXAMPLE | {'rules': {}})}", "--rule", "trips=none")
    assert ["note" in answer for answer in answers] == [True, False]


def test_the_stream_answers_at_once_and_ends_quietly_when_its_reader_leaves():
    expected = Hint().advise(EXAMPLE)
    pipe = subprocess.PIPE
    command = [sys.executable, "-m", "scatlab", "hint", "--stream"]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as process:
        for _ in range(2):
            print(LINE, file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline()) == expected
        process.stdout.close()
        print(LINE, file=process.stdin, flush=True)
        assert process.stderr.read() == ""
