from scatlab.agents.builtin.chance import FOR_THROW, roll_below
from scatlab.agents.builtin.strategy import Part, step
from scatlab.engine.layout import Record
from scatlab.engine.masks import lanes_in


@step()
def _throw_by_chance(view: Record, settings: Record, work: Record) -> None:
    for lane in lanes_in(view.acting):
        view.move[lane] = roll_below(view, lane, FOR_THROW, 3 + view.may_throw_drawn[lane])


PART = Part(
    label="By chance",
    meaning="Throw any legal card, by chance",
    choose=(_throw_by_chance,),
)
