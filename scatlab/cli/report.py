"""`scatlab report`."""

import click

from scatlab.cli.options import json_option, print_json, tell
from scatlab.files import expanded


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--out", metavar="FILE", help="Where to write the page.  [default: DIR/report.html]")
@click.option("--csv", metavar="FOLDER", help="Export the tables as CSV files to this folder.")
@click.option("--overwrite", is_flag=True, help="Let --out and --csv replace files.")
@click.option("--no-report", is_flag=True, help="Write no HTML report.")
@json_option
def command(folder: str, out: str | None, csv: str | None, overwrite: bool, no_report: bool, as_json: bool) -> None:
    """Show stored results and rebuild their report.

    DIR is the folder of a run, an experiment, a sweep or a comparison. Nothing is played, and no agent's code is run.
    """
    from scatlab.cli.showing import experiment_json, show
    from scatlab.folders import check_replaceable, make_folder
    from scatlab.lab.storage.contents import REPORT
    from scatlab.results import load

    results = load(folder)
    page = None
    if not no_report:
        page = expanded(folder) / REPORT if out is None else expanded(out)
        check_replaceable(page, overwrite or out is None)
    files = [] if csv is None else results.to_csv(csv, overwrite=overwrite)
    if page:
        make_folder(page.parent)
        results.report(page)
    if as_json:
        paths = {"report": page and str(page), "csv": list(map(str, files))}
        print_json({**experiment_json(results), "complete": results.complete, **paths})
        return
    show(results)
    for warning in results.edge_warnings():
        tell(f"Note: {warning}")
    if files:
        tell(f"\nCSV files: {csv}")
    if page:
        tell(f"\nReport: {page}")
