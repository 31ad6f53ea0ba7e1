"""Experiments that are widened, overwritten or stopped: no stored game is lost, and none is played twice."""

import itertools
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

import scatlab
from scatlab.lab.experiments import experiment_plan
from scatlab.lab.runner import Runner
from scatlab.lab.storage.store import with_stored_games
from tests.released.questions import HERE as RELEASED
from tests.support.results import SWEEP, assert_same, contents, stop_after

NARROW = SWEEP | {"games": 200, "players": 2, "keep": ["hands", "knocks"], "sweep": {"knock": [22, 25]}}
WIDE = NARROW | {"sweep": {"knock": [20, 22, 23, 25]}}
LEAGUE = {"kind": "round robin", "agents": ["tips", "random"], "games": 200, "seed": 1}


def broken(view):
    raise KeyError("mistake")


@pytest.fixture
def played(monkeypatch):
    """The agents and the seed of every table that gets games."""
    tables = set()
    take = Runner._take

    def spy(runner, key, chunk, played):
        tables.add((*chunk.table.labels, chunk.seed))
        take(runner, key, chunk, played)

    monkeypatch.setattr(Runner, "_take", spy)
    return tables


def test_a_wider_sweep_plays_only_its_new_cells_and_equals_one_played_at_once(tmp_path, played):
    scatlab.experiment(NARROW, out=tmp_path / "grown")
    waiting = with_stored_games(experiment_plan(WIDE, {"out": tmp_path / "grown"}))
    assert [cell.counts.games for cell in waiting.cells] == [0, 200, 0, 200]
    played.clear()
    grown = scatlab.experiment(WIDE | {"seed": None}, out=tmp_path / "grown")
    assert {subject for subject, _, seed in played if seed == 5} == {"threshold:knock=20", "threshold:knock=23"}
    whole = scatlab.experiment(WIDE, out=tmp_path / "whole")
    assert_same(grown, whole)
    assert_same(scatlab.load(tmp_path / "grown"), whole)
    pd.testing.assert_frame_equal(grown.hand_rows(), whole.hand_rows())
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "grown" / "knocks"), whole.knock_rows())


def test_a_sweep_gains_a_dimension(tmp_path, played):
    scatlab.experiment(NARROW, out=tmp_path)
    played.clear()
    grown = scatlab.experiment(NARROW | {"sweep": {"knock": [22, 25], "min_gain": [1, 5]}}, out=tmp_path)
    assert {subject.partition(",")[2] for subject, _, seed in played if seed == 5} == {"min_gain=5"}
    assert set(grown.knock_rows(0)["agent"]) == {"threshold:knock=22,min_gain=1", "tips"}


@pytest.mark.filterwarnings("ignore:The (Hint|strategy card) was")
@pytest.mark.parametrize(
    ("name", "old", "new", "mark"),
    [("sweep", "22..24", "21..24", "knock=21"), ("round-robin", '"random", ', '"random", "tips", ', "tips")],
)
@pytest.mark.slow
def test_a_folder_from_the_first_release_grows_under_a_later_version(
    tmp_path, monkeypatch, played, name, old, new, mark
):
    monkeypatch.chdir(shutil.copytree(RELEASED, tmp_path / "released"))
    manifest = Path(name, "manifest.json")
    manifest.write_text(manifest.read_text().replace('"package_version": "0.1.0"', '"package_version": "0.0.9"'))
    file = Path(f"{name}.toml")
    file.write_text(file.read_text().replace(old, new))
    grown = scatlab.experiment(file, out=name)
    tables = [" ".join(labels) for *labels, seed in played if seed == grown.seed]
    assert tables and all(mark in table for table in tables)
    assert_same(grown, scatlab.experiment(file, out="whole"))


def test_more_games_are_added_to_those_of_another_version(tmp_path):
    scatlab.experiment(LEAGUE, out=tmp_path)
    manifest = tmp_path / "manifest.json"
    manifest.write_text(manifest.read_text().replace(scatlab.__version__, "0.0.9"))
    assert scatlab.load(tmp_path).version == "0.0.9"
    assert_same(scatlab.experiment(LEAGUE, games=400, out=tmp_path), scatlab.experiment(LEAGUE, games=400))


def test_a_new_agent_that_fails_costs_a_round_robin_nothing(tmp_path, played):
    first = scatlab.experiment(LEAGUE, out=tmp_path)
    with pytest.raises(scatlab.ScatlabError, match=r"(?s)mistake.*earlier results .* are unchanged"):
        scatlab.experiment(LEAGUE | {"agents": ["tips", "random", broken]}, out=tmp_path)
    assert_same(first, scatlab.load(tmp_path))
    played.clear()
    scatlab.experiment(LEAGUE | {"agents": ["tips", "threshold", "random"]}, out=tmp_path)
    assert played == {("tips", "threshold", 1), ("threshold", "random", 1)}


def fail_after(games):
    def progress(done, total):
        if done >= games:
            raise scatlab.ScatlabError("a fault")

    return progress


@pytest.mark.parametrize(("agent", "progress"), [(broken, None), ("random", fail_after(1)), ("random", stop_after(0))])
def test_overwriting_keeps_the_old_results_and_records_until_there_are_new_ones(tmp_path, agent, progress):
    places = {"out": tmp_path / "out", "record": tmp_path / "hands.jsonl"}
    scatlab.run(["tips", "tips"], games=8, **places)
    before = contents(tmp_path)
    with pytest.raises((scatlab.ScatlabError, scatlab.Stopped)):
        scatlab.run([agent, "tips"], games=8, overwrite=True, progress=progress, **places)
    assert contents(tmp_path) == before


@pytest.mark.slow
def test_ctrl_c_while_overwriting_stores_the_games_that_finished(tmp_path):
    places = {"out": tmp_path / "out", "record": tmp_path / "hands.jsonl"}
    scatlab.run(["tips", "tips"], games=8, **places)
    with pytest.raises(scatlab.Stopped) as caught:
        scatlab.run(["random", "tips"], games=1e6, overwrite=True, progress=stop_after(1), threads=1, **places)
    assert_same(caught.value.results, scatlab.load(places["out"]))
    assert places["record"].read_text().count("\n") == caught.value.results.hands_played


def test_an_experiment_that_failed_while_overwriting_goes_on_from_its_games(tmp_path):
    old = scatlab.experiment(LEAGUE, out=tmp_path)
    unseeded = WIDE | {"seed": None}
    with pytest.raises(scatlab.ScatlabError, match="kept aside"):
        scatlab.experiment(unseeded, out=tmp_path, overwrite=True, progress=fail_after(300))
    assert_same(old, scatlab.load(tmp_path))
    assert_same(old, scatlab.experiment(LEAGUE, out=tmp_path))
    seen = []
    new = scatlab.experiment(unseeded, out=tmp_path, progress=lambda done, _: seen.append(done))
    assert seen[0] >= 300
    assert_same(scatlab.load(tmp_path), scatlab.experiment(WIDE, seed=new.seed, out=tmp_path / "whole"))


def test_a_crash_at_any_step_of_replacing_leaves_the_old_results_or_the_new(tmp_path, monkeypatch):
    class Crash(BaseException):
        pass

    old = scatlab.experiment(LEAGUE, out=tmp_path / "old").summary
    new = scatlab.experiment(LEAGUE, seed=2).summary
    outcomes = []
    for step in itertools.count():
        out = shutil.copytree(tmp_path / "old", tmp_path / str(step))
        calls = itertools.count()

        def crashing(function, calls=calls, step=step):
            def call(*arguments, **keywords):
                if next(calls) >= step:
                    raise Crash
                return function(*arguments, **keywords)

            return call

        with monkeypatch.context() as patch:
            for name in ("rename", "rmdir"):
                patch.setattr(os, name, crashing(getattr(os, name)))
            try:
                scatlab.experiment(LEAGUE, seed=2, out=out, overwrite=True)
                break
            except Crash:
                pass
        found = scatlab.load(out).summary
        assert found.equals(old) or found.equals(new)
        outcomes.append(found.equals(new))
    assert outcomes[0] is False and outcomes.count(True) > 4


@pytest.mark.parametrize(
    ("progress", "said"),
    [(fail_after(0), "No game had finished, so nothing was stored."), (fail_after(100), "{:,} games that finished")],
)
def test_a_fault_says_what_was_stored(tmp_path, progress, said):
    with pytest.raises(scatlab.ScatlabError) as caught:
        scatlab.experiment(SWEEP, out=tmp_path, progress=progress)
    stored = scatlab.load(tmp_path).games_played if (tmp_path / "manifest.json").exists() else None
    assert said.format(stored) in str(caught.value)


@pytest.mark.parametrize(("games", "evenness"), [(20_000, 16), (40_000_000, 4)])
def test_a_stopped_experiment_has_games_in_every_cell(games, evenness):
    league = LEAGUE | {"agents": ["tips", "random", "threshold", "suit-commit"], "games": games}
    with pytest.raises(scatlab.Stopped) as caught:
        scatlab.experiment(league, threads=1, progress=stop_after(min(games, 200_000)))
    by_cell = caught.value.results.tables["games"]
    assert 0 < by_cell.max() <= evenness * by_cell.min()
