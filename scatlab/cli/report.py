"""`scatlab report`."""

import click

from scatlab.cli.options import json_option, show, tell, until_done
from scatlab.cli.outcomes import column_option
from scatlab.errors import ScatlabError
from scatlab.files import expanded


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--out", metavar="FILE", help="Where to write the page.  [default: DIR/report.html]")
@click.option("--csv", metavar="FOLDER", help="Export the tables as CSV files to this folder.")
@click.option("--overwrite", is_flag=True, help="Let --out and --csv replace files.")
@click.option("--no-report", is_flag=True, help="Write no HTML report.")
@column_option
@json_option
def command(
    folder: str, out: str | None, csv: str | None, column: str | None, overwrite: bool, no_report: bool, as_json: bool
) -> None:
    """Show stored results and rebuild their report.

    DIR is the folder of a run, an experiment, a sweep, a comparison or a tuning. Nothing is played, and no agent's code
    is run.
    """
    from scatlab.folders import claimed_file
    from scatlab.lab.results import Results
    from scatlab.lab.storage.folder import REPORT, holds_tuning, is_foreign
    from scatlab.lab.storage.store import load
    from scatlab.tuning.file import load_tuning

    results = load_tuning(folder) if holds_tuning(expanded(folder)) else load(folder)
    if column is not None:
        if not isinstance(results, Results):
            raise ScatlabError(f"only a sweep or a gauntlet can be about {column}, and this is a tuning")
        results = results.about(column)
    page = None
    if not no_report:
        page = expanded(folder) / REPORT if out is None else expanded(out)
        until_done(claimed_file(page, overwrite or (out is None and not is_foreign(page))))
    files = [] if csv is None else results.to_csv(csv, overwrite=overwrite)
    if page:
        results.report(page)
    show(results, as_json, report=page, csv=list(map(str, files)))
    if as_json:
        return
    if files:
        tell(f"\nCSV files: {csv}")
    if page:
        tell(f"\nReport: {page}")
