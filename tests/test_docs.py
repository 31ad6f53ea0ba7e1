import re
import shlex
import sys
import types
from pathlib import Path

import click
import pytest

import scatlab
from scatlab.cli import main

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
MANUAL = sorted(ROOT.glob("docs/**/*.md"))
USERS_PAGES = [README, *(page for page in MANUAL if page.name != "architecture.md")]
EVERY_PAGE = [*sorted(ROOT.glob("*.md")), *MANUAL, *sorted(ROOT.glob("results/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# A block that starts with a comment such as `# mine.py` is a file for the reader to save.
FILE_NAME = re.compile(r"(?:#|//) ([\w/-]+\.\w+)\n")
# The tutorials' commands are really run. Far less work than they ask for shows that each step leads to the next.
LESS_WORK = {
    "--minutes 10 --levels 15,25,35": "--minutes 0.01 --positions 3000 --players 2 --levels 45,55,65 --no-report",
    "--games 5,000,000": "--games 100,000",
    "--games 300": "--games 30",
}


def pages(chosen):
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.relative_to(ROOT).as_posix())


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(code):
    """The arguments of each line that starts with `scatlab`, up to any pipe or redirection."""
    lines = code.replace("\\\n", " ").splitlines()
    starts = [re.split(r" [|<>] ", line)[0] for line in lines if line.startswith("scatlab ")]
    return [shlex.split(start, comments=True)[1:] for start in starts]


@pages(EVERY_PAGE)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    paths = [page.relative_to(ROOT).as_posix() for page in MANUAL]
    assert paths and not [path for path in paths if f"({path})" not in prose(README)]


def test_the_api_page_lists_every_public_name():
    listed = set(re.findall(r"`scatlab\.(\w+)`", prose(ROOT / "docs" / "reference" / "api.md")))
    assert listed == set(scatlab.__all__)


def test_one_page_lists_every_command():
    listed = set(re.findall(r"^\| `scatlab (\w+)", prose(ROOT / "docs" / "reference" / "commands.md"), re.MULTILINE))
    assert listed == set(main.list_commands(click.Context(main)))


def test_the_glossary_defines_each_word_once():
    words = re.findall(r"^\| ([^|]+) \|", prose(ROOT / "docs" / "reference" / "glossary.md"), re.MULTILINE)
    defined = [word for word in words if word not in ("Word", "---")]
    assert defined and len(defined) == len(set(defined))


def test_the_hints_page_quotes_what_the_hint_says():
    reason = scatlab.Hint().ask("KS 9S 4H", top="8S")["reason"]
    page = (ROOT / "docs" / "how-to" / "positions.md").read_text(encoding="utf-8")
    assert reason.partition(".")[0] in " ".join(page.split())


@pages([page for page in USERS_PAGES if any(language == "sh" for language, _ in blocks(page))])
def test_every_option_in_an_example_exists(page, cli):
    for arguments in [each for language, code in blocks(page) if language == "sh" for each in commands(code)]:
        done = cli(*arguments, "--help")
        assert done.exit_code == 0, f"{arguments}: {done.stderr}"


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pages([page for page in USERS_PAGES if page.parent.name == "tutorial" or "python" in dict(blocks(page))])
def test_the_examples_run_in_order(page, cli, capsys, monkeypatch):
    script = types.ModuleType("example")
    monkeypatch.setitem(sys.modules, script.__name__, script)
    for number, (language, code) in enumerate(blocks(page)):
        if named := FILE_NAME.match(code):
            Path(named[1]).parent.mkdir(exist_ok=True)
            Path(named[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            file = Path(f"example_{number}.py").resolve()
            file.write_text(code, encoding="utf-8")
            exec(compile(code, file, "exec"), vars(script))
            assert "Empty DataFrame" not in capsys.readouterr().out, code
        elif language == "sh" and page.parent.name == "tutorial":
            for usual, less in LESS_WORK.items():
                code = code.replace(usual, less)
            for arguments in commands(code):
                done = cli(*arguments)
                assert done.exit_code == 0, f"{arguments}: {done.stderr}"
