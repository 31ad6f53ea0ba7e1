import json

import pytest

import scatlab
from scatlab import Hint
from scatlab.game.records import referee_record
from scatlab.hint.advice.reviews import review_hand
from tests.support.hands import record
from tests.support.playing import records_of

# Seat 0 passes up the queen that makes 31, which would have won the game.
MISSED_31 = record(["AS KS 4H", "7C 7D 2S"], "stock 3D 3D", "knock", "stock 9S 4H", upcard="QS", lives=[1, 1])


@pytest.fixture
def saved(tmp_path):
    def save(*records):
        (path := tmp_path / "hands.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
        return path

    return save


def test_each_draw_and_throw_is_graded_by_the_hints_own_chances():
    hint = Hint()
    moves = review_hand(referee_record(MISSED_31), hint)
    assert [(move.turn, move.seat, move.move) for move in moves] == [
        (1, 0, "stock"),
        (1, 0, "throw 3D"),
        (2, 1, "knock"),
        (3, 0, "stock"),
        (3, 0, "throw 4H"),
    ]
    chances = {option["move"]: option["value"] for option in hint.advise(moves[0].position)["options"]}
    assert (moves[0].better, moves[0].grade) == ("take", "blunder")
    assert moves[0].cost == pytest.approx(100 * (1 - chances["stock"]))
    assert review_hand(referee_record(MISSED_31), hint, seats=[1])[0].cost == moves[2].cost


def test_hidden_cards_change_no_grade(saved):
    other_cards = MISSED_31 | {"hands": [["AS", "KS", "4H"], ["AH", "KH", "9H"]]}
    assert scatlab.review(saved(MISSED_31), seat=0).equals(scatlab.review(saved(other_cards), seat=0))


def test_the_hint_makes_no_mistakes_and_random_makes_many(saved):
    path = saved(*records_of(["hint", "random"], 6, most=40))
    moves = scatlab.review(path)
    own = scatlab.review(path, agent="hint")
    others = moves[moves.agent == "random"]
    assert len(own) + len(others) == len(moves) and set(own.seat) == {0, 1}
    assert len(own) > 30 and (own.cost == 0).all() and ((own.grade == "best") == (own.move == own.better)).all()
    assert others.cost.mean() > 0.3 and moves.cost.is_monotonic_decreasing


def test_the_command_shows_the_worst_first(cli, saved):
    path = saved(MISSED_31 | {"game": 4, "number": 2, "agents": ["me\x1b[31m", "you"]})
    moves = json.loads(cli("review", path, "--json").stdout)
    assert [move["cost"] for move in moves] == scatlab.review(path).cost.tolist()
    assert json.loads(cli("review", path, "--json", "--worst", 2).stdout) == moves[:2]
    shown = cli("review", path, "--seat", 0, "--worst", 1).stdout
    assert "points. Line 1, game 4, hand 3, turn 1, Seat 0 (me [31m)\n" in shown and "Seat 1" not in shown
    assert "Held A♠ K♠ 4♥, top discard Q♠. Played: Draw from the stock.\n  Better: Take the Q♠" in shown


def test_a_hand_that_ends_on_the_deal_has_no_moves(cli, saved):
    path = saved(record(["AS KS QS", "7C 7D 2S"]))
    assert cli("review", path).stdout == "There is no move to grade.\n"
    assert cli("review", path, "--json").stdout == "[]\n" and scatlab.review(path).empty


def test_bad_input_prints_no_half_of_a_review(cli, saved):
    result = cli("review", saved(MISSED_31, MISSED_31 | {"upcard": "AS"}), "--json")
    assert (result.exit_code, result.stdout) == (2, "") and "line 2: A♠ (AS) is dealt twice" in result.stderr
    assert "seat 5 plays in no hand" in cli("review", saved(MISSED_31), "--seat", 5).stderr


def test_summaries_go_by_name_wherever_a_player_sits(cli, saved):
    path = saved(MISSED_31 | {"agents": ["Ann", "Bo"]}, MISSED_31 | {"agents": ["Bo", "Ann"]})
    lines = [line.split() for line in cli("review", path).stdout.splitlines() if line.startswith(("Ann", "Bo"))]
    assert [line[0] for line in lines] == ["Ann", "Bo", "Ann", "Bo"]
    assert sum(map(int, lines[0][1:6])) == 5 and lines[2][1] == "2"


def test_bad_hands_can_be_skipped(cli, saved):
    path = saved(MISSED_31 | {"turns": []}, MISSED_31)
    result = cli("review", path, "--skip-bad", "--json")
    assert [move["line"] for move in json.loads(result.stdout)] == [2] * 5
    assert "line 1: the hand is unfinished" in result.stderr
    with pytest.warns(match="Skipped 1 of the 2 hands"):
        assert len(scatlab.review(path, skip_bad=True, by="game")) == 2


def test_the_expert_can_grade(cli, saved):
    path = saved(MISSED_31)
    moves = json.loads(cli("review", path, "--level", "expert", "--json").stdout)
    by_expert = review_hand(referee_record(MISSED_31), Hint(level="expert"))
    assert sorted(move["cost"] for move in moves) == sorted(move.cost for move in by_expert)
    assert [move["cost"] for move in moves] == scatlab.review(path, level="expert").cost.tolist()
    assert [move["cost"] for move in moves] != scatlab.review(path).cost.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--by hand", "unknown kind of row 'hand'"),
        ("--by game --worst 3", "does not go with a review by game"),
        ("--worst 0", "worst must be a whole number"),
        ("--game 7", "holds no hand of game '7'"),
        ("--level easy", "unknown level 'easy'"),
        ("--chart hands.jsonl", "must end in .png"),
    ],
)
def test_bad_options(cli, saved, options, message):
    result = cli("review", saved(MISSED_31), *options.split())
    assert (result.exit_code, result.stdout) == (2, "") and message in result.stderr
