from typing import Any

from scatlab.agents.builtin.discarding.best import throw_best
from scatlab.agents.builtin.next_player import next_players_suits
from scatlab.agents.builtin.strategy import Part, Values, step
from scatlab.engine.layout import WATCH_PICKUPS, Record
from scatlab.engine.scoring import suit_bits
from scatlab.engine.vectors import blocks
from scatlab.game.settings import Setting

_LEAST_TEN = 10 << 4  # the lowest packed card that is worth ten


def _settings(given: Values) -> dict[str, Any]:
    """The penalty is in half points, and one more than the cost, so that a throw which costs just that is chosen."""
    return {"guard_penalty": 2 * given["guard_cost"] + 1}


@step(guard_penalty="u1")
def _guard(view: Record, settings: Record, work: Record) -> None:
    penalty = settings.guard_penalty
    for block in blocks():
        picked_suits = next_players_suits(view, block)
        for throw in range(4):
            card = view.cards[throw][block]
            is_wanted = (picked_suits & suit_bits(card)) != 0
            work.worth[throw][block] -= penalty & is_wanted & (card >= _LEAST_TEN)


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
