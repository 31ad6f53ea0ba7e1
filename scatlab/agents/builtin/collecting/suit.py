from scatlab.agents.builtin.collecting import greedy
from scatlab.agents.builtin.strategy import BASE, Part, step
from scatlab.engine.intrinsics import pick, u8
from scatlab.engine.jit import inline
from scatlab.engine.layout import DRAWN, LANES, Record
from scatlab.engine.scoring import suit_of, suit_total, value_in_suit
from scatlab.game.settings import Setting

_COMMITTED = 4  # `view.memory` is this plus the suit committed to, or else 0


@inline
def _total_and_suit(card: int, other: int, another: int) -> int:
    """The total in the card's suit, and then that suit, in one byte. So the largest is the best suit."""
    return u8(u8(suit_total(card, other, another, suit_of(card)) << 1) | suit_of(card))


@inline
def _best_suit(first: int, second: int, third: int) -> int:
    best = max(_total_and_suit(first, second, third), _total_and_suit(second, first, third))
    return suit_of(max(best, _total_and_suit(third, first, second)))


@step(commit_cards="u1", commit_value="u1", commit_turn="u1", switch="u1")
def _commit(view: Record, settings: Record, work: Record) -> None:
    switch = u8(2 * settings.switch)
    commit_cards = settings.commit_cards
    commit_value = u8(2 * settings.commit_value)
    has_deadline = settings.commit_turn != 0
    last_round = u8(settings.commit_turn - 1)
    for lane in range(LANES):
        first = view.cards[0, lane]
        second = view.cards[1, lane]
        third = view.cards[2, lane]
        memory = view.memory[lane]
        gain_elsewhere = u8(view.points[lane] - suit_total(first, second, third, suit_of(memory)))
        stays = (memory != 0) & (gain_elsewhere < switch)
        suit = _best_suit(first, second, third)
        first_value = value_in_suit(first, suit)
        second_value = value_in_suit(second, suit)
        third_value = value_in_suit(third, suit)
        cards = u8(u8(first_value != 0) + u8(second_value != 0) + u8(third_value != 0))
        good_start = (cards >= commit_cards) & (max(first_value, max(second_value, third_value)) >= commit_value)
        commits = good_start | (has_deadline & (view.round[lane] >= last_round))
        chosen = pick(stays, memory, pick(commits, suit | _COMMITTED, 0))
        view.memory[lane] = pick(view.acting[lane], chosen, memory)


@step(switch="u1")
def _worth_in_suit(view: Record, settings: Record, work: Record) -> None:
    """A throw is worth the total that it leaves in the suit, or its score less a handicap if that is more."""
    full_handicap = u8(2 * settings.switch - 1)
    for lane in range(LANES):
        # With no commitment there is no handicap, and so the score always wins.
        handicap = pick(view.memory[lane], full_handicap, 0)
        suit = suit_of(view.memory[lane])
        first = value_in_suit(view.cards[0, lane], suit)
        second = value_in_suit(view.cards[1, lane], suit)
        third = value_in_suit(view.cards[2, lane], suit)
        drawn = value_in_suit(view.cards[DRAWN, lane], suit)
        all_four = u8(first + second + third + drawn + BASE)
        work.worth[0, lane] = max(u8(all_four - first), u8(work.worth[0, lane] - handicap))
        work.worth[1, lane] = max(u8(all_four - second), u8(work.worth[1, lane] - handicap))
        work.worth[2, lane] = max(u8(all_four - third), u8(work.worth[2, lane] - handicap))
        work.worth[DRAWN, lane] = max(u8(all_four - drawn), u8(work.worth[DRAWN, lane] - handicap))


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
