"""What the kernels of the rule-based agents share: their settings, their working arrays and sums by suit."""

import numpy as np

from scatlab.agents.builtin.parts import KNOCK_TURNS
from scatlab.engine.intrinsics import pick, u8
from scatlab.engine.jit import inline
from scatlab.engine.layout import SEATS, per_lane, scalars
from scatlab.engine.scoring import value

SETTINGS = np.dtype(
    [
        ("knock_at", "u1", (SEATS + 1, KNOCK_TURNS)),
        ("like_fewer", "u1", (SEATS + 1,)),  # whether a row of the table repeats the one before
        ("changing_turns", "u1"),  # after this many turns, no row changes
        ("knock_chance", "u4"),
        ("loose", "u2"),  # in 256ths
        *scalars("knock_by_chance draw_by_chance throw_by_chance"),
        *scalars("min_gain reach commits commit_cards commit_value commit_turn switch guard_penalty caution"),
        *scalars("counts pair shifts last_life mixed_suits good_top wanted_top chase_from"),
    ],
    align=True,
)
WORK = np.dtype(
    [*per_lane("worth", 4), *per_lane("next_known", 3), *per_lane("least is_next next_seat next_suits best_swap")]
)
BASE = 64  # added to every worth, so that a penalty cannot take it under zero


@inline
def in_suit(card: int, suit: int) -> int:
    return pick(u8(card & 3) == suit, value(card), 0)


@inline
def suit_total(a: int, b: int, c: int, suit: int) -> int:
    return u8(in_suit(a, suit) + in_suit(b, suit) + in_suit(c, suit))
