"""The one way to play games: chunks on this machine's threads, or on a Dask cluster. Both give the same results."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np

from scatlab.engine.lanes import Lanes
from scatlab.engine.layout import Array
from scatlab.lab.play.cells import Counts
from scatlab.lab.play.chunks import Chunk, Played, play_chunk
from scatlab.lab.play.splitting import split
from scatlab.lab.spec.table import Table
from scatlab.threads import thread_map


class Workers(ABC):
    """Use its generators inside `contextlib.closing`, which stops the play at once."""

    @property
    @abstractmethod
    def count(self) -> int:
        """How many chunks can be played at once."""

    @abstractmethod
    def warm_up(self, tables: Iterable[Table]) -> None:
        """Gets ready to play these tables, so that timings leave out compiling."""

    @abstractmethod
    def play(self, chunks: Iterable[Chunk]) -> Generator[Played, None, None]:
        """Yields results in the order of the chunks, and holds only a few at once."""

    def counts(self, wholes: Sequence[Chunk]) -> Generator[Counts, None, None]:
        """Yields the counts of each of several tournaments of any length, in order."""
        chunks = (chunk for whole in wholes for chunk in split(whole, self.count, tables=len(wholes)))
        with closing(self.play(chunks)) as results:
            for whole in wholes:
                counts = next(results).counts
                while counts.games < len(whole.games):
                    counts += next(results).counts
                yield counts

    def winners(self, whole: Chunk) -> Array:
        """The winning agent of each game of a tournament of any length."""
        with closing(self.play(split(replace(whole, with_winners=True), self.count))) as results:
            return np.concatenate([played.winners for played in results])


class Threads(Workers):
    def __init__(self, count: int) -> None:
        self._count = count

    @property
    def count(self) -> int:
        return self._count

    def warm_up(self, tables: Iterable[Table]) -> None:
        """No agent is asked for a move."""
        seen: set[int] = set()
        for table in tables:
            if not seen.issuperset(map(id, table.agents)):
                seen.update(map(id, table.agents))
                lanes = Lanes(table.rules, 0)
                lanes.seat([agent.policy() for agent in table.agents], np.zeros(0), np.zeros((1, table.seats + 1)))
                lanes.advance()
                next(split(Chunk.of(table, 0, 1)))  # NumPy imports parts of itself on first use

    def play(self, chunks: Iterable[Chunk]) -> Generator[Played, None, None]:
        return thread_map(play_chunk, chunks, self.count, thread_safe=lambda chunk: chunk.table.thread_safe)
