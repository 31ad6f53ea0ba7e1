"""The shapes of the network's outputs and weights, as compiled code holds them."""

from itertools import pairwise
from typing import Any

import numpy as np

from scatlab.game.rules import MAX_LIVES, MAX_SEATS
from scatlab.hint.net.inputs import INPUT_COUNT, INPUTS, THROWS

# Moves 0 to 3 are the throws; before a draw they mean "take, and throw this". Taking the discard and throwing it back
# changes nothing, so throw 3 also serves for standing pat.
KEEP = 3
DRAW_STOCK = 4
KNOCK_NOW = 5
MOVES = 6

# The outcomes of a hand. In the first four the seat loses nothing: the next player loses a life, or another does, or a
# knocker pays the penalty, or all the others lose a life. In the rest it loses a life alone, or pays the penalty, or
# loses a life with all but the next player, or with all but another. A hand that ends otherwise counts as the nearest.
NEXT_LOSES, ANOTHER_LOSES, KNOCKER_PAYS, OWN_31, OWN_LIFE, OWN_PENALTY, NEXT_31, ANOTHER_31 = range(8)
SAFE_OUTCOMES = 4
OUTCOMES = 8

# The first outputs are those of `older` networks. Thinking leaves there the value of each move in *stakes*, where one
# stake is what a life is worth to the seat to move. Only their differences have a meaning.
# Before a knock the extra outputs are guesses at the hidden hands, which only training uses. After one they are steps.
FIRST_EXTRA = 9
FIRST_OUTCOME = 32  # from here, the log odds of each outcome, move by move
OUTPUT_COUNT = FIRST_OUTCOME + MOVES * OUTCOMES

# The first layer does most of the work, so it plays in 16-bit integers, in which a sum of FIXED_ONE counts as 1.0.
FIXED_ONE = 2048
# A network has a *part* for each kind of position. These are the most hidden units that each part can have.
HIDDEN_SIZES = {"general": (128, 64, 32), "heads_up": (192, 96, 64), "last_turn": (128, 64, 32)}
PARTS = tuple(HIDDEN_SIZES)
GENERAL, HEADS_UP, LAST_TURN = range(len(PARTS))


def layers(sizes: tuple[int, ...], first_kind: str = "i2") -> np.dtype[Any]:
    """The weights and biases between layers of these sizes, from the inputs to the outputs."""
    fields: list[Any] = []
    for layer, shape in enumerate(pairwise(sizes)):
        kind = "f4" if layer else first_kind
        fields.append((f"weights{layer}", kind, shape))
        fields.append((f"bias{layer}", kind, shape[1:]))
    return np.dtype(fields)


def part_layers(part: str, first_kind: str = "i2") -> np.dtype[Any]:
    return layers((INPUT_COUNT, *HIDDEN_SIZES[part], OUTPUT_COUNT), first_kind)


# Between hands, a seat's chance of winning the game is its share of `by_lives[players, lives] * by_order[players, k]`,
# where k is its place in the next hand's order of play. For the seat itself, `by_own_lives` stands in for `by_lives`.
# Those two are the same unless the table was fitted to a field.
_BY_LIVES = ("f8", (MAX_SEATS + 1, MAX_LIVES + 2))
EQUITY = np.dtype(
    [("by_lives", *_BY_LIVES), ("by_order", "f8", (MAX_SEATS + 1, MAX_SEATS)), ("by_own_lives", *_BY_LIVES)]
)

# A smaller network is padded with zeros, which change no sum. One that is not `specialised` has only its general part.
NETWORK = np.dtype(
    [*[(part, part_layers(part)) for part in PARTS], ("equity", EQUITY), ("specialised", "u8"), ("has_outcomes", "u8")]
)

MOST_UNITS = tuple(max(sizes) for sizes in zip(*HIDDEN_SIZES.values(), strict=True))
ACTIVATIONS: list[Any] = [
    *[(f"hidden{layer}", "f4", (units,)) for layer, units in enumerate(MOST_UNITS)],
    ("outputs", "f4", (OUTPUT_COUNT,)),
]
# One evaluation of a position.
THOUGHT = np.dtype(
    [
        *ACTIVATIONS,
        ("sums", "i2", MOST_UNITS[:1]),
        ("inputs", INPUTS),
        ("draws", "u1", (64,)),  # after a knock: the score of the hand that keeps each unseen card, and 0 for the rest
        ("worth", "f4", (64,)),  # after a knock: what each final score is worth to an older network
        ("odds", "f8", (64,)),  # after a knock: what each final score multiplies the odds of being safe by
        ("weights", "f8", (MOVES * OUTCOMES,)),  # in proportion to the chance of each outcome, move by move
        ("prices", "f8", (OUTCOMES,)),  # the chance of winning the game after each outcome
        ("values", "f8", (MOVES,)),  # the chance of winning the game after each move
        ("risks", "f8", (MOVES,)),  # the chance of losing a life in this hand
        ("sure_31", "f8", (MOVES,)),  # the chance of a 31 on this turn, where that is counted and not guessed
        ("place", "u1", (THROWS,)),  # each throw's place among the view's cards
        ("points", "u1", (THROWS,)),  # the score that each throw leaves
        ("sound", "u1"),  # a bit for each move that is not reckless
        ("part", "u1"),  # the part of the network that answered
    ]
)
