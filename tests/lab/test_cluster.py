"""Against a real scheduler and worker processes, started here on the loopback address."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pandas as pd
import pytest

import scatlab
from tests.support.own_agents import JAVASCRIPT, PROGRAM, Batched, compiled, plain
from tests.support.results import AGENT_FILE, SWEEP, TALKER, assert_same, wait_until

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.slow
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def dask(folder, *arguments):
    with (folder / "dask.log").open("a") as log:
        process = subprocess.Popen([sys.executable, "-m", "dask", *arguments], cwd=folder, stdout=log, stderr=log)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A client, and the worker processes. These run in a folder of their own, away from any agent's file."""
    folder = tmp_path_factory.mktemp("dask")
    file = folder / "scheduler.json"
    with ExitStack() as stack:
        scheduler = stack.enter_context(dask(folder, "scheduler", *LOOPBACK, "--port", "0", "--scheduler-file", file))
        wait_until(lambda: file.exists() and file.read_text().endswith("}"), scheduler)
        address = json.loads(file.read_text())["address"]
        worker = ("worker", address, *LOOPBACK, "--nthreads", "2", "--no-nanny")
        workers = [stack.enter_context(dask(folder, *worker)) for _ in range(2)]
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=240)
        yield client, workers


def test_the_command_gives_the_same_results_with_an_agents_file(cluster, cli, tmp_path):
    (tmp_path / "mine.py").write_text(AGENT_FILE)
    (tmp_path / "own.toml").write_text(
        'agent = "mine.py:eager"\nfield = "tips"\nseed = 1\ngames = 500\n'
        'keep = ["knocks", "turns"]\nsweep.knock = [20, 25]'
    )
    for options in (["--out", "threads"], ["--out", "dask", "--scheduler", cluster[0].scheduler.address]):
        assert cli("experiment", "own.toml", "--no-report", *options).exit_code == 0
    assert_same(scatlab.load("dask"), scatlab.load("threads"))
    for rows in (scatlab.Results.knock_rows, scatlab.Results.turn_rows):
        pd.testing.assert_frame_equal(rows(scatlab.load("dask")), rows(scatlab.load("threads")))


def test_agents_from_a_notebook_and_from_a_module_that_workers_lack(cluster):
    notebook = {"__name__": "__main__"}
    exec(AGENT_FILE, notebook)
    keys = {"kind": "round robin", "agents": [notebook["eager"], Batched, "card"], "games": 300, "seed": 2}
    assert_same(scatlab.experiment(keys, client=cluster[0]), scatlab.experiment(keys))


def test_compiled_agents_and_other_programs_play_on_workers(cluster):
    keys = {"agents": [compiled, JAVASCRIPT, PROGRAM], "games": 18, "seed": 2}
    assert_same(scatlab.experiment(keys, client=cluster[0]), scatlab.experiment(keys))


def test_a_tuning_is_the_same_as_on_threads(cluster):
    options = {"field": "tips", "players": 2, "games": 10_000, "seed": 2}
    on_dask = scatlab.tune("threshold", {"knock": "15,20,25"}, client=cluster[0], **options)
    assert on_dask.rounds == scatlab.tune("threshold", {"knock": "15,20,25"}, **options).rounds


def test_a_comparison_and_a_run_are_the_same_as_on_threads(cluster, tmp_path):
    on_dask, on_threads = (scatlab.compare("tips", "threshold", seed=1, client=client) for client in (cluster[0], None))
    assert on_dask.as_dict() == on_threads.as_dict()
    for name, client in (("dask", cluster[0]), ("threads", None)):
        scatlab.run(games=200, seed=1, record=tmp_path / name, client=client)
    assert (tmp_path / "dask").read_text() == (tmp_path / "threads").read_text()


def test_what_agents_read_and_write_on_workers_reaches_the_folder(cluster, cli, tmp_path):
    late = f"int(open({str(tmp_path / 'late.txt')!r}).read()) if os.getpid() != {os.getpid()} else 22"
    (tmp_path / "mine.py").write_text("import os\n" + AGENT_FILE.replace(">= knock", f">= ({late})"))
    (tmp_path / "late.txt").write_text("22")
    (tmp_path / "talker.py").write_text(TALKER)
    keys = {"agents": ["mine.py:eager", f"exec:{sys.executable} talker.py"], "games": 8}
    scatlab.experiment(keys, client=cluster[0], out="out")
    assert (tmp_path / "out" / "stored-inputs" / "late.txt").read_text() == "22"
    assert "games 4 to 7\nthinking of" in (tmp_path / "out" / "agents-stderr.txt").read_text()
    assert scatlab.experiment(keys | {"games": 12}, client=cluster[0], out="out").complete


def test_an_agent_that_fails_on_a_worker_is_named(cluster):
    here = os.getpid()

    def fragile(view):
        return plain(view) if os.getpid() == here else 1 / 0

    with pytest.raises(scatlab.ScatlabError, match="agent fragile raised ZeroDivisionError"):
        scatlab.experiment({"agents": [fragile, "tips"], "games": 4}, client=cluster[0])


def test_killing_a_worker_part_way_changes_no_result(cluster):
    client, workers = cluster
    keys = SWEEP | {"games": 120_000, "sweep": {"knock": "20..27"}}
    busy_when_killed = []

    def kill_a_worker(done, total):
        if done and not busy_when_killed:
            pids = client.run(os.getpid)
            tasks = client.processing()
            address = max(tasks, key=lambda address: len(tasks[address]))
            next(worker for worker in workers if worker.pid == pids[address]).kill()
            busy_when_killed.append(done < total / 2)

    assert_same(scatlab.experiment(keys, client=client, progress=kill_a_worker), scatlab.experiment(keys))
    assert busy_when_killed == [True]
    assert len(client.nthreads()) == 1


def test_a_scheduler_that_does_not_answer_is_a_clear_error(monkeypatch, tmp_path):
    monkeypatch.setattr("scatlab.lab.play.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(scatlab.ScatlabError, match="no Dask scheduler answers"):
            scatlab.experiment(SWEEP, client=f"tcp://127.0.0.1:{silent.getsockname()[1]}", out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("address", ["", "foo://127.0.0.1:1", "127.0.0.1:abc", "127.0.0.1", 8786])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(scatlab.ScatlabError, match="address looks like"):
        scatlab.experiment(SWEEP, client=address)


def test_without_dask_the_error_says_what_to_install(monkeypatch):
    monkeypatch.delitem(sys.modules, "scatlab.lab.play.cluster", raising=False)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(scatlab.ScatlabError, match=r"pip install '\.\[dask\]'"):
        scatlab.experiment(SWEEP, client=object())
