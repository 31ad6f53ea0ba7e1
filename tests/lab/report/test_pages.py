import re
import subprocess
import sys
from base64 import b64decode
from dataclasses import replace
from functools import cache
from html import unescape
from xml.etree import ElementTree

import matplotlib
import pytest

import scatlab
from scatlab.pages.content import Chart, Page, Section, TextTable
from scatlab.pages.html import page_html

HOSTILE = '<script>alert(1)</script> $\\frac{$ & "{{ 7 * 7 }}" 日本\x07'


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """The text of a report. Drawing is slow, so each set of results is drawn once."""
    path = tmp_path_factory.mktemp("pages") / "report.html"

    @cache
    def written(results):
        results.report(path)
        return path.read_text(encoding="utf-8")

    return written


def page_of(charts=(), tables=()):
    return page_html("A finding", [], Page("A page", "test", {}, [Section("All", charts, tables)], "scatlab", []))


def pictures(text):
    return [
        ElementTree.fromstring(b64decode(data)) for data in re.findall(r'src="data:image/svg\+xml;base64,(.*?)"', text)
    ]


def headings(text):
    return re.findall("<h3>(.*?)</h3>", text)


def test_every_kind_of_page_stands_alone_and_names_its_origin(reported, page):
    text = page(reported)
    assert unescape(text).index(reported.finding()) < text.index("<img")
    assert reported.command in unescape(text)
    assert "<dt>Seed</dt><dd>7</dd>" in text
    assert "knock_penalty=2" in text
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="(.*?)"', text))
    assert not re.search(r"https?:|<script|@import|\bnan\b", re.sub('src=".*?"', "", text))
    assert len(pictures(text)) == len(re.findall('<img alt="[^"]{20,}"', text)) >= 5
    assert len(text) < 1_000_000


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("table", {"Win rates", "By turn, with 4 players in", "By players, on any turn", "The seat effect"}),
        ("round robin", {"Ratings", "Head to head", "Who survives in a population", "How hands end"}),
        ("grid", {"Win rate by knock and players", "The whole grid", "The best, measured again"}),
    ],
)
def test_the_plots_suit_the_kind(sample, page, name, wanted):
    assert wanted <= set(headings(page(sample(name))))


def test_a_table_where_nobody_knocks_says_so(sample, page):
    assert "Nobody knocked." in page(sample("no knocks"))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "played"), [("table", 0), ("grid", 1), ("grid", 3), ("cube", 17), ("round robin", 1)])
def test_an_unfinished_page_warns(sample, page, name, played):
    assert f"Play stopped after {sample(name, played).games_played:,} of" in page(sample(name, played))


@pytest.mark.slow
def test_the_same_results_give_the_same_bytes_whatever_the_settings(page, tmp_path):
    results = scatlab.run(games=2000, seed=1, out=tmp_path / "run")
    expected = page(results)
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "black", "text.usetex": True, "figure.dpi": 50}):
        before = matplotlib.rcParams.copy()
        assert page(scatlab.load(tmp_path / "run")) == expected
        assert dict.items(matplotlib.rcParams) == dict.items(before)


@pytest.mark.slow
def test_a_run_is_reported_alike_by_another_process_without_pyplot_or_pandas(page, tmp_path):
    code = (
        "import sys, scatlab; scatlab.run(games=2000, seed=1).report(sys.argv[1]);"
        "assert not {'pandas', 'matplotlib.pyplot'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "other.html"], check=True)
    assert (tmp_path / "other.html").read_text(encoding="utf-8") == page(scatlab.run(games=2000, seed=1))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["table", pytest.param("round robin", marks=pytest.mark.slow)])
def test_users_text_stays_text(sample, page, name):
    def renamed(cell):
        return replace(cell, labels=tuple(HOSTILE if label == "tips" else label for label in cell.labels))

    results = sample(name)
    text = page(
        replace(results, name=HOSTILE, command=HOSTILE, caveats=(HOSTILE,), cells=tuple(map(renamed, results.cells)))
    )
    assert "<script" not in text
    assert HOSTILE in unescape(text)
    assert "$\\frac{$" in "".join(pictures(text)[0].itertext())


def test_a_page_that_cannot_be_written_is_bad_input(sample, tmp_path):
    with pytest.raises(scatlab.ScatlabError, match="cannot write"):
        sample("no knocks").report(tmp_path / "missing" / "report.html")


def test_a_chart_is_cropped_to_hold_its_labels():
    def draw(ax):
        ax.set_yticks([0.5], ["a label that reaches far to the left of the plot"])

    (picture,) = pictures(page_of([Chart(draw, "", "A label", size=(1, 1))]))
    assert 72 * 3.5 < float(picture.get("viewBox").split()[2]) < 72 * 4.5


def test_backticks_in_a_note_become_code_and_stay_text(sample, page):
    text = page(replace(sample("no knocks"), caveats=("Run `scatlab calibrate <b>` first.",)))
    assert "Run <code>scatlab calibrate &lt;b&gt;</code> first." in text
    assert "`" not in text
    assert "`" not in page_of([Chart(lambda ax: None, alt="Against `tips`", title="`tips`", caption="`tips`")])


@pytest.mark.slow
def test_on_a_phone_no_cell_of_a_table_is_cut_off(sample, page):
    playwright = pytest.importorskip("playwright.sync_api")
    from tests.support.browser import PHONE, find_program

    cut_off = """() => {
        for (const folded of document.querySelectorAll("details")) folded.open = true;
        const parts = [...document.querySelectorAll("tbody th, td, p, dd, figure:not(.wide) img")];
        const isCutOff = (part) => part.getBoundingClientRect().right > 360 || part.scrollWidth > part.clientWidth + 1;
        return parts.filter(isCutOff).map((part) => part.outerHTML.slice(0, 80));
    }"""
    program = find_program("chromium-headless-shell", "chromium")
    with playwright.sync_playwright() as driver:
        phone = driver.chromium.launch(executable_path=program).new_page(**PHONE)
        for name in ("nine seats", "round robin", "grid"):
            phone.set_content(page(sample(name)))
            assert phone.locator("td").count() > 20
            assert phone.evaluate(cut_off) == []


def test_a_table_escapes_values_and_dashes_missing_ones():
    table = TextTable("Rates", [{"name": "<b>", "rate": "25.6%"}, {"name": "c", "rate": None}])
    cells = re.findall(r"<t[hd] [^>]*>([^<]+)<", page_of(tables=[table]))
    assert cells == ["name", "rate", "&lt;b&gt;", "25.6%", "c", "–"]
