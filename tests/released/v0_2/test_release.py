"""What release 0.2.0 stored and answered. The files beside this one were written by it, and never change."""

import json
import shutil
from pathlib import Path

import pytest

import scatlab
from tests.released.v0_2 import questions

ANSWERS = json.loads((questions.HERE / "answers.json").read_text())

pytestmark = pytest.mark.filterwarnings("ignore:The (Hint|strategy card) was")


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(questions.HERE, tmp_path / "released"))


def assert_holds(now, released):
    """Later releases may add keys and columns, but may not change any."""
    if isinstance(released, dict):
        for key, value in released.items():
            assert_holds(now[key], value)
    elif isinstance(released, list):
        for each, value in zip(now, released, strict=True):
            assert_holds(each, value)
    else:
        assert now == (pytest.approx(released) if isinstance(released, float) else released)


@pytest.mark.parametrize("name", questions.TABLES)
def test_a_seed_plays_the_same_hands(name):
    assert_holds(questions.table_answers(name), ANSWERS["tables"][name])


@pytest.mark.parametrize("name", ANSWERS["stored"])
def test_stored_results_open_whole(name):
    results = scatlab.load(name)
    assert results.complete
    assert_holds(questions.frames(results), ANSWERS["stored"][name])


@pytest.mark.parametrize("name", ANSWERS["rows"])
def test_stored_rows_open_whole(name):
    released = ANSWERS["rows"][name]
    assert questions.digest(getattr(scatlab.load("sweep"), name)(), released["columns"]) == released


@pytest.mark.parametrize("name", questions.EXPERIMENTS)
def test_a_stored_experiment_takes_more_games(name):
    raised = scatlab.experiment(f"{name}.toml", out=name, games=192)
    assert raised.summary.equals(scatlab.experiment(f"{name}.toml", out="new", games=192).summary)


def test_a_stored_experiment_takes_no_games_of_an_edited_agent():
    Path("limits.json").write_text('{"knock": 12}')
    with pytest.raises(scatlab.ScatlabError):
        scatlab.experiment("sweep.toml", out="sweep", games=192)
    assert_holds(questions.frames(scatlab.load("sweep")), ANSWERS["stored"]["sweep"])


@pytest.mark.parametrize("name", ANSWERS["stored"])
def test_stored_results_are_played_again_from_their_copies(name):
    for original in ("bot.py", "draws.py", "limits.json"):
        Path(original).unlink()
    assert_holds(questions.frames(scatlab.rerun(name, out="again")), ANSWERS["stored"][name])


def test_a_stored_tuning_opens_whole():
    assert_holds(questions.tuning_answers(scatlab.load_tuning("tuning")), ANSWERS["tuning"])


@pytest.mark.parametrize("out", ["tuning", "new"])
def test_a_tuning_ends_the_same(out):
    assert_holds(questions.tuning_answers(questions.tune(out)), ANSWERS["tuning"])


@pytest.mark.parametrize("name", questions.COMMANDS)
def test_a_command_prints_the_same_figures(name):
    assert_holds(questions.printed(questions.COMMANDS[name]), ANSWERS["printed"][name])


@pytest.mark.parametrize("name", questions.ESTIMATING_COMMANDS)
def test_a_command_prints_the_same_keys(name):
    # Which facts a reason has, and which scores a seat may hold, depend on the answer.
    released = {key for key in ANSWERS["keys"][name] if not key.startswith(("/facts/", "/seats/scores/"))}
    assert not released - questions.keys(questions.printed(questions.ESTIMATING_COMMANDS[name]))
