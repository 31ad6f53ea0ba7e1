"""Reloads, double taps, two tabs, and a server that goes away."""

from playwright.sync_api import expect

from tests.support.table import hopeless_seed, quiet_seed


def test_reloading_resumes_a_turn_and_a_showdown(visit, table):
    you = visit().sit_down(seed=quiet_seed())
    you.tap("#stock")
    held = you.held()
    you.page.reload()
    assert you.waiting_for() == "throw" and you.held() == held
    you.page.goto(table.url)
    assert you.waiting_for() == "throw" and you.held() == held

    you.sit_down(seed=hopeless_seed())
    you.press("Knock")
    you.page.reload()
    expect(you.sheet).to_contain_text("You lose two lives")


def test_a_double_tap_makes_one_move(visit, table):
    you = visit()
    you.page.goto(table.url)
    you.button("Deal").dblclick()
    you.waiting_for()
    assert len(table.http.get("api/games").json()["games"]) == 1

    you.sit_down(seed=hopeless_seed())
    you.page.locator("#knock").evaluate("knock => { knock.click(); knock.click(); }")
    assert you.waiting_for() == "next"
    # The second half of a double tap, on the button that the first half brought up.
    you.button("Next hand").dispatch_event("click", {"detail": 2})
    assert you.waiting_for() == "next"
    assert you.truth.moves.count("knock") == 1 and len(you.truth.hands) == 1


def test_a_second_tab_follows_and_a_stale_window_catches_up_without_moving(visit):
    you = visit().sit_down(seed=quiet_seed())
    tab = visit(beside=you)
    window = visit()
    for other in (tab, window):
        other.page.goto(you.page.url)
        other.waiting_for()
    you.tap("#stock")
    expect(tab.cards).to_have_count(4)
    assert window.press("Knock") == "throw"
    window.expect_refusal("moved on in another window")
    window.forgive("409")
    assert window.held() == tab.held() == you.held()
    assert you.truth.moves == ["stock"]


def test_the_page_waits_for_a_server_that_went_away(visit, serve):
    table = serve()
    you = visit(at=table).sit_down(seed=quiet_seed())
    held = you.held()
    table.stop()
    you.tap("#stock")
    you.expect_refusal("server is not answering")
    serve(port=table.port)
    expect(you.page.locator("#banner")).to_be_empty()
    assert you.waiting_for() == "draw" and you.held() == held
    assert you.tap("#stock") == "throw"
    you.forgive("ERR_CONNECTION")


def test_saved_games_can_be_resumed_and_deleted(visit, table):
    kept = table.start(seed=quiet_seed(), name="Kept")
    dropped = table.start(seed=quiet_seed(), name="Dropped")
    (table.folder / f"{'0' * 16}.json").write_text("{")
    you = visit()
    rows = you.page.locator("#saved-games li")
    you.page.goto(f"{table.url}#game={'1' * 16}")
    you.expect_refusal("There is no such game")
    you.forgive("404")
    expect(rows.last).to_contain_text("is left alone: it is damaged")
    rows.filter(has_text="Dropped").get_by_role("button", name="Delete").click()
    assert dropped.get().status_code == 200
    you.check_screen()
    you.button("Really delete?").click()
    expect(rows).to_have_count(2)
    assert dropped.get().status_code == 404
    you.page.get_by_role("link", name="Resume").click()
    assert you.waiting_for() == "draw" and you.page.url.endswith(kept.id)
