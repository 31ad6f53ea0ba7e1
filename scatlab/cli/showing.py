"""Results on a terminal and as JSON. It reads `frames` directly, since importing pandas would slow a small run."""

import math
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any
from unicodedata import category

import click

from scatlab.lab.comparison_result import Comparison
from scatlab.lab.frames import rows as frames
from scatlab.lab.frames.ratings import rating_rows
from scatlab.lab.frames.rows import Row
from scatlab.lab.results import Results
from scatlab.lab.spec.swept import describe
from scatlab.lab.spec.table import counted
from scatlab.lab.stats.league import leagues

_MOST_ROWS = 200
_STANDINGS = {"best": "best", "tied": "cannot be told from the best", "worse": ""}
_RATES = ("hands_per_game", "turns_per_hand", "thirty_one_rate", "knock_rate", "double_loss_rate", "turn_limit_rate")


def plain(text: str) -> str:
    """A user's text, unable to steer the terminal."""
    return "".join("?" if category(letter) in ("Cc", "Cs", "Zl", "Zp") else letter for letter in text)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]], text_last: bool = False) -> None:
    """Columns align right, except the first and, with `text_last`, the last. Names are never cut."""
    rows = iter(rows)
    lines = [[plain(text) for text in row] for row in (header, *islice(rows, _MOST_ROWS))]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    if text_last:
        widths[-1] = 0
    click.secho(f"\n{plain(title)}", bold=True)
    for number, (first, *others) in enumerate(lines):
        line = "  ".join([first.ljust(widths[0]), *map(str.rjust, others, widths[1:])])
        click.secho(line.rstrip(), dim=number == 0)
    if next(rows, None):
        click.echo(f"These are the first {_MOST_ROWS} rows; --json gives all.")


def _percent(share: float, digits: int = 1) -> str:
    return "-" if math.isnan(share) else f"{share:.{digits}%}"


def _rate(row: Row, prefix: str = "") -> list[str]:
    interval = f"{_percent(row[f'{prefix}low'], 2)} to {_percent(row[f'{prefix}high'], 2)}"
    return [_percent(row[f"{prefix}win_rate"], 2), interval]


def _show_table(results: Results) -> None:
    rows = list(frames.summary(results))
    (table,) = frames.tables(results)
    games = table["games"]
    places = results.cells[0].counts.totals.places

    def per_game(row: Row, *names: str) -> list[str]:
        return [f"{row[name] / games:.2f}" for name in names]

    def knocks(row: Row) -> list[str]:
        counts = [row[f"knocks_{outcome}"] for outcome in ("safe", "tied", "lowest", "thirty_one")]
        return [_percent(count / row["knocks"]) if row["knocks"] else "-" for count in counts]

    print_table(
        f"Win rates (equal players would each win {_percent(rows[0]['par'])})",
        ["Agent", "Win rate", "95% interval"],
        ([row["agent"], *_rate(row)] for row in rows),
    )
    print_table(
        "Finishing places",
        ["Agent", *(f"{place}" for place in range(1, len(rows) + 1))],
        ([row["agent"], *(_percent(count / games) for count in places[row["position"]])] for row in rows),
    )
    print_table(
        "Lives lost per game, by cause",
        ["Agent", "Another's knock", "Own knock", "Another's 31", "No knock"],
        ([row["agent"], *per_game(row, "lost_lowest", "lost_knocking", "lost_to_31", "lost_no_knock")] for row in rows),
    )
    print_table(
        "31s and knocks per game, and how the knocker came out",
        ["Agent", "31s", "Knocks", "Safe", "Tied lowest", "Lowest", "Beaten by 31"],
        ([row["agent"], *per_game(row, "thirty_ones", "knocks"), *knocks(row)] for row in rows),
    )
    click.echo(
        f"\n{table['hands_per_game']:.2f} hands a game and {table['turns_per_hand']:.2f} turns a hand. "
        f"Of the hands, {_percent(table['knock_rate'])} had a knock,\n{_percent(table['thirty_one_rate'])} ended by 31 "
        f"and {_percent(table['turn_limit_rate'], 2)} reached the turn limit."
    )


def _show_round_robin(results: Results) -> None:
    for league in leagues(results.cells):
        print_table(
            f"Ratings ({describe({**league.conditions, 'players': league.seats})})",
            ["Agent", "Won", "Rating", "95% interval", ""],
            (
                [
                    row["agent"],
                    _percent(row["win_rate"], 2),
                    f"{row['rating']:+.1f}",
                    f"{row['low']:+.1f} to {row['high']:+.1f}",
                    _STANDINGS[row["standing"]],
                ]
                for row in rating_rows(league)
            ),
            text_last=True,
        )
    rows = []
    for row in frames.summary(results):
        cell = results.cells[row["cell"]]
        if row["position"] == 0 and cell.counts.games:
            conditions = f" ({describe(cell.swept)})" if cell.swept else ""
            rows.append([" v ".join(cell.labels) + conditions, *_rate(row)])
    print_table("The win rate of the first agent at each table", ["Table", "Win rate", "95% interval"], rows)


def _show_sweep(results: Results) -> None:
    rivalled = set(results.cells_to_recheck())

    def standing(row: Row) -> str:
        return _STANDINGS[row["standing"]] if row["best_cell"] in rivalled else ""

    print_table(
        "The win rate of the agent under test",
        ["Cell", "Win rate", "95% interval", "Par", ""],
        ([row["name"], *_rate(row), _percent(row["par"]), standing(row)] for row in frames.ranking(results)),
        text_last=True,
    )
    if best := [row for row in frames.best(results) if row["recheck_games"]]:
        print_table(
            "The best, measured again on new deals",
            ["Cell", "At first", "Again", "95% interval"],
            ([row["name"], _percent(row["win_rate"], 2), *_rate(row, "recheck_")] for row in best),
        )


def show_comparison(result: Comparison) -> None:
    lines = [
        result.finding(),
        f"A wins {result.win_rate_a:.2%} and B {result.win_rate_b:.2%} against {counted(result.opponents, ' + ')}; "
        f"par is {1 / result.players:.2%}.",
        f"{result.games:,} games each on the same deals, seed {result.seed}, {result.rules}.",
    ]
    if result.pairing_gain and result.pairing_gain >= 1.05:
        lines.append(f"On separate deals, this would take about {result.pairing_gain:,.1f} times as many games.")
    if result.verdict == "undecided" and not result.interrupted:
        lines.append("For a verdict, raise --games or --margin.")
    click.echo("\n".join(map(plain, lines)))


def show(results: Results) -> None:
    if results.stopping:
        show_comparison(Comparison.of(results))
        return
    heading = plain(results.heading)
    if len({cell.rules for cell in results.cells}) == 1:
        heading += f", {results.cells[0].rules}"
    click.echo(heading)
    if not results.games_played:
        return
    if results.kind == "table":
        _show_table(results)
    elif results.kind == "round robin":
        _show_round_robin(results)
    else:
        _show_sweep(results)


def _json_row(row: Row) -> Row:
    """With null for the rate of no games, and each interval as one pair."""
    row = {name: None if isinstance(value, float) and math.isnan(value) else value for name, value in row.items()}
    for prefix in ("", "recheck_"):
        if f"{prefix}low" in row:
            row[f"{prefix}ci95"] = [row.pop(f"{prefix}low"), row.pop(f"{prefix}high")]
    return row


def _json_heading(results: Results) -> dict[str, Any]:
    return {
        "games": results.games_played,
        "hands": results.hands_played,
        "seed": results.seed,
        "seconds": results.seconds,
    }


def run_json(results: Results) -> dict[str, Any]:
    (table,) = map(_json_row, frames.tables(results))
    places = results.cells[0].counts.totals.places.tolist()
    unwanted = ("cell", "players", "position", "role", "games")
    agents = [
        {name: value for name, value in _json_row(row).items() if name not in unwanted} | {"places": own_places}
        for row, own_places in zip(frames.summary(results), places, strict=True)
    ]
    rates = {name: table[name] for name in _RATES}
    return {**_json_heading(results), "agents": agents, **rates, "rules": results.cells[0].rules.changes()}


def experiment_json(results: Results) -> dict[str, Any]:
    rechecks = [results.rechecks[cell] for cell in results.cells_to_recheck() if cell in results.rechecks]
    comparison = {"comparison": Comparison.of(results).as_dict()} if results.stopping else {}
    return {
        "name": results.name,
        "kind": results.kind,
        **_json_heading(results),
        "hands_rechecked": sum(counts.totals.hands for counts in rechecks),
        "dimensions": results.dimensions,
        "summary": [_json_row(row) for row in frames.summary(results)],
        "best": [_json_row(row) for row in frames.best(results)],
        "at_edge": results.at_edge,
        **comparison,
    }
