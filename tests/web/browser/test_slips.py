"""No move is made that the player did not mean, and nothing is shown too early or passed over."""

import re

import pytest
from playwright.sync_api import expect

from scatlab.analysis.luck import follow_game, split_course
from scatlab.hint.public import Hint
from tests.support.browser import PHONE
from tests.support.table import hopeless_seed, quiet_seed, seed_where

pytestmark = pytest.mark.slow


def test_the_hint_picks_its_card_so_that_discard_throws_that_one(visit, table):
    you = visit()
    page = you.page

    def draw():
        you.sit_down(seed=quiet_seed())
        you.tap("#stock")
        hinted = Hint().advise(you.truth.hand.position())["move"].removeprefix("throw ")
        other = next(card for card in you.held() if card != hinted)
        return hinted, other

    def thrown():
        expect(you.cards).to_have_count(3)
        return str(you.truth.hand.turns[0].throw)

    hinted, other = draw()
    you.card(other).click()
    you.button("Hint").click()
    expect(page.locator(".hinted")).to_have_attribute("aria-pressed", "true")
    you.press("Discard")
    assert thrown() == hinted

    draw()
    with table.room.saves.locked():  # both keys are pressed before the Hint answers
        you.type("h", "d")
    assert thrown() == hinted

    draw()
    with table.room.saves.locked():  # a card picked while the Hint thinks stays picked
        you.type("h")
        you.card(other).click()
    expect(page.locator(".hinted")).to_have_attribute("data-card", hinted)
    you.press("Discard")
    assert thrown() == other


def test_the_game_does_not_take_the_focus_from_where_the_player_put_it(visit, table):
    you = visit().sit_down(seed=quiet_seed())
    you.tap("#stock")
    with table.room.saves.locked():  # the others are still to play
        you.type("4", "d")
        you.button("Menu").focus()
    assert you.waiting_for() == "draw"
    you.type("Enter")
    expect(you.sheet.get_by_role("heading", name="Menu")).to_be_visible()
    assert len(you.truth.hand.turns) == 2 and not you.truth.hand.drawn

    # A showdown has to take the focus, but not to a button.
    you.sit_down(seed=hopeless_seed())
    with table.room.saves.locked():
        you.type("k")
        you.button("Menu").focus()
    expect(you.sheet.get_by_role("heading")).to_be_focused()


def test_enter_twice_does_one_thing_and_the_last_showdown_can_be_opened_again(visit):
    you = visit(clock_stopped=True).sit_down(seed=hopeless_seed())
    page = you.page

    def enter():
        you.type("Enter")
        return you.waiting_for()

    you.button("Hint").focus()
    enter()
    expect(page.locator(".hinted")).to_be_visible()
    page.clock.run_for(1_000)
    enter()
    assert you.truth.moves == []

    you.button("Knock").focus()
    page.clock.run_for(1_000)
    assert enter() == enter() == "next"
    assert len(you.truth.hands) == 1

    page.clock.run_for(1_000)
    assert enter() == "draw"
    moves = list(you.truth.moves)
    enter()
    page.clock.run_for(1_000)
    assert enter() == "draw"
    assert you.truth.moves == moves

    you.sit_down(seed=hopeless_seed(), rules={"lives": 1})
    you.press("Knock")
    title = you.sheet.get_by_role("heading")
    last_hand = title.inner_text()
    for _ in range(3):
        page.clock.run_for(1_000)
        enter()
    expect(title).to_have_text("Fox wins!")

    you.press("Last hand")
    expect(title).to_have_text(last_hand)
    you.press("Close")
    you.press("Showdown")
    expect(title).to_have_text(last_hand)
    you.press("Close")
    you.press("Final standings")
    expect(title).to_have_text("Fox wins!")


def test_a_second_enter_or_tap_is_dropped_by_the_clock_and_a_later_one_counts(visit):
    you = visit(clock_stopped=True).sit_down(seed=quiet_seed())
    page = you.page
    page.locator("#stock").focus()
    you.type("Enter")
    assert you.waiting_for() == "throw"
    page.clock.run_for(450)
    you.type("Enter")
    expect(page.locator("#hand [aria-pressed=true]")).to_have_count(0)
    page.clock.run_for(100)
    you.type("Enter")
    expect(page.locator("#hand [aria-pressed=true]")).to_have_count(1)

    # On a last turn, the showdown's Next hand comes up where Discard was.
    seed = seed_where(lambda hand: not hand.ending and hand.score(1) >= 27, 9)
    game = you.table.start(["threshold"] * 8, seed=seed)
    for move in ("stock", None, "stock"):
        game.move(move)
    you = visit(PHONE, clock_stopped=True).open_game(game)
    page = you.page
    you.cards.last.tap()
    box = you.button("Discard").bounding_box()
    spot = box["x"] + box["width"] / 2, box["y"] + 8
    page.touchscreen.tap(*spot)
    assert you.waiting_for() == "next"
    assert page.evaluate("([x, y]) => document.elementFromPoint(x, y).textContent", spot) == "Next hand"
    page.clock.run_for(450)
    page.mouse.click(*spot)
    assert you.waiting_for() == "next" and len(you.truth.hands) == 1
    page.clock.run_for(100)
    page.mouse.click(*spot)
    expect(page.locator("#hand-number")).to_have_text("Hand 2")


def test_the_graded_moves_stay_when_luck_cannot_be_had(visit):
    you = visit().sit_down(seed=hopeless_seed())
    you.press("Knock")
    you.page.route("**/luck*", lambda route: route.abort(), times=1)
    you.press("Review this hand")
    you.expect_refusal("This part could not be worked out")
    you.forgive("ERR_FAILED")
    expect(you.sheet.locator(".slip")).to_be_visible()
    expect(you.sheet).to_contain_text("Your one move could have been better.")
    you.press("Try again")
    expect(you.page.locator(".totals dd")).to_have_count(5)


def test_the_menu_holds_the_game_and_lists_only_the_turns_already_shown(visit):
    you = visit(clock_stopped=True).sit_down(["threshold"] * 3, seed=hopeless_seed(4))
    page = you.page
    you.choose_speed("Normal")
    you.button("Knock").click()
    expect(page.locator("#opponents .moving")).to_contain_text("Fox")
    assert you.truth.hand.ending

    you.button("Menu").click()
    page.clock.run_for(60_000)
    expect(you.sheet.get_by_role("heading", name="Menu")).to_be_visible()
    expect(page.locator("#history li")).to_have_text(["You knock! Everyone else gets one last turn."])
    expect(you.button("Review the game")).to_have_count(0)
    expect(page.locator("#opponents .moving")).to_contain_text("Fox")

    page.get_by_label("Instant").check()
    assert you.press("Play on") == "next"
    expect(you.sheet).to_contain_text("You lose two lives")
    you.press("Close")
    you.press("Menu")
    expect(page.locator("#history li")).to_have_count(4)
    expect(you.button("Review the game")).to_be_visible()


def test_the_review_numbers_moves_as_scatlab_review_does_and_charts_luck_and_skill(visit, table, cli, tmp_path):
    game = table.start(["threshold"] * 2, seed=quiet_seed(3))
    while game.state["finished_hands"] < 2:
        game.move()
    (tmp_path / "game.jsonl").write_bytes(game.get("/records").content)
    printed = cli("review", "game.jsonl", "--seat", 0, "--worst", 1000).stdout.lower()

    you = visit().open_game(game)
    you.press("Close")
    you.press("Menu")
    you.press("Review the game")
    expect(you.page.locator(".slip").first).to_be_visible()
    places = [text.strip().lower() for text in you.page.locator(".slip .verdict > span").all_inner_texts()]
    assert sorted(places) == sorted(re.findall(r"hand \d+, turn \d+", printed))
    assert any(place.startswith("hand 2") for place in places)

    split = split_course(follow_game(game.truth.finished_hands, Hint()), 0)
    expect(you.page.locator(".totals dd")).to_have_count(5)
    totals = [text.replace("−", "-") for text in you.page.locator(".totals dd").all_inner_texts()]
    assert re.search(r"\nyou +1 +(.*)", printed)[1].replace("+0.0", "0.0").split() == totals
    costs = [text.removeprefix("Cost ") for text in you.page.locator(".slip .cost").all_inner_texts()]
    assert costs == re.findall(r"([\d.]+) points\. line", printed)
    own_changes = [step for step in split.steps if step.kind == "own_moves" and round(step.change, 1)]
    expect(you.page.locator(".riser[data-cause=own_moves]")).to_have_count(len(own_changes))
    reading = you.page.locator(".reading")
    you.page.get_by_role("slider").press("Home")
    expect(reading).to_contain_text("Hand 1: the cards are dealt.")
    chart = you.page.get_by_role("img", name="Your chance of winning, step by step")
    chart.click(position={"x": chart.bounding_box()["width"] - 1, "y": 20})
    expect(reading).to_contain_text("Hand 2: the cards are shown.")
