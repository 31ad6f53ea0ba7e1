import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

from scatlab import Hint, ScatlabError
from scatlab.game.cards import parse_card, score
from scatlab.game.public import next_seat
from scatlab.game.records import read_position
from scatlab.game.rules import Rules
from scatlab.hint.net.inputs import INPUT_OFFSETS
from scatlab.hint.net.model import FORMAT, LEVELS, SHIPPED, load_model
from scatlab.hint.net.weights import PartShape, Weights
from scatlab.registry import make_agent
from tests.support.playing import decisions, records_of, tally_of
from tests.support.positions import all_positions, confused_model

BASELINE = "threshold:knock=25"
FORMAT_1 = Path(__file__).with_name("model-format-1.json")


def win_rate(agent, field, players, games):
    tally = tally_of([agent] + [field] * (players - 1), games, seed=404)
    return tally.wins[0] / tally.games


def test_the_shipped_model_is_small_and_names_what_made_it():
    assert SHIPPED.stat().st_size < 1_100_000 and load_model().history
    for run in load_model().history:
        assert re.fullmatch(f"scatlab calibrate .*--seed {run['seed']}|python experiments/blend.py .*", run["command"])


@pytest.mark.slow
@pytest.mark.parametrize(("agent", "players", "least"), [("hint", 4, 0.44), ("hint", 2, 0.71), ("card", 4, 0.33)])
def test_the_shipped_model_is_as_strong_as_promised(agent, players, least):
    assert win_rate(agent, BASELINE, players, 60_000) > least


@pytest.mark.parametrize("level", LEVELS)
def test_each_level_wins_its_stated_share(level):
    assert win_rate(f"hint:level={level}", "tips", 4, 20_000) == pytest.approx(LEVELS[level], abs=0.015)


def test_the_easy_level_errs_only_by_near_misses():
    hint = Hint()
    misses = 0
    for record in records_of(["hint:level=easy"] * 3, 40):
        for hand, move in decisions(record):
            if isinstance(move, str):
                continue
            best = parse_card(hint.agents_move(hand.position()).split()[1])
            left = [
                score([card for card in (*hand.hands[hand.seat], hand.drawn.card) if card != thrown])
                for thrown in (best, move)
            ]
            misses += move != best
            assert move == best or (move.value != 11 and left[0] != 31 and left[0] - left[1] <= 3)
    assert misses > 100


def test_a_model_of_format_1_still_plays_the_same_games():
    tally = tally_of([f"hint:model={FORMAT_1}", f"card:model={FORMAT_1}", "tips"], 900, seed=1)
    assert tally.wins.tolist() == [214, 482, 204]


def test_a_model_of_format_1_is_the_same_agent_after_saving_it_in_todays_format(tmp_path):
    load_model(FORMAT_1).save(path := tmp_path / "model.json")
    assert json.loads(path.read_text())["format_version"] == FORMAT.version
    assert load_model(path).network.tobytes() == load_model(FORMAT_1).network.tobytes()
    assert make_agent(f"hint:model={path}").identity == make_agent(f"hint:model={FORMAT_1}").identity


@pytest.mark.parametrize(
    ("table", "value", "risk"),
    [({"players": 2}, 0.5372, 0.6278), ({"players": 4}, 0.3337, 0.234), ({"players": 3, "knocked": 1}, 0.3784, 0.3978)],
)
def test_a_model_of_format_3_still_gives_the_same_numbers(table, value, risk):
    options = Hint(FORMAT_1.with_name("model-format-3.json")).ask("AS 9S 4H", top="2D", turn=2, **table)["options"]
    assert {"move": "stock", "value": value, "loses_life": risk} in options


def test_an_older_model_gives_no_risks():
    assert {option["loses_life"] for option in Hint(FORMAT_1).ask("AS 9S 4H", top="2D")["options"]} == {None}


@pytest.mark.parametrize("level", ["best", "expert"])
def test_with_one_life_each_a_move_is_worth_its_chance_of_being_safe(level):
    for option in Hint(level=level).ask("AS 9S 4H", top="2D", turn=2, lives=[1, 1])["options"]:
        assert option["value"] == pytest.approx(1 - option["loses_life"], abs=0.03)


def test_weights_are_found_by_the_names_of_their_inputs():
    """This is what lets a file open after inputs have been added before its own, or its layers have been widened."""
    part = PartShape({"knocked": (1,), "score": (4,)}, (2, 3, 1, 8))
    stored = np.zeros(1, part.dtype())
    stored["weights0"] = np.arange(1, 11).reshape(5, 2)
    stored["weights1"] = 0.5
    general = Weights({"general": part}, stored.tobytes()).network(load_model().equity)["general"][0]
    assert general["weights0"][INPUT_OFFSETS["knocked"], :3].tolist() == [1, 2, 0]
    assert general["weights0"][INPUT_OFFSETS["score"] + 3, :3].tolist() == [9, 10, 0]
    assert general["weights0"].sum() == 55 and general["weights1"].sum() == general["weights1"][:2, :3].sum() == 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_model_reads_the_same_after_an_editor_has_saved_it(tmp_path, encoding):
    (path := tmp_path / "model").write_text(json.dumps(load_model().as_json(), indent=1), encoding, newline="\r\n")
    assert load_model(path).as_json() == load_model().as_json()


def edited(**changes):
    return lambda data: json.dumps({key: value for key, value in (data | changes).items() if value is not ...}).encode()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "damaged"),
        (lambda data: json.dumps(data).encode()[:-5000], "damaged"),
        (lambda data: pickle.dumps(data), "not a model"),
        (lambda data: b"[" * 100_000, "damaged"),
        (lambda data: b" " * (FORMAT.max_bytes + 1), "over the limit"),
        (lambda data: edited(network=data["network"][:900] + "AbCd" + data["network"][904:])(data), "checksum"),
        (edited(format="other"), "not a model"),
        (edited(format_version=4), "format version is 4.*Upgrade"),
        (edited(format_version="1"), "damaged"),
        (edited(equity=...), "lacks 'equity'"),
        (edited(equity={"by_lives": [1], "by_order": []}), "damaged"),
        (edited(card={"caution": 9}), "damaged.*caution"),
        (edited(levels={"easy": {"target": 0.2, "slack": float("nan")}}), "damaged.*slack"),
        (edited(parts={}), "damaged.*lacks a part"),
        (edited(parts={"general": {"inputs": {"score": [4]}, "layers": [8, 8, 8, 8]}}), "damaged.*do not fit"),
        (edited(parts={"general": {"inputs": {"luck": [1]}, "layers": [8, 8, 8, 8]}}), "input 'luck'.*Upgrade"),
        (edited(parts={"general": {"inputs": {}, "layers": [512, 8, 8, 8]}}), "layers of.*Upgrade"),
        (edited(history=[{"command": "", "seed": 1, "field": [], "positions": 1, "curve": [[1, 2]]}]), "damaged"),
        (edited(rules={"lives": 0}), "damaged.*lives"),
    ],
)
def test_a_bad_model_file_is_refused_by_name(tmp_path, damage, message):
    (path := tmp_path / "bad.json").write_bytes(damage(load_model().as_json()))
    for agent in ("hint", "card"):
        with pytest.raises(ScatlabError, match=f"bad.json.*{message}"):
            make_agent(f"{agent}:model={path}")


def test_a_model_in_the_home_of_an_unknown_user_is_just_missing():
    with pytest.raises(ScatlabError, match="cannot read ~no-such-user"):
        load_model("~no-such-user/model.json")


def test_it_says_which_rules_it_was_not_calibrated_for():
    hint = make_agent("hint")
    assert hint.caveat(Rules()) is None and hint.caveat(Rules(bus=True)) is None
    assert "trips=30.5, pat=true" in hint.caveat(Rules(pat=True, trips=30.5, bus=True))


def test_even_a_confused_network_never_wrecks_a_made_hand():
    hint = Hint(confused_model())
    checked = 0
    for position in map(read_position, all_positions()[:4000]):
        if position.drawn and position.drawn.action == "stock":
            four = [*position.hand, position.drawn.card]
            left = {f"throw {thrown}": score([card for card in four if card != thrown]) for thrown in four}
            most = max(left.values())
            last = position.knocker == next_seat(position.seat, position.lives)
            if most >= 25 or position.knocker is not None:
                checked += 1
                assert left[hint.advise(position)["move"]] >= (most if last else most - 4)
    assert checked > 300


def test_after_a_knock_points_are_given_up_only_to_keep_a_card_from_the_next_player():
    hint = Hint(confused_model())
    sacrifices = 0
    for position in map(read_position, all_positions()[:6000]):
        if position.knocker is not None and position.drawn and position.drawn.action == "stock":
            four = [*position.hand, position.drawn.card]
            left = {thrown: score([card for card in four if card != thrown]) for thrown in four}
            thrown = parse_card(hint.advise(position)["move"].split()[1])
            known = position.known[next_seat(position.seat, position.lives)]
            for kept in (card for card in four if left[card] > left[thrown]):
                sacrifices += 1
                assert kept.value > thrown.value or any(kept.suit == c.suit or kept.rank == c.rank for c in known)
    assert sacrifices > 5
