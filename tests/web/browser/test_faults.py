"""Reloads, double taps, two tabs, and a server that goes away or hangs."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.support.table import hopeless_seed, quiet_seed

pytestmark = pytest.mark.slow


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
    you = visit().enter_lobby()
    you.button("Deal").dblclick()
    you.waiting_for()
    assert len(table.http.get("api/games").json()["games"]) == 1

    you.sit_down(seed=hopeless_seed())
    you.page.locator("#knock").evaluate("knock => { knock.click(); knock.click(); }")
    assert you.waiting_for() == "next"
    assert you.truth.moves.count("knock") == 1 and len(you.truth.hands) == 1


def test_a_second_tab_follows_and_a_stale_window_catches_up_without_moving(visit):
    you = visit().sit_down(seed=quiet_seed())
    tab = visit(beside=you)
    window = visit(clock_stopped=True)  # a window of its own, which hears nothing from the tabs
    for other in (tab, window):
        other.go_to(you.page.evaluate("location.hash"))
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


def test_a_server_that_hangs_gets_a_notice_and_then_the_request_again_which_counts_once(visit, table):
    you = visit(clock_stopped=True).enter_lobby()
    page = you.page
    page.get_by_role("radio", name="2").check()
    page.get_by_text("House rules and seed").click()
    page.get_by_label("Seed").fill(str(quiet_seed()))

    def is_post(request):
        return request.method == "POST"

    @contextmanager
    def hanging_at(control):
        with table.room.saves.locked():
            with page.expect_request(is_post) as first:
                control.click()
            page.clock.run_for(3_000)
            you.expect_refusal("The server is slow to answer.")
            yield
            with page.expect_request(is_post) as second:
                page.clock.run_for(4_000)
        assert (second.value.url, second.value.post_data) == (first.value.url, first.value.post_data)
        expect(page.locator("#banner")).to_be_empty()

    with hanging_at(you.button("Deal")):
        pass
    assert you.waiting_for() == "draw"
    assert len(table.http.get("api/games").json()["games"]) == 1

    with hanging_at(page.locator("#stock")):
        expect(page.locator("#prompt")).to_have_text("Waiting for the server…")
        you.button("Knock").click(force=True)
        you.expect_refusal("The server has not answered your last move yet.")
    assert you.waiting_for() == "throw"
    assert you.truth.moves == ["stock"]
    expect(page.locator("#refusal")).to_be_empty()
