from typing import Any

import click

from scatlab.cli.hint import level_option
from scatlab.cli.options import json_option, model_option, print_blocks, print_json, skip_bad_option, tell
from scatlab.cli.outcomes import threads_option
from scatlab.errors import keeping_notes, notes_so_far


@click.command("review")
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
@click.option("--seat", metavar="N", help="Review only the player in this seat. Seats count from 0.")
@click.option("--agent", metavar="NAME", help="Review only the player with this name, in any seat.")
@click.option("--game", metavar="ID", help="Review only the hands whose `game` is this.")
@click.option(
    "--by",
    default="move",
    metavar="move|game|step",
    help="move grades each move. game splits each game into luck and skill. "
    "step lists every change in the chance of winning.  [default: move]",
)
@click.option("--worst", metavar="N", help="How many of the worst moves to show.  [default: 10; with --json, all]")
@click.option("--chart", metavar="FILE", help="Draw the chance of winning, move by move, as a PNG, SVG or PDF file.")
@click.option("--overwrite", is_flag=True, help="Replace the chart if it exists.")
@skip_bad_option
@level_option
@model_option
@threads_option
@json_option
@keeping_notes()
def command(
    logs: tuple[str, ...],
    skip_bad: bool,
    by: str,
    worst: str | None,
    chart: str | None,
    overwrite: bool,
    level: str,
    model: str | None,
    threads: int | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Grade the moves of recorded hands, and tell luck from skill.

    A LOG is a file of records, as `scatlab run --record` writes them, a .gz of one, or a folder of them. Give - to
    read standard input. A move is judged by what its player could see. A cost of 2 points means that it took the
    chance of winning the game from, say, 30% to 28%.

    \b
    Examples:
      scatlab review hands.jsonl --agent tips
      scatlab review hands.jsonl --by game
      scatlab review hands.jsonl --agent tips --game 3 --chart game.png
    """
    from scatlab.analysis.review import Review
    from scatlab.analysis.review_rows import choose_hands
    from scatlab.analysis.review_text import ReviewText
    from scatlab.game.logs import Log
    from scatlab.hint.advice.advisor import Advisor

    hands = choose_hands(Log(logs, skip_bad=skip_bad), **choices)
    review = Review(hands, Advisor(model, level=level), by, worst, chart, overwrite, threads)
    if as_json:
        rows = review.rows()
        written = [row._asdict() for row in rows]
        if written and notes_so_far():
            written[0]["caveats"] = notes_so_far()
        print_json(written)
        notes = [row.note for row in rows]
    else:
        text = ReviewText(review)
        print_blocks(text.blocks())
        notes = list(text.notes)
    for note in dict.fromkeys(filter(None, notes)):
        tell(note)
    if chart:
        tell(f"Wrote {chart}.")
