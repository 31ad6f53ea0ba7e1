from typing import Any

from scatlab.agents.builtin.discarding.best import throw_best
from scatlab.agents.builtin.next_player import find_picked_suits, new_next_player
from scatlab.agents.builtin.strategy import Part, Values, step
from scatlab.engine.intrinsics import pick, u8
from scatlab.engine.layout import LANES, WATCH_PICKUPS, Record
from scatlab.engine.scoring import suit_bit, value
from scatlab.game.settings import Setting

_TEN = 20  # in half points


def _settings(given: Values) -> dict[str, Any]:
    """The penalty is in half points, and one more than the cost, so that a throw which costs just that is chosen."""
    return {"guard_penalty": 2 * given["guard_cost"] + 1}


@step(guard_penalty="u1")
def _guard(view: Record, settings: Record, work: Record) -> None:
    penalty = settings.guard_penalty
    next_player = new_next_player()
    find_picked_suits(view, next_player)
    for throw in range(4):
        for lane in range(LANES):
            card = view.cards[throw, lane]
            is_wanted = u8(next_player.picked_suits[lane] & suit_bit(card)) != 0
            work.worth[throw, lane] -= pick(is_wanted & (value(card) >= u8(_TEN)), penalty, 0)


PART = Part(
    label="Hold back high cards",
    meaning="Hold back aces and ten-cards of a suit that the next player has picked up",
    parameters=(
        Setting(
            "guard_cost",
            "whole",
            2,
            high=31,
            label="Most points to give up",
            meaning="The most points that it gives up to hold such a card back",
        ),
    ),
    settings=_settings,
    before_throw=(_guard,),
    choose=(throw_best,),
    watch=WATCH_PICKUPS,
)
