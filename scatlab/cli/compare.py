"""`scatlab compare`: which of two agents is stronger."""

from typing import Any

import click

from scatlab.cli.options import STOPPED_STATUS, json_option, rule_option, show, tell, until_done
from scatlab.cli.outcomes import no_report_option, overwrite_option, scheduler_option, seed_option, threads_option
from scatlab.cli.progress import progress_bar


@click.command("compare")
@click.argument("a")
@click.argument("b")
@click.option(
    "--field",
    multiple=True,
    metavar="AGENT",
    help="The opponents. Repeat it for a mixed field.  [default: threshold:knock=25]",
)
@click.option("--players", metavar="N", help="Seats at the table.  [default: 4, or one for each of a mixed field]")
@click.option(
    "--margin",
    metavar="SHARE",
    help="Win rates this close count as equal. Write half a percentage point as 0.5% or 0.005.  [default: 0.5%]",
)
@click.option("--games", metavar="N", help="Give up after this many games for each agent.  [default: 10,000,000]")
@rule_option
@seed_option
@threads_option
@scheduler_option
@click.option("--out", metavar="DIR", help="Store the games and a report in this folder.  [default: store nothing]")
@overwrite_option
@no_report_option
@json_option
def command(a: str, b: str, field: tuple[str, ...], no_report: bool, as_json: bool, **options: Any) -> None:
    """Find out which of two agents is stronger.

    A and B each play the same deals, from the same seat, against the same opponents. Play stops as soon as the answer
    is known. The verdict is A, B, equal (within the margin) or undecided. Ctrl-C shows what is known so far.

    \b
    Example:
      scatlab compare threshold:knock=25 threshold:knock=27 --field tips --players 4
    """
    from scatlab.folders import output_folder
    from scatlab.lab.comparison import compare
    from scatlab.lab.storage.folder import REPORT
    from scatlab.lab.storage.store import load

    given = {name: value for name, value in {**options, "field": field or None}.items() if value is not None}
    folder = until_done(output_folder("compare", given["out"])) if "out" in given else None
    with progress_bar("Comparing (at most)") as progress:
        result = compare(a, b, progress=progress, **given)
    if folder is None:
        show(result, as_json)
    else:
        report = None if no_report else folder / REPORT
        if report:
            load(folder).report(report)
        show(result, as_json, out=folder, report=report)
        if not as_json:
            tell(f"\nReport: {report}" if report else f"\nResults: {folder}")
    if result.interrupted:
        raise SystemExit(STOPPED_STATUS)
