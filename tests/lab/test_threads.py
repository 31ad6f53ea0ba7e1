import threading
from concurrent.futures import CancelledError
from dataclasses import replace

import numpy as np
import pytest

from scatlab.engine.loop import KEEP_HANDS, KEEP_NOTHING, KEEP_TURNS
from scatlab.errors import ScatlabError
from scatlab.lab.play import seating
from scatlab.lab.play.chunks import Chunk, play_chunk
from scatlab.lab.play.record_file import record_lines
from scatlab.lab.play.splitting import split
from scatlab.lab.play.tally import Tally
from scatlab.lab.play.workers import Threads
from scatlab.lab.spec.table import Table
from scatlab.threads import thread_count
from tests.support import own_agents
from tests.support.playing import chunk_of, tally_of

MIXED = ["tips", "random", "opponent-aware", "suit-commit"]


def outcome(chunks, threads):
    played = list(Threads(threads).play(chunks))
    return sum((each.tally for each in played), Tally.empty(len(played[0].tally.wins))), b"".join(
        each.winners.tobytes() for each in played
    )


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_a_seed_fixes_every_game_whatever_the_threads(threads):
    whole = chunk_of(MIXED, 20_000)
    assert outcome(split(whole, threads), threads) == outcome([whole], 1)


@pytest.mark.parametrize("seats", range(2, 10))
@pytest.mark.slow
def test_a_seed_fixes_every_record_whatever_the_chunks(seats):
    # These blocks straddle a change in the labelling of big tables.
    edge = seating.BLOCKS_PER_LABELLING
    whole = chunk_of((MIXED * 3)[:seats], 1, rules={"lives": 1}, keep=KEEP_TURNS)

    def lines(*blocks):
        size = seating.block_size(seats)
        chunks = [replace(whole, games=range(part.start * size, part.stop * size)) for part in blocks]
        return [line for chunk in chunks for line in record_lines(chunk, play_chunk(chunk))]

    assert lines(range(edge - 1, edge + 1)) == lines(range(edge - 1, edge), range(edge, edge + 1))


def test_keeping_hands_changes_no_result():
    nothing, hands, turns = (
        play_chunk(chunk_of(MIXED, 5000, keep=keep)) for keep in (KEEP_NOTHING, KEEP_HANDS, KEEP_TURNS)
    )
    assert nothing.tally == hands.tally == turns.tally
    assert (len(hands.hands), len(turns.hands), len(turns.turns)) == (nothing.tally.hands,) * 2 + (nothing.tally.turns,)
    assert np.array_equal(hands.hands["lost"], turns.hands["lost"])


def test_another_seed_gives_other_games():
    assert tally_of(MIXED, 100, seed=1) != tally_of(MIXED, 100, seed=2)


@pytest.mark.parametrize("blocks", [range(0), range(1), range(5, 12), range(3, 90_001)])
@pytest.mark.parametrize("threads", [1, 3, 64])
def test_chunks_cover_the_blocks_in_order(blocks, threads):
    size = seating.block_size(len(MIXED))
    chunks = list(split(replace(chunk_of(MIXED, 1), games=range(blocks.start * size, blocks.stop * size)), threads))
    assert [game // size for chunk in chunks for game in chunk.games[::size]] == list(blocks)
    assert all(chunk.games and len(chunk.games) % size == 0 for chunk in chunks)


@pytest.mark.parametrize(("seats", "games"), [(2, 3000), (4, 5000), (7, 600_000)])
def test_any_range_of_games_has_the_winners_that_it_has_in_a_tournament(seats, games):
    whole = chunk_of(["threshold:knock=0", *["threshold:knock=1"] * (seats - 1)], games, rules={"lives": 1})
    winners = Threads(1).winners(whole)
    for part in (slice(5, 17), slice(3, None, 1021), slice(games // 2 + 1, None, 97)):
        assert np.array_equal(play_chunk(replace(whole, games=whole.games[part])).winners, winners[part])


def test_closing_an_endless_run_stops_its_threads():
    whole = chunk_of(MIXED, 10**12)
    results = Threads(2).play(split(whole, 2))
    assert next(results).tally.games
    results.close()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("scatlab_")]


def test_a_chunk_stops_when_asked():
    with pytest.raises(CancelledError):
        play_chunk(chunk_of(MIXED, 1000), lambda: True)


def test_a_users_agent_stays_on_the_callers_thread():
    threads = set()

    def agent(view):
        threads.add(threading.current_thread())
        return own_agents.plain(view)

    outcome([chunk_of([agent, "tips"], 4)] * 3, 4)
    assert threads == {threading.current_thread()}


def test_thread_count():
    assert thread_count() >= 1
    assert thread_count("3") == 3
    with pytest.raises(ScatlabError, match="threads must be"):
        thread_count(0)


def test_tournaments_come_back_in_order_with_the_counts_of_plain_runs():
    tables = [["tips", "random"], ["threshold", "tips", "tips"], ["random", "tips"]]
    tournaments = [Chunk.of(Table.of(agents), seed, 700) for seed, agents in enumerate(tables)]
    found = [counts.tally for counts in Threads(3).counts(tournaments)]
    assert found == [tally_of(agents, 700, seed=seed) for seed, agents in enumerate(tables)]
