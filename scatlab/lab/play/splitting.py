"""Cuts the games of tables into chunks that are short enough to stop between, and long enough to fill the lanes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from scatlab.engine.layout import LANES
from scatlab.engine.loop import KEEP_HANDS, KEEP_TURNS
from scatlab.lab.play import seating
from scatlab.lab.play.chunks import Chunk, kinds

# Times are those of one core.
_CHUNK_SECONDS = 0.25
_LONGEST_CHUNK_SECONDS = 0.6
# Lanes stand empty while a batch's last games finish, so each lane should play many.
_GAMES_A_BATCH = 32 * LANES
# Kept hands wait in memory to be written, so more workers get smaller chunks.
_MOST_HANDS_KEPT = {KEEP_HANDS: 200_000, KEEP_TURNS: 30_000}
_HANDS_IN_FLIGHT = 400_000
_FEWEST_HANDS_A_FILE = 20_000
# Short chunks leave lanes empty, so the rounds start short and soon grow.
_FIRST_ROUND_SECONDS = 0.25
_FIRST_ROUND_SHARE = 1 / 16  # of the games, at most
_FIRST_ROUND_GAMES = 5000  # for a table, at most
_SECOND_ROUND_GAMES = 20_000  # for a table, at least, unless its agents are slow
_GROWTH = 4
_MANY_TABLES = 8  # for each worker
_LEAD_IN_BLOCKS = (1, 8, 64)


def _games_a_chunk(whole: Chunk, workers: int) -> float:
    table = whole.table
    batches = len(np.unique(kinds(table)[seating.block(table.seats, whole.seed, 0).agents], axis=0))
    games = max(_CHUNK_SECONDS / table.cost, batches * _GAMES_A_BATCH)
    games = min(games, _LONGEST_CHUNK_SECONDS / table.cost)
    if not whole.keep:
        return games
    hands = min(_MOST_HANDS_KEPT[whole.keep], max(_HANDS_IN_FLIGHT // (workers + 2), _FEWEST_HANDS_A_FILE))
    return min(games, hands / sum(table.start_lives))


def split(whole: Chunk, workers: int = 1, *, tables: int = 1) -> Iterator[Chunk]:
    """Chunks that cover the games in order. Each takes under a second, and they divide evenly among the workers.

    `tables` is how many are played together. Many keep all workers busy by themselves, and are not divided for that.
    """
    size = seating.block_size(whole.table.seats)
    blocks = seating.blocks_for(len(whole.games), whole.table.seats)
    count = math.ceil(blocks / max(1, int(_games_a_chunk(whole, workers)) // size))
    if whole.table.thread_safe and tables < _MANY_TABLES * workers:
        count = min(blocks, math.ceil(count / workers) * workers)
    for part in range(count):
        start = blocks * part // count
        stop = blocks * (part + 1) // count
        yield replace(whole, games=whole.games[start * size : stop * size])


def lead_in(whole: Chunk) -> list[Chunk]:
    """A user's code may be far slower than its stated cost, so its first chunks are short enough to play again."""
    if whole.table.thread_safe or whole.games.start:
        return [whole]
    ends = [blocks * seating.block_size(whole.table.seats) for blocks in _LEAD_IN_BLOCKS]
    return [
        replace(whole, games=games) for start, stop in pairwise([0, *ends, None]) if (games := whole.games[start:stop])
    ]


def _round_ends(wholes: Sequence[Chunk]) -> Iterator[int]:
    """The games that each table has when a round ends."""
    start = min(whole.games.start for whole in wholes)
    games = max(whole.games.stop for whole in wholes) - start
    seconds_a_game = sum(whole.table.cost for whole in wholes)
    longest = math.ceil(len(wholes) * _LONGEST_CHUNK_SECONDS / seconds_a_game)
    done = math.ceil(min(_FIRST_ROUND_SECONDS / seconds_a_game, games * _FIRST_ROUND_SHARE, _FIRST_ROUND_GAMES))
    while len(wholes) > 1 and (done <= games / 2 or games - done >= longest):
        yield start + done
        done = min(max(done * _GROWTH, _SECOND_ROUND_GAMES), done + longest)


def in_rounds(wholes: Sequence[Chunk], workers: int) -> Iterator[tuple[int, Chunk]]:
    """Cuts tables' games so that all tables have some whenever play is stopped. Each chunk comes with its index."""
    if not wholes:
        return
    left = [whole.games for whole in wholes]
    for end in chain(_round_ends(wholes), [None]):
        for index, whole in enumerate(wholes):
            count = (
                len(left[index]) if end is None else max(0, seating.rounded(end, whole.table.seats) - left[index].start)
            )
            games = replace(whole, games=left[index][:count])
            left[index] = left[index][count:]
            for part in [games] if index else lead_in(games):
                for chunk in split(part, workers, tables=len(wholes) if end is None else _MANY_TABLES * workers):
                    yield index, chunk
