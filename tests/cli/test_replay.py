import json
import subprocess
import sys

import pytest

from tests.support.hands import idle_turns, record

HIGH = "KH 9H 8H"
MIDDLE = "QS 7S 3S"
ALSO_MIDDLE = "AC 9C 4D"
LOW = "6D 5H 2S"
HAND = record([LOW, None, HIGH], "take 2D 2S", "stock TH 8H", "knock", "stock 3C 3C", lives=[2, 0, 3], bus=True)


@pytest.fixture
def replay(cli):
    return lambda records, *options: cli("replay", "-", *options, input="\n".join(map(json.dumps, records)))


def test_json(replay):
    result = {"scores": [8, None, 29], "lost": [2, 0, 0], "lives_after": ["bus", 0, 3]}
    assert json.loads(replay([HAND, HAND], "--json").stdout) == [result, result]


def test_bad_input_prints_no_result(replay):
    done = replay([HAND, record([HIGH, LOW], "knock", "knock")], "--json")
    assert (done.exit_code, done.stdout) == (2, "")
    assert "line 2: turn 2: someone has already knocked" in done.stderr


def test_the_story(replay):
    assert replay([{**HAND, "game": 4, "number": 7, "agents": ["Ann", "Bo", "Cy"]}]).stdout.splitlines() == [
        "Line 1, game 4, hand 8 (bus=true)",
        "Seat 2 (Cy) deals and turns up 2♦.",
        "  Seat 0 (Ann)  6♦ 5♥ 2♠   6  2 lives",
        "  Seat 2 (Cy)   K♥ 9♥ 8♥  27  3 lives",
        "   1. Seat 0 (Ann) takes 2♦ from the discards and throws 2♠, for 8.",
        "   2. Seat 2 (Cy) draws 10♥ and throws 8♥, for 29.",
        "   3. Seat 0 (Ann) knocks with 8. The other player gets one last turn.",
        "   4. Seat 2 (Cy) draws 3♣ and throws it, staying on 29.",
        "Hands are shown.",
        "  Seat 0 (Ann)  6♦ 5♥ 2♦    8  loses 2 lives for knocking with the lowest hand, and is on the bus",
        "  Seat 2 (Cy)   K♥ 9♥ 10♥  29  safe",
    ]


@pytest.mark.parametrize(
    ("hand", "told"),
    [
        (record(["AD JD QD", LOW], lives=[1, 1]), ["Seat 0 is dealt 31!", "is out", "Seat 0 wins the game."]),
        (
            record([MIDDLE, ALSO_MIDDLE], *idle_turns([MIDDLE, ALSO_MIDDLE], 50), turn_limit=50),
            ["shuffled into a new stock", "Nobody has knocked in 50 turns", "Every hand scores the same"],
        ),
        (
            record([MIDDLE, ALSO_MIDDLE], "knock", "pat", lives=[1, 1], pat=True, knock_tie="shares"),
            ["stands pat with 20", "would put everyone out"],
        ),
    ],
)
def test_other_endings(replay, hand, told):
    story = replay([hand]).stdout
    assert [words for words in told if words not in story] == []


def test_a_files_text_cannot_steer_the_terminal(replay):
    story = replay([{**HAND, "note": "a\x1b]0;title\x07\nb", "agents": ["a\rx", None, 5]}]).stdout
    assert "Note: a ]0;title  b" in story
    assert "Seat 0 (a x)" in story


def test_one_game(replay):
    records = [{**HAND, "game": game, "number": number} for game, number in ((0, 0), (1, 0), ("1", "1"), ("a7", 0))]
    assert len(json.loads(replay(records, "--game", 1, "--json").stdout)) == 2
    assert replay(records, "--game", "a7").stdout.startswith("Line 4, game a7, hand 1")
    assert "no hand of game '2'" in replay(records, "--game", 2).stderr


@pytest.mark.parametrize("arguments", [["replay", "-"], ["rules"], ["--help"]])
def test_nothing_heavy_is_imported(arguments):
    command = [sys.executable, "-X", "utf8", "-X", "importtime", "-m", "scatlab", *arguments]
    done = subprocess.run(command, input=json.dumps(HAND), capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numba", "numpy", "pandas", "matplotlib"}


def test_skip_bad_says_which_hands_are_left(replay):
    done = replay([{**HAND, "turns": HAND["turns"][:1]}, HAND], "--json", "--skip-bad")
    assert [result["line"] for result in json.loads(done.stdout)] == [2]
    assert "Note: Skipped 1 of the 2 hands in standard input:\n  line 1: the hand is unfinished" in done.stderr
