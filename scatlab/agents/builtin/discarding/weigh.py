from typing import Any

from scatlab.agents.builtin.discarding.best import throw_best
from scatlab.agents.builtin.next_player import next_players_cards
from scatlab.agents.builtin.strategy import BASE, Part, Values, step
from scatlab.engine.layout import DRAWING, THIRTY_ONE, WATCH_PICKUPS, Record
from scatlab.engine.vectors import blocks, maximum
from scatlab.game.settings import Setting


def _settings(given: Values) -> dict[str, Any]:
    """`caution` becomes a number of 16ths."""
    return {"caution": round(16 * given["caution"])}


@step(caution="u1")
def _weigh(view: Record, settings: Record, work: Record) -> None:
    """A throw's penalty is a share of what it adds to the next player's known cards of its suit, if there are any."""
    caution = settings.caution
    # Before the draw, the fourth worth is that of the hand as it stands, with nothing thrown.
    throws = 3 if view.phase == DRAWING else 4
    for block in blocks():
        next_seat, highest, middle, lowest = next_players_cards(view, block)
        # Where no card is known, or the next player has knocked, this is no suit.
        has_knocked = next_seat == view.knocker[block]
        highest_suit = (highest & 3) | (highest == 0) | has_knocked
        middle_suit = (middle & 3) | (middle == 0) | has_knocked
        lowest_suit = (lowest & 3) | (lowest == 0) | has_knocked
        # With three known in the suit, a card would only replace the lowest of them.
        replaced = (lowest >> 4) & (highest_suit == lowest_suit) & (middle_suit == lowest_suit)
        for throw in range(throws):
            card = view.cards[throw][block]
            suit = card & 3
            is_wanted = (suit == highest_suit) | (suit == middle_suit) | (suit == lowest_suit)
            points_gained = maximum(card >> 4, replaced) - replaced
            worth = work.worth[throw][block]
            penalty = (points_gained * caution) >> 3
            work.worth[throw][block] = worth - (penalty & is_wanted & (worth != THIRTY_ONE + BASE))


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
