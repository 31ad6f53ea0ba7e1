"""`scatlab.run`: many games at one table."""

import shlex
from collections.abc import Iterable, Mapping
from contextlib import ExitStack

from scatlab.errors import ScatlabError
from scatlab.files import STDIN, PathLike, expanded
from scatlab.folders import read_folder
from scatlab.game.rules import Rules
from scatlab.lab.play.record_file import RecordFile
from scatlab.lab.play.workers import Threads
from scatlab.lab.spec.designs import Design, read_games
from scatlab.lab.spec.swept import describe
from scatlab.lab.spec.table import Table
from scatlab.lab.storage.store import Store
from scatlab.registry import AgentLike
from scatlab.results import Results
from scatlab.studies.plans import Plan
from scatlab.studies.runner import LONGEST_CHECKPOINT_GAP, Progress, Runner
from scatlab.threads import thread_count
from scatlab.values import read_seed

DEFAULT_AGENTS = ("threshold:knock=25", "suit-commit", "opponent-aware", "tips")
DEFAULT_GAMES = 240_000


def rule_arguments(rules: Rules) -> list[str]:
    return [word for name, value in rules.changes().items() for word in ("--rule", describe({name: value}))]


def _command(given: list[AgentLike], table: Table, games: int, seed: int) -> str:
    if all(isinstance(agent, str) for agent in given):
        words = [*table.labels, *rule_arguments(table.rules), "--games", str(games), "--seed", str(seed)]
        return f"scatlab run {shlex.join(words)}"
    names = [repr(label) if isinstance(agent, str) else label for agent, label in zip(given, table.labels, strict=True)]
    rules = f", rules={table.rules.changes()}" if table.rules.changes() else ""
    return f"scatlab.run([{', '.join(names)}]{rules}, games={games}, seed={seed})"


def run(
    agents: Iterable[AgentLike] | None = None,
    *,
    games: int | float | str = DEFAULT_GAMES,
    seed: int | str | None = None,
    rules: object = None,
    threads: int | str | None = None,
    out: PathLike | None = None,
    record: PathLike | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Results:
    """Plays whole games with a seat for each agent, in every order of seats and with every first dealer.

    `games` is rounded up to balance the seats, and `rules` maps house rules to values. Nothing is written unless `out`
    names a folder for the results or `record` a file for every hand; `overwrite` lets these replace earlier ones.
    `progress` is called with the games done and the games in all. Ctrl-C raises `Stopped`, which holds what finished.
    """
    if agents is None:
        agents = DEFAULT_AGENTS
    if isinstance(agents, Mapping):
        raise ScatlabError('run takes a list of agents. To name them, use experiment({"agents": {name: agent}})')
    given: list[AgentLike] = list(agents) if isinstance(agents, Iterable) and not isinstance(agents, str) else [agents]
    if record in ("", STDIN):
        raise ScatlabError(f"record must name a file, not {record!r}")
    games = read_games(games)
    seed = read_seed(seed)
    workers = Threads(thread_count(threads))
    table = Table.of(given, rules)
    design = Design(name="Tournament", kind="table", seed=seed, games=games, cells=[({}, table)])
    plan = Plan.of(design, _command(given, table, games, seed), read_folder(out))
    wanted = plan.results
    with ExitStack() as stack:
        file = None if record is None else stack.enter_context(RecordFile(expanded(record), overwrite))
        store = Store(wanted.folder, wanted) if wanted.folder else None
        if store:
            stack.enter_context(store.locked(resume=False, overwrite=overwrite))
        # A run is never resumed, so its checkpoints only limit what a crash loses.
        return Runner(plan, workers, store, file, progress, LONGEST_CHECKPOINT_GAP).play()
