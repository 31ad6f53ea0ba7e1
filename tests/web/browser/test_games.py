"""Whole games: on a desktop, on a phone, and by keyboard alone."""

import json

from playwright.sync_api import expect

from scatlab.game.records import referee_record
from tests.support.browser import PHONE
from tests.support.table import hopeless_seed, quiet_seed

MARKUP = "<img src=x onerror=alert(1)><b>Al</b>"
HIDDEN_OR_COVERED = """selector => [...document.querySelectorAll(selector)].filter((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const middle = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
    return left < 0 || top < 0 || right > innerWidth || bottom > innerHeight || !element.contains(middle);
}).map((element) => element.outerHTML)"""


def test_a_game_from_the_form_to_the_winner_and_again(visit, table):
    you = visit()
    page = you.page
    page.goto(table.url)
    page.get_by_label("Your name").fill(MARKUP)
    page.get_by_role("radio", name="3").check()
    page.get_by_label("Set all to").select_option("hint:level=easy")
    page.get_by_label("Owl").select_option("tips")
    page.get_by_role("switch", name="On the bus").check()
    page.get_by_text("House rules and seed").click()
    page.get_by_label("Seed").fill("12")
    page.get_by_label("Lives at the start").fill("0")
    you.button("Deal").click()
    you.expect_refusal("Lives must be a whole number from 1 to 20")
    you.forgive("400")
    you.check_screen()
    page.get_by_label("Lives at the start").fill("1")
    waiting = you.press("Deal")
    setup = you.truth.setup
    first_deal = you.truth.hand.dealt
    assert setup.write(with_seed=True) == {
        "name": MARKUP,
        "opponents": ["hint:level=easy", "tips"],
        "rules": {"lives": 1, "bus": True},
        "seed": "12",
    }
    expect(page.locator("#own-seat .name")).to_have_text(MARKUP)
    you.check_screen()

    while waiting != "nothing":
        waiting = you.tap("dialog .primary") if waiting == "next" else you.follow_the_hint()
    you.press("Final standings")
    winner = next(seat for seat, lives in enumerate(you.truth.lives) if lives)
    expect(you.sheet.get_by_role("heading")).to_have_text(["You win!", "Fox wins!", "Owl wins!"][winner])
    expect(you.sheet).to_contain_text(MARKUP)
    expect(you.sheet).to_contain_text("Seed 12")
    you.check_screen()

    with page.expect_download() as download:
        you.press("Download")
    hands = [referee_record(json.loads(line)) for line in download.value.path().read_text().splitlines()]
    assert [hand.turns for hand in hands] == [hand.turns for hand in you.truth.hands]
    you.press("Review the game")
    expect(you.sheet).to_contain_text("of your moves were the best")
    you.press("Back")

    finished = page.url
    for again, same in (("Same cards again", True), ("Play again", False)):
        page.goto(finished)
        you.sheet.get_by_role("button", name=again).click()
        expect(page).not_to_have_url(finished)
        assert (you.truth.hands[0].dealt == first_deal) == same
        assert (you.truth.setup.opponents, you.truth.setup.rules) == (setup.opponents, setup.rules)
    page.goto(f"{table.url}#new")
    expect(page.locator("#saved-games li").first).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0


def test_nine_players_fit_a_phone_and_a_player_who_is_out_watches_and_skips(visit, table):
    you = visit(PHONE)
    page = you.page
    page.goto(table.url)
    page.get_by_role("radio", name="9").tap()
    you.check_screen()
    you.sit_down(["threshold"] * 8, seed=quiet_seed(9), name="W" * 40)
    page.locator("#stock").tap()
    assert you.waiting_for() == "throw"
    you.cards.last.tap()
    you.button("Discard").tap()
    you.waiting_for()
    page.locator("#stock").tap()
    you.waiting_for()
    everything = ".plate, .seat .card, .pile, #hand button, #score, .controls button:not([hidden])"
    assert page.evaluate(HIDDEN_OR_COVERED, everything) == []
    you.button("Hint").tap()
    expect(page.locator(".hinted")).to_be_visible()
    assert page.evaluate(HIDDEN_OR_COVERED, f"{everything}, #reason") == []
    you.check_screen()

    you.sit_down(["threshold"] * 8, seed=hopeless_seed(9), rules={"lives": 2})
    you.press("Knock")
    assert page.evaluate(HIDDEN_OR_COVERED, "dialog li, dialog button") == []
    expect(you.sheet.get_by_role("listitem")).to_have_count(9)
    you.check_screen()
    assert you.press("Watch the next hand") == "next"
    expect(you.sheet.get_by_role("listitem")).to_have_count(8)
    assert you.press("Skip to the end") == "nothing"
    expect(you.sheet).to_contain_text("You came 9th")
    you.check_screen()


def test_a_game_by_keyboard_alone_is_told_to_a_screen_reader(visit, table):
    you = visit()
    page = you.page
    keys = you.page.keyboard

    def tab_to(control):
        for _ in range(40):
            if control.evaluate("control => control === document.activeElement"):
                return
            keys.press("Tab")
        raise AssertionError(f"Tab does not reach {control}")

    page.goto(table.url)
    tab_to(page.get_by_role("radio", name="4"))
    keys.press("ArrowLeft")
    keys.press("ArrowLeft")
    tab_to(page.get_by_text("House rules and seed"))
    keys.press("Enter")
    tab_to(page.get_by_label("Seed"))
    keys.type(f"{quiet_seed()}\n")
    assert you.waiting_for() == "draw"
    expect(page.locator("#stock")).to_be_focused()
    log = page.get_by_role("log")
    expect(log).to_contain_text(f": {you.truth.hand.score(0)}. Your turn: draw, take the ")
    assert page.evaluate("JSON.stringify(localStorage)").count("seed") == 0

    keys.press("Enter")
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
        for key in {"draw": "t" if you.truth.hand.knocker else "k", "throw": "1d", "next": ["Enter"]}[waiting]:
            keys.press(key)
    keys.press("Enter")
    expect(you.button("Play again")).to_be_focused()


def test_how_to_play_has_the_labs_tips_and_leads_back_to_the_game(visit, table):
    you = visit(PHONE).sit_down(seed=quiet_seed())
    held = you.held()
    you.page.get_by_role("link", name="How to play").click()
    expect(you.page.locator("#tips li")).to_have_text(table.room.options()["tips"])
    you.check_screen()
    you.page.get_by_role("link", name="Back to the table").click()
    assert you.waiting_for() == "draw" and you.held() == held
