"""The worth of a seat, a life and On the bus."""

import numpy as np

from findings.figures import Estimate, Rows, gain, percent, points, row_of, win_rate
from findings.runner import StudyRunner
from scatlab import plots
from scatlab.lab.play import seating
from scatlab.lab.play.chunks import Chunk
from scatlab.lab.play.workers import Threads
from scatlab.lab.results import Results
from scatlab.lab.spec.table import Table
from scatlab.stats import share

NEIGHBOUR_GAMES = 300_000
NEIGHBOUR_SEED = 3304
PLACES = ("The seat after it wins", "The seat opposite wins", "The seat before it wins")


def _by_place_after(odd: str, games: int) -> list[Estimate]:
    """Win rates of three equal players, by how far after the odd one they sit. `Results` averages this out."""
    table = Table.of([odd, *["threshold:knock=25"] * 3])
    blocks = seating.blocks_for(games, table.seats)
    winners = Threads(1).winners(Chunk.of(table, NEIGHBOUR_SEED, games))
    orders = np.tile(seating.block(table.seats, NEIGHBOUR_SEED, 0).agents, (blocks, 1))
    wins_by_seat = (orders == winners[:, None]).sum(axis=0)
    return [share(int(wins), len(winners)) for wins in wins_by_seat[1:]]


def _seats(runner: StudyRunner) -> Rows:
    results = runner.play("seat", frame="seat_effect")
    with runner.picture("seat", (7, 3.2)) as figure:
        plots.seat_effect(results, figure.subplots())
    rows = []
    for players, seats in results.seat_effect.groupby("players"):
        rates = [Estimate(*seat) for seat in seats[["win_rate", "low", "high"]].to_numpy()]
        runner.expect("the first dealer has the worst seat", min(rates) == rates[-1])
        rows.append(
            {
                "Players": players,
                "Par": f"{1 / players:.1%}",
                "The seat that moves first": percent(rates[0], 2),
                "The first dealer": percent(rates[-1], 2),
            }
        )
    return rows


def _neighbours(runner: StudyRunner, games: int) -> Rows:
    rates = {odd: _by_place_after(odd, games) for odd in ("threshold:knock=17", "card")}
    after, _, before = rates["threshold:knock=17"]
    runner.expect("it is best to sit before a hasty knocker", before.low > after.high)
    return [
        {"The other player": f"`{odd}`", **dict(zip(PLACES, map(percent, rates[odd]), strict=True))} for odd in rates
    ]


def _lives(runner: StudyRunner) -> Rows:
    results = runner.play("life")
    rows = []
    for players in results.ranking["players"].unique().tolist():
        row = {"Players": players}
        for lives in range(1, 5):
            heading = "1 life" if lives == 1 else f"{lives} lives"
            row[heading] = percent(win_rate(results.ranking, players=players, start_lives=lives))
        for lives, heading in ((3, "The third life adds"), (4, "The fourth adds")):
            row[heading] = points(gain(results, {"start_lives": lives}, {"start_lives": lives - 1}, players=players))
        rows.append(row)
    return rows


def _bus(runner: StudyRunner, results: Results) -> Rows:
    subjects = results.ranking["subject"].unique()
    changes = {name: gain(results, {"bus": True}, {"bus": False}, subject=name) for name in subjects}
    runner.expect("the bus helps the stronger player", changes["card"].low > 0 > changes["tips"].high)
    return [{"Player": f"`{name}`", "Points gained with the bus": points(change)} for name, change in changes.items()]


def section(runner: StudyRunner) -> str:
    neighbour_games = runner.games or NEIGHBOUR_GAMES
    bus = runner.play("bus")
    return runner.write(
        "worth",
        seats=_seats(runner),
        neighbours=_neighbours(runner, neighbour_games),
        neighbour_games=neighbour_games,
        neighbour_seed=NEIGHBOUR_SEED,
        lives=_lives(runner),
        bus=_bus(runner, bus),
        hands=[row_of(bus.tables, subject="threshold:knock=25", bus=on).hands_per_game for on in (False, True)],
    )
