import numpy as np
import pandas as pd
import pytest

import scatlab
from scatlab import mean_by_game


@pytest.fixture(scope="module")
def turns(tmp_path_factory):
    design = {"agents": ["tips", "threshold:knock=22", "random"], "keep": "turns"}
    results = scatlab.experiment(design, games=18_000, seed=1, threads=1, out=tmp_path_factory.mktemp("rows"))
    return results.turn_rows(columns=["game", "agent", "score", "won"])


@pytest.mark.parametrize("column", ["score", "won"])
def test_the_interval_covers_the_truth_where_that_of_independent_turns_does_not(turns, column):
    own = turns.query("agent == 'tips'").assign(run=lambda rows: rows["game"] // 36, row=lambda rows: rows.index)
    truth = own[column].mean()

    def coverage(**options):
        found = mean_by_game(own, column, "run", **options)
        return ((found["low"] <= truth) & (truth <= found["high"])).mean()

    assert 0.925 <= coverage() <= 0.985
    assert coverage(game="row") < 0.85


def test_the_means_are_those_of_the_rows(turns):
    found = mean_by_game(turns, "score", ["agent", "won"]).set_index(["agent", "won"])
    expected = turns.astype({"score": float}).groupby(["agent", "won"], observed=True)["score"].agg(["mean", "size"])
    assert found[["mean", "rows"]].to_numpy() == pytest.approx(expected.to_numpy())
    assert mean_by_game(turns, "won")["games"].tolist() == [18_000]


def test_missing_values_are_left_out_and_a_missing_key_is_a_group():
    rows = pd.DataFrame({"game": list("aabc"), "won": pd.array([True, None, True, None]), "who": ["x", "x", "x", None]})
    known, unnamed = mean_by_game(rows, "won", "who").to_dict("records")
    assert (known["mean"], known["high"], known["rows"], known["games"]) == (1, 1, 2, 2) and 0 <= known["low"] < 0.5
    assert np.isnan(unnamed["mean"]) and unnamed["rows"] == 0
    assert mean_by_game(rows[:0], "won").empty


@pytest.mark.parametrize(
    ("arguments", "game", "message"),
    [
        (["scor"], 1, "Did you mean 'score'"),
        (["score", "agnet"], 1, "Did you mean 'agent'"),
        (["agent"], 1, "must hold numbers"),
        (["score"], None, "some rows have no game"),
    ],
)
def test_bad_input_is_named(arguments, game, message):
    with pytest.raises(scatlab.ScatlabError, match=message):
        mean_by_game(pd.DataFrame({"game": [game], "score": [20], "agent": ["tips"]}), *arguments)
