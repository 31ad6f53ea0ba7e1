"""Whole games: by mouse, and by keyboard alone."""

import json

import pytest
from playwright.sync_api import expect

from scatlab.game.records import referee_record
from tests.support.browser import PHONE
from tests.support.table import quiet_seed, short_seed

MARKUP = "<img src=x onerror=alert(1)><b>Al</b>"

pytestmark = pytest.mark.slow


def test_a_game_from_the_form_to_the_winner_and_again(visit, table):
    opponents = ["hint:level=easy", "tips"]
    rules = {"lives": 1, "bus": True}
    seed = short_seed(opponents, rules)
    you = visit().enter_lobby()
    page = you.page
    page.get_by_label("Your name").fill(MARKUP)
    page.get_by_role("radio", name="3").check()
    page.get_by_label("Set all to").select_option("hint:level=easy")
    page.get_by_label("Owl").select_option("tips")
    page.get_by_role("switch", name="On the bus").check()
    page.get_by_text("House rules and seed").click()
    page.get_by_label("Seed").fill(str(seed))
    page.get_by_label("How many lives each player starts with").fill("0")
    you.button("Deal").click()
    you.expect_refusal("Enter a whole number from 1 to 20.")
    you.check_screen()
    page.get_by_label("How many lives each player starts with").fill("1")
    waiting = you.press("Deal")
    setup = you.truth.setup
    first_deal = you.truth.hand.dealt
    assert setup.write(with_seed=True) == {
        "name": MARKUP,
        "opponents": opponents,
        "rules": rules,
        "seed": str(seed),
    }
    expect(page.locator("#own-seat .name")).to_have_text(MARKUP)
    you.check_screen()

    while waiting != "nothing":
        waiting = you.tap("dialog .primary") if waiting == "next" else you.follow_the_hint()
    you.press("Final standings")
    winner = next(seat for seat, lives in enumerate(you.truth.lives) if lives)
    expect(you.sheet.get_by_role("heading")).to_have_text(["You win!", "Fox wins!", "Owl wins!"][winner])
    expect(you.sheet).to_contain_text(MARKUP)
    expect(you.sheet).to_contain_text(f"Seed {seed}")
    you.check_screen()

    with page.expect_download() as download:
        you.press("Download")
    hands = [referee_record(json.loads(line)) for line in download.value.path().read_text().splitlines()]
    assert [hand.turns for hand in hands] == [hand.turns for hand in you.truth.hands]
    you.press("Review the game")
    expect(you.sheet).to_contain_text("of your moves were the best")
    you.press("Back")

    finished = page.evaluate("location.hash")
    for again, same in (("Same cards again", True), ("Play again", False)):
        you.go_to(finished)
        you.sheet.get_by_role("button", name=again).click()
        expect(page).not_to_have_url(table.url + finished)
        assert (you.truth.hands[0].dealt == first_deal) == same
        assert (you.truth.setup.opponents, you.truth.setup.rules) == (setup.opponents, setup.rules)
    you.enter_lobby()
    expect(page.locator("#saved-games li").first).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0


def test_a_game_by_keyboard_alone_is_told_to_a_screen_reader(visit):
    you = visit()
    page = you.page
    keys = page.keyboard

    def tab_to(control):
        for _ in range(40):
            if control.evaluate("control => control === document.activeElement"):
                return
            keys.press("Tab")
        raise AssertionError(f"Tab does not reach {control}")

    you.enter_lobby()
    tab_to(page.get_by_role("radio", name="4"))
    keys.press("ArrowLeft")
    keys.press("ArrowLeft")
    tab_to(page.get_by_text("House rules and seed"))
    keys.press("Enter")
    tab_to(page.get_by_label("How many lives each player starts with"))
    keys.type("2")
    tab_to(page.get_by_label("Seed"))
    keys.type(f"{quiet_seed()}\n")
    assert you.waiting_for() == "draw"
    expect(page.get_by_role("group", name="Piles")).to_be_focused()
    log = page.get_by_role("log")
    expect(log).to_contain_text(f": {you.truth.hand.score(0)}. Your turn: draw, take the ")
    assert "seed" not in page.evaluate("JSON.stringify(localStorage)")
    assert page.evaluate("Object.values(sessionStorage)") == ['{"seed":""}']

    you.type("Tab", "Enter")
    assert you.waiting_for() == "throw"
    keys.press("ArrowRight")
    first = you.held()[0]
    keys.press("Space")
    keys.press("Enter")
    assert you.waiting_for() == "draw"
    assert str(you.truth.hand.turns[0].throw) == first
    expect(log).to_contain_text("Fox throws")
    assert not set(log.text_content()) & set("♣♦♥♠")

    keys.press("h")
    expect(page.locator(".hinted")).to_be_focused()
    expect(log).to_contain_text("Hint: ")
    tab_to(you.button("Menu"))
    keys.press("Enter")
    you.check_screen()
    keys.press("Escape")
    while (waiting := you.waiting_for()) != "nothing":
        draw = "t" if you.truth.hand.knocker else "k"
        you.type(*{"draw": [draw], "throw": ["1", "d"], "next": ["Enter"]}[waiting])
    keys.press("Enter")
    expect(you.sheet.get_by_role("heading")).to_be_focused()
    tab_to(you.button("Play again"))


def test_how_to_play_has_the_labs_tips_and_leads_back_to_the_game(visit, table):
    you = visit(PHONE).sit_down(seed=quiet_seed())
    held = you.held()
    you.page.get_by_role("link", name="How to play").click()
    expect(you.page.locator("#tips li")).to_have_text(table.room.options()["tips"])
    you.check_screen()
    you.page.get_by_role("link", name="Back to the table").click()
    assert you.waiting_for() == "draw" and you.held() == held
