from typing import Any

from scatlab.agents.builtin.collecting.greedy import best_worth_with_top, instead_of_taking
from scatlab.agents.builtin.strategy import BASE, Part, Values, step
from scatlab.engine.intrinsics import pick, u8, u16
from scatlab.engine.jit import inline
from scatlab.engine.layout import BACK_NONE, DRAWN, LANES, NOBODY, TAKE, THIRTY, Record
from scatlab.engine.scoring import same_rank, value
from scatlab.engine.vectors import blocks, where
from scatlab.game.settings import Setting


def _settings(given: Values) -> dict[str, Any]:
    """`loose` becomes a number of 256ths. It is rounded to 24ths first, so that 0.33 is a third."""
    twenty_fourths = round(24 * given["loose"])
    return {**given, "loose": round(256 * twenty_fourths / 24)}


@inline
def _count(first: int, second: int, third: int, worth: int, loose: int, pair: int) -> int:
    """The worth of three cards by their count, from their worth by score."""
    points = u8(worth - BASE)
    off_suit = u8(value(first) + value(second) + value(third) - points)
    for_off_suit = u8(u16(u16(off_suit) * loose + 128) >> 8)
    has_pair = same_rank(first, second) | same_rank(first, third) | same_rank(second, third)
    count = u8(points + for_off_suit + pick(has_pair, pair, 0))
    # No hope counts for as much as 30 or 31 in hand.
    return u8(pick(points >= u8(THIRTY), points, min(count, u8(THIRTY - 1))) + BASE)


@step(loose="u2", pair="u1")
def _worth_by_count(view: Record, settings: Record, work: Record) -> None:
    """After a knock there is no later draw to prepare for, so the worths stay scores."""
    loose = settings.loose
    pair = pick(view.rules.trips, 2 * settings.pair, 0)
    for lane in range(LANES):
        first = view.cards[0, lane]
        second = view.cards[1, lane]
        third = view.cards[2, lane]
        drawn = view.cards[DRAWN, lane]
        no_knock = view.knocker[lane] == u8(NOBODY)
        share = u16(loose * u16(no_knock))
        bonus = pick(no_knock, pair, 0)
        work.worth[0, lane] = _count(drawn, second, third, work.worth[0, lane], share, bonus)
        work.worth[1, lane] = _count(first, drawn, third, work.worth[1, lane], share, bonus)
        work.worth[2, lane] = _count(first, second, drawn, work.worth[2, lane], share, bonus)
        work.worth[DRAWN, lane] = _count(first, second, third, work.worth[DRAWN, lane], share, bonus)


@step(min_gain="u1", reach="u1")
def _take_by_count(view: Record, settings: Record, work: Record) -> None:
    min_gain = u8(2 * settings.min_gain)
    reach = u8(2 * settings.reach)
    must_keep = view.rules.throw_back == BACK_NONE
    for block in blocks():
        best = best_worth_with_top(work, block)
        now = work.worth[DRAWN][block]
        takes = (best > now) & ((best - now >= min_gain) | (work.best_swap[block] >= reach))
        view.move[block] = where(takes, TAKE, instead_of_taking(view, block, must_keep))


PART = Part(
    label="The highest count",
    meaning="Keep the highest count: the score plus, until someone knocks, something for off-suit cards and for a pair",
    parameters=(
        Setting(
            "loose",
            "real",
            0.33,
            high=1,
            label="Share for off-suit cards",
            meaning="The share of their value that cards outside its best suit add to the count",
        ),
        Setting(
            "pair",
            "whole",
            2,
            high=10,
            label="Points for a pair",
            meaning="What two cards of one rank add to the count, if the rules score three of a kind",
        ),
        Setting(
            "min_gain",
            "whole",
            4,
            low=1,
            high=31,
            label="Least gain to take",
            meaning="It takes the top discard if that adds at least this much to the count",
        ),
        Setting(
            "reach",
            "whole",
            22,
            high=31,
            label="Score worth reaching",
            meaning="It takes the top discard for a smaller gain too, if that can bring it to this score",
        ),
    ),
    settings=_settings,
    before_draw=(_worth_by_count,),
    before_throw=(_worth_by_count,),
    choose=(_take_by_count,),
)
