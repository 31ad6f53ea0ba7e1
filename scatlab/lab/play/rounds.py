"""The order in which many tables are played: in rounds, so that all have games whenever play is stopped."""

import math
from collections.abc import Iterator, Sequence

from scatlab.lab.play import seating
from scatlab.lab.play.chunks import Chunk
from scatlab.lab.play.threads import LONGEST_CHUNK_SECONDS, split
from scatlab.lab.play.workers import Workers, parts_per_table

# Short chunks leave lanes empty, so the rounds start short and soon grow. Times are those of one core.
_FIRST_ROUND_SECONDS = 0.25
_FIRST_ROUND_SHARE = 1 / 16  # of the games, at most
_FIRST_ROUND_GAMES = 5000  # for a table, at most
_SECOND_ROUND_GAMES = 20_000  # for a table, at least, unless its agents are slow
_GROWTH = 4
# Kept hands wait in memory to be written, so more workers get smaller chunks.
_HANDS_IN_FLIGHT = 400_000
_FEWEST_HANDS_A_FILE = 20_000


def _round_ends(wholes: Sequence[Chunk]) -> Iterator[int]:
    """The games that each table has when a round ends, for every round but the last."""
    if len(wholes) < 2:
        return
    start = min(whole.games.start for whole in wholes)
    games = max(whole.games.stop for whole in wholes) - start
    seconds_a_game = sum(whole.table.cost for whole in wholes)
    longest = math.ceil(len(wholes) * LONGEST_CHUNK_SECONDS / seconds_a_game)
    done = math.ceil(min(_FIRST_ROUND_SECONDS / seconds_a_game, games * _FIRST_ROUND_SHARE, _FIRST_ROUND_GAMES))
    while done <= games / 2 or games - done >= longest:
        yield start + done
        done = min(max(done * _GROWTH, _SECOND_ROUND_GAMES), done + longest)


def _pieces(whole: Chunk, blocks: range, parts: int, workers: Workers) -> Iterator[Chunk]:
    if whole.keep:
        hands = len(blocks) * seating.block_size(whole.table.seats) * sum(whole.table.start_lives)
        hands_a_chunk = max(_HANDS_IN_FLIGHT // (workers.count + 2), _FEWEST_HANDS_A_FILE)
        parts = max(parts, hands // hands_a_chunk)
    return split(whole.table, whole.seed, blocks, parts, whole.keep)


def in_rounds(wholes: Sequence[Chunk], workers: Workers) -> Iterator[tuple[int, Chunk]]:
    """Cuts each of `wholes` into chunks, which come in order, each with the index of the whole that it is from."""
    left = [whole.blocks for whole in wholes]
    for games in _round_ends(wholes):
        for index, whole in enumerate(wholes):
            count = max(0, seating.blocks_for(games, whole.table.seats) - left[index].start)
            for chunk in _pieces(whole, left[index][:count], 1, workers):
                yield index, chunk
            left[index] = left[index][count:]
    parts = parts_per_table(len(wholes), workers)
    for index, whole in enumerate(wholes):
        for chunk in _pieces(whole, left[index], parts, workers):
            yield index, chunk
