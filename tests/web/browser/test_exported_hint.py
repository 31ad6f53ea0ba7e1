"""The export's example page, opened from a file."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from scatlab import Hint

pytestmark = pytest.mark.slow


def test_the_example_page_gives_a_translated_hint_from_a_file(browser, tmp_path):
    folder = Hint().export(tmp_path).parent
    phrases = json.loads((folder / "phrases.en.json").read_text())
    faults = []
    with browser.new_page() as page:
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: request.url.startswith(folder.as_uri()) or faults.append(request.url))
        page.goto((folder / "example.html").as_uri())

        def ask_with(take_gain):
            translation = json.dumps(phrases | {"take_gain": take_gain}, ensure_ascii=False).encode()
            file = {"name": "phrases.de.json", "mimeType": "application/json", "buffer": translation}
            page.get_by_label("A translation").set_input_files(file)
            page.get_by_role("button", name="Hint").click()

        page.get_by_role("button", name="Hint").click()
        expect(page.get_by_role("status")).to_have_text(Hint().ask("KS 9S 4H", top="8S")["reason"])
        assert Axe().run(page).violations_count == 0
        ask_with("<b>Nimm</b> {card} für {throw}: {after} statt {score}.")
        expect(page.get_by_role("status")).to_have_text("<b>Nimm</b> 8♠ für 4♥: 27 statt 19.")
        ask_with("Nimm {karte}.")
        expect(page.get_by_role("alert")).to_contain_text("phrase 'take_gain' cannot use the placeholder {karte}")
    assert faults == []


@pytest.mark.parametrize("card_alone", [False, True])
def test_the_example_page_offers_the_card(browser, tmp_path, card_alone):
    folder = Hint().export(tmp_path, card=card_alone).parent
    faults = []
    with browser.new_page() as page:
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("requestfailed", lambda request: faults.append(request.url))
        page.goto((folder / "example.html").as_uri())
        expect(page.get_by_label("The network")).to_be_enabled(enabled=not card_alone)
        page.get_by_label("The strategy card").check()
        page.get_by_label("Your three cards").fill("KS 9S 7S")
        page.get_by_label("The top discard").fill("2D")
        page.get_by_role("button", name="Hint").click()
        expect(page.get_by_role("status")).to_contain_text("Knock: you have 26")
    assert faults == []
