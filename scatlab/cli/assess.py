"""`scatlab assess`: the calibration report of any model."""

from typing import Any

import click

from scatlab.cli.options import json_option, model_option, show, tell, until_done
from scatlab.cli.progress import stages


@click.command("assess")
@model_option
@click.option("--rival", "rivals", metavar="MODEL", multiple=True, help="Another model to set it against.")
@click.option("--field", metavar="AGENT", multiple=True, help="Another agent to set it against.")
@click.option("--effort", metavar="MINUTES", help="Roughly the minutes of one core to spend.  [default: 1]")
@click.option("--seed", metavar="S", help="The same seed and effort give the same figures.  [default: a new one]")
@click.option(
    "--threads", metavar="N", help="How many threads play. The figures do not depend on it.  [default: all cores]"
)
@click.option("--out", metavar="FILE", help="The page to write.  [default: in a new folder under ./runs]")
@click.option("--overwrite", is_flag=True, help="Replace an earlier page.")
@json_option
def command(out: str | None, overwrite: bool, as_json: bool, **options: Any) -> None:
    """Measure a Hint model, and write its report.

    The report shows how strong the Hint is, whether its chances come true, whether it makes plain mistakes, when it
    knocks, where it departs from the usual Tips, and what its inputs are worth.
    """
    from scatlab.calibration.assess.assessment import assess
    from scatlab.folders import claimed_file, output_folder

    page = (
        until_done(output_folder("assess")) / "report.html" if out is None else until_done(claimed_file(out, overwrite))
    )
    with stages() as progress:
        assessment = assess(progress=progress, **{name: value for name, value in options.items() if value is not None})
    assessment.report(page)
    show(assessment, as_json, report=page)
    tell(f"Report: {page}")
