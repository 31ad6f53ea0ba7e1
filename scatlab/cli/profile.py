"""`scatlab profile`: the habits of the people in a log."""

import math
import shlex
from typing import TYPE_CHECKING, Any

import click

from scatlab.cli.options import json_option, model_option, print_json, skip_bad_option, tell, until_done
from scatlab.cli.progress import stages

if TYPE_CHECKING:
    from scatlab.profiles.profiling import Profile

_MOST_ROWS = 30


def _show(profile: "Profile") -> None:
    from scatlab.cli.showing import print_table

    players = profile.players.to_dict("records")
    rows = [
        [
            row["name"],
            f"{row['hands']:,}",
            f"{row['cost']:.2f}",
            f"{row['low']:.2f} to {row['high']:.2f}",
            "" if math.isnan(row["predicted"]) else f"{row['predicted']:.0%}",
            f"{row['change']} (+{row['gain']:.2f})" if row["change"] else "None",
        ]
        for row in players[:_MOST_ROWS]
    ]
    header = ["Player", "Hands", "Cost", "95% interval", "Predicted", "Best change"]
    print_table(f"{profile.hands:,} hands", header, rows, text_last=True)
    if len(players) > _MOST_ROWS:
        click.echo(f"The report and --json list {len(players) - _MOST_ROWS:,} more players.")
    click.echo("\nCost: the points of the chance of winning that a player's mistakes lose in a hand.")
    click.echo("Predicted: the choices that the fitted player gets right in hands that it was not fitted to.")
    click.echo(f"\nTo play against the whole crowd: scatlab run hint {shlex.quote(players[0]['agent'])}")
    if len(players) > 1:
        click.echo("Add ,name=NAME to that agent for one person.")


@click.command("profile")
@click.argument("log")
@click.option("--out", metavar="FILE", help="Where to save the fitted players.  [default: a new folder under ./runs]")
@click.option(
    "--without", metavar="NAME", multiple=True, help="Leave out this player, such as a bot. Repeat it for more."
)
@skip_bad_option
@model_option
@click.option("--overwrite", is_flag=True, help="Replace an earlier file and its report.")
@click.option("--no-report", is_flag=True, help="Write no HTML report.")
@json_option
def command(log: str, out: str | None, no_report: bool, as_json: bool, **options: Any) -> None:
    """Describe how the people in a log play, and fit an agent to each.

    LOG holds records of hands, in which `agents` names the player in each seat. The report compares each player with
    the Hint. The saved file gives the agents player:file=FILE and player:file=FILE,name=NAME.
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
        found = profile(log, out=file, progress=progress, **options)
    if page:
        found.report(page)
    if as_json:
        print_json({**found.as_dict(), "report": page and str(page)})
        return
    _show(found)
    tell(f"\nPlayers: {file}" + (f"\nReport: {page}" if page else ""))
