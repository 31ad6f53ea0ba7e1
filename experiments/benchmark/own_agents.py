"""Users' own agents: one policy in each form, all on one thread."""

import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

from rows import EFFORT, Row, alternate, figure, ratios, scatlab

HERE = Path(__file__).resolve().parent
BUILT_IN = "threshold:knock=25"
PLAIN = f"{HERE / 'threshold_agents.py'}:plain"
COMPILED = f"{HERE / 'threshold_agents.py'}:compiled"
JAVASCRIPT = f"{HERE / 'threshold_agents.mjs'}:threshold"
FAST_GAMES = 1_500_000
SLOW_GAMES = 6_000


def four_seats(agent: str, seats: int) -> list[str]:
    return [agent] * seats + [BUILT_IN] * (4 - seats)


def beside(what: str, agents: Sequence[str], others: Sequence[str], games: int, unit: str, target: float) -> Row:
    hands = set()

    def games_a_second(table: Sequence[str]) -> float:
        count = games // (20 if EFFORT.quick else 1)
        result = scatlab("run", *table, "--games", count, "--seed", 1, "--threads", 1, "--json", "--no-report").json()
        hands.add(result["hands"])
        return result["games"] / result["seconds"]

    ours, theirs = alternate(lambda: games_a_second(agents), lambda: games_a_second(others))
    if len(hands) > 1:
        raise RuntimeError(f"{what}: the two tables did not play the same games")
    note = f"{figure(statistics.median(ours))} against {figure(statistics.median(theirs))} games a second"
    return Row(what, ratios(ours, theirs), unit, at_least=target, note=note)


def measure() -> Iterator[Row]:
    built_in = four_seats(BUILT_IN, 4)
    unit = "× four built-in agents"
    yield beside("A compiled agent in one seat of four", four_seats(COMPILED, 1), built_in, FAST_GAMES, unit, 0.6)
    yield beside("A compiled agent in all four seats", four_seats(COMPILED, 4), built_in, FAST_GAMES, unit, 0.3)
    javascript = four_seats(JAVASCRIPT, 1)
    plain = four_seats(PLAIN, 1)
    yield beside("A JavaScript agent in one seat of four", javascript, plain, SLOW_GAMES, "× plain Python", 0.333)
