from scatlab.agents.builtin.chance import FOR_DRAW, roll_below
from scatlab.agents.builtin.strategy import Part, step
from scatlab.engine.intrinsics import pick
from scatlab.engine.layout import PAT, TAKE, Record
from scatlab.engine.masks import lanes_in


@step()
def _draw_by_chance(view: Record, settings: Record, work: Record) -> None:
    for lane in lanes_in(view.acting):
        move = roll_below(view, lane, FOR_DRAW, 2 + view.may_pat[lane])
        view.move[lane] = pick(move > TAKE, PAT, move)


PART = Part(
    label="By chance",
    meaning="Draw from either pile by chance, or stand pat where the rules allow it",
    choose=(_draw_by_chance,),
)
