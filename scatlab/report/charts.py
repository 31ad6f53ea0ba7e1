"""Each plot as a figure for a page: its size, title and caption, and words for those who cannot see it."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from markupsafe import Markup

from scatlab import plots
from scatlab.lab.play.cells import Cell
from scatlab.lab.spec.swept import Value, describe
from scatlab.lab.stats.league import GENERATIONS, League
from scatlab.lab.stats.raw_results import RawResults
from scatlab.report import play_plots, selection, style
from scatlab.report.findings import listed
from scatlab.report.html import chart
from scatlab.report.selection import Where, levels, select
from scatlab.report.shapes import MOST_NUMBERED_COLUMNS

_INTERVALS = "Whiskers are 95% intervals. A filled dot marks the best, and any that cannot be told from it."


def _rows(labels: Sequence[str]) -> tuple[float, float]:
    """The size of a plot with a row for each label, so that labels and plot together have a steady width."""
    wrapped = [style.plain(label).split("\n") for label in labels]
    longest = max(len(line) for lines in wrapped for line in lines)
    row = max(0.26, min(0.42, 1.9 / len(labels)), 0.16 * max(map(len, wrapped)) + 0.06)
    return min(3.8, 4.4 - 0.075 * longest), row * len(labels)


def _entrants(results: RawResults, where: Where, most: int) -> list[selection.Entrant]:
    return selection.entrants(results, select(results, where))[:most]


def win_rates(results: RawResults, where: Where = None, top: int = 20) -> Markup:
    *_, last = every = _entrants(results, where, len(results.cells) * 9)
    rows = every[:top]
    width, height = _rows([row.label for row in rows])
    return chart(
        partial(plots.win_rates, results, where=where, top=top),
        title="Win rates" if last is rows[-1] else f"The top {top} of {len(every):,}",
        alt=f"Ranked win rates: {listed([f'{row.label} {row.win_rate:.1%}' for row in rows], 9)}.",
        caption=_INTERVALS,
        size=(width - 0.4, height),
    )


def sweep_curves(results: RawResults, x: str, lines: str | None) -> Markup:
    varying = levels(select(results, None))
    crowded = lines and len(varying[lines]) > 4 and len(varying[x]) > 8
    return chart(
        partial(plots.sweep_curves, results, x=x, lines=lines),
        title=f"Win rate by {x}" + f" and {lines}" * bool(lines),
        alt=f"Curves of the subject's win rate against {x}. The table of cells has the numbers.",
        caption="Bands are 95% intervals, the dashed line is par, and a ring marks a best cell.",
        size=(7.0, 3.6) if crowded else (4.0, 2.7),
    )


def heat_map(results: RawResults, x: str, y: str, where: dict[str, Value]) -> Markup:
    cells = select(results, where)
    columns, rows = ({selection.written(cell.swept[name]) for cell in cells} for name in (x, y))
    width, height = _rows(sorted(rows))
    framed = any(cell in cells for cell in (results.cells[contest.best] for contest in results.contests))
    return chart(
        partial(plots.heat_map, results, x=x, y=y, where=where),
        title=f"The grid at {describe(where)}" if where else "The whole grid",
        alt=f"A heat map of the subject's win rate by {x} and {y}. The table of cells has the numbers.",
        caption="A frame marks a best cell." * framed,
        size=(
            max(width, 0.46 * len(columns)) if len(columns) <= MOST_NUMBERED_COLUMNS else 3.4,
            min(max(height, 1.2), 7.0),
        ),
    )


def _split_bars(results: RawResults, where: Where, plot: str, title: str, alt: str, caption: str) -> Markup:
    rows = _entrants(results, where, play_plots.MOST_BARS)
    draw = partial(getattr(plots, plot), results, where=where)
    return chart(draw, title=title, alt=alt, caption=caption, size=_rows([row.label for row in rows]))


def places(results: RawResults, where: Where = None) -> Markup:
    alt = "A bar for each player, split into its shares of the finishing places."
    caption = "Players who go out in the same hand share the better place."
    return _split_bars(results, where, "places", "Finishing places", alt, caption)


def lives_lost(results: RawResults, where: Where = None) -> Markup:
    alt = "A bar for each player, split into the lives that it lost a game by each cause."
    caption = "“Lowest” is after another’s knock; “no knock” is when hands are shown without one."
    return _split_bars(results, where, "lives_lost", "How lives are lost", alt, caption)


def endings(results: RawResults) -> Markup:
    rows = play_plots.ending_rows(select(results, None))
    hands = np.sum(list(rows.values()), axis=0)
    shares = zip(play_plots.ENDING_NAMES, hands / hands.sum(), strict=True)
    return chart(
        partial(plots.endings, results),
        title="How hands end",
        alt=f"Of all hands: {', '.join(f'{name} {style.share(share)}' for name, share in shares)}.",
        caption="A hand in which a knock meets a 31 counts as ended by 31.",
        size=_rows(list(rows) if len(rows) > 1 else play_plots.ENDING_NAMES),
    )


def _spread(items: Sequence[int], most: int) -> list[int]:
    """Up to `most`, evenly from the first to the last."""
    return [items[round(place)] for place in np.linspace(0, len(items) - 1, min(most, len(items)))]


def seat_effect(results: RawResults) -> Iterator[Markup]:
    """For up to three sizes of table."""
    cells = select(results, None)
    sizes = sorted({cell.seats for cell in cells})
    for size in _spread(sizes, 3):
        wins = np.sum([cell.counts.totals.seat_wins for cell in cells if cell.seats == size], axis=0)
        yield chart(
            partial(plots.seat_effect, results, where={"players": size} if len(sizes) > 1 else None),
            title="The seat effect" + f" with {size} players" * (len(sizes) > 1),
            alt=f"Win rates by seat: {', '.join(f'{rate:.1%}' for rate in wins / wins.sum())}.",
            caption="By place in the first hand, whoever sits there, with 95% intervals. The dashed line is par.",
            size=(3.8, 1.8),
        )


def knock_safety(results: RawResults, cells: Sequence[Cell], most: int) -> Iterator[Markup]:
    """By turn for up to `most` numbers of players, and by players. A chart that would be blank is left out."""
    counts = play_plots.count_knocks(cells)
    known = [n for n in range(9, 1, -1) if play_plots.knock_grid(counts, "turn", n, play_plots.LEAST_KNOCKS)[1]]
    views: list[tuple[str, int | None, str]] = [
        ("turn", players, f"By turn, with {players} players in") for players in _spread(known, most)
    ]
    for by, players, title in [*views, ("players", None, "By players, on any turn")]:
        safety, rows, columns = play_plots.knock_grid(counts, by, players, play_plots.LEAST_KNOCKS)
        if rows and (by == "turn" or len(rows) > 1 or not views):
            yield chart(
                partial(plots.knock_safety, results, by=by, players=players),
                title=title,
                alt=f"A grid of the chance that a knock is safe, by score and {by}: "
                f"it runs from {np.nanmin(safety):.0f}% to {np.nanmax(safety):.0f}%.",
                size=(min(4.0, 0.6 * len(columns)), max(0.26, min(0.45, 1.8 / len(rows))) * len(rows)),
            )


def ratings(results: RawResults, league: League) -> Markup:
    width, height = _rows(league.agents)
    ranked = [f"{league.agents[agent]} {league.ratings.estimates[agent, 0]:+z.0f}" for agent in league.ranked]
    return chart(
        partial(plots.ratings, results, where=league.conditions),
        title="Ratings",
        alt=f"Ratings: {listed(ranked, 9)}.",
        caption=f"{_INTERVALS} A lead of 35 wins 55% of a pair’s games.",
        size=(width - 0.4, height),
    )


def head_to_head(results: RawResults, league: League) -> Markup:
    count = len(league.agents)
    (width, height) = _rows([f"{agent} (1)" for agent in league.agents])
    among = "" if league.seats == 2 else ", of those that one of the two won"
    return chart(
        partial(plots.head_to_head, results, where=league.conditions),
        title="Head to head",
        alt="A matrix of each agent's win rate against each other one. The table of pairs has the numbers.",
        caption=f"The percentage of games that the row’s agent won against the column’s{among}.",
        size=(max(width, 0.4 * min(count, MOST_NUMBERED_COLUMNS)), min(height, 9.0)),
    )


def population(results: RawResults, league: League) -> Markup:
    last = league.population[-1]
    left = [
        f"{league.agents[agent]} {last[agent]:.0%}" for agent in np.argsort(-last, kind="stable") if last[agent] >= 0.01
    ]
    return chart(
        partial(plots.population, results, where=league.conditions),
        title="Who survives in a population",
        alt="Lines of each agent's share of a population, generation by generation.",
        caption=f"Each share grows by its head-to-head win rate against the mix. After {GENERATIONS:,} generations: "
        f"{listed(left or ['no share reaches 1%'], 5)}.",
        size=(3.8, 2.0),
    )
