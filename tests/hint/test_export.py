import copy
import json
import random
import re
from dataclasses import replace

import pytest

from scatlab import Hint, ScatlabError
from scatlab.engine.positions import SingleView
from scatlab.game.cards import DECK
from scatlab.game.public import ACTIONS
from scatlab.game.records import read_position
from scatlab.hint.agents.hint import HintAgent
from scatlab.hint.export.bundle import bundle
from scatlab.hint.net.model import Level, load_model
from tests.support.node import run_node
from tests.support.phrases import BAD_PHRASES, NO_LATIN
from tests.support.playing import _splitmix
from tests.support.positions import EXAMPLE, all_positions, confused_model

# Each question has a position, and perhaps phrases, or a level and the number that `random` is to give.
DRIVER = """
import { readFileSync } from "node:fs";
import * as module from "./hint.mjs";
import { runInThisContext } from "node:vm";
runInThisContext(readFileSync(new URL("hint.js", import.meta.url), "latin1"));
const { HintError, hint } = process.argv[2] === "hint.js" ? globalThis.scatlab : module;
const answers = JSON.parse(readFileSync(0, "utf8")).map(({ position, level, roll, phrases }) => {
  try {
    return level || phrases ? hint(position, { level, phrases, random: () => roll }) : hint(position);
  } catch (error) {
    if (error instanceof HintError) return { error: error.message };
    throw error;
  }
});
console.log(JSON.stringify(answers));
"""


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    def ask(questions, hint=None, through="hint.mjs"):
        folder = (hint or Hint()).export(tmp_path_factory.mktemp("export")).parent
        return run_node(folder, DRIVER, questions, through)

    return ask


def python_answer(hint, position):
    try:
        return hint.advise(position)
    except ScatlabError as error:
        return {"error": str(error)}


@pytest.mark.parametrize("step", [17, pytest.param(1, marks=pytest.mark.slow)])
def test_node_answers_exactly_as_python_does(node, step):
    assert len(all_positions()) >= 10_000
    assert sum(bool(read_position(position).reshuffled) for position in all_positions()[-750:]) > 100
    positions = all_positions()[::step]
    hint = Hint()
    for position, answer in zip(positions, node([{"position": each} for each in positions]), strict=True):
        assert answer == hint.advise(position)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [{}, {"specialised": True}, {"has_outcomes": True}], ids=["1", "2", "3"])
def test_a_users_model_of_any_format_is_exported_even_if_its_sums_overflow(node, kind):
    positions = all_positions()[::13]
    hint = Hint(confused_model(**kind))
    for position, answer in zip(positions, node([{"position": each} for each in positions], hint), strict=True):
        assert answer == hint.advise(position)


def test_the_classic_script_answers_the_same_in_any_language(node):
    """The odd moves of the confused model need the rarest phrases."""
    positions = all_positions()[::23]
    hint = Hint(confused_model(), phrases=NO_LATIN)
    answers = node([{"position": each, "phrases": NO_LATIN} for each in positions], hint, through="hint.js")
    assert answers == [hint.advise(position) for position in positions]


def test_node_names_a_bad_phrase(node):
    answers = node([{"position": EXAMPLE, "phrases": phrases} for phrases, _ in BAD_PHRASES], through="hint.js")
    for answer, (_, message) in zip(answers, BAD_PHRASES, strict=True):
        assert message in answer["error"]


def test_a_near_miss_is_translated_too(node):
    questions = [
        {"position": each, "level": "easy", "roll": 0.99, "phrases": NO_LATIN} for each in all_positions()[:99]
    ]
    misses = [answer["reason"] for answer in node(questions) if answer["facts"]["sentences"] == ["near_miss"]]
    assert misses and not re.search("[A-Za-z]", "".join(misses))


def test_the_bundler_refuses_what_it_does_not_know():
    with pytest.raises(ValueError, match=r"main\.mjs has a statement that cannot be bundled: export default 1;"):
        bundle({"main.mjs": "export default 1;\n"}, "main.mjs", "name")


@pytest.mark.parametrize("level", ["easy", pytest.param("hard", marks=pytest.mark.slow)])
def test_a_level_plays_as_its_agent_does(node, level):
    model = load_model()
    older = model.levels.by_name["hard"]._replace(heads_up_slack=0)
    levels = model.levels.by_name | {"easy": Level(0.4, 0.25, heads_up_slack=0.6), "hard": older}
    model = replace(model, levels=model.levels._replace(by_name=levels))
    policy = HintAgent("hint", model, level).policy()
    view = SingleView()
    questions = []
    moves = []
    for noise, data in enumerate(all_positions()[::19]):
        position = read_position(data)
        view.show(position, noise)
        move = view.ask(policy)
        moves.append(f"throw {(*position.hand, position.drawn.card)[move]}" if position.drawn else ACTIONS[move])
        view.fields["memory"][0] = 0
        roll = (_splitmix(noise, 3 * len(position.turns) + bool(position.drawn)) >> 11) / 2**53
        questions.append({"position": data, "level": level, "roll": roll})
    answers = node(questions, Hint(model))
    assert [answer["move"] for answer in answers] == moves
    misses = [answer for answer in answers if answer["move"] != answer["options"][0]["move"]]
    assert bool(misses) == (model.slacks[level][0] > 0)
    assert all(answer["reason"].startswith(f"The {level} level settles for a weaker move") for answer in misses)


def tampered(position, chance):
    """With one well-formed value changed, which mostly makes it impossible."""
    position = copy.deepcopy(position)
    card = str(chance.choice(DECK))
    turns = position["turns"] or [{}]
    rule = chance.choice([("throw_back", "none"), ("min_knock", 30), ("pat", False), ("first_round_knock", False)])
    holder, key, value = chance.choice(
        [
            (position, "upcard", card),
            (position, chance.choice(["seat", "dealer"]), chance.randrange(9)),
            (position, "drawn", {"action": chance.choice(["stock", "take"]), "card": card}),
            (position, "rules", position.get("rules", {}) | dict([rule])),
            (position, "lives", position["lives"][: chance.randrange(9)]),
            (position["hand"], chance.randrange(3), card),
            (position["lives"], 0, chance.choice([0, "bus", 9])),
            (chance.choice(turns), chance.choice(["card", "throw"]), chance.choice([card, card, None])),
            (chance.choice(turns), "action", chance.choice(ACTIONS)),
        ]
    )
    holder[key] = value
    return position


@pytest.mark.parametrize("step", [25, pytest.param(5, marks=pytest.mark.slow)])
def test_node_refuses_what_python_refuses_in_the_same_words(node, step):
    chance = random.Random(1)
    hint = Hint()
    positions = [tampered(position, chance) for position in all_positions()[::step]]
    expected = [python_answer(hint, position) for position in positions]
    assert sum("error" in answer for answer in expected) > 5000 / step
    answers = node([{"position": position} for position in positions])
    assert [each.get("error") or each["move"] for each in answers] == [e.get("error") or e["move"] for e in expected]


def test_node_reads_and_refuses_the_same_spellings(node):
    tolerated = [
        EXAMPLE | {"hand": "a♠, K♠️ 9s", "upcard": " 9♤ ", "seat": "0", "lives": ["3", 1.0], "drawn": None},
        EXAMPLE | {"drawn": {"Action": "STOCK", "card": "10d"}, "note": "é", "rules": None},
        EXAMPLE | {"rules": {"Knock-Tie": "Shares", "bus": "yes", "trips": None, "turn_limit": "1e2"}},
        {key.upper(): value for key, value in EXAMPLE.items()},
    ]
    junk = [None, True, -1, 1.5, "", "x", "constructor", [], [[]], [None], {}, {"__proto__": 1}, 10**30]
    odd = [*junk, *(EXAMPLE | {key: value} for key in [*EXAMPLE, "drawn", "rules", "hnad", "Seat"] for value in junk)]
    odd += [EXAMPLE | {"rules": {rule: value}} for rule in load_model().rules.as_dict() for value in junk]
    first, second = EXAMPLE["turns"]
    odd += [EXAMPLE | {"turns": [first | {key: value}, second]} for key in [*first, "x"] for value in junk]
    hint = Hint()
    answers = node([{"position": position} for position in tolerated + odd])
    assert answers[: len(tolerated)] == [hint.advise(position) for position in tolerated]
    for position, answer in zip(odd, answers[len(tolerated) :], strict=True):
        assert answer.get("move") == python_answer(hint, position).get("move"), position
    assert "unknown level 'grand'" in node([{"position": EXAMPLE, "level": "grand"}])[0]["error"]


def test_the_module_stands_alone(tmp_path):
    for path in Hint().export(tmp_path).parent.rglob("*.mjs"):
        text = path.read_text(encoding="utf-8")
        assert not any(word in text for word in ("node:", "require(", "fetch(", "process.", "Buffer", "import("))
        for line in text.splitlines():
            if ' from "' in line and line.startswith(("import", "export {")):
                assert (path.parent / line.split('"')[-2]).resolve().relative_to(tmp_path.resolve()).suffix == ".mjs"
                assert (path.parent / line.split('"')[-2]).is_file()


def test_the_shipped_script_is_at_most_600_kb(tmp_path):
    assert Hint().export(tmp_path).with_name("hint.js").stat().st_size <= 600_000


def test_the_example_page_gives_the_size_and_win_rate_of_each_script(tmp_path):
    Hint(replace(load_model(), wins={"hint": (550, 1000), "card": (490, 1000)})).export(tmp_path)
    page = (tmp_path / "example.html").read_text(encoding="utf-8")
    for script, wins in (("hint.js", "55.0%"), ("card.js", "49.0%")):
        assert re.search(f"It is {(tmp_path / script).stat().st_size / 1000:,.0f} kB.* wins {wins}", page)


def test_an_export_names_no_command_file_or_person(tmp_path):
    model = load_model()
    private = "player:file=/home/ann/club.json,name=Ann"
    history = [run | {"command": private, "field": [private], "curve_against": private} for run in model.history]
    own = replace(model, history=history, levels=model.levels._replace(field=(private,)))
    for path in Hint(own).export(tmp_path).parent.rglob("*.*"):
        assert not re.search("club.json|name=Ann", path.read_text(encoding="utf-8")), path


def test_export_replaces_nothing_unasked(cli, tmp_path):
    confused_model().save(tmp_path / "own.json")
    (tmp_path / "web").mkdir()
    (tmp_path / "web/index.html").write_text("mine")
    assert json.loads(cli("hint", "export", "web", "--json").stdout) == {"module": "web/hint.mjs"}
    assert cli("hint", "export", "web").exit_code == 0
    shipped = (tmp_path / "web/hint/model.mjs").read_text()
    refused = cli("hint", "--model", "own.json", "export", "web")
    assert refused.exit_code == 2 and "model.mjs already exists" in refused.stderr
    assert Hint(phrases="web/phrases.en.json").advise(EXAMPLE) == Hint().advise(EXAMPLE)
    assert (tmp_path / "web/hint/model.mjs").read_text() == shipped
    assert cli("hint", "export", "web", "--model", "own.json", "--overwrite").exit_code == 0
    assert (tmp_path / "web/hint/model.mjs").read_text() != shipped
    assert (tmp_path / "web/index.html").read_text() == "mine"
    assert "it is a file, not a folder" in cli("hint", "export", "own.json").stderr
