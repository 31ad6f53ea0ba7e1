"""Splits games into chunks, and plays chunks on a pool of threads."""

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
_LONGEST_CHUNK_SECONDS = 0.6
# Lanes stand empty while a batch's last games finish, so each lane should play many.
_GAMES_A_BATCH = 32 * LANES
_MOST_HANDS_KEPT = {KEEP_HANDS: 200_000, KEEP_TURNS: 30_000}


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

    def play(chunk: Chunk, is_stopped: IsStopped) -> tuple[Chunk, Played]:
        return chunk, play_chunk(chunk, is_stopped)

    return thread_map(play, chunks, threads, thread_safe=lambda chunk: chunk.table.thread_safe)
