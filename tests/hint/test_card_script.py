"""`card.js`, which must play as the agent `card` does."""

import json
import random
import re
from dataclasses import replace

import pytest

from scatlab import Hint, ScatlabError
from scatlab.agents.builtin.card import card_agent, checked_card
from scatlab.engine.positions import SingleView
from scatlab.game.cards import DECK
from scatlab.game.public import ACTIONS, next_seat
from scatlab.game.records import read_position
from scatlab.game.rules import HOUSE_RULES, write_lives
from scatlab.hint.advice.phrases import CARD_SENTENCES, ENGLISH
from scatlab.hint.advice.situations import Situation, assume
from scatlab.hint.export.card_data import LAPSES
from scatlab.hint.net.model import load_model
from tests.support.node import run_node
from tests.support.phrases import NO_LATIN
from tests.support.positions import all_positions

DRIVER = """
import { readFileSync } from "node:fs";
import { runInThisContext } from "node:vm";
runInThisContext(readFileSync(new URL("card.js", import.meta.url), "latin1"));
const answers = JSON.parse(readFileSync(0, "utf8")).map(({ state, roll, ...settings }) => {
  try {
    return scatlab.card(state, { random: () => roll, ...settings });
  } catch (error) {
    if (error instanceof scatlab.HintError) return { error: error.message };
    throw error;
  }
});
console.log(JSON.stringify(answers));
"""
USUAL_CARD = checked_card(
    {"first_turn": [20, 18, 16], "later_turns": [2, 4, 6], "last_life": 5, "mixed_suits": 5, "good_top": 8}
    | {"wanted_top": 6, "chase_from": 3, "loose": 0.33, "pair": 2, "min_gain": 4, "reach": 22, "caution": 0.25}
)
LONGEST_CARD = checked_card(
    {"first_turn": [31, 12, 25, 14, 28, 10, 19, 22], "later_turns": [10 + turn % 5 for turn in range(31)]}
    | {"last_life": 15, "mixed_suits": 15, "good_top": 0, "wanted_top": 15, "chase_from": 10, "loose": 0.95}
    | {"pair": 10, "min_gain": 1, "reach": 31, "caution": 0.95}
)
STATE = {"hand": ["KS", "9S", "4H"], "top": "8S"}


def hint_with(card):
    return Hint(replace(load_model(), card=card))


@pytest.fixture
def ask(tmp_path):
    def ask(questions, card=USUAL_CARD):
        return run_node(hint_with(card).export(tmp_path, card=True).parent, DRIVER, questions)

    return ask


def state_of(position):
    """What a game knows without a log of the turns."""
    around = [*range(position.seat, len(position.lives)), *range(position.seat)]
    seats = [seat for seat in around if position.lives[seat]]
    return {
        "hand": [str(card) for card in position.hand],
        "top": str(position.pile[-1]),
        "drawn": str(position.drawn.card) if position.drawn else None,
        "lives": [write_lives(position.lives[seat], position.rules) for seat in seats],
        "turn": position.round + 1,
        "knocked": position.knocker is not None and len(seats) - seats.index(position.knocker),
        "next_took": [str(card) for card in position.known[next_seat(position.seat, position.lives)]],
        "rules": position.rules.changes(),
    }


def agents_moves(card, positions):
    policy = card_agent(card).policy()
    view = SingleView()
    for position in positions:
        view.show(position)
        move = view.ask(policy)
        yield f"throw {(*position.hand, position.drawn.card)[move]}" if position.drawn else ACTIONS[move]


@pytest.mark.parametrize(
    "card", [USUAL_CARD, pytest.param(LONGEST_CARD, marks=pytest.mark.slow)], ids=["usual", "longest"]
)
def test_it_makes_the_agents_moves_in_real_games_under_house_rules(ask, card, tmp_path):
    positions = [read_position(data) for data in all_positions()[::3]]
    answers = ask([{"state": state_of(position)} for position in positions], card)
    assert [answer.get("move", answer) for answer in answers] == list(agents_moves(card, positions))
    assert (tmp_path / "card.js").stat().st_size <= 16_000


def random_state(chance):
    """Half of them have only high cards, which make the close choices."""
    cards = [str(card) for card in chance.sample(chance.choice([DECK, DECK[32:]]), 8)]
    rules = {}
    for key, rule in chance.sample(list(HOUSE_RULES.items()), 5):
        values = range(rule.low, rule.high + 1) if rule.kind == "whole" else list(rule.choices or (False, True))
        rules[key] = rule.write(chance.choice(values))
    optional = {
        "drawn": chance.choice(cards[3:5]),
        "players": chance.randint(2, 5),
        "turn": chance.randint(1, 4),
        "place": chance.randint(1, 3),
        "lives": chance.choice([1, "1", [1, 2], "2,1,1", ["bus", 1], [2]]),
        "knocked": chance.choice([False, False, True, 2, 3]),
        "next_took": cards[5 : chance.randint(6, 8)],
        "rules": rules,
    }
    return {"hand": cards[:3], "top": cards[3]} | {key: v for key, v in optional.items() if chance.random() < 0.45}


def test_what_is_left_out_is_assumed_as_in_python(ask):
    chance = random.Random(1)
    states = []
    positions = []
    for state in (random_state(chance) for _ in range(2500)):
        try:
            positions.append(assume(Situation(**dict.fromkeys(Situation._fields) | {"knocked": False} | state))[0])
        except ScatlabError:
            continue
        states.append(state)
    assert len(states) > 1200
    names = {name: text + f" [{name}]" if name in CARD_SENTENCES else text for name, text in ENGLISH.items()}
    answers = ask([{"state": state, "phrases": names} for state in states])
    assert [answer.get("move", answer) for answer in answers] == list(agents_moves(USUAL_CARD, positions))
    said = {name for answer in answers for name in re.findall(r"\[(\w+)\]", answer["reason"])}
    assert CARD_SENTENCES.keys() - said <= {"card_hasty", "card_lapse", "card_pat", "card_wait_wanted"}


REASONS = [
    (STATE, "Take the 8♠ and throw the 4♥: that raises your score from 19 to 27."),
    ({"hand": "9s, 5♠ 4S", "top": "2D"}, "Knock: you have 18, and 16 is enough at this point in the hand."),
    ({"hand": "6S 5S 2S", "top": "2D", "lives": 1}, "Knock: you have 13, and on your last life 11 is enough."),
    (
        {"hand": "AS 10S 9S", "top": "2D"},
        "Draw from the stock: the 2♦ would not raise your 30. Do not knock: you are one card from 31.",
    ),
    (
        {"hand": "KS 9S 2S", "top": "3D", "turn": 4},
        "Draw from the stock: the 3♦ would not raise your 21. You need 22 to knock here.",
    ),
    (
        {"hand": "KS 9S 2S", "top": "3D", "next_took": "8D"},
        "Draw from the stock: the 3♦ would not raise your 21. A knock would leave that card to the next player.",
    ),
    (
        {"hand": "KS QS 9D", "drawn": "8H", "next_took": "AH"},
        "The next player collects the suit of the 8♥, so throw the 9♦ instead.",
    ),
    (
        {"hand": "7S 7D 7H", "top": "2D", "knocked": True, "rules": {"pat": True, "throw_back": "none", "trips": 30.5}},
        "Stand pat on 30.5: you would have to keep any card that you drew.",
    ),
]


def test_the_reason_is_the_rule_that_decided(ask):
    answers = ask([{"state": state} for state, _ in REASONS])
    assert [answer["reason"] for answer in answers] == [reason for _, reason in REASONS]


def test_every_word_comes_from_the_phrases(ask):
    for answer in ask([{"state": state, "phrases": NO_LATIN} for state, _ in REASONS]):
        assert not re.search("[A-Za-z{}]", answer["reason"])


def test_a_level_lapses_at_its_own_rate_but_never_misses_a_31(ask):
    questions = []
    expected = []
    for level, lapses in LAPSES.items():
        for players, lapse in zip((2, 3, 4, 7), lapses, strict=True):
            for hand, top, usual, in_lapse in (
                ("KS 4S 4H", "8S", "take", "stock"),
                ("KS 9S 4H", "8S", "take", "knock"),
                ("KS 9S 8S", "2D", "knock", "stock"),
                ("AS KS 4H", "QS", "take", "take"),
            ):
                state = {"hand": hand, "top": top, "players": players}
                questions += [{"state": state, "level": level, "roll": lapse + step} for step in (0.001, -0.001)]
                expected += [usual, in_lapse]
    assert [answer["move"] for answer in ask(questions)] == expected


def test_bad_state_is_an_error_that_names_the_key(ask):
    junk = [-1, 1.5, "x", "constructor", [["x"]], {"x": 1}, 10**30]
    wrong = [(key, value) for key in Situation._fields for value in junk]
    wrong += [("hand", value) for value in (None, "AS KS", "AS KS QS", "AS AS 2D", "AS KS 2D 3D")]
    wrong += [("top", None), ("top", "KS"), ("drawn", "4H"), ("next_took", "8S"), ("next_took", "2D 3D 4D 5D")]
    wrong += [("lives", value) for value in ([3, 0], [4], "bus", [1] * 10)]
    wrong += [("knocked", 4), ("players", 1), ("turn", 0), ("place", 5), ("rules", {"trips": 29}), ("hnad", 1)]
    answers = ask([{"state": STATE | {key: value}} for key, value in wrong])
    for (key, value), answer in zip(wrong, answers, strict=True):
        assert key in answer.get("error", ""), (key, value, answer)
    early = [{"knocked": True, "place": 1}, {"next_took": "2D 3D"}, {"next_took": "2D", "knocked": 3}]
    for answer in ask([{"state": STATE | said | {"turn": 1}} for said in early]):
        assert answer["error"].startswith("turn: 1 is too early")


def test_a_bad_setting_is_named(ask):
    wrong = {
        "level: must be one of easy, medium, hard, best": {"level": "grand"},
        "random: must be a function": {"random": 0.5},
        'unknown key "levle"': {"levle": "easy"},
        "'card_knock' is missing": {"phrases": {}},
        "'card_pat' must have the placeholders": {"phrases": ENGLISH | {"card_pat": "{carte}"}},
    }
    answers = ask([{"state": STATE, **settings} for settings in wrong.values()])
    for message, answer in zip(wrong, answers, strict=True):
        assert message in answer["error"]


def test_the_card_and_the_network_can_share_a_folder(cli, tmp_path):
    assert json.loads(cli("hint", "export", "web", "--card", "--json").stdout) == {"module": "web/card.js"}
    assert {path.name for path in (tmp_path / "web").iterdir()} == {"card.js", "example.html", "phrases.en.json"}
    assert 'src="hint.js"' not in (tmp_path / "web/example.html").read_text(encoding="utf-8")
    assert cli("hint", "export", "web").exit_code == cli("hint", "export", "web", "--card").exit_code == 0
    assert 'src="hint.js"' in (tmp_path / "web/example.html").read_text(encoding="utf-8")
    (tmp_path / "web/example.html").write_text("mine")
    assert "example.html already exists" in cli("hint", "export", "web", "--card").stderr
