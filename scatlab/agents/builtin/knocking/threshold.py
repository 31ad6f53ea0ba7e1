from typing import Any

from scatlab.agents.builtin.knock_table import KNOCK_TURNS, knock_if_reached, knock_table, look_up_knocks
from scatlab.agents.builtin.strategy import Part, Values
from scatlab.game.rules import MAX_SEATS, MIN_SEATS
from scatlab.game.settings import Setting


def _settings(given: Values) -> dict[str, Any]:
    knock = given["knock"]

    def above_knock(scores: tuple[int, ...] | None, place: int) -> float:
        return scores[min(place, len(scores) - 1)] - knock if scores else 0

    def threshold(players: int, turn: int) -> float:
        for_turn = above_knock(given["by_turn"], turn - 1)
        for_players = above_knock(given["by_players"], players - MIN_SEATS)
        drift = int(given["per_turn"] * (turn - 1))
        return float(knock + for_turn + for_players + drift)

    return {"knock_at": knock_table(threshold)}


PART = Part(
    label="At a fixed score",
    meaning="Knock as soon as the score reaches a threshold",
    parameters=(
        Setting("knock", "whole", 27, high=31, label="Knock at", meaning="The least score to knock with"),
        Setting(
            "by_turn",
            "list",
            None,
            high=31,
            longest=KNOCK_TURNS,
            example="21/23/25",
            label="Knock at, by turn",
            meaning="A threshold for each of its turns: 21/23/25 is 21 on its first, 23 on its second, and then 25",
        ),
        Setting(
            "by_players",
            "list",
            None,
            high=31,
            longest=MAX_SEATS - 1,
            example="21/23/25",
            label="Knock at, by players",
            meaning="A threshold for each number of players still in: 27/25 is 27 with two, and 25 with more",
        ),
        Setting(
            "per_turn",
            "real",
            0,
            low=-5,
            high=5,
            label="Rise for each turn",
            meaning="How much the threshold rises with each turn: 0.5 is one point on every second turn",
        ),
    ),
    settings=_settings,
    choose=(look_up_knocks, knock_if_reached),
)
