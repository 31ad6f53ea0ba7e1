"""Several files, any order, repeats and hidden cards, through each function that reads a log."""

import gzip
import json
import random
import re
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import scatlab
from scatlab.errors import ScatlabError, ScatlabWarning
from scatlab.game.logged_games import Link, find_games
from scatlab.game.logs import Log
from scatlab.game.records import read_record
from scatlab.game.story import story
from tests.support.hands import idle_turns, record
from tests.support.playing import records_of

pytestmark = pytest.mark.filterwarnings("ignore::scatlab.errors.ScatlabWarning")

HIDDEN = "?? ?? ??"
OWN = "KH 9H 8H"
HELD = ["held_1", "held_2", "held_3"]
READERS = {
    "replay": scatlab.replay,
    "load_records": lambda log: scatlab.load_records(log).turns,
    "review": lambda log: scatlab.review(log).drop(columns=["line", "file"]),
    "profile": lambda log: scatlab.profile(log).players,
}
ODD_RULES = [
    {},
    {"trips": 30.5, "bus": True, "pat": True, "throw_back": "any", "tie_break": "high_card"},
    {"trips": "none", "throw_back": "none", "thirty_one": "lowest", "min_knock": 20},
    {"thirty_one": "knocker_pays", "empty_stock": "showdown", "first_knock": "shows"},
]


def played(agents, games, **options):
    records = [each for each in records_of(agents, games, **options) if each["game"] < games]
    return sorted(records, key=lambda each: (each["game"], each["number"]))


@cache
def club():
    return played(["tips", "threshold", "suit-commit"], 6, rules={"lives": 2})


def write(name, records):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    content = "".join(json.dumps(each) + "\n" for each in records).encode()
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return name


def without(records, *keys):
    return [{key: value for key, value in each.items() if key not in keys} for each in records]


def seen_by(name, whole):
    """The record as one player's own game would log it."""
    seat = whole["agents"].index(name)
    hands = [cards if each == seat or not cards else HIDDEN.split() for each, cards in enumerate(whole["hands"])]
    turns = [
        without([turn], "card")[0] if turn["action"] == "stock" and turn["seat"] != seat else turn
        for turn in whole["turns"]
    ]
    return {**whole, "hands": hands, "turns": turns}


@pytest.mark.parametrize("reader", READERS)
def test_files_folders_and_overlapping_exports_read_as_one_log(reader, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    read = READERS[reader]
    hands = club()[:9]
    files = [write("logs/day2.jsonl", hands[:4]), write("logs/day10.jsonl.gz", hands[2:7])]
    files += [write("logs/later/hands.log.1", hands[7:]), write("logs/quiet.json", [])]
    write("logs/players.json", [{"format": "scatlab-players", "format_version": 1}])
    Path("logs/.hidden.json").write_text("rubbish")
    Path("logs/notes.md").write_text("rubbish")
    whole = read(hands)
    with pytest.warns(ScatlabWarning, match=r"Left out 2 of the 11 hands .* logs.day10.jsonl.gz, line 1"):
        pd.testing.assert_frame_equal(read(files), whole)
    with pytest.warns(ScatlabWarning, match="were not read.*: notes.md"):
        pd.testing.assert_frame_equal(read("logs"), whole)


@pytest.mark.parametrize("command", ["replay", "review", "profile"])
def test_the_commands_take_several_files_and_name_the_one_at_fault(cli, command):
    files = [write("a.jsonl", club()[:1]), write("b.jsonl.gz", club()[1:2])]
    done = cli(command, *files, *["--no-report"] * (command == "profile"))
    assert done.exit_code == 0
    assert command == "profile" or "b.jsonl.gz, line 1, game 0, hand 2" in done.stdout
    assert "c.jsonl, line 1: the record has no 'dealer'" in cli(command, *files, write("c.jsonl", [{}])).stderr
    assert "cannot read d.jsonl" in cli(command, *files, "d.jsonl").stderr


def test_a_profile_can_be_saved_in_the_folder_of_its_log_but_not_over_a_file_of_it(cli):
    write("logs/a.jsonl", club()[:1])
    for _ in range(2):
        assert cli("profile", "logs", "--out", "logs/players.json", "--overwrite", "--no-report").exit_code == 0
    assert "is the log itself" in cli("profile", "logs", "--out", "logs/a.jsonl", "--overwrite").stderr


def test_games_that_start_on_the_same_line_of_two_files_stay_apart(cli):
    games = played(["tips", "random"], 2, rules={"lives": 1})
    files = [write(f"{game}.jsonl", [each for each in games if each["game"] == game]) for game in (0, 1)]
    assert re.search(r"\ntips +2 ", cli("review", *files, "--by", "game").stdout)


def test_games_on_one_line_stay_apart(cli):
    games = without(played(["tips", "random"], 3, rules={"lives": 1}), "game")
    log = write("array.json", [games])
    assert re.search(r"\ntips +3 ", cli("review", log, "--by", "game").stdout)
    steps = scatlab.review(log, by="step", seat=0)
    assert pd.Index(scatlab.plots.win_chances(steps).lines[0].get_xdata()).is_unique


def test_what_was_left_out_is_in_the_json_and_the_frames(cli):
    log = write("log.jsonl", [club()[0], club()[0], {}])
    first, *_ = json.loads(cli("review", log, "--skip-bad", "--json").stdout)
    assert [caveat.split(" of ")[0] for caveat in first["caveats"]] == ["Left out 1", "Skipped 1"]
    for frame in (scatlab.replay(log, skip_bad=True), *scatlab.load_records(log, skip_bad=True)):
        assert frame.attrs["caveats"] == first["caveats"]


def test_once_a_repeat_is_left_out_each_result_says_whose_it_is(cli):
    first, second = club()[:2]
    results = json.loads(cli("replay", write("log.jsonl", [first, first, second]), "--json").stdout)
    assert [result.get("line") for result in results] == [None, 3]


def test_a_repeat_is_found_however_it_is_written():
    first = club()[0]
    retyped = {**without([first], "seed", "scores")[0], "game": "0", "number": 0.0, "exported": "today"}
    assert len(scatlab.load_records([first, retyped]).hands) == 1
    assert len(scatlab.load_records(without([first, first], "game", "number")).hands) == 1


def test_two_hands_that_claim_one_place_are_both_kept_with_a_note():
    first = club()[0]
    other = {**next(each for each in club() if each["game"] == 1), "game": 0, "agents": first["agents"]}
    with pytest.warns(ScatlabWarning, match="different cards or moves. Both are counted. The first is record 2"):
        assert len(scatlab.load_records([first, other]).hands) == 2


def shuffled(records):
    return random.Random(1).sample(records, len(records))


def drop_names_of_seats_that_are_out(records):
    return [
        {**each, "agents": [name if lives else None for name, lives in zip(each["agents"], each["lives"], strict=True)]}
        for each in records
    ]


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(shuffled, id="any order"),
        pytest.param(lambda log: shuffled(without(log, "number")), id="any order, no numbers"),
        pytest.param(lambda log: without(log, "game", "number", "seed", "agents"), id="bare"),
        pytest.param(lambda log: without(log, "game", "number", "seed", "agents")[::-1], id="bare, newest first"),
        pytest.param(lambda log: sorted(without(log, "game"), key=lambda each: each["number"]), id="tables mixed"),
        pytest.param(lambda log: shuffled([{**each, "seed": n} for n, each in enumerate(log)]), id="a seed each"),
        pytest.param(lambda log: shuffled([{**each, "game": 0, "seed": each["game"]} for each in log]), id="one id"),
        pytest.param(lambda log: shuffled([{**each, "number": str(each["number"])} for each in log]), id="text"),
        pytest.param(drop_names_of_seats_that_are_out, id="names dropped"),
    ],
)
def test_each_game_is_put_together(change):
    hands = list(Log(change([{**each, "note": (each["game"], each["number"])} for each in club()])).hands())
    games = [[hands[place].note for place in game] for game in find_games([Link.of(logged) for logged in hands])]
    assert len(games) == 6
    assert [note for game in sorted(games) for note in game] == [(each["game"], each["number"]) for each in club()]


def test_a_winner_is_known_only_where_the_log_shows_it():
    game = [each for each in club() if each["game"] == 0]
    players = scatlab.replay(shuffled(game))
    (winner,) = set(players.seat[players.won])
    assert game[-1]["lives"][winner] > game[-1]["lost"][winner]
    cut = scatlab.replay(game[:-1])
    assert (cut.won.isna() == cut.seat.map(lambda seat: game[-1]["lives"][seat] > 0)).all() and not cut.won.any()


def test_a_players_own_log_is_graded_and_profiled_as_the_whole_one_is():
    whole = club()[:12]
    own = without([seen_by("tips", each) for each in whole], "scores", "lost")
    with pytest.warns(ScatlabWarning, match="Moves made with those hands are left out"):
        pd.testing.assert_frame_equal(scatlab.review(own), scatlab.review(whole, agent="tips"))
    others = ["threshold", "suit-commit"]
    pd.testing.assert_frame_equal(scatlab.profile(own).players, scatlab.profile(whole, without=others).players)


@pytest.mark.parametrize("dropped", [(), ("game", "number", "seed", "scores", "lost")])
@pytest.mark.parametrize("loggers", [("tips", "threshold", "suit-commit"), ("tips", None), (None, "tips")])
def test_several_records_of_one_hand_are_merged(loggers, dropped):
    whole = without(club(), *dropped)
    logs = [seen_by(name, each) if name else each for name in loggers for each in whole]
    with pytest.warns(ScatlabWarning, match=f"Left out {len(logs) - len(whole)} of"):
        pd.testing.assert_frame_equal(scatlab.load_records(logs).turns, scatlab.load_records(whole).turns)


def test_hands_that_only_look_alike_to_the_table_are_not_merged():
    hands = [record([own, HIDDEN], "knock", "stock ?? 3C") for own in (OWN, "KS 9S 8S")]
    whole = record(["KC 9C 8C", "6D 5H 2S"], "knock", "stock 3C 3C")
    assert len(scatlab.load_records([whole, *hands]).hands) == len(scatlab.load_records([*hands, whole]).hands) == 3


def test_what_needs_the_hidden_cards_says_so(cli):
    own = write("own.jsonl", [seen_by("tips", each) for each in club()[:2]])
    assert "needs every card" in cli("review", own).stdout
    for options in (["--by", "game"], ["--by", "step"], ["--chart", "game.png"]):
        done = cli("review", own, *options)
        assert done.exit_code == 2 and "needs every card" in done.stderr
    assert "here they are hidden" in cli("review", own, "--agent", "threshold").stderr
    mixed = [*(seen_by("tips", each) for each in club()[:2]), *(each for each in club() if each["game"] == 1)]
    with pytest.warns(ScatlabWarning, match="So 2 of the .* hands are left out"):
        assert set(scatlab.review(mixed, by="game").game) == {1}


@pytest.mark.parametrize("rules", ODD_RULES)
@pytest.mark.parametrize("dropped", [(), ("scores",), ("lost",), ("scores", "lost")])
def test_all_that_is_told_of_a_partly_seen_hand_is_true(rules, dropped):
    whole = played(["tips", "threshold:knock=31", "threshold:knock=30"], 6, rules=rules)
    own = without([seen_by("tips", each) for each in whole], *dropped)
    with pytest.warns(ScatlabWarning, match="Some cards are hidden"):
        found = (*scatlab.load_records(own), scatlab.replay(own).drop(columns=["dealt", "shown"]))
    for frame, truth in zip(found, (*scatlab.load_records(whole), scatlab.replay(whole)), strict=True):
        for name in frame.columns.difference(HELD):
            known = frame[name].notna()
            assert frame[name][known].tolist() == truth[name][known].tolist(), name
    _, turns, players = found
    for seen, held in zip(turns[HELD].to_numpy(), scatlab.load_records(whole).turns[HELD].to_numpy(), strict=True):
        assert set(seen[pd.notna(seen)]) <= set(held)
    assert turns[turns.agent == "tips"][[*HELD, "score"]].notna().all(axis=None)
    assert turns.held_1.isna().any()
    assert "lost" in dropped or players.won.notna().all()
    assert "scores" in dropped or players.score.notna().all()
    assert not any("nan" in line for logged in Log(own).hands() for line in story(logged))


def hidden_knock(*turns, **keys):
    return record([OWN, HIDDEN], "knock", *turns) | keys


def test_the_story_and_result_of_a_partly_seen_hand(cli):
    write("own.jsonl", [hidden_knock("stock ?? 3C")])
    assert cli("replay", "own.jsonl").stdout.splitlines()[3:] == [
        "  Seat 1  ?? ?? ??   ?  3 lives",
        "   1. Seat 0 knocks with 27. The other player gets one last turn.",
        "   2. Seat 1 draws a card and throws 3♣.",
        "The record ends here. It does not show whether a hidden hand is 31.",
        "  Seat 0  K♥ 9♥ 8♥  27",
        "  Seat 1  ?? ?? ??   ?",
        "Who loses depends on the hidden cards, since the record has no 'lost'.",
    ]
    result = {"scores": [27, None], "lost": None, "lives_after": None}
    assert json.loads(cli("replay", "own.jsonl", "--json").stdout) == [result]


@pytest.mark.parametrize(
    ("hand", "message"),
    [
        (hidden_knock("stock ?? KH"), "turn 2: K♥ is not in the hand"),
        (hidden_knock("stock ?? 2D"), "turn 2: 2♦ is not in the hand"),
        (hidden_knock("stock ?? ??"), "a throw cannot be hidden"),
        (hidden_knock("take 2D 2D"), "cannot be thrown back"),
        (hidden_knock(), "the hand is unfinished"),
        (hidden_knock("take 2D 3C", scores=[27, 31]), "seat 1 cannot have a score of 31"),
        (hidden_knock("take 2D 3C", scores=[26, None]), r"the hand gives \[27, null\]"),
        (hidden_knock("take 2D 3C", scores=[27, 20], lost=[2, 0]), r"the hand gives \[0, 1\]"),
        (hidden_knock("take 2D 3C", lost=[3, 3]), "'lost' cannot be"),
        (hidden_knock("take 2D 3C", lost=[1]), "2 seats in lives but 1 in lost"),
        (record([OWN, HIDDEN], "stock 3C 3C", "stock ?? 4C", "stock 4C 4C"), "cannot be in the stock"),
        (record([OWN, HIDDEN]) | {"turns": [{"seat": 0, "action": "stock", "throw": "8H"}]}, "needs its card"),
    ],
)
def test_what_can_be_seen_is_still_refereed(hand, message):
    with pytest.raises(ScatlabError, match=message):
        read_record(hand)


def test_a_partly_seen_hand_can_go_through_a_rebuilt_stock():
    hands = [OWN, "6D 5H 2S"]
    whole = record(hands, *idle_turns(hands, 100), turn_limit=100) | {"agents": ["north", "south"]}
    assert len(scatlab.review([seen_by("north", whole)])) == 100
