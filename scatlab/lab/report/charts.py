"""Each plot as a figure for a page: its size, title and caption, and words for those who cannot see it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from scatlab.lab.report import league_plots, play_plots, rate_plots
from scatlab.lab.report.selection import Where, ranked_players, select_cells, varying_values
from scatlab.lab.spec.value_lists import Value, describe, text_of
from scatlab.lab.stats.league import GENERATIONS, League
from scatlab.lab.stats.measures import WIN_RATE, Measure
from scatlab.pages import style
from scatlab.pages.content import Chart, listed
from scatlab.pages.shapes import MOST_NUMBERED_COLUMNS

if TYPE_CHECKING:
    from scatlab.lab.results import Results

_DOTS = "The lines show 95% intervals. The best has a filled dot, and so has any other that may be just as good."


def size_for_rows(labels: Sequence[str]) -> tuple[float, float]:
    """The size of a plot with a row for each label, so that labels and plot together have a steady width."""
    wrapped = [style.plain(label).split("\n") for label in labels]
    longest_line = max(len(line) for lines in wrapped for line in lines)
    most_lines = max(len(lines) for lines in wrapped)
    row_height = max(0.26, min(0.42, 1.9 / len(labels)), 0.16 * most_lines + 0.06)
    return min(3.8, 4.4 - 0.075 * longest_line), row_height * len(labels)


def win_rates(results: Results, where: Where = None, top: int = 20) -> Chart:
    players = ranked_players(results, select_cells(results, where))
    shown = players[:top]
    width, height = size_for_rows([player.label for player in shown])
    rates = [f"{player.label} {player.win_rate:.1%}" for player in shown]
    return Chart(
        partial(rate_plots.win_rates, results, where=where, top=top),
        title="Win rates" if len(players) <= top else f"The top {top} of {len(players):,}",
        alt=f"Ranked win rates: {listed(rates, 9)}.",
        caption=_DOTS,
        size=(width - 0.4, height),
    )


def cell_values(results: Results, measure: Measure, top: int = 20) -> Chart:
    names = [cell.name for cell in select_cells(results)]
    width, height = size_for_rows(names[:top])
    return Chart(
        partial(rate_plots.cell_values, results, column=measure.column, top=top),
        title=measure.heading if len(names) <= top else f"{measure.heading}: the top {top} of {len(names):,}",
        alt=f"{measure.heading} in each cell. The table of cells has the numbers.",
        caption="The lines show 95% intervals.",
        size=(width - 0.4, height),
    )


def sweep_curves(results: Results, measure: Measure, x: str, lines: str) -> Chart:
    varying = varying_values(select_cells(results))
    crowded = lines and len(varying[lines]) > 4 and len(varying[x]) > 8
    about_wins = " The dashed line is par, and the best values have a ring round them." if measure is WIN_RATE else ""
    return Chart(
        partial(rate_plots.sweep_curves, results, x=x, lines=lines or None, column=measure.column),
        title=f"{measure.heading} by {x} and {lines}" if lines else f"{measure.heading} by {x}",
        alt=f"{measure.heading} against {x}, as curves. The table of cells has the numbers.",
        caption=f"The bands show 95% intervals.{about_wins}",
        size=(7.0, 3.6) if crowded else (4.0, 2.7),
    )


def heat_map(results: Results, x: str, y: str, where: dict[str, Value]) -> Chart:
    cells = select_cells(results, where)
    columns = {text_of(cell.swept[x]) for cell in cells}
    rows = {text_of(cell.swept[y]) for cell in cells}
    width, height = size_for_rows(sorted(rows))
    width = max(width, 0.46 * len(columns)) if len(columns) <= MOST_NUMBERED_COLUMNS else 3.4
    bests = [results.cells[contest.best] for contest in results.contests if results.measure() is WIN_RATE]
    return Chart(
        partial(rate_plots.heat_map, results, x=x, y=y, where=where),
        title=f"The grid at {describe(where)}" if where else "The whole grid",
        alt=f"{results.measure().heading} by {x} and {y}, as a heat map. The table of cells has the numbers.",
        caption="The best values have a frame round them." if set(bests) & set(cells) else "",
        size=(width, min(max(height, 1.2), 7.0)),
    )


def _size_for_bars(results: Results, where: Where) -> tuple[float, float]:
    players = ranked_players(results, select_cells(results, where))
    return size_for_rows([player.label for player in players[: play_plots.MOST_BARS]])


def places(results: Results, where: Where = None) -> Chart:
    return Chart(
        partial(play_plots.places, results, where=where),
        title="Finishing places",
        alt="A bar for each player, split by how often it finished in each place.",
        caption="If two players go out in the same hand, both are given the better place.",
        size=_size_for_bars(results, where),
    )


def lives_lost(results: Results, where: Where = None) -> Chart:
    return Chart(
        partial(play_plots.lives_lost, results, where=where),
        title="How lives are lost",
        alt="A bar for each player, split by how it lost its lives.",
        caption="A knock costs a life to whoever then has the lowest hand. “No knock”, where it appears, means having "
        "the lowest hand when the hands were shown without one.",
        size=_size_for_bars(results, where),
    )


def endings(results: Results) -> Chart:
    rows = play_plots.ending_rows(select_cells(results))
    hands = np.sum(list(rows.values()), axis=0)
    shares = zip(play_plots.ENDING_NAMES, hands / hands.sum(), strict=True)
    return Chart(
        partial(play_plots.endings, results),
        title="How hands end",
        alt=f"Of all hands: {', '.join(f'{name} {style.share(share)}' for name, share in shares)}.",
        caption="If someone makes 31 after a knock, the hand counts as ended by the 31.",
        size=size_for_rows(list(rows) if len(rows) > 1 else play_plots.ENDING_NAMES),
    )


def _spread(items: Sequence[int], most: int) -> list[int]:
    """Up to `most` of the items, evenly spaced from the first to the last."""
    return [items[round(place)] for place in np.linspace(0, len(items) - 1, min(most, len(items)))]


def seat_effect(results: Results) -> Iterator[Chart]:
    """A chart for each of up to three sizes of table."""
    cells = select_cells(results)
    sizes = sorted({cell.seats for cell in cells})
    for size in _spread(sizes, 3):
        wins = np.sum([cell.counts.totals.seat_wins for cell in cells if cell.seats == size], axis=0)
        yield Chart(
            partial(rate_plots.seat_effect, results, where={"players": size} if len(sizes) > 1 else None),
            title=f"The seat effect with {size} players" if len(sizes) > 1 else "The seat effect",
            alt=f"Win rates by seat: {', '.join(f'{rate:.1%}' for rate in wins / wins.sum())}.",
            caption="How often each seat wins, whoever sits in it, with 95% intervals. Seats are numbered in the order "
            "in which they play the first hand. The dashed line is par.",
            size=(3.8, 1.8),
        )


def knock_safety(results: Results, most: int) -> Iterator[Chart]:
    """Charts by turn for up to `most` numbers of players, and one by players. A blank chart is left out."""
    counts = play_plots.count_knocks(select_cells(results))

    def grid_of(by: str, players: int | None) -> play_plots.KnockGrid:
        return play_plots.knock_grid(counts, by, players, play_plots.LEAST_KNOCKS)

    def chart_of(by: str, players: int | None, title: str) -> Chart:
        safety, _, rows, columns = grid_of(by, players)
        row_height = max(0.26, min(0.45, 1.8 / len(rows)))
        return Chart(
            partial(play_plots.knock_safety, results, by=by, players=players),
            title=title,
            alt=f"A grid of the chance that a knock is safe, by score and {by}: "
            f"it runs from {np.nanmin(safety):.0f}% to {np.nanmax(safety):.0f}%.",
            size=(min(4.0, 0.6 * len(columns)), row_height * len(rows)),
        )

    sizes = [players for players in range(9, 1, -1) if grid_of("turn", players).rows]
    for players in _spread(sizes, most):
        yield chart_of("turn", players, f"By turn, with {players} players in")
    # A single row would only repeat the chart by turn.
    if len(grid_of("players", None).rows) > (1 if sizes else 0):
        yield chart_of("players", None, "By players, on any turn")


def ratings(results: Results, league: League) -> Chart:
    width, height = size_for_rows(league.agents)
    ranked = [f"{league.agents[agent]} {league.ratings.estimates[agent, 0]:+z.0f}" for agent in league.ranked]
    return Chart(
        partial(league_plots.ratings, results, where=league.conditions),
        title="Ratings",
        alt=f"Ratings: {listed(ranked, 9)}.",
        caption=f"{_DOTS} An agent rated 35 higher than another wins 55% of the games between them.",
        size=(width - 0.4, height),
    )


def head_to_head(results: Results, league: League) -> Chart:
    width, height = size_for_rows([f"{agent} (1)" for agent in league.agents])
    caption = "Each square is the percentage of games that the row’s agent won against the column’s."
    if league.seats > 2:
        caption += " Games that a third agent won are left out."
    return Chart(
        partial(league_plots.head_to_head, results, where=league.conditions),
        title="Head to head",
        alt="A matrix of each agent's win rate against each other one. The table of pairs has the numbers.",
        caption=caption,
        size=(max(width, 0.4 * min(len(league.agents), MOST_NUMBERED_COLUMNS)), min(height, 9.0)),
    )


def population(results: Results, league: League) -> Chart:
    last = league.population[-1]
    commonest_first = np.argsort(-last, kind="stable")
    survivors = [f"{last[agent]:.0%} {league.agents[agent]}" for agent in commonest_first if last[agent] >= 0.01]
    outcome = f"the population is {listed(survivors, 5)}" if survivors else "no agent makes up 1% of the population"
    return Chart(
        partial(league_plots.population, results, where=league.conditions),
        title="Who survives in a population",
        alt="Lines of each agent's share of a population, generation by generation.",
        caption="All the agents start equally common. In each generation, those that beat the rest of the population "
        f"become more common. After {GENERATIONS:,} generations, {outcome}.",
        size=(3.8, 2.0),
    )
