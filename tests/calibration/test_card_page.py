import re
from html import unescape

import pytest

from scatlab.agents.builtin.card import STARTING_CARD, card_agent
from scatlab.calibration.card.page import knock_grid, write_card_page
from scatlab.errors import ScatlabError
from scatlab.game.rules import Rules
from scatlab.hint.advice.card_tips import corrected_tips

BIG_CARD = STARTING_CARD | {"first_turn": [23, 22, 21, 20, 19, 18, 17, 16], "later_turns": [1, 2, 3, 4, 5, 6]}


def test_equal_rows_and_columns_are_merged():
    card = STARTING_CARD | {"first_turn": [27, 18, 18, 17], "later_turns": [2, 2, 5]}
    rows = {"2": [27, 29, 30], "3–4": [18, 20, 23], "5–9": [17, 19, 22]}
    assert knock_grid(card, Rules()) == (["1", "2–3", "4+"], rows)
    assert knock_grid(card, Rules(first_round_knock=False))[0] == ["2–3", "4+"]


def test_the_page_shows_the_table_that_the_agent_plays_and_the_tips(tmp_path):
    write_card_page(BIG_CARD, Rules(bus=True), tmp_path / "card.html")
    page = unescape((tmp_path / "card.html").read_text(encoding="utf-8"))
    table = card_agent(BIG_CARD).settings["knocking"].settings["knock_at"]
    played = [score for row in table[2:] for score in row[:7]]
    assert [int(score) for score in re.findall(r"<td[^>]*>(\d+)</td>", page)] == played
    assert all(tip in page for tip in corrected_tips(BIG_CARD))
    assert "bus=true" in page and "scores 16 and counts 19." in page


def test_an_unwritable_path_is_a_clear_error(tmp_path):
    with pytest.raises(ScatlabError, match="cannot write"):
        write_card_page(STARTING_CARD, Rules(), tmp_path / "missing" / "card.html")


@pytest.mark.slow
def test_it_prints_on_one_sheet(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    from tests.support.browser import find_program

    program = find_program("chromium-headless-shell", "chromium")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=program).new_page()
        for card in (STARTING_CARD, BIG_CARD):
            write_card_page(card, Rules(min_knock=17, first_round_knock=False), tmp_path / "card.html")
            page.goto((tmp_path / "card.html").as_uri())
            assert [len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) for paper in ("A4", "Letter")] == [1, 1]
