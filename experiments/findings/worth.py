"""The worth of a seat, a life and On the bus."""

import numpy as np

from findings.figures import Estimate, gain, percent, points, row_of, share, win_rate
from findings.runner import StudyRunner
from scatlab import plots
from scatlab.lab.play import seating
from scatlab.lab.play.chunks import Chunk, play_chunk
from scatlab.lab.spec.table import Table

NEIGHBOUR_GAMES = 300_000
NEIGHBOUR_SEED = 3304


def _by_place_after(odd: str, games: int) -> list[Estimate]:
    """Win rates of three equal players, by how far after the odd one they sit. `Results` averages this out."""
    table = Table.of([odd, *["threshold:knock=25"] * 3])
    blocks = seating.blocks_for(games, table.seats)
    winners = play_chunk(Chunk(table, NEIGHBOUR_SEED, range(blocks))).winners
    orders = np.tile(seating.block(table.seats, NEIGHBOUR_SEED, 0).agents, (blocks, 1))
    return [share(int(wins), len(winners)) for wins in (orders == winners[:, None]).sum(axis=0)[1:]]


def section(runner: StudyRunner) -> str:
    seat = runner.play("seat", frame="seat_effect")
    life = runner.play("life")
    bus = runner.play("bus")
    seats = []
    for players, rows in seat.seat_effect.groupby("players"):
        rates = [Estimate(*row) for row in rows[["win_rate", "low", "high"]].to_numpy()]
        runner.expect("the first dealer has the worst seat", min(rates) == rates[-1])
        figures = {"Moves first": rates[0], "Deals first": rates[-1]}
        seats.append(
            {"Players": players, "Par": f"{1 / players:.1%}"}
            | {name: percent(rate, 2) for name, rate in figures.items()}
        )
    with runner.picture("seat", (7, 3.2)) as figure:
        plots.seat_effect(seat, figure.subplots())

    places = ("Plays just after it", "Sits opposite", "Plays just before it")
    neighbours = {odd: _by_place_after(odd, runner.games or NEIGHBOUR_GAMES) for odd in ("threshold:knock=17", "card")}
    hasty = neighbours["threshold:knock=17"]
    runner.expect("it is best to sit before a hasty knocker", hasty[2].low > hasty[0].high)

    lives = [
        {"Players": players}
        | {
            f"{n} {'lives' if n > 1 else 'life'}": percent(win_rate(life.ranking, players=players, start_lives=n))
            for n in range(1, 5)
        }
        | {"The third life": points(gain(life, {"start_lives": 3}, {"start_lives": 2}, players=players))}
        | {"A fourth": points(gain(life, {"start_lives": 4}, {"start_lives": 3}, players=players))}
        for players in life.ranking["players"].unique().tolist()
    ]
    changes = {name: gain(bus, {"bus": True}, {"bus": False}, subject=name) for name in bus.ranking["subject"].unique()}
    runner.expect("the bus helps the stronger player", changes["card"].low > 0 > changes["tips"].high)
    return runner.write(
        "worth",
        seats=seats,
        neighbours=[
            {"The odd player": f"`{odd}`"} | dict(zip(places, map(percent, rates), strict=True))
            for odd, rates in neighbours.items()
        ],
        neighbour_games=runner.games or NEIGHBOUR_GAMES,
        neighbour_seed=NEIGHBOUR_SEED,
        lives=lives,
        bus=[
            {"Player": f"`{name}`", "Without the bus": percent(win_rate(bus.ranking, subject=name, bus=False))}
            | {"Change with the bus": points(change)}
            for name, change in changes.items()
        ],
        hands=[row_of(bus.tables, subject="threshold:knock=25", bus=on).hands_per_game for on in (False, True)],
    )
