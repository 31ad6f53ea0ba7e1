"""The one way to play games: chunks on this machine's threads, or on a Dask cluster. Both give the same results."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from scatlab.engine.lanes import Lanes
from scatlab.engine.layout import Array
from scatlab.errors import ScatlabError, shown
from scatlab.lab.play.cells import Counts
from scatlab.lab.play.chunks import Chunk, Played, play_chunk
from scatlab.lab.play.splitting import lead_in, split
from scatlab.lab.spec.table import Table
from scatlab.threads import IsStopped, thread_map

MAX_STDERR_BYTES = 1_000_000


def _refuse_edits(table: Table) -> None:
    for agent in table.agents:
        for path in agent.edited_files:
            raise ScatlabError(
                f"{path} was changed during play, and {shown(agent.label)} has read it again. "
                "Play has stopped, so that its games before and after the change are not mixed."
            )


def play_watched(chunk: Chunk, is_stopped: IsStopped = bool) -> Played:
    """Adds what programs wrote to standard error, and refuses games that an edit has reached."""
    try:
        played = play_chunk(chunk, is_stopped)
    except ScatlabError:
        _refuse_edits(chunk.table)  # an edit can make a sound agent fail, and is then the cause to name
        raise
    _refuse_edits(chunk.table)
    texts = [(agent.label, agent.take_stderr()) for agent in chunk.table.agents]
    games = f"seed {chunk.seed}, games {chunk.games[0]} to {chunk.games[-1]}"
    return replace(played, stderr="".join(f"\n--- {label}, {games}\n{text}" for label, text in texts if text))


class Workers(ABC):
    """Use its generators inside `contextlib.closing`, which stops the play at once."""

    def __init__(self) -> None:
        self.files_read: set[Path] = set()  # by agents in other processes, which those here know nothing of
        self._stderr = ""

    @property
    @abstractmethod
    def count(self) -> int:
        """How many chunks can be played at once."""

    @abstractmethod
    def warm_up(self, tables: Iterable[Table]) -> None:
        """Gets ready to play these tables, so that timings leave out compiling."""

    @abstractmethod
    def _play(self, chunks: Iterable[Chunk]) -> Generator[Played, None, None]: ...

    def play(self, chunks: Iterable[Chunk]) -> Generator[Played, None, None]:
        """Yields results in the order of the chunks, and holds only a few at once."""
        with closing(self._play(chunks)) as results:
            for played in results:
                self._stderr += played.stderr[: MAX_STDERR_BYTES - len(self._stderr)]
                yield played

    def take_stderr(self) -> str:
        """What the agents' programs have written to standard error since the last call."""
        text, self._stderr = self._stderr, ""
        return text

    def counts(self, wholes: Sequence[Chunk]) -> Generator[Counts, None, None]:
        """Yields the counts of each of several tournaments of any length, in order."""
        parts = [*lead_in(wholes[0]), *wholes[1:]] if wholes else []
        chunks = (chunk for part in parts for chunk in split(part, self.count, tables=len(wholes)))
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
        super().__init__()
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
                lanes = Lanes(table.rules, 0, unobserved=True)
                lanes.seat([agent.policy() for agent in table.agents], np.zeros(0), np.zeros((1, table.seats + 1)))
                lanes.advance()
                next(split(Chunk.of(table, 0, 1)))  # NumPy imports parts of itself on first use

    def _play(self, chunks: Iterable[Chunk]) -> Generator[Played, None, None]:
        return thread_map(play_watched, chunks, self.count, thread_safe=lambda chunk: chunk.table.thread_safe)
