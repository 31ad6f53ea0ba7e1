"""Each fast kernel beside a slow, obvious twin."""

import os
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from scatlab.engine import ahead
from scatlab.engine.jit import entry
from scatlab.engine.lanes import Lanes
from scatlab.engine.layout import LANES, PACKED
from scatlab.engine.loop import KEEP_TURNS
from scatlab.engine.scoring import scores, scores_after_swaps
from scatlab.engine.vectors import (
    WIDTH,
    bits_of,
    block_at,
    blocks,
    high_product,
    maximum,
    minimum,
    narrowed,
    spread,
    total,
    where,
    widened,
)
from scatlab.game.cards import DECK, score
from scatlab.game.rules import Rules
from scatlab.registry import make_agent

needs_avx2 = pytest.mark.skipif(not ahead.CAN_DEAL_AHEAD, reason="only a processor with AVX2 deals ahead")


@entry
def arithmetic(small, large, out):
    for block in blocks():
        few = small[block]
        many = large[block]
        out[0][block] = 3 * few - 7
        out[1][block] = (many + few) ^ ~few
        out[2][block] = where(few >= 128, many >> 3, few << 1)
        out[3][block] = maximum(few, 100) - minimum(few, narrowed(many))
        out[4][block] = high_product(many, 1000)
        out[5][block] = widened(many) * many
    return total(small[block_at(0)]), bits_of(small[block_at(0)] < 9)


def test_vectors_work_as_numpy_does():
    small = np.arange(LANES).astype("u1")
    large = np.random.default_rng(1).integers(2**16, size=LANES, dtype="u2")
    out = np.zeros((6, LANES), "u4")
    assert arithmetic(small, large, out) == (sum(range(WIDTH)), 2**9 - 1)
    expected = [
        3 * small - 7,
        (large + small) ^ ~small,
        np.where(small >= 128, large >> 3, small << 1),
        np.maximum(small, 100) - np.minimum(small, large.astype("u1")),
        large.astype(int) * 1000 >> 16,
        large.astype(int) ** 2,
    ]
    assert np.array_equal(out, expected)


@entry
def spread_from(row, start, mask, out):
    out[block_at(0)] = spread(row, start, mask[block_at(0)] != 0)


@needs_avx2
@pytest.mark.parametrize("share", [0, 0.1, 0.5, 1])
def test_spread_gives_the_lanes_of_a_mask_the_next_bytes(share):
    mask = (np.random.default_rng(2).random(WIDTH) < share).astype("u1")
    out = np.zeros(WIDTH, "u1")
    spread_from(np.arange(200, dtype="u1"), 5, mask, out)
    assert out[mask != 0].tolist() == list(range(5, 5 + mask.sum()))


@entry
def score_four(cards, trips, out):
    for start in range(0, cards.shape[1], WIDTH):
        block = block_at(start)
        out[0][block], out[1][block], out[2][block] = scores_after_swaps(cards, block, trips)
        out[3][block] = scores(cards[0][block], cards[1][block], cards[2][block], trips)


@pytest.mark.parametrize("trips", [30, 30.5, None])
def test_scores_are_the_referees(trips):
    random = np.random.default_rng(3)
    # Four cards out of few ranks, so that three of a kind and ties are common.
    hands = [random.permutation(four) for four in combinations([0, 1, 2, *range(32, 40), *range(47, 52)], 4)]
    hands += [random.choice(52, 4, replace=False) for _ in range(4096 - len(hands))]
    out = np.zeros((4, len(hands)), "u1")
    score_four(np.ascontiguousarray(PACKED[np.array(hands).T]), int(2 * (trips or 0)), out)
    kept = [[[DECK[card] for card in np.delete(hand, throw)] for hand in hands] for throw in range(4)]
    assert out.tolist() == [[2 * score(cards, trips) for cards in row] for row in kept]


def play(agents, games, rules, **options):
    """The tallies, the winners and, if they are kept, every card of every hand."""
    lanes = Lanes(Rules(**rules), seed=5, **options)
    seats = range(len(agents))
    lanes.seat([make_agent(agent).policy() for agent in agents], range(games), [[*seats, dealer] for dealer in seats])
    hands = {}
    for rows_ready in lanes.play():
        if rows_ready:
            rows, turns = lanes.take_rows()
            for row in rows:
                dealt = row["cards"][row["lives"] != 0].tobytes()
                played = turns[row["first_turn"] :][: row["turns"]].tobytes()
                hands[row["job"], row["number"]] = (dealt, row["upcard"], played)
    assert bool(lanes.state["look_ahead"]) == (options.get("unobserved", False) and ahead.CAN_DEAL_AHEAD)
    return lanes.state["tally"].tobytes(), lanes.winners.tolist(), hands


TABLES = [
    (["threshold:knock=25"] * 2, {}),
    (["threshold", "suit-commit", "opponent-aware", "tips"], {}),
    (["threshold:knock=31"] * 3, {"lives": 2}),  # hands that outlast their cards, and the stock too
    (["random:knock_chance=0.02", "card"] * 3, {"lives": 1, "empty_stock": "showdown", "pat": True}),
    (["threshold:knock=29"] * 9, {"lives": 1, "first_knock": "shows", "turn_limit": 40}),
]


@needs_avx2
@pytest.mark.parametrize(("agents", "rules"), TABLES)
def test_dealing_ahead_deals_the_cards_of_the_plain_shuffle(agents, rules):
    assert play(agents, 700, rules, keep=KEEP_TURNS, unobserved=True) == play(agents, 700, rules, keep=KEEP_TURNS)
    # Enough hands that thousands of places are in doubt, and that the look-ahead changes.
    assert play(agents, 10_000, rules, unobserved=True) == play(agents, 10_000, rules)


DIGEST = """
import hashlib
from scatlab.engine import ahead, vectors
from tests.engine.test_vectors import TABLES, play
digest = hashlib.sha256(repr([play(agents, 2000, rules, unobserved=True) for agents, rules in TABLES]).encode())
"""
# No test machine can be counted on for AVX-512, but LLVM splits vectors of its width into those that there are.
AS_IF_AVX512 = """
import scatlab.engine.intrinsics as intrinsics
has = intrinsics.processor_has
intrinsics.processor_has = lambda feature: feature == "avx512bw" or has(feature)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("start", "environment", "path"),
    [("", {"NUMBA_CPU_NAME": "generic"}, "32 False"), (AS_IF_AVX512, {}, f"64 {ahead.CAN_DEAL_AHEAD}")],
    ids=["generic", "wide"],
)
def test_other_processors_play_the_same_games(start, environment, path):
    here = {}
    exec(DIGEST, here)
    code = start + DIGEST + "print(vectors.WIDTH, ahead.CAN_DEAL_AHEAD, digest.hexdigest())"
    root = Path(__file__).parents[2]
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=root, env=os.environ | environment, capture_output=True, text=True)
    assert done.stdout == f"{path} {here['digest'].hexdigest()}\n", done.stderr
