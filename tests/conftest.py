import os
import signal
import warnings

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from scatlab.cli import main

# The tests use every core already, so NumPy's own threads would only wait for one another.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# The same examples on every run, with no deadline: the first example of a test may have to compile the engine.
settings.register_profile(
    "scatlab", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("scatlab")
# A shell's background job ignores Ctrl-C, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests that are marked slow")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("slow"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


def pytest_sessionstart():
    """With an empty cache, every worker would compile both the engine and the Hint. So two workers first share them."""
    import scatlab
    from scatlab.registry import make_agent
    from tests.support.hands import record
    from tests.support.playing import tally_of

    worker = os.environ.get("PYTEST_XDIST_WORKER")
    if worker == "gw0":
        tally_of(["threshold", "tips", "card", "opponent-aware", "random"], 1)
    elif worker == "gw1":
        make_agent("hint").policy()
        with warnings.catch_warnings(action="ignore"):
            scatlab.profile([record(["KH 9H 8H", "6D 5H 2S"], "knock", "stock 3C 3C")])


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs `scatlab ARGUMENTS` in an empty folder. An exception that would print a traceback fails the test."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, input=None):
        return CliRunner().invoke(main, [str(word) for word in arguments], input=input, catch_exceptions=False)

    return run
