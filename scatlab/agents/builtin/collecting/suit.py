from scatlab.agents.builtin.collecting import greedy
from scatlab.agents.builtin.strategy import BASE, Part, step
from scatlab.engine.intrinsics import pick, u8
from scatlab.engine.jit import inline
from scatlab.engine.layout import DRAWN, Record
from scatlab.engine.scoring import suit_totals, values_in_suit
from scatlab.engine.vectors import Vector, blocks, full, maximum, minimum, where
from scatlab.game.settings import Setting

_COMMITTED = 4  # `view.memory` is this plus the suit committed to, or else 0


@inline
def _best_suit(first: Vector, second: Vector, third: Vector) -> Vector:
    """Each suit's total goes above the suit in one byte, so that the largest byte is that of the best suit."""
    best = full(0)
    for card in (first, second, third):
        best = maximum(best, (suit_totals(first, second, third, card & 3) << 1) | (card & 3))
    return best & 3


@step(commit_cards="u1", commit_value="u1", commit_turn="u1", switch="u1")
def _commit(view: Record, settings: Record, work: Record) -> None:
    switch = u8(2 * settings.switch)
    commit_cards = settings.commit_cards
    commit_value = u8(2 * settings.commit_value)
    has_deadline = pick(settings.commit_turn, 255, 0)
    last_round = u8(settings.commit_turn - 1)
    for block in blocks():
        first = view.cards[0][block]
        second = view.cards[1][block]
        third = view.cards[2][block]
        memory = view.memory[block]
        gain_elsewhere = view.points[block] - suit_totals(first, second, third, memory & 3)
        stays = (memory != 0) & (gain_elsewhere < switch)
        suit = _best_suit(first, second, third)
        first_value = values_in_suit(first, suit)
        second_value = values_in_suit(second, suit)
        third_value = values_in_suit(third, suit)
        cards = minimum(first_value, 1) + minimum(second_value, 1) + minimum(third_value, 1)
        highest_value = maximum(first_value, maximum(second_value, third_value))
        good_start = (cards >= commit_cards) & (highest_value >= commit_value)
        commits = good_start | (has_deadline & (view.round[block] >= last_round))
        view.memory[block] = where(stays | (view.acting[block] == 0), memory, (suit | _COMMITTED) & commits)


@step(switch="u1")
def _worth_in_suit(view: Record, settings: Record, work: Record) -> None:
    """A throw is worth the total that it leaves in the suit, or its score less a handicap if that is more."""
    full_handicap = u8(2 * settings.switch - 1)
    for block in blocks():
        # With no commitment there is no handicap, and so the score always wins.
        handicap = full_handicap & (view.memory[block] != 0)
        suit = view.memory[block] & 3
        first = values_in_suit(view.cards[0][block], suit)
        second = values_in_suit(view.cards[1][block], suit)
        third = values_in_suit(view.cards[2][block], suit)
        drawn = values_in_suit(view.cards[DRAWN][block], suit)
        all_four = first + second + third + drawn + BASE
        work.worth[0][block] = maximum(all_four - first, work.worth[0][block] - handicap)
        work.worth[1][block] = maximum(all_four - second, work.worth[1][block] - handicap)
        work.worth[2][block] = maximum(all_four - third, work.worth[2][block] - handicap)
        work.worth[DRAWN][block] = maximum(all_four - drawn, work.worth[DRAWN][block] - handicap)


PART = Part(
    label="One suit",
    meaning="Keep the highest score until committed to a suit, and then count only that suit",
    parameters=(
        Setting(
            "commit_cards",
            "whole",
            2,
            low=1,
            high=3,
            label="Cards to commit",
            meaning="It commits to its best suit once it holds this many cards of it",
        ),
        Setting(
            "commit_value",
            "whole",
            10,
            low=2,
            high=11,
            label="Value to commit",
            meaning="It commits only if one of those cards is worth at least this",
        ),
        Setting(
            "commit_turn",
            "whole",
            0,
            high=99,
            label="Last turn to commit",
            meaning="It commits on this turn of its own, whatever it holds; 0 sets no such deadline",
        ),
        Setting(
            "switch",
            "whole",
            31,
            low=1,
            high=31,
            label="Gain to switch suit",
            meaning="It leaves the suit for a score that is this much higher; with 31 it never does",
        ),
        *greedy.PART.parameters,
    ),
    before_draw=(_commit, _worth_in_suit),
    before_throw=(_worth_in_suit,),
    choose=(greedy.take_for_a_gain,),
    remembers=True,
)
