"""The network's inputs, by name and shape. The files in `features` compute them.

The network looks at four cards: the three held, and the top discard or the card drawn. Each of the four is a *throw*,
described by the card and by the hand that it leaves. Throws 0 to 2 are the held cards, the most promising throw
first; throw 3 is the fourth card, which leaves the hand as it is.

Opponents fall into three *sides*: the next player, the previous player, and the sum of all between them. After a knock
and heads-up, one opponent is also described turn by turn. This *rival* is the knocker, or else the only opponent.

Every input is a small whole number, so that any port computes exactly the same ones.
"""

import numpy as np

from scatlab.game.rules import MAX_SEATS

ONE = 16  # an input of this size counts as 1.0
THROWS = 4
SIDES = 3
NEXT, BETWEEN, PREVIOUS = range(SIDES)
RECENT_DRAWS = 3
LOWEST_VALUE = 2
ACE = 11
# Inputs with a place for each score or round stop at these.
LOWEST_SCORE = 11
LAST_ROUND = 11
LAST_KNOCK_ROUND = 7


def _inputs(names: str, *shape: int) -> list[tuple[str, tuple[int, ...]]]:
    return [(name, shape or (1,)) for name in names.split()]


# A model file names the inputs that it uses, so new ones can be added anywhere. Those that are here must keep their
# names, shapes, meanings and order, since the first layer's sums depend on the order.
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
    "the rival's latest turns": [
        *_inputs("rival_took rival_passed rival_threw", RECENT_DRAWS, ACE + 1 - LOWEST_VALUE),
        *_inputs("rival_threw_top_suit rival_threw_suit_again rival_threw_own_suit rival_threw_pickup", RECENT_DRAWS),
        *_inputs("rival_shuns", 4),
        *_inputs("rival_known_is", 32 - LOWEST_VALUE),
        *_inputs("rival_suit_left rival_ace_left"),
        *_inputs("both_lives_are", 3, 3),
        *_inputs("next_wants", THROWS),
    ],
    "details for heads-up play": [
        *_inputs("own_takes own_idle own_last_thrown own_high_thrown own_high_passed own_known"),
        *_inputs("thrown_ace thrown_suit_left follows_last_throw feeds_31", THROWS),
        *_inputs("keeps_ace next_wants_kept own_shuns_kept reaches_18 reaches_23", THROWS),
        *_inputs("own_known_is", 32 - LOWEST_VALUE),
        *_inputs("own_known_pair next_known_pair"),
        *_inputs("keeps_trips trips_left kept_ace_left kept_follows_last_throw", THROWS),
        *_inputs("thrown_ace_left thrown_was_shown own_collects_thrown own_shuns_thrown", THROWS),
    ],
}
INPUT_SHAPES = {name: shape for group in INPUT_GROUPS.values() for name, shape in group}
_NAMED = np.dtype([(name, "u1", shape) for name, shape in INPUT_SHAPES.items()])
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
