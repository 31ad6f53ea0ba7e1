"""`scatlab.experiment` and `scatlab.sweep`: many tables on the same deals."""

import shlex
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import Any, TypedDict, Unpack

from scatlab.errors import ScatlabError, at, shown
from scatlab.files import PathLike, expanded
from scatlab.folders import read_folder
from scatlab.game.rules import parse_rules
from scatlab.lab.play.workers import open_workers
from scatlab.lab.spec import designs
from scatlab.lab.spec.designs import read_games
from scatlab.lab.spec.experiment_file import read_experiment_file
from scatlab.lab.spec.swept import text_of
from scatlab.lab.spec.value_lists import listed
from scatlab.lab.storage.store import Store, stored_seed
from scatlab.registry import AgentLike
from scatlab.results import Results
from scatlab.studies.plans import Plan
from scatlab.studies.runner import Progress, Runner
from scatlab.studies.tournament import rule_arguments
from scatlab.values import read_seed

Source = PathLike | Mapping[str, Any]


class Options(TypedDict, total=False):
    """Of `experiment` and `sweep`."""

    games: int | float | str | None  # in each cell; it replaces the file's
    seed: int | str | None  # it replaces the file's
    out: PathLike | None  # the folder; without one, nothing is stored
    overwrite: bool  # start the folder afresh
    threads: int | str | None
    client: Any  # a Dask client, or the address of a scheduler
    progress: Progress | None  # called with the games done and the games in all


def _written(value: object) -> str:
    """Python that would give the value, with functions and classes by name."""
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{key!r}: {_written(item)}' for key, item in value.items())}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_written, value))}]"
    return getattr(value, "__name__", None) or repr(value)


def experiment_plan(source: Source, options: Options, command: Callable[[int, int], str] | None = None) -> Plan:
    """`command(games, seed)` says how to get the same results."""
    for option in options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {option!r}")
    folder = read_folder(options.get("out"))
    readers = {"games": (read_games, options.get("games")), "seed": (read_seed, options.get("seed"))}
    overrides = {name: read(value) for name, (read, value) in readers.items() if value is not None}
    if not isinstance(source, Mapping | str) and not hasattr(source, "__fspath__"):
        raise ScatlabError(f"an experiment is the path of a TOML file or a dict, not {shown(source)}")
    path = None if isinstance(source, Mapping) else Path(source)
    given = source if isinstance(source, Mapping) else read_experiment_file(source)
    with at(str(path)) if path else nullcontext():
        keys = designs.read_keys(given) | overrides
        if "seed" not in keys and folder and not options.get("overwrite"):
            keys["seed"] = stored_seed(folder)
        games = read_games(keys.get("games", designs.DEFAULT_GAMES))
        seed = read_seed(keys.get("seed"))
        keys |= {"games": games, "seed": seed}
        if path:
            text = f"scatlab experiment {shlex.quote(str(path))} --games {games} --seed {seed}"
            return Plan.of(designs.read_design(keys, expanded(path).absolute().parent, path.stem), text, folder)
        text = command(games, seed) if command else f"scatlab.experiment({_written(keys)})"
        return Plan.of(designs.read_design(keys, None, "Experiment"), text, folder)


def _carry_out(plan: Plan, options: Options) -> Results:
    wanted = plan.results
    if wanted.keep and not wanted.folder:
        raise ScatlabError("keep: rows for each hand or knock are streamed to a folder, so give one as `out`")
    with ExitStack() as stack:
        workers = stack.enter_context(open_workers(options.get("threads"), options.get("client")))
        store = Store(wanted.folder, wanted) if wanted.folder else None
        if store:
            stack.enter_context(store.locked(resume=True, overwrite=options.get("overwrite", False)))
        return Runner(plan, workers, store, progress=options.get("progress")).play()


def experiment(source: Source, **options: Unpack[Options]) -> Results:
    """Plays the experiment in a TOML file, or in a dict with the same keys, whose agents may also be functions.

    With `out`, results are stored as they come, and the same call later plays only what is missing. The other options
    are `games`, `seed`, `overwrite`, `threads`, `client` and `progress`. Ctrl-C raises `Stopped`, which holds what
    finished.
    """
    return _carry_out(experiment_plan(source, options), options)


def sweep_plan(
    agent: AgentLike, grid: Mapping[str, Any], field: object, players: object, rules: object, options: Options
) -> Plan:
    if not grid:
        raise ScatlabError("say what to sweep, such as knock=17..31")
    others = None if field is None else listed(field)
    keys = {"name": "Sweep", "agent": agent, "field": others, "players": players, "rules": rules, "sweep": grid}

    def command(games: int, seed: int) -> str:
        words = [agent, *(f"{key}={','.join(map(text_of, listed(grid[key])))}" for key in grid)]
        words += [word for other in others or () for word in ("--field", other)]
        words += [] if players is None else ["--players", str(players)]
        words += [*rule_arguments(parse_rules(rules)), "--games", str(games), "--seed", str(seed)]
        return f"scatlab sweep {shlex.join(map(str, words))}"

    typed = isinstance(grid, Mapping) and all(
        isinstance(text, str) for text in (agent, *grid.values(), *(others or ()))
    )
    return experiment_plan(keys, options, command if typed else None)


def sweep(
    agent: AgentLike,
    grid: Mapping[str, Any],
    *,
    field: AgentLike | Iterable[AgentLike] | None = None,
    players: int | str | None = None,
    rules: object = None,
    **options: Unpack[Options],
) -> Results:
    """Plays `agent` against a field for each value in `grid`, such as `{"knock": range(17, 32)}`.

    `grid` is an experiment's `sweep` table. The field is the agent as given unless named, and there are four players.
    The other options are those of `experiment`.
    """
    return _carry_out(sweep_plan(agent, grid, field, players, rules, options), options)
