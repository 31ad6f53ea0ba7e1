"""Plays chunks on a Dask cluster. A chunk's result depends on nothing else, so Dask may run it anywhere, or twice."""

import logging
import pickle
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module
from pathlib import Path
from threading import Lock
from typing import Any

from scatlab.agents.user.pickling import dumps
from scatlab.errors import ScatlabError, shown
from scatlab.lab.play.chunks import Chunk, Played
from scatlab.lab.play.workers import Workers, play_watched
from scatlab.lab.spec.table import Table
from scatlab.version import __version__

try:
    distributed: Any = import_module("distributed")
except ImportError:
    raise ScatlabError("Dask is not installed. From the project's folder, run: pip install '.[dask]'") from None

CONNECT_SECONDS = 10
WORKER_WAIT_SECONDS = 60
_TASK_SECONDS = 0.25  # enough to make the scheduler's cost a task small
_USERS_CODE = Lock()  # it may keep state, so it gets one thread of a worker at a time


def _packed(chunks: list[Chunk]) -> bytes:
    """As bytes, so that the scheduler never has to load an agent."""
    try:
        return dumps(chunks)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        labels = ", ".join(dict.fromkeys(label for chunk in chunks for label in chunk.table.labels))
        raise ScatlabError(f"one of the agents {labels} cannot be sent to Dask workers: {error}") from None


def play_task(version: str, packed: bytes) -> tuple[list[Played], set[Path]]:
    """Runs on a worker. It also gives the files that the agents have read."""
    if version != __version__:
        raise ScatlabError(f"a Dask worker has scatlab {__version__}, and this is {version}. Install the same on all.")
    with _USERS_CODE:
        chunks: list[Chunk] = pickle.loads(packed)
    results = []
    for chunk in chunks:
        with nullcontext() if chunk.table.thread_safe else _USERS_CODE:
            results.append(play_watched(chunk))
    return results, {file for chunk in chunks for agent in chunk.table.agents for file in agent.files}


def _tasks(chunks: Iterable[Chunk]) -> Iterator[list[Chunk]]:
    task = []
    seconds = 0.0
    for chunk in chunks:
        task.append(chunk)
        seconds += chunk.table.cost * len(chunk.games)
        if chunk.keep or seconds >= _TASK_SECONDS:
            yield task
            task = []
            seconds = 0.0
    if task:
        yield task


class Cluster(Workers):
    def __init__(self, client: Any) -> None:
        super().__init__()
        self._client = client
        self._tried: set[object] = set()  # a file counts once, whatever the parameters of its agents

    @property
    def count(self) -> int:
        return max(1, int(sum(self._client.nthreads().values())))

    def warm_up(self, tables: Iterable[Table]) -> None:
        """Workers compile with their first task. Here they only have to be there."""
        try:
            self._client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
        except TimeoutError:
            raise ScatlabError(f"the Dask scheduler had no workers for {WORKER_WAIT_SECONDS} seconds") from None

    def _try_here(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        """A user's agent plays a block here first, so that the files which it opens only in play travel with it."""
        for chunk in chunks:
            users = [agent for agent in chunk.table.agents if not agent.thread_safe]
            if untried := {(type(agent), *agent.files[:1]) for agent in users} - self._tried:
                self._tried |= untried
                play_watched(Chunk.of(chunk.table, chunk.seed, 1))
            yield chunk

    def _play(self, chunks: Iterable[Chunk]) -> Generator[Played, None, None]:
        pending: deque[Any] = deque()

        def finished(leave: int) -> Iterator[Played]:
            while len(pending) > leave:
                results, files = pending[0].result()
                self.files_read |= files
                yield from results
                pending.popleft()

        try:
            for number, task in enumerate(_tasks(self._try_here(chunks))):
                if number % 32 == 0:  # workers come and go
                    in_flight = 3 * self.count
                pending.append(self._client.submit(play_task, __version__, _packed(task), pure=False))
                yield from finished(in_flight)
            yield from finished(0)
        except ImportError as error:
            raise ScatlabError(f"a Dask worker lacks a module that this machine has: {error}") from None
        except (CancelledError, OSError, distributed.KilledWorker, distributed.client.ClosedClientError) as error:
            raise ScatlabError(f"the Dask cluster failed ({error}).") from None
        finally:
            for future in pending:
                with suppress(Exception):
                    future.release()


@contextmanager
def connected(client: Any) -> Iterator[Cluster]:
    """Takes a client, which is left open, or the address of a scheduler."""
    if isinstance(client, distributed.Client):
        if client.status != "running":
            raise ScatlabError(f"the Dask client is {client.status}")
        yield Cluster(client)
        return
    try:
        # Checked first, since a client that fails on its address hangs when it is closed.
        distributed.comm.get_address_host_port(client.strip())
    except (ValueError, AttributeError, NotImplementedError):
        raise ScatlabError(f"a scheduler's address looks like tcp://127.0.0.1:8786, not {shown(client)}") from None
    try:
        own = distributed.Client(client.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, OverflowError, ValueError, RuntimeError, TypeError) as error:
        raise ScatlabError(f"no Dask scheduler answers at {shown(client)}: {error}") from None
    try:
        yield Cluster(own)
    finally:
        # A client that has lost its scheduler logs a traceback as it closes.
        log = logging.getLogger("distributed.client")
        was_disabled = log.disabled
        log.disabled = True
        own.close()
        log.disabled = was_disabled
