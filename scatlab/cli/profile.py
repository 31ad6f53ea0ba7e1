"""`scatlab profile`: the habits of the people in a log."""

from typing import Any

import click

from scatlab.cli.options import json_option, model_option, show, skip_bad_option, tell, until_done
from scatlab.cli.progress import stages


@click.command("profile")
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
@click.option("--out", metavar="FILE", help="Where to save the fitted players.  [default: a new folder under ./runs]")
@click.option(
    "--without", metavar="NAME", multiple=True, help="Leave out this player, such as a bot. Repeat it for more."
)
@skip_bad_option
@model_option
@click.option("--overwrite", is_flag=True, help="Replace an earlier file and its report.")
@click.option("--no-report", is_flag=True, help="Write no HTML report.")
@json_option
def command(logs: tuple[str, ...], out: str | None, no_report: bool, as_json: bool, **options: Any) -> None:
    """Describe how the people in a log play, and fit an agent to each.

    A LOG is a file of records, a .gz of one, or a folder of them. A record's `agents` names the player in each seat.
    The report compares each player with the Hint. The saved file gives the agents player:file=FILE and
    player:file=FILE,name=NAME.
    """
    from scatlab.folders import claimed_file, output_folder
    from scatlab.profiles.profiling import profile

    wanted = until_done(output_folder("profile")) / "players.json" if out is None else out
    file = until_done(claimed_file(wanted, options["overwrite"]))
    page = None
    if not no_report:
        beside = file.with_name(f"{file.name.removesuffix('.json')}.report.html")
        page = until_done(claimed_file(beside, options["overwrite"]))
    with stages() as progress:
        found = profile(logs, out=file, progress=progress, **options)
    if page:
        found.report(page)
    show(found, as_json, report=page)
    if not as_json:
        tell(f"\nPlayers: {file}" + (f"\nReport: {page}" if page else ""))
