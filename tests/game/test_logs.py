import io
import json
import random
from types import SimpleNamespace

import pytest

from scatlab.errors import ScatlabError, ScatlabWarning
from scatlab.game.cards import DECK
from scatlab.game.logs import Log
from scatlab.game.public import ACTIONS, Turn
from scatlab.game.records import referee_record, write_record
from scatlab.game.referee import Hand
from tests.support.hands import record
from tests.support.playing import records_of

FIRST = record(["KH 9H 8H", "6D 5H 2S"], "knock", "stock 3C 3C", lives=[3, 1], bus=True)
SECOND = record(["6D 5H 2S", None, "KH 9H 8H"], "knock", "take 2D 8H")
ONE = json.dumps(FIRST)
TWO = json.dumps(SECOND)


def read_records(source, **options):
    return Log(source, **options).hands(keep_unnumbered_repeats=True)


@pytest.fixture
def read(tmp_path):
    def lines_and_losses(content):
        path = tmp_path / "hands.jsonl"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [(logged.line, logged.result.lost) for logged in read_records(path)]

    return lines_and_losses


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        pytest.param(f"{ONE}\n{TWO}", (1, 2), id="plain"),
        pytest.param(f"\r\n{ONE}\r\n  \r\n{TWO}\r\n\r\n", (2, 4), id="blank lines"),
        pytest.param(f"\ufeff{ONE}\n\ufeff{TWO}\n", (1, 2), id="two files joined"),
        pytest.param(f"{ONE}\r\n{TWO}\r\n".encode("utf-16"), (1, 2), id="UTF-16"),
        pytest.param(f"{ONE.lower()}\n{TWO.upper().replace('NULL', 'null')}", (1, 2), id="letter case"),
        pytest.param(f"[{ONE}, {TWO}]", (1, 1), id="array"),
        pytest.param(ONE.replace('{"seat"', '\n{"seat"') + "\n" + TWO, (1, 4), id="a line for each turn"),
        pytest.param(json.dumps({"note": "long " * 9000, **FIRST}) + "\n" + TWO, (1, 2), id="long text"),
        pytest.param(ONE.replace(" ", " " * 9000) + "\n" + TWO, (1, 2), id="long gaps"),
        pytest.param(f"[\n{ONE},\n{TWO}\n]", (2, 3), id="array over lines"),
        pytest.param(
            json.dumps([FIRST, SECOND], indent=2), (2, 3 + json.dumps(FIRST, indent=2).count("\n")), id="pretty"
        ),
        pytest.param(json.dumps({**FIRST, "dealer": "1", "scores": ["27", 6.0]}) + TWO, (1, 1), id="numbers as text"),
    ],
)
def test_ways_to_save_records(read, content, lines):
    assert read(content) == list(zip(lines, ([0, 1], [2, 0, 0]), strict=True))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scores": [6, None, 20]}, r"'scores' is \[6, null, 20\], but the hand gives \[6, null, 19\]"),
        ({"lost": [1, 0, 0]}, "'lost' is"),
        ({"turns": SECOND["turns"][:1]}, "the hand is unfinished"),
        ({"turns": [{"seat": 0, "action": "knock"}, {"seat": 2, "action": "knock"}]}, "turn 2: someone has"),
        ({"turns": [{"seat": 0, "action": "nock"}]}, "turn 1: unknown action 'nock'. Did you mean 'knock'"),
        ({"turns": "none"}, "'turns' must be a list"),
        ({"upcard": None}, "the record has no 'upcard'"),
        ({"upcard": "1D"}, "'1D' is not a card"),
        ({"agents": ["tips"]}, "there are 3 seats in lives but 1 in agents"),
        ({"rule": {"bus": True}}, "unknown record key 'rule'. Did you mean 'rules'"),
    ],
)
def test_a_bad_record_is_named_by_file_and_line(read, change, message):
    with pytest.raises(ScatlabError, match=rf"hands\.jsonl, line 3: {message}"):
        read(f"{ONE}\n\n{json.dumps({**SECOND, **change})}\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        pytest.param("\n", "holds no records", id="empty"),
        pytest.param(f"{ONE}\n{TWO[:-1]}", "line 2: the file ends in the middle", id="cut off"),
        pytest.param(f"{ONE[:-1]}\n{TWO}", "line 1: not valid JSON: .* at line 2, column 1", id="unclosed"),
        pytest.param(f"{ONE}\ndealer: 1", "line 2: not valid JSON", id="not JSON"),
        pytest.param("31", "line 1: a record must be a JSON object", id="a number"),
        pytest.param('{"turns": ' + "[" * 100_000, "line 1: .* nested too deeply", id="deep"),
        pytest.param('{"seed": ' + "9" * 5000 + "}", "line 1: .* huge number", id="huge"),
        pytest.param(b"PAR1\x15\x00\x15\xff", "is not a text file", id="binary"),
    ],
)
def test_what_is_not_records(read, content, message):
    with pytest.raises(ScatlabError, match=message):
        read(content)


def test_records_come_before_the_rest_is_refereed(tmp_path):
    (tmp_path / "hands").write_text(f"{ONE}\nrubbish\n")
    assert next(read_records(tmp_path / "hands")).line == 1


def test_a_pipe_is_read_as_it_arrives(monkeypatch):
    pipe = io.BytesIO(f"{ONE}\n".encode() * 1000)
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=pipe))
    assert next(read_records("-")).line == 1
    assert pipe.tell() < 3 * len(ONE)


@pytest.mark.parametrize("indent", [None, 0, 2])
def test_records_and_faults_keep_their_lines_across_the_pieces_of_a_long_log(tmp_path, monkeypatch, indent):
    whole = json.dumps(SECOND, indent=indent) + "\n"
    text = (whole * 9 + "{rubbish\n") * 20
    (tmp_path / "log").write_text(text)
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=io.BytesIO(text.encode())))
    size = whole.count("\n")
    lines = [1 + (9 * size + 1) * part + size * place for part in range(20) for place in range(9)]
    for source in (tmp_path / "log", "-"):
        with pytest.warns(ScatlabWarning, match="Skipped 20 of the 200"):
            assert [logged.line for logged in read_records(source, skip_bad=True)] == lines


def test_a_name_is_one_player_however_each_record_writes_it(tmp_path):
    written = [("Zoë", "utf-8"), ("Zoë", "cp1252"), ("Zoe\u0308", "utf-8"), (" Zoë ", "utf-8")]
    lines = [json.dumps({**FIRST, "agents": [name, "x"]}, ensure_ascii=False).encode(code) for name, code in written]
    (tmp_path / "log").write_bytes(b"\n".join(lines))
    with pytest.warns(ScatlabWarning, match="read as windows-1252"):
        assert [logged.names[0] for logged in read_records(tmp_path / "log")] == ["Zoë"] * 4


def test_a_written_record_reads_back():
    written = write_record(referee_record(FIRST))
    assert written == {**FIRST, "scores": [27, 6], "lost": [0, 1]}


def test_a_games_own_keys_are_ignored_with_one_note(read):
    turns = [{**turn, "ms": 812} for turn in FIRST["turns"]]
    logged = json.dumps({**FIRST, "turns": turns, "Timestamp": "2026-01-05", "game_id": "a1", "name": "Friday"})
    with pytest.warns(ScatlabWarning) as notes:
        assert read(f"{logged}\n{logged}\n") == [(1, [0, 1]), (2, [0, 1])]
    assert [str(note.message).partition("ignored: ")[2] for note in notes] == ["'Timestamp', 'game_id', 'ms', 'name'."]


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("socres", "Did you mean 'scores'"),
        ("up-card", "Did you mean 'upcard'"),
        ("lsot", "Did you mean 'lost'"),
        ("houseRules", "Did you mean 'rules'"),
        ("trips", "belongs inside the record's 'rules'"),
    ],
)
def test_a_key_that_was_meant_for_us_is_refused(read, key, message):
    with pytest.raises(ScatlabError, match=message):
        read(json.dumps({**FIRST, key: 1}))


def test_a_misspelt_key_of_a_turn_is_refused(read):
    with pytest.raises(ScatlabError, match="turn 1: unknown turn key 'thrown'"):
        read(json.dumps({**FIRST, "turns": [{"seat": 0, "action": "take", "thrown": "8H"}]}))


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda text: text.replace('"knock"', '"pat"'), "turn 1: standing pat"),
        (lambda text: text[: len(text) // 2], "not valid JSON"),
        (lambda text: text.replace('"dealer"', "dealer"), "not valid JSON"),
    ],
)
def test_bad_hands_are_skipped_and_named(tmp_path, indent, spoil, why):
    good = json.dumps(FIRST, indent=indent)
    bad = spoil(json.dumps(SECOND, indent=indent))
    (tmp_path / "log").write_text(f"{good}\n{bad}\n{good}\n")
    bad_line = good.count("\n") + 2
    with pytest.warns(ScatlabWarning, match=f"Skipped 1 of the 3 hands in .*log:\n  line {bad_line}: {why}"):
        lines = [logged.line for logged in read_records(tmp_path / "log", skip_bad=True)]
    assert lines == [1, bad_line + bad.count("\n") + 1]


def skipping(tmp_path, text):
    """How many hands are read, and how many are said to be skipped."""
    (tmp_path / "log").write_text(text)
    with pytest.warns(ScatlabWarning) as notes:
        read = len(list(read_records(tmp_path / "log", skip_bad=True)))
    return read, str(notes[-1].message).count("\n  line ")


@pytest.mark.parametrize(("indent", "between"), [(None, ","), (None, "\n"), (None, ",\n  "), (2, ",\n"), (0, "\n")])
def test_a_record_that_is_cut_anywhere_costs_no_other(tmp_path, indent, between):
    good = json.dumps({"note": "[a]", **FIRST}, indent=indent)
    whole = json.dumps({**SECOND, "table": {"seats": [1]}}, indent=indent)
    for cut in range(1, len(whole)):
        read, skipped = skipping(tmp_path, f"[{between.join([good, whole[:cut], good, good])}]")
        # With no indent, a turn on a line of its own looks like another broken record.
        assert (read, skipped) == (3, 1) or (indent == 0 and read == 3), whole[:cut]


@pytest.mark.parametrize("junk", ["server restarted", "2026-01-01 12:00:05 restarted", "Error\n  at one\n  at two"])
def test_other_text_among_the_records_counts_once(tmp_path, junk):
    assert skipping(tmp_path, f"{ONE}\n{junk}\n{TWO}\n{ONE}") == (3, 1)
    indented = json.dumps([FIRST, SECOND, FIRST], indent=2)
    assert skipping(tmp_path, indented.replace("\n  },\n", f"\n  }},\n{junk}\n", 1)) == (3, 1)


def test_broken_records_in_a_row_are_each_named(tmp_path):
    assert skipping(tmp_path, f"{ONE}\n{TWO[:9]}\n{TWO[:9]}\n{ONE}") == (2, 2)
    assert skipping(tmp_path, f"[{ONE},{TWO[:99]},{TWO[:99]},{ONE}]") == (2, 2)


def test_skipping_every_hand_is_an_error():
    with pytest.raises(ScatlabError, match="every hand in the list is bad, starting with record 1: the hand is unfin"):
        list(read_records([{**SECOND, "turns": []}], skip_bad=True))


def test_a_record_that_is_cut_after_a_key_costs_no_other(tmp_path):
    cut = TWO[: TWO.index('"turns":') + len('"turns":')]
    assert skipping(tmp_path, f"{ONE}\n{cut}{TWO}\n{ONE}") == (3, 1)


def test_zeros_that_a_crash_left_cost_only_their_line(tmp_path):
    line = json.dumps(SECOND)
    (tmp_path / "log").write_text(f"{line}\n" + "\0" * 4096 + f"\n{line}\n")
    with pytest.warns(ScatlabWarning, match="line 2: not valid JSON"):
        assert [logged.line for logged in read_records(tmp_path / "log", skip_bad=True)] == [1, 3]


def test_half_an_emoji_in_a_name_or_a_note_is_replaced():
    cut = "Zoë \ud83d"
    (logged,) = read_records({**SECOND, "agents": [cut] * len(SECOND["lives"]), "note": cut})
    assert logged.names[0] == logged.note == "Zoë ?"


def test_the_short_cut_through_a_hand_accepts_refuses_and_leaves_just_what_single_turns_do():
    def outcome(hand, play, turns):
        try:
            play(hand, turns)
        except ScatlabError as error:
            return str(error), len(hand.turns)
        return vars(hand)

    def singly(hand, turns):
        for turn in turns:
            hand.play(turn)

    chance = random.Random(1)
    values = {"seat": range(4), "action": ACTIONS, "card": (None, *DECK), "throw": (None, *DECK)}
    for rules in ({}, {"throw_back": "none", "turn_limit": 20}, {"throw_back": "any", "empty_stock": "showdown"}):
        for agents in (["threshold:knock=31"] * 3, ["tips", "random", "threshold"]):
            for finished in map(referee_record, records_of(agents, 6, rules=rules, most=30)):
                turns = finished.turns
                versions = [turns, *([*turns, turn] for turn in turns[-3:])]
                for place in chance.sample(range(len(turns)), min(6, len(turns))):
                    field = chance.choice(Turn._fields)
                    changed = turns[place]._replace(**{field: chance.choice(values[field])})
                    thrown_back = turns[place]._replace(throw=turns[place].card)
                    versions += [[*turns[:place], turn, *turns[place + 1 :]] for turn in (changed, thrown_back)]
                for version in versions:
                    quick, plain = (outcome(finished.restarted(), play, version) for play in (Hand.play_all, singly))
                    assert quick == plain
