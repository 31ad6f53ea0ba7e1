"""The fullest table on the smallest screens, upright and on their side."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, PHONE_ON_ITS_SIDE
from tests.support.table import hopeless_seed, quiet_seed, seed_where

EIGHT = ["threshold"] * 8
TABLE = (".plate", ".seat .card", ".pile", "#hand button", "#score", ".controls button:not([hidden])")
SHEET = ("dialog h2", "#sheet-lead", "dialog li", "dialog .button")

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("screen", [PHONE, PHONE_ON_ITS_SIDE], ids=["upright", "on its side"])
def test_nine_players_fit_a_phone_and_a_player_who_is_out_watches_and_skips(visit, screen):
    you = visit(screen).enter_lobby()
    page = you.page
    page.get_by_role("radio", name="9").tap()
    if screen is PHONE:
        you.check_screen()
    you.sit_down(EIGHT, seed=quiet_seed(9), name="W" * 40)
    page.locator("#stock").tap()
    assert you.waiting_for() == "throw"
    you.cards.last.tap()
    you.button("Discard").tap()
    you.waiting_for()
    page.locator("#stock").tap()
    you.waiting_for()
    you.expect_in_view(*TABLE, "#prompt")

    # The most that the table ever shows: a knock, and advice with its options and the note about house rules.
    seed = seed_where(lambda hand: not hand.ending and hand.score(1) >= 27, 9)
    game = you.table.start(EIGHT, seed=seed, name="W" * 40, rules={"pat": True})
    game.move("stock")
    game.move()
    you.open_game(game)
    for waiting in ("draw", "throw"):
        assert you.waiting_for() == waiting
        you.button("Hint").tap()
        expect(page.locator("#advice .note")).to_be_visible()
        if waiting == "draw":
            page.locator("#advice summary").tap()
        page.locator("#reason").scroll_into_view_if_needed()
        you.expect_in_view(*TABLE, ".hinted", ".knock-flag", "#last-round", "#reason")
        page.locator("#advice ol").scroll_into_view_if_needed()  # after a very long reason, the advice scrolls
        you.expect_in_view(*TABLE, "#advice li")
        if waiting == "draw":
            page.locator("#stock").tap()
    you.check_screen()

    you.sit_down(EIGHT, seed=hopeless_seed(9), rules={"lives": 2})
    you.press("Knock")
    you.expect_in_view(*SHEET)
    expect(you.sheet.get_by_role("listitem")).to_have_count(9)
    if screen is PHONE:
        you.check_screen()
    assert you.press("Watch the next hand") == "next"
    expect(you.sheet.get_by_role("listitem")).to_have_count(8)
    assert you.press("Skip to the end") == "nothing"
    expect(you.sheet).to_contain_text("You came 9th")
    you.expect_in_view(*SHEET, ".seed")
    you.check_screen()


@pytest.mark.parametrize(("width", "height"), [(360, 560), (320, 568), (568, 320)])
@pytest.mark.parametrize("players", [2, 9])
def test_on_the_smallest_phones_nothing_covers_a_throw_or_leaves_the_screen(visit, table, players, width, height):
    seed = seed_where(lambda hand: not hand.ending and hand.score(1) >= 27, players)
    game = table.start(EIGHT[: players - 1], seed=seed)
    game.move("stock")
    game.move()
    you = visit({**PHONE, "viewport": {"width": width, "height": height}}).open_game(game)
    shown = (*TABLE, ".latest > span", "#last-round", "#prompt")
    you.expect_in_view(*shown)
    assert you.tap("#stock") == "throw"
    you.expect_in_view(*shown)
