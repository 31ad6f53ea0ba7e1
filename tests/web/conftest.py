import pytest

from tests.support.table import RunningTable, hopeless_seed


@pytest.fixture
def serve(tmp_path):
    """Starts servers that share one folder of saved games."""
    running = []

    def start(**options):
        running.append(RunningTable(tmp_path / "games", **options))
        return running[-1]

    yield start
    for table in running:
        table.stop()


@pytest.fixture(scope="session")
def shared_table(tmp_path_factory):
    table = RunningTable(tmp_path_factory.mktemp("games"))
    # The first review of luck and skill compiles for longer than a browser test would wait on a busy machine.
    game = table.start(seed=hopeless_seed())
    game.move("knock")
    game.get("/luck")
    yield table
    table.stop()


@pytest.fixture
def table(shared_table):
    """A server with no saved games."""
    for path in shared_table.folder.glob("*.json"):
        path.unlink()
    return shared_table
