from typing import Any

from scatlab.agents.builtin.knock_table import KNOCK_TURNS, knock_if_reached, knock_table, look_up_knocks
from scatlab.agents.builtin.strategy import Part, Values
from scatlab.game.rules import MAX_SEATS, MIN_SEATS
from scatlab.game.settings import Setting


def _settings(given: Values) -> dict[str, Any]:
    floor = min(given["floor"], given["knock"])

    def threshold(players: int, turn: int) -> float:
        for_lateness = given["turn_drop"] * max(0, turn - given["early_turns"])
        for_crowd = given["crowd_drop"] if players >= given["crowd"] else 0
        return float(max(given["knock"] - for_lateness - for_crowd, floor))

    return {"knock_at": knock_table(threshold)}


PART = Part(
    label="Lower as the hand goes on",
    meaning="Knock high early in the hand, and lower as turns pass or when the table is crowded",
    parameters=(
        Setting(
            "knock", "whole", 27, high=31, label="Knock at", meaning="The least score to knock with in its early turns"
        ),
        Setting(
            "early_turns",
            "whole",
            3,
            high=KNOCK_TURNS,
            label="Early turns",
            meaning="How many of its own turns count as early",
        ),
        Setting(
            "turn_drop",
            "whole",
            1,
            high=10,
            label="Drop for each turn",
            meaning="How many points the threshold drops with each later turn",
        ),
        Setting(
            "crowd",
            "whole",
            5,
            low=MIN_SEATS,
            high=MAX_SEATS,
            label="Size of a crowd",
            meaning="How many players still in make a crowd",
        ),
        Setting(
            "crowd_drop",
            "whole",
            1,
            high=10,
            label="Drop in a crowd",
            meaning="How many points the threshold drops in a crowd",
        ),
        Setting(
            "floor",
            "whole",
            23,
            high=31,
            label="Lowest threshold",
            meaning="The threshold never drops below this score",
        ),
    ),
    settings=_settings,
    choose=(look_up_knocks, knock_if_reached),
)
