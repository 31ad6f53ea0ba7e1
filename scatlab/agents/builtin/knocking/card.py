from functools import partial
from typing import Any

from scatlab.agents.builtin.knock_table import KNOCK_TURNS, knock_if_reached, knock_table, look_up_knocks
from scatlab.agents.builtin.next_player import next_players_cards
from scatlab.agents.builtin.strategy import Part, Values, step
from scatlab.engine.intrinsics import u8
from scatlab.engine.jit import inline
from scatlab.engine.layout import DRAWN, THIRTY, THIRTY_ONE, WATCH_PICKUPS, Record
from scatlab.engine.scoring import suit_totals, values
from scatlab.engine.vectors import Vector, blocks, minimum, where
from scatlab.game.rules import MAX_SEATS, MIN_SEATS
from scatlab.game.settings import Setting

_ACE_AND_TEN = 42  # in half points


def table_score(card: Values, players: int, turn: int) -> int:
    """The entry in a strategy card's knock table, before it is adjusted for the situation. The first turn is 1."""
    first_turn = card["first_turn"]
    rises = [0, *card["later_turns"]]
    start = first_turn[min(players - MIN_SEATS, len(first_turn) - 1)]
    rise = rises[min(turn, len(rises)) - 1]
    return int(min(30, start + rise))


def _settings(given: Values) -> dict[str, Any]:
    adjustments = {key: given[key] for key in given if key not in ("first_turn", "later_turns")}
    return {"knock_at": knock_table(partial(table_score, given)), **adjustments}


@inline
def _ace_and_ten(card: Vector, other: Vector) -> Vector:
    return ((card & 3) == (other & 3)) & (values(card) + values(other) == _ACE_AND_TEN)


@step(last_life="u1", mixed_suits="u1", good_top="u1", wanted_top="u1", chase_from="u1")
def _adjust_for_situation(view: Record, settings: Record, work: Record) -> None:
    seat = view.seat
    last_life = u8(2 * settings.last_life)
    mixed_suits = u8(2 * settings.mixed_suits)
    good_top = u8(2 * settings.good_top)
    wanted_top = u8(2 * settings.wanted_top)
    chase_from = settings.chase_from
    for block in blocks():
        _, highest, middle, lowest = next_players_cards(view, block)
        first = view.cards[0][block]
        second = view.cards[1][block]
        third = view.cards[2][block]
        is_mixed = (((first ^ second) | (first ^ third)) & 3) != 0
        top_is_good = work.best_swap[block] > view.points[block]
        top_is_wanted = suit_totals(highest, middle, lowest, view.cards[DRAWN][block] & 3) != 0
        knock_at = work.knock_at[block] + (mixed_suits & is_mixed)
        knock_at += (good_top & top_is_good) + (wanted_top & top_is_wanted)
        knock_at -= minimum(knock_at, last_life & (view.lives[seat][block] == 1))
        near_31 = _ace_and_ten(first, second) | _ace_and_ten(first, third) | _ace_and_ten(second, third)
        plays_for_31 = (near_31 & (view.players[block] >= chase_from)) | (work.best_swap[block] == THIRTY_ONE)
        work.knock_at[block] = where(plays_for_31, THIRTY_ONE, minimum(knock_at, THIRTY))


PART = Part(
    label="By the strategy card",
    meaning="Knock by a table of players and turn, adjusted for the situation, unless playing for 31",
    parameters=(
        Setting(
            "first_turn",
            "list",
            (20, 18, 17),
            high=31,
            longest=MAX_SEATS - 1,
            example="21/23/25",
            label="First-turn thresholds",
            meaning="The threshold on its first turn: 20/18/17 is 20 with two players, 18 with three, and 17 with more",
        ),
        Setting(
            "later_turns",
            "list",
            (2, 4, 6),
            high=31,
            longest=KNOCK_TURNS - 1,
            example="2/4/6",
            label="Rises on later turns",
            meaning="How much higher it is later: 2/4/6 is 2 on its second turn, 4 on its third, and then 6",
        ),
        Setting(
            "last_life",
            "whole",
            4,
            high=15,
            label="Drop on the last life",
            meaning="How much lower it is on its last life, when losing two lives is no worse than losing one",
        ),
        Setting(
            "mixed_suits",
            "whole",
            8,
            high=15,
            label="Rise with mixed suits",
            meaning="How much higher it is while its cards are not all of one suit",
        ),
        Setting(
            "good_top",
            "whole",
            5,
            high=15,
            label="Rise for a good discard",
            meaning="How much higher it is if the top discard would raise its score",
        ),
        Setting(
            "wanted_top",
            "whole",
            5,
            high=15,
            label="Rise for a wanted discard",
            meaning="How much higher it is if the next player is known to hold the top discard's suit",
        ),
        Setting(
            "chase_from",
            "whole",
            3,
            low=MIN_SEATS,
            high=MAX_SEATS + 1,
            label="Play for 31 from",
            meaning="With this many players or more, it never knocks on an ace and a ten-card of one suit",
        ),
    ),
    settings=_settings,
    choose=(look_up_knocks, _adjust_for_situation, knock_if_reached),
    watch=WATCH_PICKUPS,
)
