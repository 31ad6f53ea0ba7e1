"""A sweep about any column of its summary or its tables."""

import json
from dataclasses import replace
from functools import reduce
from operator import add
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import scatlab
from scatlab import plots
from scatlab.lab.play.chunks import play_chunk
from scatlab.lab.play.tally import Tally
from scatlab.lab.stats.measures import MEASURES
from tests.support.playing import chunk_of

NOT_MEASURED = {"cell", "knock", "players", "position", "games", "low", "high", "par"}
CLOSELY_KNOWN = ("win_rate", "mean_place", "hands_per_game", "turns_per_hand", "thirty_one_rate")


def test_every_measured_column_has_an_estimate_that_agrees_with_its_frame(sample):
    results = sample("grid")
    for frame in (results.summary.query("role == 'subject'"), results.tables):
        for column in set(frame.select_dtypes("number")) - NOT_MEASURED:
            found = results.estimates(column)
            value = found.iloc[:, -3]
            expected = frame[column] / (frame["games"] if frame[column].dtype == int else 1)
            assert value.tolist() == pytest.approx(expected.tolist())
            assert ((found["low"] <= value) & (value < found["high"])).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agents", "rules"),
    [
        (["threshold:knock=25", "tips", "random"], {}),
        (["threshold:knock=31"] * 4, {"lives": 2}),
        (["threshold:knock=15", "tips"], {"lives": 9, "knock_penalty": 3}),
        (["threshold:knock=20", *["threshold"] * 4], {"lives": 1}),
    ],
)
def test_each_interval_covers_the_truth(agents, rules):
    (cell,) = scatlab.run(agents, games=1, rules=rules).cells
    runs = [play_chunk(chunk_of(agents, 300, seed=seed, rules=rules)).counts for seed in range(300)]
    whole = replace(cell, counts=reduce(add, runs))
    for column, measure in MEASURES.items():
        truth = measure.of(whole).value
        found = np.array([measure.of(replace(cell, counts=counts)) for counts in runs])
        coverage = np.mean((found[:, 1] <= truth) & (truth <= found[:, 2]))
        assert coverage >= 0.92, column
        if column in CLOSELY_KNOWN and found[:, 0].std() > 0:
            assert np.mean(found[:, 2] - found[:, 1]) < 1.5 * 2 * 1.96 * found[:, 0].std(), column


def test_a_sweep_among_equal_players_is_about_the_length_of_a_game(cli):
    shown = cli("sweep", "tips", "lives=1..3", "--games", 500, "--seed", 1, "--out", "out", "--no-report").stdout
    first, _, last = scatlab.load("out").tables["hands_per_game"]
    assert shown.startswith(f"Hands a game: from {first:.2f} (95% interval") and f"at lives=1 to {last:.2f} (" in shown
    assert "Sweep of tips" in shown and "highest" not in shown and "best" not in shown and "could be" not in shown
    answer = json.loads(cli("report", "out", "--column", "Thirty_One_Rate", "--json").stdout)
    assert answer["column"] == "thirty_one_rate" and len(answer["estimates"][0]["ci95"]) == 2
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "<h1>Sweep of tips</h1>" in page and "<h3>Hands ended by 31 by lives</h3>" in page


def test_a_rule_that_changes_next_to_nothing_is_not_said_to(sample):
    assert scatlab.sweep("tips", {"turn_limit": "100,200"}, games=100, seed=1).finding().count("in every cell") == 1
    assert "could be chance" in sample("rule sweep").about("turns_per_hand").finding()


def test_the_plots_show_the_column(sample):
    results = sample("grid")
    turns = results.tables.pivot(index="players", columns="knock", values="turns_per_hand").to_numpy()
    grid = plots.heat_map(results, Figure().subplots(), column="turns_per_hand").collections[0].get_array()
    assert np.asarray(grid) == pytest.approx(turns)
    curves = plots.sweep_curves(results.about("turns_per_hand"), Figure().subplots())
    assert (curves.lines[0].get_ydata(), curves.get_ylabel()) == (pytest.approx(turns[0]), "Turns a hand")
    lines = np.array(plots.cell_values(results, Figure().subplots(), column="knocks").collections[0].get_segments())
    expected = results.estimates("knocks").sort_values("knocks", ascending=False)[["low", "high"]]
    assert lines[:, :, 0] == pytest.approx(expected.to_numpy())


def test_games_that_were_stored_without_their_squares_give_the_figure_and_no_interval(sample):
    def older(cell):
        tallies = {name: value for name, value in cell.counts.totals.named().items() if "squared" not in name}
        return replace(cell, counts=replace(cell.counts, totals=Tally(**tallies)))

    results = replace(sample("rule sweep"), cells=tuple(map(older, sample("rule sweep").cells)))
    assert f"from {results.tables['hands_per_game'].min():.2f} at" in results.finding()
    assert "nan" not in repr(results) and json.dumps(results.as_dict(), allow_nan=False)
    assert plots.cell_values(results, Figure().subplots()).has_data()


def test_the_title_names_what_was_not_swept():
    assert scatlab.sweep("tips:floor=20", {"knock": "24,25"}, games=1).title == "Sweep of tips:floor=20"


def test_a_column_that_does_not_fit_is_refused_before_any_game(cli, sample):
    assert "Did you mean 'turns_per_hand'" in cli("sweep", "tips", "bus=true", "--column", "turns_a_hand").stderr
    assert not Path("runs").exists()
    with pytest.raises(scatlab.ScatlabError, match="only a sweep or a gauntlet"):
        sample("table").about("knocks")
