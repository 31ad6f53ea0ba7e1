"""The options that every study shares: how many games, on which deals, where they are played and where stored."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypedDict

from scatlab import values
from scatlab.files import PathLike
from scatlab.lab.play.workers import Threads, Workers
from scatlab.threads import thread_count

MAX_GAMES = 10**12
Progress = Callable[[float, float], None]  # games done, games in all


class Options(TypedDict, total=False):
    """Of `experiment`, `sweep`, `tune` and `rerun`."""

    games: int | float | str | None  # in each cell; it replaces the file's
    seed: int | str | None  # it replaces the file's
    out: PathLike | None  # the folder; without one, nothing is stored
    overwrite: bool  # start the folder afresh
    threads: int | str | None
    client: Any  # a Dask client, or the address of a scheduler
    progress: Progress | None  # called with the games done and the games in all


def read_games(games: object) -> int:
    return values.whole(games, "games", 1, MAX_GAMES)


def overrides(options: Options) -> dict[str, Any]:
    """The `games` and `seed` that the options give, checked."""
    for option in options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {option!r}")
    found = {}
    if options.get("games") is not None:
        found["games"] = read_games(options["games"])
    if options.get("seed") is not None:
        found["seed"] = values.read_seed(options["seed"])
    return found


@contextmanager
def open_workers(threads: object = None, client: Any = None) -> Iterator[Workers]:
    """Takes a user's options. `client` is a Dask client or a scheduler's address; without one, threads play."""
    count = thread_count(threads)
    if client is None:
        yield Threads(count)
        return
    from scatlab.lab.play.cluster import connected

    with connected(client) as cluster:
        yield cluster
