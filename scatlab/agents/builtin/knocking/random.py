from typing import Any

from scatlab.agents.builtin.chance import FOR_KNOCK, ROLL_BITS, roll
from scatlab.agents.builtin.strategy import Part, Values, step
from scatlab.engine.intrinsics import pick
from scatlab.engine.layout import KNOCK, Record
from scatlab.engine.masks import lanes_in
from scatlab.game.settings import Setting


def _settings(given: Values) -> dict[str, Any]:
    return {"knock_chance": round(given["knock_chance"] * 2**ROLL_BITS)}


@step(knock_chance="u4")
def _knock_by_chance(view: Record, settings: Record, work: Record) -> None:
    for lane in lanes_in(view.acting):
        knocks = (view.may_knock[lane] != 0) & (roll(view, lane, FOR_KNOCK) < settings.knock_chance)
        view.move[lane] = pick(knocks, KNOCK, view.move[lane])


PART = Part(
    label="By chance",
    meaning="Knock by chance, whatever the score",
    parameters=(
        Setting(
            "knock_chance",
            "real",
            1 / 3,
            high=1,
            label="Chance of a knock",
            meaning="The chance that it knocks on a turn where it may",
        ),
    ),
    settings=_settings,
    choose=(_knock_by_chance,),
)
