"""Whole games over HTTP: moves, what the browser is told, hints, reviews and records."""

import json
import re
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from scatlab.agents.seated import SeatedAgent
from scatlab.analysis.luck import follow_game, split_course
from scatlab.game.cards import DECK, parse_card
from scatlab.game.records import referee_record
from scatlab.game.rules import HOUSE_RULES, Rules
from scatlab.hint.advice.reviews import review_hand
from scatlab.hint.net.model import load_model
from scatlab.hint.net.weights import Weights
from scatlab.hint.public import Hint
from scatlab.registry import make_agent
from scatlab.web import deals
from tests.support.browser import find_program
from tests.support.table import hopeless_seed, quiet_seed


def another_value(rule):
    if rule.kind == "whole":
        return rule.low if rule.default != rule.low else 20
    return not rule.default if rule.kind == "switch" else rule.as_dict()["choices"][1]


EXPERT = "hint:level=expert"
EVERY_RULE_CHANGED = {key: another_value(rule) for key, rule in HOUSE_RULES.items()}


def cards_named(answer):
    found = re.findall(
        r'"([2-9TJQKA][CDHS])"|throw ([2-9TJQKA][CDHS])|((?:10|[2-9JQKA])[♣♦♥♠])',
        json.dumps(answer, ensure_ascii=False),
    )
    return {parse_card("".join(groups)) for groups in found}


def cards_seen(hand):
    seen = {hand.upcard, *hand.dealt[0], *(turn.throw for turn in hand.turns)}
    seen |= {turn.card for turn in hand.turns if turn.seat == 0} | {hand.drawn and hand.drawn.card}
    return seen | {card for cards in hand.hands for card in cards if hand.ending}


def records_of(game):
    return [json.loads(line) for line in game.get("/records").text.splitlines()]


@pytest.mark.parametrize(
    ("players", "rules"), [(2, {}), (4, {"bus": True}), (9, {"lives": 1}), (5, EVERY_RULE_CHANGED)]
)
def test_a_whole_game_shows_no_hidden_card_and_its_records_pass_the_referee(table, players, rules):
    offers = [offer["key"] for offer in table.http.get("api/options").json()["opponents"]]
    offers.remove(EXPERT)  # it is slow, and has a test of its own
    seed = 8_765_432_109_876_543_210 + players
    game = table.start((offers * 2)[players : 2 * players - 1], rules=rules, seed=str(seed))
    while not game.state["outcome"]:
        told = [game.answer, game.get().json()]
        assert cards_named(told) <= cards_seen(game.truth.hand)
        assert str(seed)[:12] not in json.dumps(told)
        game.move()
    records = records_of(game)
    lives = [referee_record(record).result().lives_after for record in records]
    assert [list(referee_record(record).lives) for record in records[1:]] == lives[:-1]
    assert [seat for seat, left in enumerate(lives[-1]) if left] == [game.state["outcome"]["winner"]]
    assert all(record["seed"] == seed and record.get("rules", {}) == rules for record in records)
    assert game.state["setup"]["seed"] == str(seed)


def test_the_form_offers_every_house_rule_and_agent(table):
    options = table.http.get("api/options").json()
    assert [rule["key"] for rule in options["rules"]] == list(HOUSE_RULES)
    offered = {offer["key"] for offer in options["opponents"]}
    assert offered >= {"hint:level=easy", "hint:level=medium", "hint:level=hard", "hint", "card", "tips", "random"}


def test_a_running_game_gives_away_neither_its_seed_nor_its_running_hand(table):
    game = table.start(["tips"] * 2, rules={"lives": 9})
    while game.state["showdown"] or not game.state["finished_hands"]:
        game.move()
    finished = game.state["finished_hands"]
    seed = game.truth.setup.seed
    assert seed > 2**32
    answers = [game.get(), game.get("/records"), game.get("/review"), table.http.get("api/games")]
    answers.append(game.get("/hint", counter=game.state["counter"]))
    assert all(answer.status_code == 200 and str(seed) not in answer.text for answer in answers)
    assert [record["number"] for record in records_of(game)] == list(range(finished))
    assert all(move["hand"] <= finished for move in game.get("/review").json()["moves"])
    assert game.get("/review", hand=finished + 1).json() == {"error": "A hand can be reviewed once it is over."}


def test_a_refusal_tells_nothing_of_where_a_hidden_card_is(table):
    game = table.start(seed=quiet_seed())
    game.move("stock")
    hidden = set(DECK) - cards_seen(game.truth.hand)
    assert {game.send(f"throw {card}").json()["error"].replace(card.symbol, "X") for card in hidden} == {
        "X is not in the hand."
    }


def test_a_seed_deals_the_same_cards_again_however_the_player_plays(table):
    careful, rash = (table.start(["random"], seed=quiet_seed(), rules={"lives": 9}) for _ in range(2))
    rash.move("knock")
    for game in (careful, rash):
        game.play_until("showdown").move("next")
        game.play_until("showdown")
    first = records_of(careful)
    second = records_of(rash)
    assert first[0]["turns"] != second[0]["turns"]
    assert [(record["hands"], record["upcard"]) for record in first] == [
        (record["hands"], record["upcard"]) for record in second
    ]


def test_the_same_seed_and_moves_give_the_same_game_even_against_chance(table):
    games = [table.start(["random", "hint:level=easy"], seed=5, rules={"lives": 2}) for _ in range(2)]
    assert records_of(games[0].play_until("outcome")) == records_of(games[1].play_until("outcome"))


def test_a_long_hand_rebuilds_the_stock(serve):
    table = serve(agents=("threshold:knock=31,min_gain=31",))
    game = table.start(["threshold:knock=31,min_gain=31"] * 8, seed=quiet_seed(9))
    told = []
    while not game.truth.hand.reshuffled:
        game.move("stock")
        game.move(f"throw {game.state['table']['own']['drawn']}")
        told += [step["text"] for step in game.answer["steps"]]
    assert sum("shuffled into a new stock" in text for text in told) == 1
    assert game.state["table"]["stock"] == len(game.truth.hand.stock)


@pytest.mark.parametrize(
    ("before", "move", "reason"),
    [
        ([], "knock", "A knock needs a score of at least 30"),
        ([], "pat", "Standing pat needs the house rule pat."),
        ([], "throw AS", "A card must be drawn before one is thrown."),
        ([], "next", "This hand is not over yet."),
        ([], "skip", "You can skip to the end only once you are out."),
        ([], "fold", "'fold' is not a move"),
        ([], ["stock"], "'move' must be text"),
        (["stock"], "stock", "A card has been drawn, so one must be thrown."),
        (["stock"], "throw 1X", "'1X' is not a card"),
        (["take"], "throw {drawn}", "The card just taken from the discard pile cannot be thrown back."),
    ],
)
def test_an_illegal_move_says_why_and_changes_nothing(table, before, move, reason):
    game = table.start(seed=quiet_seed(), rules={"min_knock": 30})
    for earlier in before:
        game.move(earlier)
    answer = game.send(move.format(**game.state["table"]["own"]) if isinstance(move, str) else move)
    assert answer.status_code == 400
    assert answer.json()["error"].startswith(reason)
    assert game.get().json()["state"] == game.state


def test_one_move_sent_many_times_at_once_is_made_once(table):
    game = table.start(seed=quiet_seed())
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(game.send, ["stock", "knock"] * 4))
    assert sorted(answer.status_code for answer in answers) == [200] + [409] * 7
    assert all(answer.json()["state"] == game.get().json()["state"] for answer in answers)
    assert game.get("/hint", counter=game.state["counter"]).status_code == 409


def test_a_player_who_is_out_may_watch_or_skip_to_the_same_end(table):
    watching, skipping = (table.start(["threshold"] * 3, seed=hopeless_seed(4), rules={"lives": 2}) for _ in range(2))
    for game in (watching, skipping):
        game.move("knock")
        assert game.state["out"] and not game.state["outcome"]
    skipping.move("skip")
    assert skipping.state == watching.play_until("outcome").state
    assert skipping.state["outcome"]["standings"][-1] == {"seat": 0, "place": 4, "hands": 1}
    assert skipping.send("next").json() == skipping.send("skip").json() == {"error": "The game is over."}


def test_the_hint_and_the_review_are_those_of_the_lab(table):
    game = table.start(["tips"], seed=hopeless_seed())
    hint = Hint()
    advice = game.get("/hint", counter=0).json()
    right = hint.advise(game.truth.hand.position())
    assert (advice["move"], advice["reason"]) == (right["move"], right["reason"])
    assert [option["value"] for option in advice["options"]] == [option["value"] for option in right["options"]]
    game.move("knock")
    (move,) = game.get("/review", hand=1).json()["moves"]
    (graded,) = review_hand(game.truth.hand, hint, seats=[0])
    assert (move["move"], move["better"], move["cost"]) == ("Knock", advice["options"][0]["label"], graded.cost)
    assert move["cost"] > 1
    assert game.get("/hint", counter=game.state["counter"]).status_code == 400


def test_another_model_gives_the_hint_the_opponents_the_tips_and_the_forms_rules(table, serve, tmp_path):
    shipped = load_model()
    path = tmp_path / "my, model.json"
    blank = replace(shipped, weights=Weights.of(np.zeros_like(shipped.network)), card={**shipped.card, "caution": 1})
    replace(blank, rules=Rules(knock_penalty=3)).save(path)
    other = serve(model=str(path))
    options = other.http.get("api/options").json()
    assert options["model"] == path.name and options["tips"] != table.room.options()["tips"]
    assert {rule["key"]: rule["value"] for rule in options["rules"]}["knock_penalty"] == 3
    games = [server.start(["hint"], seed=quiet_seed()) for server in (table, other)]
    usual, own = (game.get("/hint", counter=0).json() for game in games)
    assert usual["options"] != own["options"]
    assert (usual["note"], own["note"]) == (None, "The Hint was not calibrated for knock_penalty=2.")
    assert records_of(games[0].play_until("outcome")) != records_of(games[1].play_until("outcome"))
    assert games[1].get("/review").json()["note"] == own["note"]


def test_the_download_is_read_by_replay_and_review(table, cli, tmp_path):
    game = table.start(["tips", "card"], name="Zoë [bold]", rules={"lives": 1, "bus": True}, seed=3)
    assert game.get("/records").json() == {"error": "There is nothing to download until a hand is over."}
    (tmp_path / "game.jsonl").write_bytes(game.play_until("outcome").get("/records").content)
    replayed = json.loads(cli("replay", "game.jsonl", "--json").stdout)
    assert [hand["lost"] for hand in replayed] == [hand.result().lost for hand in game.truth.hands]
    assert cli("review", "game.jsonl", "--seat", 0).exit_code == 0


def test_an_agent_that_fails_costs_no_move_and_shows_no_card(serve, tmp_path, caplog):
    (tmp_path / "bad.py").write_text("def agent(view):\n    raise KeyError('I hold the 2C')\n")
    spec = f"{tmp_path / 'bad.py'}:agent"
    game = serve(agents=(spec,)).start([spec], seed=quiet_seed())
    answer = game.send("knock")
    assert answer.status_code == 500
    assert "failed" in answer.text and "I hold" not in answer.text
    assert "line 2: 'I hold the 2C'" in caplog.text
    assert game.get().json()["state"] == game.state


def test_luck_and_skill_are_the_labs_and_tell_only_of_finished_hands(table):
    game = table.start(["random"], seed=quiet_seed(), rules={"lives": 9})
    assert game.get("/luck").json() == {"error": "A hand can be reviewed once it is over."}
    while game.state["finished_hands"] < 2 or game.state["showdown"]:
        game.move()
    finished = game.truth.finished_hands
    shown = game.get("/luck").json()
    texts = [step.pop("text") for step in shown["steps"]]
    right = split_course(follow_game(finished, Hint()), 0)
    wanted = [right._replace(steps=None), *right.steps]
    for figures, exact in zip([{**shown, "steps": None}, *shown["steps"]], wanted, strict=True):
        printed = [float(f"{value:.1f}") if isinstance(value, float) else value for value in exact]
        assert figures == dict(zip(exact._fields, printed, strict=True))
    first = finished[0].turns[0]
    assert texts[:4] == [
        "Hand 1: the cards are dealt.",
        "Hand 1, turn 1: You choose the stock.",
        f"Hand 1, turn 1: You draw {first.card.symbol} from the stock.",
        f"Hand 1, turn 1: You throw {first.throw.symbol}.",
    ]
    assert texts[-1] == f"Hand {len(finished)}: the cards are shown."
    assert {step["hand"] for step in game.get("/luck", hand=2).json()["steps"]} == {2}


def test_a_hand_that_the_player_only_watched_has_nothing_to_review(table):
    game = table.start(["threshold"] * 2, seed=hopeless_seed(3), rules={"lives": 2})
    game.move("knock")
    game.move("skip")
    assert game.get("/review", hand=2).json()["moves"] == []
    assert game.get("/luck", hand=2).json() == {"error": "You were out before that hand."}
    assert game.get("/luck").json()["end"] == 0


@pytest.mark.slow
def test_the_expert_plays_at_the_table_as_it_does_in_the_lab(table):
    game = table.start([EXPERT], seed=quiet_seed())
    game.move("stock")
    game.move()
    played = game.truth.hand
    again = played.restarted()
    again.play(played.turns[0])
    expert = SeatedAgent(make_agent(EXPERT))
    noise = deals.noise(quiet_seed(), 1, 1)
    reply = played.turns[1]
    assert expert.action(again, noise) == reply.action
    assert [offer["title"] for offer in table.room.options()["opponents"][:4]] == ["Easy", "Medium", "Hard", "Expert"]


def test_an_opponent_recalls_the_game_even_after_a_restart(serve):
    asked = []

    def recaller(view):
        view.memory["moves"] = view.memory.get("moves", 0) + 1
        asked.append((len(view.past_hands), view.memory["moves"]))
        return "knock"

    game = serve(agents=[recaller]).start(["recaller"], seed=quiet_seed(), rules={"lives": 9})
    for _ in range(2):
        game.play_until("showdown").move("next")
    game.table = serve(agents=[recaller])
    game.play_until("showdown")
    assert asked[-1] == (2, 3)


def test_javascript_and_other_programs_play_and_one_that_dies_is_started_again(serve, tmp_path):
    find_program("node")
    (tmp_path / "bot.mjs").write_text('export const play = ({ drawn }) => (drawn ? `throw ${drawn.card}` : "stock");\n')
    (tmp_path / "bot.py").write_text(
        "import json, pathlib, sys\n"
        "for line in sys.stdin:\n"
        "    if pathlib.Path(__file__).with_name('die').exists(): sys.exit(1)\n"
        "    position = json.loads(line)\n"
        "    move = 'throw ' + position['hand'][0] if 'drawn' in position else 'take'\n"
        "    print(json.dumps({'move': move}), flush=True)\n"
    )
    bots = [f"{tmp_path / 'bot.mjs'}:play", f"exec:{shlex.join([sys.executable, str(tmp_path / 'bot.py')])}"]
    game = serve(agents=bots).start(bots, seed=quiet_seed(3))
    (tmp_path / "die").touch()
    assert game.send("knock").status_code == 500
    (tmp_path / "die").unlink()
    game.move("knock")
    assert [turn.action for turn in game.truth.hand.turns] == ["knock", "stock", "take"]
