"""`scatlab.run`: many games at one table."""

from collections.abc import Iterable, Mapping
from typing import Any

from scatlab.errors import ScatlabError, keeping_notes
from scatlab.files import PathLike
from scatlab.folders import read_folder
from scatlab.game.rules import RulesLike
from scatlab.lab.options import Options, Progress, overrides
from scatlab.lab.plans import Plan
from scatlab.lab.results import Results
from scatlab.lab.row_tables import read_keep
from scatlab.lab.runner import play_plan
from scatlab.lab.spec.origins import Origins
from scatlab.lab.spec.table import Table
from scatlab.lab.spec.value_lists import listed
from scatlab.pages.commands import command
from scatlab.registry import AgentLike
from scatlab.values import read_seed

DEFAULT_AGENTS = ("threshold:knock=25", "suit-commit", "opponent-aware", "tips")
DEFAULT_GAMES = 240_000


def run_plan(agents: Iterable[AgentLike] | None, rules: RulesLike, keep: object, options: Options) -> Plan:
    if isinstance(agents, Mapping):
        raise ScatlabError('run takes a list of agents. To name them, use experiment({"agents": {name: agent}})')
    given = listed(DEFAULT_AGENTS if agents is None else agents)
    settings = {"keep": read_keep(keep), "games": DEFAULT_GAMES, "seed": read_seed(None), **overrides(options)}
    origins = Origins()
    table = Table.of(given, rules, make=origins.make_agent)
    again = command("run", given, rules=table.rules, **settings)
    folder = read_folder(options.get("out"))
    return Plan.of([({}, table)], origins, name="Tournament", kind="table", command=again, folder=folder, **settings)


@keeping_notes()
def run(
    agents: Iterable[AgentLike] | None = None,
    *,
    games: int | float | str = DEFAULT_GAMES,
    seed: int | str | None = None,
    rules: RulesLike = None,
    keep: str | Iterable[str] | None = None,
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
    `keep` names tables of rows ("hands", "knocks", "turns", "players") for `Results.hand_rows` and its like to read.
    `client` is a Dask client or a scheduler's address, to play on in place of threads.
    `progress` is called with the games done and the games in all. Ctrl-C raises `Stopped`, which holds what finished.
    """
    options = Options(
        games=games, seed=seed, out=out, threads=threads, client=client, overwrite=overwrite, progress=progress
    )
    return play_plan(run_plan(agents, rules, keep, options), options, resume=False, record=record)
