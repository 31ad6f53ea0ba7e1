"""The speed of `whatif`, and the time that the expert takes for a move."""

import time
from collections.abc import Iterator

from rows import EFFORT, Row, repeat

import scatlab
from scatlab.game.position import Position
from scatlab.game.records import read_position
from scatlab.hint.agents.expert import Expert
from scatlab.hint.net.model import load_model

# The second turn of a hand at a table of four, with three moves to play out.
POSITION = {
    "dealer": 3,
    "lives": [3, 3, 3, 3],
    "upcard": "5D",
    "seat": 0,
    "hand": ["AS", "7S", "4H"],
    "turns": [
        {"seat": 0, "action": "stock", "throw": "2C"},
        {"seat": 1, "action": "stock", "throw": "8D"},
        {"seat": 2, "action": "take", "card": "8D", "throw": "3H"},
        {"seat": 3, "action": "stock", "throw": "5C"},
    ],
}


def _rollouts_a_second(field: str, me: str, rollouts: int) -> float:
    """The whole call counts: reading the hands, the rollouts, and any games played on after them."""
    start = time.perf_counter()
    result = scatlab.whatif(POSITION, field=field, me=me, rollouts=rollouts, threads=1)
    return result.rollouts * len(result.as_dict()["options"]) / (time.perf_counter() - start)


def _rollout_row(field: str, me: str, rollouts: int, at_least: int | None) -> Row:
    _rollouts_a_second(field, me, 100)  # compiles
    rates = repeat(lambda: _rollouts_a_second(field, me, 1000 if EFFORT.quick else rollouts), 3)
    return Row(f"`whatif --field {field} --me {me}`, one thread", rates, "rollouts/s", at_least=at_least)


def _usual_seconds() -> float:
    start = time.perf_counter()
    scatlab.whatif(POSITION, field="hint", threads=1)
    return time.perf_counter() - start


def _positions(players: int, count: int) -> list[Position]:
    """Spread evenly over one seat's decisions in games among Hints."""
    hint = scatlab.Hint()
    met = []

    def noting(view: scatlab.View) -> str:
        met.append(view.position)
        return hint.advise(met[-1])["move"]

    scatlab.run([noting, *["hint"] * (players - 1)], games=24, seed=1)
    return [read_position(position) for position in met[:: len(met) // count][:count]]


def _milliseconds(expert: Expert, position: Position) -> float:
    start = time.perf_counter()
    expert(position)
    return 1000 * (time.perf_counter() - start)


def whatif() -> Iterator[Row]:
    yield _rollout_row("hint", "hint", 20_000, at_least=50_000)
    yield _rollout_row("threshold", "threshold", 300_000, at_least=1_000_000)
    yield _rollout_row("threshold", "hint", 20_000, at_least=None)
    yield Row("`scatlab.whatif` with its usual rollouts, one thread", repeat(_usual_seconds, 2), "s")


def experts_move() -> Iterator[Row]:
    expert = Expert(load_model())
    for players in (2, 4):
        positions = _positions(players, EFFORT.scaled(60))
        times = [_milliseconds(expert, position) for position in positions]
        note = f"{len(positions)} positions from games among Hints"
        yield Row(f"The expert's move, {players} players", times, "ms", at_most=50, note=note)


MEASUREMENTS = [whatif, experts_move]
