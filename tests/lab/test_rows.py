"""The rows for each turn and each player, against the referee's replay of the same games."""

import json

import pandas as pd
import pytest

import scatlab
from scatlab.game.columns import PLAYER_COLUMNS, TURN_COLUMNS
from scatlab.game.records import referee_record

BOTH = ["turns", "players"]
KEY = ["cell", "game", "number"]
TABLES = {
    "default": (["threshold:knock=25", "tips", "random", "tips"], {}),
    "pat and bus": (["random", "tips", "threshold"], {"bus": True, "pat": True, "trips": 30.5, "throw_back": "any"}),
    "long hands": (["threshold:knock=31"] * 9, {"lives": 1, "trips": "none", "turn_limit": 40}),
    "shown at once": (["threshold:knock=0", "random"], {"first_knock": "shows", "knock_penalty": 3, "lives": 2}),
}


def text(card):
    return card and str(card)


def refereed(records):
    """The slow and obvious twin of the two tables."""
    turns, players = [], []
    last_hands = {record["game"]: record for record in records}
    winners = {game: referee_record(record).result().lives_after for game, record in last_hands.items()}
    for record in records:
        finished = referee_record(record)
        result = finished.result()
        hand = finished.restarted()

        def about(seat, record=record, hand=hand, result=result):
            facts = {"cell": 0, "game": record["game"], "number": record["number"], "seat": seat}
            facts |= {"agent": record["agents"][seat], "players": hand.players, "lost": result.lost[seat]}
            return facts | {"lives": hand.lives[seat] - hand.rules.bus, "won": winners[record["game"]][seat] > 0}

        for seat in (seat for seat, lives in enumerate(hand.lives) if lives):
            scores = {"dealt_score": hand.score(seat), "score": result.scores[seat]}
            players.append(about(seat) | scores | {"knocked": seat == finished.knocker})
        for number, turn in enumerate(finished.turns, 1):
            row = about(turn.seat) | {"turn": number, "own_turn": hand.round + 1, "top": str(hand.pile[-1])}
            row |= {f"held_{place}": str(card) for place, card in enumerate(hand.hands[turn.seat], 1)}
            row |= {"score_before": hand.score(turn.seat), "after_knock": hand.knocker is not None}
            hand.play(turn)
            move = {"action": turn.action, "card": text(turn.card), "throw": text(turn.throw)}
            turns.append(row | move | {"score": hand.score(turn.seat)})
    return turns, players


def as_records(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


@pytest.mark.parametrize("name", TABLES)
def test_the_rows_are_the_referees(name, tmp_path):
    agents, rules = TABLES[name]
    options = {"games": 60, "seed": 3, "rules": rules}
    results = scatlab.experiment({"agents": agents, "keep": BOTH, **options}, out=tmp_path / "out", threads=2)
    scatlab.run(agents, record=tmp_path / "hands.jsonl", **options)
    records = [record for record in map(json.loads, (tmp_path / "hands.jsonl").open()) if record["game"] < 60]
    turns, players = refereed(records)
    assert as_records(results.turn_rows().query("game < 60")) == turns
    assert as_records(results.player_rows().query("game < 60")) == players


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    design = {"agent": "threshold", "field": "tips", "players": 3, "sweep": {"knock": [20, 25]}, "keep": BOTH}
    return scatlab.experiment(design, games=200, seed=1, out=tmp_path_factory.mktemp("rows"))


def test_the_columns_have_their_declared_types_in_under_50_bytes_a_turn(swept):
    turns = swept.turn_rows()
    for frame, declared in ((turns, TURN_COLUMNS), (swept.player_rows(), PLAYER_COLUMNS)):
        assert list(frame) == [*KEY, *declared]
        for name, kind in declared.items():
            assert tuple(frame[name].cat.categories) == kind if isinstance(kind, tuple) else frame[name].dtype == kind
    assert turns.memory_usage(deep=True).sum() < 50 * len(turns)
    assert set(turns["agent"]) == {"threshold:knock=20", "threshold:knock=25", "tips"}


def test_some_columns_of_one_cell_can_be_read_and_changed(swept):
    rows = swept.player_rows({"knock": 25}, columns=["won", "position", "number"])
    assert list(rows) == ["won", "position", "number"]
    assert rows.query("number == 0").groupby("position")["won"].sum().tolist() == swept.summary["wins"][3:].tolist()
    rows.loc[0, "number"] = 5
    assert list(swept.turn_rows(columns="score")) == ["score"]
    with pytest.raises(scatlab.ScatlabError, match=r"unknown column 'scor'\. Did you mean 'score'"):
        swept.turn_rows(columns=["scor"])
    with pytest.raises(scatlab.ScatlabError, match="no row for each hand"):
        swept.hand_rows()


def test_a_sweep_of_very_many_agents_keeps_them_apart():
    results = scatlab.sweep("threshold", {"knock": "1..26", "min_gain": "1..5"}, players=2, games=1, keep="players")
    rows = results.player_rows(columns=["cell", "position", "agent"]).query("position == 0").drop_duplicates()
    assert rows["agent"].tolist() == [cell.labels[0] for cell in results.cells]


def test_the_rows_grow_with_their_sweep_and_export_as_csv(tmp_path):
    def sweep(knocks, games, out):
        design = {"agent": "threshold", "players": 2, "sweep": {"knock": knocks}, "keep": BOTH}
        return scatlab.experiment(design, games=games, seed=1, out=tmp_path / out)

    sweep([25], 20, "grown")
    grown = sweep([20, 25], 50, "grown")
    pd.testing.assert_frame_equal(grown.turn_rows(), sweep([20, 25], 50, "whole").turn_rows())
    grown.to_csv(tmp_path / "csv")
    exported = pd.read_csv(tmp_path / "csv" / "turn_rows.csv")
    assert as_records(exported.drop(columns="position")) == as_records(grown.turn_rows())
