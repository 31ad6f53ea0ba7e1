"""Playing the engine directly, with no stored results or reports."""

import json
from functools import reduce
from operator import xor

from scatlab.engine.loop import KEEP_NOTHING, KEEP_TURNS
from scatlab.game.records import referee_record
from scatlab.lab.play import seating
from scatlab.lab.play.chunks import Chunk, play_chunk
from scatlab.lab.play.record_file import record_lines
from scatlab.lab.play.workers import Threads
from scatlab.lab.spec.table import Table


def chunk_of(agents, games, *, seed=1, rules=None, keep=KEEP_NOTHING, lives=None):
    table = Table.of(agents, rules, lives)
    return Chunk(table, seed, range(seating.rounded(games, table.seats)), keep, with_winners=True)


def tally_of(agents, games, **options):
    (counts,) = Threads(1).counts([chunk_of(agents, games, **options)])
    return counts.tally


def records_of(agents, games, *, most=None, **options):
    """The records of at least `games` games, or only the first `most` of those records."""
    chunk = chunk_of(agents, games, keep=KEEP_TURNS, **options)
    lines = record_lines(chunk, play_chunk(chunk))
    return [json.loads(line) for line, _ in zip(lines, range(most or 10**9), strict=False)]


def decisions(record):
    """Each decision of a record: the hand just before it, and the action or the card thrown. The hand is reused."""
    finished = referee_record(record)
    hand = finished.restarted()
    for turn in finished.turns:
        yield hand, turn.action
        hand.act(turn.action, turn.card)
        if turn.throw is not None:
            yield hand, turn.throw
            hand.throw(turn.throw)


def _splitmix(key, counter):
    z = (key + counter * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def noise_of(record):
    """What fixed the chance moves of this hand in its tournament."""
    key = reduce(_splitmix, (1, record["game"], record["number"] + 1), record["seed"])
    return xor(*divmod(key * (key ^ 0xE7037ED1A0B428DB), 2**64))
