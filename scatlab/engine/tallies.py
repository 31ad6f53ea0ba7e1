"""What the engine counts. Each tally is one entry here; `Tally`, stored results and the DataFrames follow from it."""

import numpy as np

from scatlab.game.rules import MAX_SEATS

ENDINGS = ("knock", "thirty_one", "turn_limit", "empty_stock")
KNOCK_OUTCOMES = ("safe", "tied", "lowest", "thirty_one")
KNOCK_ROUNDS = 12  # a knock on a later turn is counted as one on this turn

# Each tally's name and axes. A tally with no axes is a single number.
TALLIES: dict[str, tuple[str, ...]] = {
    "games": (),
    "turns": (),
    "hands_squared": (),  # the sum over games of the square of their hands, for an interval
    "turns_squared": (),  # the sum over hands of the square of their turns
    "reshuffles": (),  # how often the stock was rebuilt
    "double_losses": (),  # hands in which the knocker lost two lives or more
    "endings": ("ending",),  # hands, by how they ended
    "seat_wins": ("seat",),  # games won, by place in the first hand's order of play
    "places": ("agent", "place"),  # players who go out in the same hand share the better place
    "lost_lowest": ("agent",),  # lives lost after another player's knock
    "lost_knocking": ("agent",),  # lives lost after the agent's own knock
    "lost_to_31": ("agent",),  # lives lost to another player's 31
    "lost_no_knock": ("agent",),  # lives lost when hands were shown with no knock
    "thirty_ones": ("agent",),  # hands of 31 held
    "knocks": ("agent", "players", "round", "score", "knock_outcome"),
}
GAME_COUNTS = tuple(name for name, axes in TALLIES.items() if axes == ())
# During a game the engine counts these for each seat, in one byte, and adds them to the agent's total at its end.
AGENT_COUNTS = tuple(name for name, axes in TALLIES.items() if axes == ("agent",))


def tally_shape(name: str, seats: int) -> tuple[int, ...]:
    sizes = {
        "agent": seats,
        "seat": seats,
        "place": seats,
        "players": seats + 1,
        "round": KNOCK_ROUNDS,
        "score": 32,
        "ending": len(ENDINGS),
        "knock_outcome": len(KNOCK_OUTCOMES),
    }
    return tuple(sizes[axis] for axis in TALLIES[name])


# The engine's record. The agents' counts share one field, so that one loop adds them all up.
TALLY = np.dtype(
    [
        ("agent_counts", "i8", (MAX_SEATS, len(AGENT_COUNTS))),
        *[(name, "i8", tally_shape(name, MAX_SEATS)) for name in TALLIES if name not in AGENT_COUNTS],
    ],
    align=True,
)
