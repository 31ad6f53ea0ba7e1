"""What all results share: their text, their notebook view, their caveats and the command that repeats them."""

import json
import re
import warnings
from html import unescape
from pathlib import Path

import pytest
from click import unstyle

import scatlab
from scatlab.errors import keeping_notes, note, notes_so_far
from scatlab.pages.commands import command
from scatlab.pages.content import TextTable
from scatlab.pages.terminal import as_text
from tests.support.hands import record
from tests.support.positions import EXAMPLE

RULES = {"knock_penalty": 1}
QUICK = {"seed": 1, "threads": 1, "rules": RULES}
LOG = [record(["KH 9H 8H", "6D 5H 2S"], "knock", "stock 3C 3C") | {"rules": RULES, "agents": ["<b>Ann", "Bo"]}]
# Each uses the Hint under rules that it was not calibrated for.
STUDIES = {
    "run": lambda: scatlab.run(["hint", "tips"], games=10, **QUICK),
    "sweep": lambda: scatlab.sweep("threshold", {"knock": "24,25"}, field="hint", games=10, **QUICK),
    "compare": lambda: scatlab.compare("hint", "random", games=100, **QUICK),
    "tune": lambda: scatlab.tune("threshold", {"knock": "24..26"}, field="hint", players=2, games=3000, **QUICK),
    "whatif": lambda: scatlab.whatif("AS KS 4H", top="9S", field="hint", me="hint", rollouts=30, **QUICK),
    "exploit": lambda: scatlab.exploit("random", players=2, games=2, **QUICK),
    "profile": lambda: scatlab.profile(LOG),
}
SLOW = ("tune", "exploit", "profile")


@pytest.mark.parametrize("name", [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in STUDIES])
def test_the_finding_the_caveats_and_the_columns_are_the_same_wherever_a_result_is_shown(name, tmp_path):
    with warnings.catch_warnings(action="ignore"):
        result = STUDIES[name]()
    (caveat,) = [text for text in json.loads(json.dumps(result.as_dict()))["caveats"] if "not calibrated" in text]
    views = [result._repr_html_()]
    if hasattr(result, "report"):
        result.report(tmp_path / "page.html")
        views.append((tmp_path / "page.html").read_text(encoding="utf-8"))
    main_table = [block for block in result.blocks() if isinstance(block, TextTable)][:1]
    for view in [repr(result), *map(unescape, views)]:
        assert result.finding() in view and caveat.partition("`")[0] in view
        assert all(heading in view for table in main_table for heading in table.headings)
    assert not any("<b>" in view for view in views)


def test_ranges_show_what_the_others_hold():
    found = scatlab.ranges(EXAMPLE, field="threshold", me="threshold")
    seat = found.as_dict()["seats"][0]
    assert f"{len(found.hands(seat['seat'])):,} hands for seat {seat['seat']}" in repr(found)
    assert f">{seat['mean_score']:.1f}</td>" in found._repr_html_()


def test_a_note_on_the_arguments_is_stored_and_told_once_by_each_command(cli):
    played = cli("compare", "tips", "random", "--margin", 0.5, "--out", "out", "--no-report", "--json")
    stored = cli("report", "out", "--no-report", "--json")
    for done in (played, stored):
        (caveat,) = json.loads(done.stdout)["caveats"]
        assert "A margin of 0.5" in caveat and done.stderr.count(caveat) == 1


@pytest.mark.filterwarnings("ignore")
def test_notes_belong_to_the_study_that_made_them():
    note("before")
    with keeping_notes():
        note("outer")
        with keeping_notes():
            note("inner")
            note("outer")
        assert notes_so_far() == ("outer", "inner")
    assert notes_so_far() == ()


def test_a_command_is_for_the_shell_if_it_can_be_typed_and_otherwise_python():
    options = {"field": ["a b", "c"], "rules": scatlab.Rules(bus=True), "players": None, "keep": (), "seed": 0}
    assert command("sweep", "tips", {"knock": "1..3"}, **options, skip_bad=True, overwrite=False, out=Path("x")) == (
        "scatlab sweep tips knock=1..3 --field 'a b' --field c --rule bus=true --seed 0 --skip-bad --out x"
    )
    assert command("sweep", max, {"knock": [1, 2]}, **options) == (
        "scatlab.sweep(max, {'knock': [1, 2]}, field=['a b', 'c'], rules={'bus': True}, seed=0)"
    )


def test_a_table_in_a_terminal_aligns_wraps_and_cannot_steer_it():
    rows = [{"Name": "\x1b[31mAnn", "Wins": "7", "Says": "word " * 9}, {"Name": "Bo", "Wins": None, "Says": ""}]
    assert unstyle(as_text(["First", TextTable("People", rows, words=["Says"]), "Last"], width=45)).splitlines() == [
        "First",
        "",
        "People",
        "Name      Wins  Says",
        "?[31mAnn     7  word word word word word word",
        "                word word word",
        "Bo           –",
        "",
        "Last",
    ]
    assert re.search("first 200 of 300 rows", as_text([TextTable("Many", rows * 150)]))
