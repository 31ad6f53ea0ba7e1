import json

import pytest

import scatlab
from scatlab.game.columns import CARDS, PLAYER_COLUMNS, TURN_COLUMNS
from scatlab.game.records import referee_record
from tests.support.hands import record
from tests.support.playing import records_of

BUS_HAND = record(["6D 5H 2S", None, "KH 9H 8H"], "knock", "stock AH 8H", lives=[2, 0, 3], bus=True)


def test_replay_has_a_row_for_each_player():
    columns = ["seat", "dealt", "shown", "score", "knocked", "lost", "lives", "lives_after", "on_bus"]
    assert scatlab.replay(BUS_HAND)[columns].to_numpy().tolist() == [
        [0, "6D 5H 2S", "6D 5H 2S", 6, True, 2, 2, 0, True],
        [2, "KH 9H 8H", "KH 9H AH", 30, False, 0, 3, 3, False],
    ]


def test_a_file_loads_into_hands_and_turns(tmp_path):
    seed = 2**63 - 1
    records = [*records_of(["tips", "random"], 4, seed=seed), BUS_HAND]
    (tmp_path / "hands.jsonl").write_text("\n".join(map(json.dumps, records)))
    hands, turns = scatlab.load_records(tmp_path / "hands.jsonl")
    assert hands.seed.dropna().unique().tolist() == [seed]
    assert hands.line.tolist() == list(range(1, len(records) + 1))
    assert hands.turns.tolist() == [len(each["turns"]) for each in records]
    assert turns.action.tolist() == [turn["action"] for each in records for turn in each["turns"]]
    assert set(turns.agent.dropna()) == {"tips", "random"}
    last = turns.iloc[-1]
    assert last[["hand", "turn", "own_turn", "card", "score"]].tolist() == [len(records) - 1, 2, 1, "AH", 30]


def test_a_bad_record_in_a_list_is_named():
    with pytest.raises(scatlab.ScatlabError, match="record 2: 'lost' is"):
        scatlab.load_records([BUS_HAND, {**BUS_HAND, "lost": [0, 0, 0]}])


@pytest.mark.parametrize("rules", [{"trips": 30.5, "bus": True, "pat": True, "throw_back": "any"}, {"trips": "none"}])
def test_each_turn_and_player_is_as_the_referee_has_it(rules):
    records = records_of(["tips", "random", "threshold:knock=30"], 12, rules=rules)
    winners = {}
    expected_turns = []
    expected_players = []
    for each in sorted(records, key=lambda each: each["number"]):
        lives_after = referee_record(each).result().lives_after
        winners[each["game"]] = lives_after.index(max(lives_after))
    for each in records:
        finished = referee_record(each)
        hand = finished.restarted()
        seats = [seat for seat, lives in enumerate(hand.lives) if lives]
        who = {seat: [seat, each["agents"][seat], hand.players, hand.lives[seat] - hand.rules.bus] for seat in seats}
        fate = {seat: [each["lost"][seat], winners[each["game"]] == seat] for seat in seats}
        for seat in seats:
            scores = [hand.score(seat), finished.score(seat)]
            expected_players.append([*who[seat], *scores, finished.knocker == seat, *fate[seat]])
        for number, turn in enumerate(finished.turns, 1):
            seat = turn.seat
            before = [hand.round + 1, *who[seat], *map(str, hand.hands[seat]), str(hand.pile[-1]), hand.score(seat)]
            after_knock = hand.knocker is not None
            hand.play(turn)
            move = [turn.action, turn.card and str(turn.card), turn.throw and str(turn.throw)]
            expected_turns.append([number, *before, *move, hand.score(seat), after_knock, *fate[seat]])

    def rows(frame, columns):
        assert frame.columns[:4].tolist() == ["hand", "cell", "game", "number"]
        return frame[list(columns)].astype(object).where(frame.notna(), None).to_numpy().tolist()

    turns = scatlab.load_records(records).turns
    assert rows(turns, TURN_COLUMNS) == expected_turns
    assert rows(scatlab.replay(records), PLAYER_COLUMNS) == expected_players
    assert turns.top.cat.categories.tolist() == list(CARDS) and turns.agent.dtype == "category"


def test_games_are_told_apart_where_the_log_does_not_number_them():
    runs = [each for seed in (1, 2) for each in records_of(["tips", "random"], 2, seed=seed)]
    numbered = scatlab.replay(runs)
    bare = scatlab.replay([{key: each[key] for key in each.keys() - {"seed", "game", "number"}} for each in runs])
    assert numbered.groupby(["cell", "game"]).ngroup().tolist() == bare.game.tolist()
    assert numbered.number.tolist() == bare.number.tolist()


def test_a_log_with_no_turns_gives_empty_frames():
    assert scatlab.load_records([]).turns.empty and scatlab.replay([]).empty
    assert scatlab.load_records(record(["AD JD QD", "6D 5H 2S"])).turns.empty
