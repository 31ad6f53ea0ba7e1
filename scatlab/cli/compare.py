"""`scatlab compare`: which of two agents is stronger."""

from typing import TYPE_CHECKING, Any

import click

from scatlab.cli.options import json_option, print_json, rule_option, tell
from scatlab.cli.progress import progress_bar

if TYPE_CHECKING:
    from scatlab.studies.comparison import Comparison


def _details(result: "Comparison") -> list[str]:
    lines = [
        f"A wins {result.win_rate_a:.2%} and B {result.win_rate_b:.2%} against {result.players - 1} × {result.field}; "
        f"par is {1 / result.players:.2%}.",
        f"{result.games:,} games each on the same deals, seed {result.seed}, {result.rules}.",
    ]
    if result.pairing_gain and result.pairing_gain >= 1.05:
        lines.append(f"Unpaired deals would need about {result.pairing_gain:,.1f} times as many.")
    if result.verdict == "undecided" and not result.interrupted:
        lines.append("For a verdict, raise --games or --margin.")
    return lines


@click.command("compare")
@click.argument("a")
@click.argument("b")
@click.option("--field", metavar="AGENT", help="The agent in every other seat.  [default: threshold:knock=25]")
@click.option("--players", metavar="N", help="The size of the table, 2 to 9.  [default: 4]")
@click.option("--margin", metavar="SHARE", help="Win rates this close count as equal.  [default: 0.005]")
@click.option("--games", metavar="N", help="Give up after this many games each.  [default: 10,000,000]")
@click.option("--seed", metavar="S", help="Fixes the result.  [default: a new one]")
@click.option("--threads", metavar="N", help="Changes the speed, never the result.  [default: all cores]")
@rule_option
@json_option
def command(a: str, b: str, as_json: bool, **options: Any) -> None:
    """Find out which of two agents is stronger.

    A and B each play the same deals from the same seat against the same field, and play stops as soon as the answer
    is known. The verdict is A, B, equal (within the margin) or undecided. Ctrl-C shows what is known so far.

    \b
    Example:
      scatlab compare threshold:knock=25 threshold:knock=27 --field tips --players 4
    """
    from scatlab.studies.comparison import compare

    with progress_bar("Comparing (at most)") as progress:
        result = compare(
            a, b, progress=progress, **{name: value for name, value in options.items() if value is not None}
        )
    for caveat in result.caveats:
        tell(caveat)
    if as_json:
        print_json(result.as_dict())
    else:
        click.echo("\n".join([result.finding(), *_details(result)]))
    if result.interrupted:
        tell("Stopped early. The interval is valid for the games that finished.")
        raise SystemExit(130)
