import json
import logging
import pickle
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from functools import partial

import numba
import numpy as np
import pytest
from numba.experimental import jitclass

import scatlab
from scatlab.agents.seated import SeatedAgent
from scatlab.errors import ScatlabError
from scatlab.game.records import read_position
from scatlab.registry import make_agent, named_apart
from tests.support import own_agents
from tests.support.hands import played
from tests.support.playing import decisions, records_of, tally_of

SOURCE = """from tests.support.own_agents import plain

print("loading")


def chatty(view, knock=27):
    print("thinking")
    return plain(view, knock)


def broken(view):
    return view.hand[3]
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE)
    return tmp_path / "mine.py"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_an_agent_from_a_file_takes_parameters_and_prints_only_to_standard_error(file, encoding, capsys):
    identity = make_agent(f"{file}:chatty:knock=22").identity
    file.write_text(SOURCE, encoding, newline="\r\n")
    agent = make_agent(f"{file}:chatty:knock=22")
    assert agent.identity == identity
    assert tally_of([agent, "tips"], 8) == tally_of(["threshold:knock=22", "tips"], 8)
    printed = capsys.readouterr()
    assert (printed.out, "thinking" in printed.err) == ("", True)


@pytest.mark.parametrize(
    ("first_line", "name", "encoding"),
    [
        ("# coding: shift_jis", "名前表", "shift_jis"),
        ("", "Åsa", "utf-8"),
        ("# -*- coding: latin-1 -*-", "Åsa", "latin-1"),
    ],
)
def test_source_is_read_as_python_reads_it(file, first_line, name, encoding):
    text = f'{first_line}\nNAME = "{name}"\n# My old logs need encoding="cp1252".\nassert len(NAME) == 3\n'
    (file.parent / "helper.py").write_text(text, encoding)
    file.write_text(f"{text}import helper\n{SOURCE}", encoding)
    assert make_agent(f"{file}:chatty").label


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_source_that_python_cannot_read_is_refused(file, encoding):
    file.write_text(SOURCE + "# Åsa", encoding)
    with pytest.raises(ScatlabError, match=r"Python cannot read .*mine\.py .* Save it as UTF-8"):
        make_agent(f"{file}:chatty")


@pytest.mark.parametrize(
    ("default", "text", "expected"),
    [
        *[(default, text, False) for default in (True, None) for text in ("off", "No", "false")],
        *[(False, text, True) for text in ("on", "YES", "true")],
        ("on", "off", "off"),
        (None, "'off'", "off"),
        (None, "'a,b'", "a,b"),
        (None, "easy", "easy"),
    ],
)
def test_a_switch_may_be_typed_as_a_house_rule_is(file, default, text, expected):
    check = f"assert repr(hasty) == {repr(expected)!r}"
    file.write_text(f"class Bot:\n def __init__(self, hasty={default!r}): {check}\n def move(self, view): pass")
    assert make_agent(f"{file}:Bot:hasty={text}").label


def test_a_word_that_is_no_switch_is_refused_for_one(file):
    file.write_text("def bot(view, hasty=False): pass")
    with pytest.raises(ScatlabError, match="the parameter hasty must be true or false, not 'never'"):
        make_agent(f"{file}:bot:hasty=never")


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("", "name the agent in the file"),
        (":chaty", "Did you mean 'chatty'"),
        (":chatty:nock=3", "unknown parameter 'nock'. Did you mean 'knock'"),
        (":__name__", "is not an agent"),
        (":broken", r"broken raised IndexError at .*mine\.py, line 12"),
        ("x.py:chatty", "cannot read"),
    ],
)
def test_faults_in_a_file(file, ending, message):
    with pytest.raises(ScatlabError, match=message):
        tally_of([f"{file}{ending}", "tips"], 4)


@pytest.mark.parametrize(
    ("source", "message"), [("def f(:", "SyntaxError.*line 1"), ("raise SystemExit(0)", "SystemExit")]
)
def test_a_file_that_does_not_load(file, source, message):
    file.write_text(source)
    with pytest.raises(ScatlabError, match=message):
        make_agent(f"{file}:f")


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        (lambda view: view.stock, "AttributeError"),
        (lambda view: None, "illegal move: it gave None"),
        (lambda view: "fold", "illegal move: it gave 'fold'"),
        (lambda view: "stock", "it gave 'stock', not a card to throw"),
        (lambda view: view.top if view.drawn else "stock", "not a card to throw from"),
        (lambda view: view.drawn or "take", r"threw back .*\n.* game \d+, hand 1, turn \d+"),
        (lambda view: "knock", "chose to knock, which the rules do not allow"),
        (lambda view: "pat", "chose to pat"),
        (scatlab.batch_agent(lambda batch: 0), "one whole number for each of the"),
        (scatlab.batch_agent(lambda batch: batch.score), "not an array of float64"),
        (scatlab.batch_agent(lambda batch: [[0], [0, 1]]), "ValueError"),
        (scatlab.batch_agent(lambda batch: np.full(len(batch), 256)), "not 0, 1, 2 or 3"),
        (scatlab.batch_agent(lambda batch: np.full(len(batch), -1)), "not 0, 1, 2 or 3"),
    ],
)
def test_an_agent_that_raises_cheats_or_talks_rubbish_is_named(agent, message):
    with pytest.raises(ScatlabError, match=f"agent <lambda> .*{message}"):
        tally_of([agent, "threshold:knock=0"], 40)


def test_an_illegal_move_at_the_referees_table_names_the_agent():
    hand = played(["KH 9H 8H", "6D 5H 2S"], "knock", "stock 3C 3C").restarted()
    with pytest.raises(ScatlabError, match="agent <lambda> made an illegal move: standing pat"):
        SeatedAgent(make_agent(lambda view: "pat")).action(hand)


@pytest.mark.parametrize("thing", [25, None, lambda: "stock", lambda view, other: "stock"])
def test_what_is_not_an_agent(thing):
    with pytest.raises(ScatlabError, match="an agent"):
        make_agent(thing)


def test_writing_to_a_batch_changes_nothing():
    @scatlab.batch_agent
    def vandal(batch):
        moves = own_agents.Batched().move(batch)
        for name in dir(batch):
            if isinstance(column := getattr(batch, name), np.ndarray):
                column[...] = 1
        return moves

    assert tally_of([vandal, "tips"], 40) == tally_of(["threshold", "tips"], 40)


def test_a_view_shows_only_the_cards_taken_from_the_discards():
    seen = []

    def watcher(view):
        seen.extend(view.turns)
        return own_agents.plain(view)

    records_of([watcher, "tips"], 4)
    assert {(turn.action, turn.card is None) for turn in seen} == {("stock", True), ("take", False), ("knock", True)}


@dataclass(slots=True)
class Slotted:
    knock: int

    def move(self, view):
        return own_agents.plain(view, self.knock)


def closing_over(knock):
    return lambda view: own_agents.plain(view, knock)


@pytest.mark.parametrize("make", [Slotted, closing_over, lambda knock: partial(own_agents.plain, knock=knock)])
def test_objects_that_differ_only_in_their_state_are_told_apart(make):
    assert len({agent.label for agent in named_apart([make_agent(make(20)), make_agent(make(28))])}) == 2
    assert tally_of(["tips", make(20), make(28)], 18) == tally_of(
        ["tips", "threshold:knock=20", "threshold:knock=28"], 18
    )


def test_an_agent_may_hold_a_tangle_of_objects():
    tangle = [logging.getLogger()]
    for _ in range(50):
        tangle = [tangle, tangle]
    assert make_agent(lambda view: tangle).identity.startswith("code-")


class Move(str, Enum):  # noqa: UP042 (unlike a StrEnum, its text is "Move.KNOCK")
    STOCK = "stock"
    TAKE = "take"
    KNOCK = "knock"


@pytest.mark.parametrize(
    ("action", "card"),
    [
        (Move, np.int64),
        (np.str_, int),
        (lambda move: Enum("Move", "STOCK TAKE KNOCK")[move.upper()], np.array),
        (lambda move: f" {move.upper()} ", lambda card: f"Throw {card.symbol}"),
        (lambda move: {"move": move}, lambda card: {"move": f"throw {card}"}),
    ],
)
def test_a_move_may_be_of_any_type_that_plainly_means_it(action, card):
    def agent(view):
        return (card if view.drawn else action)(own_agents.plain(view))

    assert tally_of([agent, "tips"], 4) == tally_of(["threshold", "tips"], 4)


def test_an_agent_may_compile_numba_code_of_its_own_as_it_plays():
    @jitclass([("knock", numba.int64)])
    class Plan:
        def __init__(self, knock):
            self.knock = knock

    agent = lambda view: own_agents.plain(view, Plan(22).knock)  # noqa: E731
    assert tally_of([agent, "tips"], 4) == tally_of(["threshold:knock=22", "tips"], 4)


def test_different_agents_get_different_names():
    same = partial(own_agents.plain, knock=10)
    given = [same, partial(own_agents.plain, knock=25), same, Slotted(20), Slotted(28), Slotted(20), "tips", "tips"]
    agents = [make_agent(agent) for agent in given]
    labels = ["plain:knock=10", "plain:knock=25", "plain:knock=10", "Slotted", "Slotted #2", "Slotted", "tips", "tips"]
    assert [agent.label for agent in named_apart(agents)] == labels
    assert agents[0].label == "plain"
    assert {name for record in records_of(given[:2], 4) for name in record["agents"]} == set(labels[:2])


def test_agents_that_differ_only_inside_a_librarys_object_get_different_names():
    agents = [make_agent(partial(own_agents.plain, knock=Decimal(knock))) for knock in (20, 28)]
    assert len({agent.label for agent in named_apart(agents)}) == 2


def test_an_agent_that_has_only_written_its_log_is_the_same_agent():
    log = []

    def logging(view):
        log.append(view.score)
        return own_agents.plain(view)

    first = make_agent(logging)
    tally_of([first, "tips"], 4)
    assert log
    assert make_agent(logging).identity == first.identity


def fails_late(view):
    if view.lives[view.seat] == 1 and view.turn == 3 and view.drawn and view.score < 15:
        raise KeyError("rare")
    return own_agents.plain(view)


@scatlab.batch_agent
def batch_fails_late(batch):
    if not batch.drawing and ((batch.lives[:, batch.seat] == 1) & (batch.turn == 3) & (batch.score < 15)).any():
        raise KeyError("rare")
    return own_agents.Batched().move(batch)


@pytest.mark.parametrize("agent", [fails_late, batch_fails_late])
def test_a_fault_names_the_seed_game_and_hand_in_which_its_position_comes_up(agent):
    with pytest.raises(ScatlabError, match="raised KeyError") as raised:
        tally_of([agent, "tips"], 100, seed=5)
    message = str(pickle.loads(pickle.dumps(raised.value)))
    data = json.loads(message.partition("The position: ")[2])
    position = read_position(data)
    assert f"seed 5, in game {data['game']}, hand {data['number'] + 1}, turn {len(position.turns) + 1}." in message
    assert (position.round, position.lives[position.seat]) == (2, 1)
    assert position.score < 15
    records = {(each["game"], each["number"]): each for each in records_of(["threshold", "tips"], 100, seed=5)}
    held = [(tuple(hand.hands[hand.seat]), hand.drawn) for hand, _ in decisions(records[data["game"], data["number"]])]
    assert (position.hand, position.drawn) in held


def test_a_parameter_with_capitals_can_be_set_and_swept(file):
    file.write_text(SOURCE + "\n\ndef capital(view, T=27):\n    return plain(view, T)\n")
    assert tally_of([f"{file}:capital:T=18", "tips"], 8) == tally_of(["threshold:knock=18", "tips"], 8)

    def capital(view, T=27):
        return own_agents.plain(view, T)

    options = {"field": "tips", "players": 2, "games": 8, "seed": 1}
    swept = scatlab.sweep(capital, {"T": [18]}, **options)
    assert swept.cells[0].tally == scatlab.sweep("threshold", {"knock": [18]}, **options).cells[0].tally
