import json

import pytest

import scatlab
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
