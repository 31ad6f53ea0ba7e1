"""Splits games into chunks, and plays chunks on a pool of threads."""

import math
from collections.abc import Generator, Iterable, Iterator

import numpy as np

from scatlab.engine.lanes import Lanes
from scatlab.engine.layout import LANES
from scatlab.engine.loop import KEEP_HANDS, KEEP_NOTHING, KEEP_TURNS
from scatlab.lab.play import seating
from scatlab.lab.play.chunks import Chunk, Played, kinds, play_chunk
from scatlab.lab.spec.table import Table
from scatlab.threads import IsStopped, thread_map

_CHUNK_SECONDS = 0.1
LONGEST_CHUNK_SECONDS = 0.6
# Lanes stand empty while a batch's last games finish, so each lane should play many.
_GAMES_A_BATCH = 32 * LANES
_MOST_HANDS_KEPT = {KEEP_HANDS: 200_000, KEEP_TURNS: 30_000}


def split(table: Table, seed: int, blocks: range, threads: int = 1, keep: int = KEEP_NOTHING) -> Iterator[Chunk]:
    """Chunks that cover the blocks in order. Each takes under a second, and they divide evenly among the threads."""
    batches = len(np.unique(kinds(table)[seating.block(table.seats, seed, 0).agents], axis=0))
    games = max(_CHUNK_SECONDS / table.cost, batches * _GAMES_A_BATCH)
    games = min(games, LONGEST_CHUNK_SECONDS / table.cost)
    if keep:
        games = min(games, _MOST_HANDS_KEPT[keep] / (table.seats * table.rules.total_lives))
    blocks_a_chunk = max(1, int(games) // seating.block_size(table.seats))
    count = math.ceil(len(blocks) / blocks_a_chunk)
    if table.thread_safe:
        count = min(len(blocks), math.ceil(count / threads) * threads)
    for part in range(count):
        start = len(blocks) * part // count
        stop = len(blocks) * (part + 1) // count
        yield Chunk(table, seed, blocks[start:stop], keep)


def warm_up(table: Table) -> None:
    """Compiles or loads all that the table needs, so that timings leave it out. No agent is asked for a move."""
    lanes = Lanes(table.rules, 0)
    lanes.seat([agent.policy() for agent in table.agents], np.zeros(0), np.zeros((1, table.seats + 1)))
    lanes.advance()


def play_chunks(chunks: Iterable[Chunk], threads: int) -> Generator[tuple[Chunk, Played], None, None]:
    """Yields results in the order of the chunks, holding only a few at once. Closing it stops the threads at once."""

    def play(chunk: Chunk, is_stopped: IsStopped) -> tuple[Chunk, Played]:
        return chunk, play_chunk(chunk, is_stopped)

    return thread_map(play, chunks, threads, thread_safe=lambda chunk: chunk.table.thread_safe)
