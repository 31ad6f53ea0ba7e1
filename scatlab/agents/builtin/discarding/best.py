from scatlab.agents.builtin.strategy import Part, step
from scatlab.engine.layout import DRAWN, Record
from scatlab.engine.vectors import blocks, maximum, minimum, where


@step()
def throw_best(view: Record, settings: Record, work: Record) -> None:
    """Throws the legal card of the highest worth; between equals, the lowest card."""
    for block in blocks():
        first_worth = work.worth[0][block]
        second_worth = work.worth[1][block]
        third_worth = work.worth[2][block]
        drawn_worth = work.worth[DRAWN][block] & (view.may_throw_drawn[block] != 0)
        best = maximum(maximum(first_worth, second_worth), maximum(third_worth, drawn_worth))
        # A mask's 255 is above every card.
        first = view.cards[0][block] | (first_worth != best)
        second = view.cards[1][block] | (second_worth != best)
        third = view.cards[2][block] | (third_worth != best)
        drawn = view.cards[DRAWN][block] | (drawn_worth != best)
        lowest = minimum(minimum(first, second), minimum(third, drawn))
        view.move[block] = where(first == lowest, 0, where(second == lowest, 1, where(third == lowest, 2, DRAWN)))


PART = Part(
    label="For the best hand",
    meaning="Throw the card that leaves the best hand; between equals, the lowest card",
    choose=(throw_best,),
)
