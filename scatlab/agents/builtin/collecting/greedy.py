from scatlab.agents.builtin.strategy import BASE, Part, step
from scatlab.engine.intrinsics import u8
from scatlab.engine.jit import inline
from scatlab.engine.layout import BACK_NONE, DRAWN, PAT, STOCK, TAKE, Record
from scatlab.engine.vectors import Block, Vector, blocks, maximum, where
from scatlab.game.settings import Setting


@inline
def best_worth_with_top(work: Record, block: Block) -> Vector:
    return maximum(work.worth[0][block], maximum(work.worth[1][block], work.worth[2][block]))


@inline
def instead_of_taking(view: Record, block: Block, must_keep: bool) -> Vector:
    """It draws from the stock, but stands pat if it may and the rules would make it keep that card."""
    return where((view.may_pat[block] & must_keep) == 0, STOCK, PAT)


@step(min_gain="u1", reach="u1")
def take_for_a_gain(view: Record, settings: Record, work: Record) -> None:
    min_gain = u8(2 * settings.min_gain - 1)  # the half point from 30 to 30.5 counts as a whole one
    reach = u8(2 * settings.reach + BASE)
    must_keep = view.rules.throw_back == BACK_NONE
    for block in blocks():
        best = best_worth_with_top(work, block)
        now = work.worth[DRAWN][block]
        takes = (best > now) & ((best - now >= min_gain) | (best >= reach))
        view.move[block] = where(takes, TAKE, instead_of_taking(view, block, must_keep))


PART = Part(
    label="The highest score",
    meaning="Keep the highest score, in any suit",
    parameters=(
        Setting(
            "min_gain",
            "whole",
            1,
            low=1,
            high=31,
            label="Least gain to take",
            meaning="It takes the top discard if that gains at least this many points",
        ),
        Setting(
            "reach",
            "whole",
            31,
            high=31,
            label="Score worth reaching",
            meaning="It takes the top discard for a smaller gain too, if that brings it to this score",
        ),
    ),
    choose=(take_for_a_gain,),
)
