from typing import Any

from scatlab.agents.builtin.discarding.best import throw_best
from scatlab.agents.builtin.next_player import find_known_cards, new_next_player
from scatlab.agents.builtin.strategy import BASE, Part, Values, step
from scatlab.engine.intrinsics import pick, u8
from scatlab.engine.jit import inline
from scatlab.engine.layout import DRAWING, LANES, THIRTY_ONE, WATCH_PICKUPS, Record
from scatlab.engine.scoring import same_suit, value
from scatlab.game.settings import Setting


def _settings(given: Values) -> dict[str, Any]:
    """`caution` becomes a number of 16ths."""
    return {"caution": round(16 * given["caution"])}


@inline
def _gain_for_next_player(card: int, highest: int, middle: int, lowest: int) -> int:
    """What the card adds to the known cards of its suit, or 0 if there are none."""
    with_highest = (highest != 0) & same_suit(card, highest)
    with_middle = (middle != 0) & same_suit(card, middle)
    with_lowest = (lowest != 0) & same_suit(card, lowest)
    # With three known in the suit, the card would only replace the lowest of them.
    replaced = pick(with_highest & with_middle & with_lowest, value(lowest), 0)
    return pick(with_highest | with_middle | with_lowest, max(value(card), replaced) - replaced, 0)


@step(caution="u1")
def _weigh(view: Record, settings: Record, work: Record) -> None:
    caution = settings.caution
    next_player = new_next_player()
    find_known_cards(view, next_player)
    known = next_player.known
    # Before the draw, the fourth worth is that of the hand as it stands, with nothing thrown.
    for throw in range(3 if view.phase == DRAWING else 4):
        for lane in range(LANES):
            gain = _gain_for_next_player(view.cards[throw, lane], known[0, lane], known[1, lane], known[2, lane])
            penalty = u8(u8(u8(gain >> 1) * caution) >> 3)
            has_knocked = next_player.seat[lane] == view.knocker[lane]
            makes_31 = work.worth[throw, lane] == u8(THIRTY_ONE + BASE)
            work.worth[throw, lane] -= pick(has_knocked | makes_31, 0, penalty)


PART = Part(
    label="Weigh the next player's gain",
    meaning="Weigh its own points against what a throw adds to the cards that the next player is known to hold",
    parameters=(
        Setting(
            "caution",
            "real",
            0.5,
            high=1,
            label="Caution",
            meaning="How many of its own points it gives up to deny the next player one point",
        ),
    ),
    settings=_settings,
    before_draw=(_weigh,),
    before_throw=(_weigh,),
    choose=(throw_best,),
    watch=WATCH_PICKUPS,
)
