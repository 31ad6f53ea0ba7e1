"""Each control, the Hint, and each way that a hand ends."""

import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from scatlab.game.cards import score
from scatlab.hint.public import Hint
from tests.support.table import hopeless_seed, quiet_seed, seed_where

CARD_ON_TOP = """pile => {
    const { x, y, width, height } = pile.querySelector(".stack").getBoundingClientRect();
    return document.elementFromPoint(x + width / 2, y + height / 2).closest(".card").dataset.card;
}"""


def test_drawing_picking_and_discarding(visit):
    you = visit().sit_down(["threshold"] * 2, seed=quiet_seed(3))
    page = you.page
    hand = you.truth.hand
    assert set(you.held()) == set(map(str, hand.hands[0]))
    expect(page.locator("#score b")).to_have_text(str(hand.score(0)))
    expect(page.locator("#opponents .seat").last.get_by_role("img", name="dealer")).to_be_visible()

    assert you.tap("#stock") == "throw"
    first, second, _, drawn = you.held()
    assert drawn == str(you.truth.hand.drawn.card)
    for card in (first, second):
        you.card(card).click()
        expect(page.get_by_role("button", pressed=True)).to_have_attribute("data-card", card)
    assert you.press("Discard") == "draw"
    assert str(you.truth.hand.turns[0].throw) == second
    expect(page.locator(".latest").last).to_contain_text("threw")

    top = str(you.truth.hand.pile[-1])
    assert page.locator("#take").evaluate(CARD_ON_TOP) == top
    assert you.tap("#take") == "throw"
    assert you.held()[-1] == top
    you.card(first).dblclick()
    you.waiting_for()
    assert [str(part) for part in you.truth.hand.turns[3]] == ["0", "take", top, first]


@pytest.mark.slow
def test_a_move_that_is_not_allowed_says_why(visit):
    you = visit().sit_down(seed=quiet_seed(), rules={"min_knock": 29, "pat": True})

    def refused(control, reason):
        control.click(force=True)  # it is marked as not available, but takes the tap
        you.expect_refusal(reason)

    refused(you.cards.first, "A card must be drawn before one is thrown.")
    refused(you.button("Knock"), "A knock needs a score of at least 29")
    refused(you.button("Discard"), "A card must be drawn before one is thrown.")
    refused(you.button("Stand pat"), "A player may stand pat only after a knock.")
    you.tap("#take")
    refused(you.cards.last, "The card just taken from the discard pile cannot be thrown back.")
    refused(you.page.locator("#stock"), "A card has been drawn, so one must be thrown.")
    refused(you.button("Discard"), "Pick a card first.")
    refused(you.button("Knock"), "A card has been drawn")
    assert you.truth.moves == ["take"]


@pytest.mark.slow
def test_the_hint_marks_a_pile_a_card_or_a_button_and_gives_every_chance(visit):
    you = visit()
    hint = Hint()
    page = you.page
    marked = set()
    strong = seed_where(lambda hand: not hand.ending and hint.advise(hand.position())["move"] == "knock")
    for seed, steps in ((quiet_seed(), 2), (strong, 1)):
        you.sit_down(seed=seed)
        for _ in range(steps):
            advice = hint.advise(you.truth.hand.position())
            you.button("Hint").click()
            move = page.locator(".hinted").evaluate("({ dataset }) => dataset.move ?? `throw ${dataset.card}`")
            assert move == advice["move"]
            marked.add(move.split()[0])
            expect(page.locator("#reason")).to_contain_text(re.split(r"\w+[♣♦♥♠]", advice["reason"])[-1])
            if not page.locator("#advice ol").is_visible():
                page.locator("#advice summary").click()
            chances = [float(text[:-1]) for text in page.locator("#advice li b").all_inner_texts()]
            assert all(
                abs(shown - 100 * option["value"]) < 0.051
                for shown, option in zip(chances, advice["options"], strict=True)
            )
            you.tap(".hinted")
            expect(page.locator(".hinted")).to_have_count(0)
    assert marked > {"throw", "knock"}


@pytest.mark.slow
def test_a_knocker_who_is_lowest_loses_two_rides_the_bus_and_can_review_it(visit):
    you = visit().sit_down(seed=hopeless_seed(), rules={"lives": 2, "bus": True})
    assert you.press("Knock") == "next"
    expect(you.sheet).to_contain_text("You lose two lives for knocking with the lowest hand")
    expect(you.sheet).to_contain_text("You are on the bus.")
    expect(you.sheet.get_by_role("img", name="loses 2 lives")).to_be_visible()
    shown = you.sheet.locator(".card").evaluate_all("cards => cards.map(card => card.dataset.card)")
    assert set(shown) == {str(card) for cards in you.truth.hand.hands for card in cards}

    you.press("Review this hand")
    expect(you.sheet.locator(".slip")).to_contain_text(re.compile(r"Cost \d+\.\d.*Your moveKnockBetter(Draw|Take)"))
    expect(you.sheet.get_by_role("slider")).to_be_visible()
    you.check_screen()
    you.press("Back")
    you.press("Next hand")
    expect(you.page.locator("#own-seat").get_by_role("img", name="on the bus")).to_be_visible()
    assert len(you.held()) == 3


@pytest.mark.slow
def test_a_31_ends_the_hand_at_once(visit):
    def one_card_short(hand):
        return not hand.ending and any(score([*pair, hand.upcard]) == 31 for pair in combinations(hand.hands[0], 2))

    you = visit().sit_down(["threshold"] * 2, seed=seed_where(one_card_short, 3))
    you.tap("#take")
    assert you.follow_the_hint() == "next"
    expect(you.sheet.get_by_role("heading")).to_have_text("You have 31!")
    expect(you.sheet.get_by_role("img", name="loses 1 life")).to_have_count(2)
    you.check_screen()


@pytest.mark.slow
def test_an_opponents_knock_starts_the_last_round_and_the_player_may_stand_pat(visit):
    seed = seed_where(lambda hand: 27 <= hand.score(1) < 31 and hand.score(0) < 12)
    you = visit().sit_down(seed=seed, rules={"pat": True})
    you.tap("#stock")
    you.cards.last.click()
    you.press("Discard")
    expect(you.page.locator("#last-round")).to_have_text("Fox knocked Last round")
    expect(you.page.locator("#opponents")).to_contain_text("Knocked")
    you.button("Knock").click(force=True)
    you.expect_refusal("Someone has already knocked")
    assert you.press("Stand pat") == "next"
    expect(you.sheet).to_contain_text("You lose a life for having the lowest hand")


@pytest.mark.slow
def test_cards_fly_at_the_chosen_speed_and_never_with_reduced_motion(visit):
    note_animations = """() => {
        window.durations = [];
        window.realAnimate ??= Element.prototype.animate;
        Element.prototype.animate = function (frames, options) {
            if (this.matches(".ghost")) durations.push([this.firstChild.dataset.card, options.duration]);
            else durations.push([null, 0]);
            realAnimate.call(this, frames, options).finish();
        };
    }"""
    flights = {}
    you = visit(clock_stopped=True)
    for motion, speed in (("no-preference", "Normal"), ("no-preference", "Fast"), ("reduce", "Fast")):
        you.page.emulate_media(reduced_motion=motion)
        you.sit_down(seed=quiet_seed())
        you.choose_speed(speed)
        you.page.evaluate(note_animations)
        you.tap("#stock")
        you.cards.last.click()
        you.button("Discard").click()
        expect(you.cards).to_have_count(3)
        you.page.clock.run_for(10_000)
        assert you.waiting_for() == "draw"
        flights[motion, speed] = you.page.evaluate("durations")
        expect(you.page.locator(".ghost")).to_have_count(0)
    thrown = str(you.truth.hand.turns[1].throw)
    normal, fast = (dict(flights["no-preference", speed])[thrown] for speed in ("Normal", "Fast"))
    assert 0 < fast < normal < 500
    assert flights["reduce", "Fast"] == []


@pytest.mark.slow
def test_a_tap_out_of_turn_says_so_and_a_watched_hand_can_be_cut_short(visit):
    you = visit(clock_stopped=True).sit_down(["threshold"] * 3, seed=hopeless_seed(4), rules={"lives": 2})
    page = you.page
    you.choose_speed("Slow")
    you.button("Knock").click()
    expect(page.locator("#opponents .moving")).to_contain_text("Fox")
    page.locator("#stock").click(force=True)
    you.expect_refusal("It is not your turn yet.")
    page.clock.run_for(60_000)
    you.button("Watch the next hand").click()
    expect(you.cards).to_have_count(0)
    page.locator("#stock").click(force=True)
    you.expect_refusal("You are out of this game.")
    you.button("Skip to the end").click()
    page.clock.run_for(2_000)
    expect(you.sheet).to_contain_text("You came 4th")
