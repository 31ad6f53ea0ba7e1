import numpy as np
import pytest

import scatlab
from scatlab.lab.report.selection import leaders


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("table", "opponent-aware is the strongest: it wins"),
        ("equals", "No agent is clearly ahead"),
        ("round robin", "opponent-aware is the strongest of 4 agents"),
        ("swept round robin", "condition"),
        ("gauntlet", "Against tips, opponent-aware does best"),
        ("lone gauntlet", "Against random, tips wins"),
        ("sweep", "not clearly ahead of knock="),
        ("rule sweep", "Hands a game: from "),
        ("close rules", "None of the 2 cells is clearly best"),
        ("grid", "knock=25 comes out as the best choice under every condition"),
    ],
)
def test_each_kind_has_its_sentence(sample, name, words):
    assert words in sample(name).finding()


def test_a_sweep_quotes_the_figure_on_new_seeds(sample):
    best = sample("sweep").best.iloc[0]
    assert f"{best.win_rate:.1%}" != f"{best.recheck_win_rate:.1%}"
    assert f"{best['name']} does best: it wins {best.recheck_win_rate:.1%} of games on new" in sample("sweep").finding()


def test_leaders_that_cannot_be_told_apart_are_both_named():
    sentence = scatlab.run(["tips", "random", "tips"], games=3000, seed=1).finding()
    assert all(words in sentence for words in ("tips #1", "tips #2", "not clearly ahead of"))


def test_a_best_that_changes_with_the_conditions_is_said_to():
    design = {"agent": "threshold", "sweep": {"knock": [24, 31], "players": [2, 9]}}
    sentence = scatlab.experiment(design, games=30_000, seed=1).finding()
    assert sentence.startswith(
        "No one choice is best throughout: knock=24 leads at players=2 and knock=31 at players=9"
    )


@pytest.mark.slow
def test_equal_agents_are_seldom_told_apart():
    cells = [scatlab.run(["threshold"] * 4, games=500, seed=seed, threads=1).cells[0] for seed in range(200)]
    assert np.mean([len(leaders(cell)) < 4 for cell in cells]) <= 0.07


@pytest.mark.parametrize("name", ["round robin", "gauntlet", "grid"])
def test_unfinished_results_say_so(sample, name):
    assert sample(name, 0).finding() == "No games have finished yet."
    assert all(sample(name, played).finding().startswith("Play is unfinished") for played in (1, 2, 3))
