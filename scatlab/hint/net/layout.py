"""The shapes of the network: its inputs, weights and outputs. They are part of the model format.

The network looks at four cards: the three held, and the top discard or the card drawn. Each of the four is a *throw*,
described by the card and by the hand that it leaves. Throws 0 to 2 are the held cards, the most promising throw
first; throw 3 is the fourth card, which leaves the hand as it is.

Opponents fall into three *sides*: the next player, the previous player, and the sum of all between them.

Every input is a small whole number, so that any port computes exactly the same ones. `features` says what each means.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from scatlab.game.rules import MAX_LIVES, MAX_SEATS

ONE = 16  # an input of this size counts as 1.0
THROWS = 4
SIDES = 3
NEXT, BETWEEN, PREVIOUS = range(SIDES)
LOWEST_SCORE, LAST_ROUND, LAST_KNOCK_ROUND = 11, 11, 7  # one-hot inputs stop at these


def _inputs(names: str, *shape: int) -> list[tuple[str, tuple[int, ...]]]:
    return [(name, shape or (1,)) for name in names.split()]


INPUT_GROUPS = {
    "own cards": [
        *_inputs("score_is", THROWS, 32 - LOWEST_SCORE),
        *_inputs("score two_suited three_suited paired lowest_suited best_unsuited thrown_value", THROWS),
        *_inputs("from_stock"),
    ],
    "odds of the next draw": _inputs("gain improves reaches_21 reaches_25 reaches_28 reaches_31 suit_left", THROWS),
    "what a throw feeds": [
        *_inputs("feeds_suited", THROWS, 3),
        *_inputs("feeds_total feeds_rank next_threw next_passed next_shuns_others", THROWS),
    ],
    "cards that others took": [
        *_inputs("known_suited", SIDES, 3),
        *_inputs("known_total known_high known_unsuited takes just_took idle", SIDES),
        *_inputs("rivals previous_collects", THROWS),
        *_inputs("least_known most_known unknown_players"),
    ],
    "cards that others refused": [
        *_inputs("last_thrown high_thrown mean_thrown swapped_out suits_shunned high_passed", SIDES),
        *_inputs("upgraded upgraded_from passed_own_suit switched", SIDES),
        *_inputs("previous_shuns", THROWS),
        *_inputs("unseen_value unseen_aces"),
    ],
    "what others know": _inputs("shown", THROWS),
    "lives": [
        *_inputs("lives_are", 4),
        *_inputs("their_lives_are", SIDES, 4),
        *_inputs("lives"),
        *_inputs("their_lives", SIDES),
    ],
    "turn and seat": [
        *_inputs("players_are", MAX_SEATS - 1),
        *_inputs("round_is", LAST_ROUND + 1),
        *_inputs("turns_had", SIDES),
        *_inputs("round opponents moved_before deals stock_low limit_near"),
    ],
    "the knock": [
        *_inputs("knock_round_is", LAST_KNOCK_ROUND + 1),
        *_inputs("is_knocker is_done", SIDES),
        *_inputs("knocked still_to_move knocker_known"),
    ],
}
_NAMED = np.dtype([(name, "u1", shape) for group in INPUT_GROUPS.values() for name, shape in group])
INPUT_COUNT = -(-_NAMED.itemsize // 64) * 64  # padded for vector loads
INPUT_OFFSETS = {name: int(field[1]) for name, field in (_NAMED.fields or {}).items()}
# The inputs by name, and the same bytes again as `flat`.
INPUTS = np.dtype(
    {
        "names": [*INPUT_OFFSETS, "flat"],
        "formats": [*(_NAMED[name] for name in INPUT_OFFSETS), np.dtype(("u1", (INPUT_COUNT,)))],
        "offsets": [*INPUT_OFFSETS.values(), 0],
    }
)

# Outputs 0 to 3 are the throws; before a draw they mean "take, and throw this". Taking the discard and throwing it
# back changes nothing, so throw 3 also serves for standing pat. Only the differences between moves have a meaning.
KEEP = 3
DRAW_STOCK = 4
KNOCK_NOW = 5
MOVES = 6
OUTLOOK = 6  # what the best move adds to the chance of winning that the lives give; like the moves, in stakes
KNOCK_SAFETY = 7  # the log odds that a knock loses no life
# With a made hand or after a knock, a throw is reckless if it gives up more than so many points. Where all moves are
# nearly equal the network cannot tell, but a person would notice at once. `network` has the whole rule.
MADE_HAND = 25
MOST_POINTS_GIVEN_UP = 4
OUTPUT_COUNT = 8
WIDE, MIDDLE, NARROW = 128, 64, 32  # the hidden layers


def _layers(first_kind: str) -> np.dtype[Any]:
    sizes = (INPUT_COUNT, WIDE, MIDDLE, NARROW, OUTPUT_COUNT)
    fields = []
    for layer, shape in enumerate(pairwise(sizes)):
        kind = "f4" if layer else first_kind
        fields += [(f"weights{layer}", kind, shape), (f"bias{layer}", kind, shape[1:])]
    return np.dtype(fields)


# The first layer does most of the work, so it plays in 16-bit integers, in which a sum of FIXED_ONE counts as 1.0.
NETWORK = _layers("i2")
FIXED_ONE = 2048
FLOAT_NETWORK = _layers("f4")  # as it is trained

# Between hands, a seat's chance of winning the game is its share of `by_lives[players, lives] * by_order[players, k]`,
# where k is its place in the next hand's order of play.
STANDING = np.dtype(
    [("by_lives", "f8", (MAX_SEATS + 1, MAX_LIVES + 2)), ("by_order", "f8", (MAX_SEATS + 1, MAX_SEATS))]
)

ACTIVATIONS: list[Any] = [
    ("hidden0", "f4", (WIDE,)),
    ("hidden1", "f4", (MIDDLE,)),
    ("hidden2", "f4", (NARROW,)),
    ("outputs", "f4", (OUTPUT_COUNT,)),
]
# One evaluation. `place` gives each throw's place among the view's cards, and `points` the score that it leaves.
THOUGHT = np.dtype(
    [
        *ACTIVATIONS,
        ("sums", "i2", (WIDE,)),
        ("inputs", INPUTS),
        ("place", "u1", (THROWS,)),
        ("points", "u1", (THROWS,)),
        ("sound", "u1"),  # a bit for each move that is not reckless
    ]
)
