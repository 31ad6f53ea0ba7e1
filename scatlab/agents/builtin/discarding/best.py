from scatlab.agents.builtin.strategy import Part, step
from scatlab.engine.intrinsics import pick, u8
from scatlab.engine.jit import inline
from scatlab.engine.layout import DRAWN, LANES, Record

_ABOVE_EVERY_CARD = 255


@inline
def _card_if_best(view: Record, throw: int, lane: int, worth: int, best: int) -> int:
    return u8(view.cards[throw, lane] | pick(worth == best, 0, _ABOVE_EVERY_CARD))


@step()
def throw_best(view: Record, settings: Record, work: Record) -> None:
    """Throws the legal card of the highest worth; between equals, the lowest card."""
    for lane in range(LANES):
        drawn_worth = pick(view.may_throw_drawn[lane], work.worth[DRAWN, lane], 0)
        best = max(max(work.worth[0, lane], work.worth[1, lane]), max(work.worth[2, lane], drawn_worth))
        first = _card_if_best(view, 0, lane, work.worth[0, lane], best)
        second = _card_if_best(view, 1, lane, work.worth[1, lane], best)
        third = _card_if_best(view, 2, lane, work.worth[2, lane], best)
        drawn = _card_if_best(view, DRAWN, lane, drawn_worth, best)
        lowest = min(min(first, second), min(third, drawn))
        view.move[lane] = pick(first == lowest, 0, pick(second == lowest, 1, pick(third == lowest, 2, DRAWN)))


PART = Part(
    label="For the best hand",
    meaning="Throw the card that leaves the best hand; between equals, the lowest card",
    choose=(throw_best,),
)
