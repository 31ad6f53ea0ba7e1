"""`scatlab.run`: many games at one table."""

from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from typing import Any

from scatlab.errors import ScatlabError, keeping_notes
from scatlab.files import STDIN, PathLike, expanded
from scatlab.folders import read_folder
from scatlab.lab.options import Progress, open_workers
from scatlab.lab.plans import Plan
from scatlab.lab.play.record_file import RecordFile
from scatlab.lab.results import Results
from scatlab.lab.runner import LONGEST_CHECKPOINT_GAP, Runner
from scatlab.lab.spec.designs import Design, read_games
from scatlab.lab.spec.origins import Origins
from scatlab.lab.spec.table import Table
from scatlab.lab.spec.value_lists import listed
from scatlab.pages.commands import command
from scatlab.registry import AgentLike
from scatlab.values import read_seed

DEFAULT_AGENTS = ("threshold:knock=25", "suit-commit", "opponent-aware", "tips")
DEFAULT_GAMES = 240_000


@keeping_notes()
def run(
    agents: Iterable[AgentLike] | None = None,
    *,
    games: int | float | str = DEFAULT_GAMES,
    seed: int | str | None = None,
    rules: object = None,
    threads: int | str | None = None,
    client: Any = None,
    out: PathLike | None = None,
    record: PathLike | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Results:
    """Plays whole games with a seat for each agent, in every order of seats and with every first dealer.

    `games` is rounded up to balance the seats, and `rules` maps house rules to values. Nothing is written unless `out`
    names a folder for the results or `record` a file for every hand; `overwrite` lets these replace earlier ones.
    `client` is a Dask client or a scheduler's address, to play on in place of threads.
    `progress` is called with the games done and the games in all. Ctrl-C raises `Stopped`, which holds what finished.
    """
    if agents is None:
        agents = DEFAULT_AGENTS
    if isinstance(agents, Mapping):
        raise ScatlabError('run takes a list of agents. To name them, use experiment({"agents": {name: agent}})')
    given = listed(agents)
    if record in ("", STDIN):
        raise ScatlabError(f"record must name a file, not {record!r}")
    games = read_games(games)
    seed = read_seed(seed)
    origins = Origins()
    table = Table.of(given, rules, make=origins.make_agent)
    design = Design(name="Tournament", kind="table", seed=seed, games=games, cells=[({}, table)], origins=origins)
    plan = Plan.of(design, command("run", given, rules=table.rules, games=games, seed=seed), read_folder(out))
    with (
        open_workers(threads, client) as workers,
        nullcontext() if record is None else RecordFile(expanded(record), overwrite) as record_file,
        plan.store(resume=False, overwrite=overwrite) as store,
    ):
        # A run is never resumed, so its checkpoints only limit what a crash loses.
        return Runner(plan, workers, store, record_file, progress, LONGEST_CHECKPOINT_GAP).play()
