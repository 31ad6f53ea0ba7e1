"""Where games are played: on this machine's threads, or on a Dask cluster. Both give the same results."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from scatlab.lab.play import seating
from scatlab.lab.play.cells import Counts, Finished
from scatlab.lab.play.chunks import Chunk
from scatlab.lab.play.threads import play_chunks, split, warm_up
from scatlab.lab.spec.table import Table
from scatlab.threads import thread_count


class Workers(Protocol):
    @property
    def count(self) -> int:
        """How many chunks can be played at once."""

    def warm_up(self, tables: Iterable[Table]) -> None:
        """Gets ready to play these tables, so that timings leave out compiling."""

    def play(self, chunks: Iterable[Chunk]) -> Generator[Finished, None, None]:
        """Yields results in the order of the chunks. Use it inside `contextlib.closing`."""


@dataclass(frozen=True)
class Threads:
    count: int

    def warm_up(self, tables: Iterable[Table]) -> None:
        seen: set[int] = set()
        for table in tables:
            if not seen.issuperset(map(id, table.agents)):
                seen.update(map(id, table.agents))
                warm_up(table)
                next(split(table, 0, range(1)))  # NumPy imports parts of itself on first use

    def play(self, chunks: Iterable[Chunk]) -> Generator[Finished, None, None]:
        with closing(play_chunks(chunks, self.count)) as results:
            for chunk, played in results:
                yield Finished.of(chunk, played)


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


def parts_per_table(tables: int, workers: Workers) -> int:
    """Many tables keep all workers busy by themselves, and a whole table fills the lanes better than its parts."""
    return 1 if tables >= 8 * workers.count else workers.count


class Tournament(NamedTuple):
    """Tournaments with the same seed and number of seats get the same deals and seatings."""

    table: Table
    seed: int
    games: int  # at least 1; rounded up to balance the seats


def play_tournaments(workers: Workers, tournaments: Sequence[Tournament]) -> Generator[Counts, None, None]:
    """Yields the counts of each tournament, in order, and stores nothing. Use it inside `contextlib.closing`."""
    parts = parts_per_table(len(tournaments), workers)

    def chunks() -> Iterator[Chunk]:
        for table, seed, games in tournaments:
            yield from split(table, seed, range(seating.blocks_for(games, table.seats)), parts)

    with closing(workers.play(chunks())) as results:
        for tournament in tournaments:
            counts = next(results).counts
            while counts.games < tournament.games:
                counts += next(results).counts
            yield counts
