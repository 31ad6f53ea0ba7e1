"""What release 0.1.0 stored and answered. The files beside this one were written by it, and never change."""

import json
import shutil
from pathlib import Path

import pytest

import scatlab
from scatlab.web.saves import Saves
from tests.released import questions

ANSWERS = json.loads((questions.HERE / "answers.json").read_text())
SAVED_GAMES = json.loads((questions.HERE / "saved-games.json").read_text())

pytestmark = pytest.mark.filterwarnings("ignore:The (Hint|strategy card) was")


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(questions.HERE, tmp_path / "released"))


def assert_holds(now, released):
    """Later releases may add keys and columns, but may not change any."""
    if not isinstance(released, dict):
        assert now == released
        return
    for key, value in released.items():
        assert_holds(now[key], value)


@pytest.mark.parametrize("name", questions.TABLES)
def test_a_seed_plays_the_same_hands(name):
    assert_holds(questions.table_answers(name), ANSWERS["tables"][name])


@pytest.mark.parametrize("name", ["run", *questions.EXPERIMENTS])
def test_stored_results_open_whole(name):
    results = scatlab.load(name)
    assert results.complete
    assert_holds(questions.experiment_answers(results), ANSWERS["stored"][name])


def test_stored_rows_open_whole():
    results = scatlab.load("sweep")
    assert len(results.knock_rows()) == results.knocks["knocks"].sum() > 0


@pytest.mark.parametrize("name", questions.EXPERIMENTS)
def test_an_experiment_file_gives_the_same_results(name):
    assert_holds(questions.experiment_answers(scatlab.experiment(f"{name}.toml", out="new")), ANSWERS["stored"][name])


@pytest.mark.parametrize("name", questions.EXPERIMENTS)
def test_a_stored_experiment_takes_more_games(name):
    raised = scatlab.experiment(f"{name}.toml", out=name, games=400)
    assert raised.summary.equals(scatlab.experiment(f"{name}.toml", out="new", games=400).summary)


def test_a_comparison_gives_the_same_verdict():
    assert questions.comparison_answers() == ANSWERS["comparison"]


def test_a_model_gives_the_same_advice():
    assert questions.hint_moves() == ANSWERS["hint"]


def test_records_replay_the_same():
    assert_holds(questions.replayed(), ANSWERS["replayed"])


@pytest.mark.parametrize("game_id", SAVED_GAMES)
def test_a_saved_game_opens_whole(game_id):
    game = Saves(Path("saved-games")).load(game_id).game
    hand = [str(card) for card in game.hand.hands[0]]
    assert {"over": game.over, "counter": game.counter, "records": game.records(), "hand": hand} == SAVED_GAMES[game_id]
