"""Plays the studies again, and rewrites results/studies/ and their sections of docs/explanation/findings.md.

python experiments/rebuild.py [STUDY ...]
"""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

import click
from findings import (
    card,
    hint,
    house_rules,
    knocking,
    questions,
    round_robin,
    search,
    starting_hands,
    tips,
    worth,
)
from findings.runner import StudyRunner

from scatlab.errors import ScatlabError
from scatlab.files import write_file

STUDIES = {
    "tips": tips.section,
    "knocking": knocking.section,
    "worth": worth.section,
    "starting-hands": starting_hands.section,
    "questions": questions.section,
    "round-robin": round_robin.section,
    "house-rules": house_rules.section,
    "card": card.section,
    "hint": hint.section,
    "search": search.section,
}
_SECTION = re.compile(r"^<!-- study: (\S+) -->\n(.*?)(?=^<!-- study: |\Z)", re.MULTILINE | re.DOTALL)


def rebuild(studies: Sequence[str], runner: StudyRunner) -> None:
    """The sections of other studies stay as they are."""
    page = runner.root / "docs" / "explanation" / "findings.md"
    page.parent.mkdir(parents=True, exist_ok=True)
    sections = dict(_SECTION.findall(page.read_text(encoding="utf-8"))) if page.exists() else {}
    for name in studies:
        sections[name] = STUDIES[name](runner)
        parts = [f"<!-- study: {each} -->\n{sections[each].strip()}\n" for each in STUDIES if each in sections]
        write_file(page, "\n".join([runner.write("opening"), *parts]))


@click.command()
@click.argument("studies", nargs=-1, type=click.Choice(list(STUDIES), case_sensitive=False))
@click.option("--threads", type=click.IntRange(1), help="Every core by default. It changes no figure.")
def main(studies: Sequence[str], threads: int | None) -> None:
    """Plays the studies (all, if none is named), and rewrites their results and their part of the findings."""
    runner = StudyRunner(Path(__file__).resolve().parent.parent, threads=threads)
    try:
        rebuild(studies or list(STUDIES), runner)
    except ScatlabError as error:
        raise click.UsageError(str(error)) from None
    for claim in runner.doubts:
        print(f"The figures no longer show that {claim}. Reword experiments/findings/templates/.", file=sys.stderr)
    sys.exit(bool(runner.doubts))


if __name__ == "__main__":
    main()
