"""Splits games into chunks, and plays chunks on a pool of threads."""

import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event

import numpy as np

from scatlab import values
from scatlab.engine.lanes import Lanes
from scatlab.engine.layout import LANES
from scatlab.engine.loop import KEEP_HANDS, KEEP_NOTHING, KEEP_TURNS
from scatlab.lab.play import seating
from scatlab.lab.play.chunks import Chunk, Played, kinds, play_chunk
from scatlab.lab.spec.table import Table

MAX_THREADS = 1024
MAX_GAMES = 10**12
_CHUNK_SECONDS = 0.1
_LONGEST_CHUNK_SECONDS = 0.6
# Lanes stand empty while a batch's last games finish, so each lane should play many.
_GAMES_A_BATCH = 32 * LANES
_MOST_HANDS_KEPT = {KEEP_HANDS: 200_000, KEEP_TURNS: 30_000}


def thread_count(threads: object = None) -> int:
    """The number asked for, checked; or else every core that this process may use."""
    if threads is not None:
        return values.whole(threads, "threads", 1, MAX_THREADS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def split(table: Table, seed: int, blocks: range, threads: int = 1, keep: int = KEEP_NOTHING) -> Iterator[Chunk]:
    """Chunks that cover the blocks in order, each some tenths of a second at most, and as even as threads need."""
    batches = len(np.unique(kinds(table)[seating.block(table.seats, seed, 0).agents], axis=0))
    games = min(max(_CHUNK_SECONDS / table.cost, batches * _GAMES_A_BATCH), _LONGEST_CHUNK_SECONDS / table.cost)
    if keep:
        games = min(games, _MOST_HANDS_KEPT[keep] / (table.seats * table.rules.total_lives))
    count = -(-len(blocks) // max(1, int(games) // seating.block_size(table.seats)))
    if table.thread_safe:
        count = min(len(blocks), -(-count // threads) * threads)
    for part in range(count):
        yield Chunk(table, seed, blocks[len(blocks) * part // count : len(blocks) * (part + 1) // count], keep)


def warm_up(table: Table) -> None:
    """Compiles or loads all that the table needs, so that timings leave it out. No agent is asked for a move."""
    tables = Lanes(table.rules, 0)
    tables.seat([agent.policy() for agent in table.agents], np.zeros(0), np.zeros((1, table.seats + 1)))
    tables.advance()


def play_chunks(chunks: Iterable[Chunk], threads: int) -> Generator[tuple[Chunk, Played], None, None]:
    """Yields results in the order of the chunks, holding only a few at once. Closing it stops the threads at once."""
    stop = Event()
    pool = ThreadPoolExecutor(threads, thread_name_prefix="scatlab")
    pending: deque[tuple[Chunk, Future[Played]]] = deque()

    def finished(leave: int) -> Iterator[tuple[Chunk, Played]]:
        while len(pending) > leave:
            chunk, future = pending.popleft()
            yield chunk, future.result()

    try:
        for chunk in chunks:
            if chunk.table.thread_safe:
                pending.append((chunk, pool.submit(play_chunk, chunk, stop.is_set)))
                yield from finished(threads + 1)
            else:
                # A user's code runs on the caller's thread: it may keep state, and Ctrl-C must reach it if it hangs.
                yield from finished(0)
                yield chunk, play_chunk(chunk)
        yield from finished(0)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
