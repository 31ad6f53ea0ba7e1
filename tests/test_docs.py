import re
from pathlib import Path

import pytest

import scatlab

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
MANUAL = sorted(ROOT.glob("docs/**/*.md"))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [README, *MANUAL, *sorted(ROOT.glob("results/*.md"))], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert MANUAL and not [
        page.name for page in MANUAL if f"({page.relative_to(ROOT).as_posix()})" not in prose(README)
    ]


def test_the_api_page_lists_every_public_name():
    listed = set(re.findall(r"`scatlab\.(\w+)`", prose(ROOT / "docs" / "reference" / "api.md")))
    assert listed == set(scatlab.__all__)


def test_the_hints_page_quotes_what_the_hint_says():
    reason = scatlab.Hint().ask("KS 9S 4H", top="8S")["reason"]
    assert reason.partition(".")[0] in prose(ROOT / "docs" / "how-to" / "positions.md")
