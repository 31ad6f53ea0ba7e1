"""What the agent `player` weighs.

A turn is up to three questions: whether to knock, where to draw, and what to throw. Each answer has some *traits*, such
as "leaves the best score", and a person is a weight for each trait. An answer is chosen with a chance in proportion to
the exponential of its weighted traits: a conditional logit. `traits.py` says what each trait means.

Files store weights by name, so a new trait needs no new format version. An old file gives it no weight.
"""

import numpy as np

KNOCKING, DRAWING, THROWING = range(3)
QUESTIONS = ("knock", "draw", "throw")
ANSWERS = 4  # numbered as the engine numbers moves. To the first question, STOCK stands for "play on".

# Points are divided by SCALE, and scores counted from USUAL_KNOCK, so that one prior suits every weight.
SCALE = 4.0
USUAL_KNOCK = 24

# A trait that ends in `_from` is a row of switches: one for each of these values, on from that value up.
KNOCK_SCORES = tuple(range(12, 31))
KNOCK_TURNS = tuple(range(2, 9))
KNOCK_PLAYERS = tuple(range(3, 8))
TAKE_GAINS = tuple(range(1, 11))
TAKE_SCORES = tuple(range(16, 32, 2))
HINT_TRAITS = 4  # whether the Hint prefers the answer, and three measures of what it thinks that the answer costs

# By question, each trait with its number of weights.
TRAIT_SIZES = (
    {
        "knocks": 1,
        "knock_score": 1,
        "knock_score_from": len(KNOCK_SCORES),
        "knock_turn_from": len(KNOCK_TURNS),
        "knock_players_from": len(KNOCK_PLAYERS),
        "knock_on_last_life": 1,
        "knock_with_mixed_suits": 1,
        "knock_over_a_gain": 1,
        "knock_over_31": 1,
        "knock_leaving_wanted_card": 1,
        "knock_with_ace_and_ten": 1,
        "knock_with_ace_and_ten_in_a_crowd": 1,
        "knock_hint": HINT_TRAITS,
    },
    {
        "takes": 1,
        "take_value": 1,
        "take_gain": 1,
        "take_gain_from": len(TAKE_GAINS),
        "take_score_from": len(TAKE_SCORES),
        "take_prospects": 1,
        "take_prospects_from": len(TAKE_GAINS),
        "take_for_best_suit": 1,
        "take_on_last_turn": 1,
        "take_gain_on_last_turn": 1,
        "stands_pat": 1,
        "pat_score": 1,
        "draw_hint": HINT_TRAITS,
    },
    {
        "throw_score": 1,
        "throw_for_best_score": 1,
        "throw_for_best_score_on_last_turn": 1,
        "throw_far_below_best": 1,
        "throw_for_31": 1,
        "throw_prospects": 1,
        "throw_for_best_suit": 1,
        "throw_for_a_pair": 1,
        "throw_value": 1,
        "throw_ace": 1,
        "throw_card_drawn": 1,
        "throw_wanted_value": 1,
        "throw_wanted_high_card": 1,
        "throw_hint": HINT_TRAITS,
    },
)

_NAMED = np.dtype([(name, "f4", (size, ANSWERS)) for sizes in TRAIT_SIZES for name, size in sizes.items()])
_STOPS = np.cumsum([size for sizes in TRAIT_SIZES for size in sizes.values()]).tolist()
WEIGHT_COUNT = _STOPS[-1]
# Where each trait's weights are among all the weights, and where each question's start and stop.
TRAIT_PLACES = {
    name: slice(start, stop) for name, start, stop in zip(_NAMED.names or (), [0, *_STOPS], _STOPS, strict=False)
}
QUESTION_BOUNDS = tuple(np.cumsum([0, *(sum(sizes.values()) for sizes in TRAIT_SIZES)]).tolist())
HINTED = np.r_[tuple(TRAIT_PLACES[f"{question}_hint"] for question in QUESTIONS)]

# The traits by name, and the same numbers again as `table`. `legal` is by question and answer.
# `costs` are what the Hint thinks that each move costs, as a share of what a life is worth.
TRAITS = np.dtype(
    {
        "names": [*TRAIT_PLACES, "table", "costs", "legal"],
        "formats": [
            *(_NAMED[name] for name in TRAIT_PLACES),
            np.dtype(("f4", (WEIGHT_COUNT, ANSWERS))),
            np.dtype(("f4", (ANSWERS,))),
            np.dtype(("u1", (len(QUESTIONS), ANSWERS))),
        ],
        "offsets": [
            *(place.start * ANSWERS * 4 for place in TRAIT_PLACES.values()),
            0,
            _NAMED.itemsize,
            _NAMED.itemsize + ANSWERS * 4,
        ],
    }
)
