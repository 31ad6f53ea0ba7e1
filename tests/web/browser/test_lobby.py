"""The form for a new game, the house rules, and the list of saved games."""

import pytest
from playwright.sync_api import expect

from scatlab.game.rules import HOUSE_RULES
from scatlab.web import saves
from tests.support.browser import PHONE
from tests.support.table import hopeless_seed, quiet_seed, seed_where

pytestmark = pytest.mark.slow


def test_a_value_out_of_range_is_explained_at_its_field_and_is_not_kept(visit, table):
    you = visit().enter_lobby()
    page = you.page
    fold = page.get_by_text("House rules and seed")
    limit = page.get_by_label("Turn limit")
    seed = page.get_by_label("Seed")
    fold.click()
    expect(page.locator("label", has=limit)).to_contain_text("from 20 to 1,000")
    limit.fill("10")
    seed.fill("twelve")
    page.get_by_label("Throwing back").select_option(label=HOUSE_RULES["throw_back"].choices["any"])
    fold.click()
    you.button("Deal").click()
    expect(limit).to_be_focused()
    expect(page.locator("label", has=limit).get_by_role("alert")).to_have_text("Enter a whole number from 20 to 1,000.")
    expect(page.locator("label", has=seed).get_by_role("alert")).to_contain_text("Enter a whole number from 0 to 9,")
    you.expect_in_view("[name=turn_limit]", ".rule:has([name=turn_limit]) .error")
    assert table.http.get("api/games").json()["games"] == []

    page.reload()
    expect(limit).to_have_value("200")
    seed.fill(str(quiet_seed(4)))
    you.press("Deal")
    you.press("Menu")
    expect(page.locator("#house-rules li")).to_have_text(["Throwing back: Any card"])


def test_the_form_keeps_its_choices_and_no_opponent_has_the_players_name(visit):
    you = visit().enter_lobby()
    page = you.page

    def opponents():
        return page.locator("[name=opponent]").evaluate_all("selects => selects.map(select => select.value)")

    chosen = ["threshold", "tips", "random"]
    for name, key in zip(("Fox", "Owl", "Bear"), chosen, strict=True):
        page.get_by_label(name).select_option(key)
    page.get_by_role("radio", name="2").check()
    page.get_by_label("Your name").fill("fox")
    expect(page.locator(".opponent-name")).to_have_text(["Vixen"])
    page.get_by_text("House rules and seed").click()
    page.get_by_label("Seed").fill(str(hopeless_seed(4)))

    page.get_by_role("link", name="How to play").click()
    page.get_by_role("link", name="Back to the table").click()
    expect(page.get_by_label("Seed")).to_have_value(str(hopeless_seed(4)))
    expect(page.get_by_label("Seed")).to_be_visible()
    assert opponents() == chosen[:1]
    page.get_by_role("radio", name="4").check()
    assert opponents() == chosen

    you.press("Deal")
    expect(page.locator("#table .name")).to_have_text(["Vixen", "Owl", "Bear", "fox"])
    you.press("Knock")
    expect(page.get_by_role("log")).to_contain_text("Vixen throws")
    expect(page.get_by_role("log")).not_to_contain_text("Fox")


def test_house_rules_reach_the_form_the_narration_the_showdown_and_how_to_play(visit):
    def player_loses_a_tie_on_high_card(hand):
        ranks = [sorted((card.rank for card in cards), reverse=True) for cards in hand.hands]
        return hand.score(0) == hand.score(1) and ranks[0] < ranks[1]

    you = visit().enter_lobby()
    page = you.page
    page.get_by_role("radio", name="2").check()
    page.get_by_text("House rules and seed").click()
    rules = {"tie_break": "high_card", "thirty_one": "knocker_pays", "first_knock": "shows"}
    lines = []
    for key, value in rules.items():
        rule = HOUSE_RULES[key]
        page.get_by_label(rule.meaning).select_option(label=rule.choices[value])
        lines.append(f"{rule.label}: {rule.choices[value]}")
    page.get_by_label("Seed").fill(str(seed_where(player_loses_a_tie_on_high_card)))
    you.press("Deal")
    assert you.truth.setup.rules.changes() == rules

    assert you.press("Knock") == "next"
    hand = you.truth.hand
    assert len(hand.turns) == 1
    expect(page.get_by_role("log")).to_contain_text(f"You knock! {hand.after_knock}")
    expect(page.get_by_role("log")).not_to_contain_text("last turn")
    reason = hand.result().reasons[0]
    expect(you.sheet).to_contain_text(f"You lose two lives {reason.because}.")
    expect(you.sheet.locator(".loser")).to_contain_text(reason.label)

    you.press("Close")
    page.get_by_role("link", name="How to play").click()
    expect(page.locator("#own-rules li")).to_have_text(lines)
    expect(page.locator("#house-rules dt")).to_have_text([rule.label for rule in HOUSE_RULES.values()])


def test_every_saved_game_is_listed_and_none_is_deleted_without_a_second_tap(visit, table):
    for number in range(8):
        table.start(seed=hopeless_seed(), rules={"lives": 1}, name=f"Ann {number}").move("knock")
    kept = table.start(["tips", "hint:level=easy", "tips"], seed=quiet_seed(4), name="Kept", rules={"pat": True})
    dropped = table.start(seed=quiet_seed(), name="Dropped")
    (table.folder / f"{'0' * 16}.json").write_text("{")
    you = visit(PHONE)
    rows = you.page.locator("#saved-games li")
    you.go_to(f"#game={'1' * 16}")
    you.expect_refusal("There is no such game")
    you.forgive("404")
    expect(rows).to_have_count(11)
    expect(rows.filter(has_text="Kept")).to_contain_text("Kept against 2 × Tips, EasyStanding pat: On")
    expect(rows.filter(has_text="Ann 0")).to_contain_text("You came 2nd of 2, out in hand 1")
    expect(rows.last).to_contain_text("it is damaged")

    def delete(text):
        return rows.filter(has_text=text).get_by_role("button", name="Delete", exact=True)

    delete("Ann 0").focus()
    you.type("Enter", "Tab", "Shift+Tab", "Enter")  # the second Enter is on Keep
    for left, text in ((10, "Ann 0"), (9, "Dropped"), (8, "damaged")):
        delete(text).click()
        assert len(list(table.folder.glob("*.json"))) == left + 1
        if text == "damaged":
            you.check_screen()
        you.button("Really delete?").click()
        expect(rows).to_have_count(left)
        assert len(list(table.folder.glob("*.json"))) == left
    assert dropped.get().status_code == 404
    you.page.get_by_role("link", name="Resume").click()
    assert you.waiting_for() == "draw" and you.page.url.endswith(kept.id)


def test_deal_is_hit_at_the_first_press_after_a_seed_is_corrected(visit):
    you = visit({"viewport": {"width": 1024, "height": 2400}}).enter_lobby()
    page = you.page
    page.locator("#more-rules summary").click()
    page.locator("#seed").fill("x")
    page.keyboard.press("Enter")
    you.expect_refusal("in digits only")
    page.locator("#seed").fill("7")
    expect(page.locator("[aria-invalid=true]")).to_have_count(0)
    you.button("Deal").click(position={"x": 20, "y": 48}, delay=50)
    you.waiting_for()
    assert you.truth.setup.seed == 7


def test_deleting_a_game_keeps_the_place_in_the_list_and_ends_the_message_about_the_limit(visit, table, monkeypatch):
    monkeypatch.setattr(saves, "MAX_OPEN_GAMES", 14)
    for _ in range(14):
        table.start(seed=quiet_seed())
    you = visit(PHONE).enter_lobby()
    page = you.page
    you.button("Deal").click()
    you.expect_refusal("finish or delete one first")
    you.forgive("429")
    rows = page.locator("#saved-games li")
    rows.nth(8).get_by_role("button", name="Delete").click()
    top = rows.nth(8).bounding_box()["y"]
    you.button("Really delete?").click()
    expect(rows).to_have_count(13)
    expect(rows.nth(8)).to_be_focused()
    assert abs(rows.nth(8).bounding_box()["y"] - top) < 60
    expect(page.locator("#setup-error")).to_be_empty()


def test_a_saved_game_says_when_the_player_went_out(visit, table):
    game = table.start(["threshold"] * 2, seed=hopeless_seed(3), rules={"lives": 2})
    game.move("knock")
    game.move("skip")
    assert len(game.truth.hands) > 1
    expect(visit().enter_lobby().page.locator("#saved-games")).to_contain_text("You came 3rd of 3, out in hand 1")
