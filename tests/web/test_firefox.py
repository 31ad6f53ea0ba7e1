"""One whole game in Firefox. Playwright drives only its own build of it, so this uses Mozilla's Marionette."""

import socket
import time

import pytest
from marionette_driver import By
from marionette_driver.marionette import Marionette

from tests.support.browser import NO_SHADOWS, PATIENCE_MS, find_program
from tests.support.table import short_seed

NOTE_FAULTS = """
    window.faults = [];
    addEventListener("error", ({ message }) => faults.push(message));
    addEventListener("unhandledrejection", ({ reason }) => faults.push(String(reason)));
    addEventListener("securitypolicyviolation", ({ violatedDirective }) => faults.push(violatedDirective));
"""

pytestmark = pytest.mark.slow


@pytest.fixture
def firefox(tmp_path):
    program = find_program("firefox-esr", "firefox")
    # Firefox calls its maker's services. It may look up no name, and must use a proxy that takes no connection.
    # Addresses on this machine bypass a proxy.
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        preferences = {
            "network.dns.disabled": True,
            "network.trr.mode": 5,
            "network.proxy.type": 1,
            "network.proxy.socks": "127.0.0.1",
            "network.proxy.socks_port": dead_end.getsockname()[1],
            "network.proxy.socks5_remote_dns": True,
            "network.proxy.failover_direct": False,
            "network.proxy.allow_bypass": False,
            "ui.prefersReducedMotion": 1,
            # These save starting processes and painting pixels that the test does not need.
            "fission.autostart": False,
            "dom.ipc.processPrelaunch.enabled": False,
            "browser.tabs.remote.useCrossOriginOpenerPolicy": False,
            "browser.tabs.remote.separatePrivilegedContentProcess": False,
            "browser.newtab.preload": False,
            "layout.css.devPixelsPerPx": "0.5",
            "layout.frame_rate": 10,
        }
        browser = Marionette(
            bin=program,
            app="fxdesktop",
            port=0,
            headless=True,
            prefs=preferences,
            workspace=str(tmp_path),
            gecko_log=str(tmp_path / "firefox.log"),
        )
        try:
            browser.start_session()
            browser.timeout.implicit = PATIENCE_MS / 1000
            yield browser
        finally:
            browser.instance.close(clean=True)
            browser.cleanup()


def test_a_game_in_firefox_from_the_form_to_the_review(firefox, table):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def press(control):
        """At a person's pace, since the page drops the second of two quick taps at one spot."""
        time.sleep(0.55)
        control.click()
        time.sleep(0.55)

    def waiting_for():
        return find("#table[data-waiting-for]:not([data-waiting-for=others])").get_attribute("data-waiting-for")

    seed = short_seed(["hint:level=medium"], {"lives": 1})
    firefox.navigate(table.url)
    firefox.execute_script(NOTE_FAULTS + NO_SHADOWS, sandbox=None)
    find("[name=players][value='2']").click()
    find("#more-rules summary").click()
    find("[name=lives]").clear()
    find("[name=lives]").send_keys("1")
    find("#seed").send_keys(str(seed))
    find(".submit button").click()

    while (waiting := waiting_for()) != "nothing":
        if waiting == "next":
            press(find("dialog .primary"))
        else:
            find("#hint").click()
            find(".hinted").click()
    game = table.truth(firefox.get_url().partition("#game=")[2])
    assert game.over and game.setup.seed == seed
    shown = {card.get_attribute("data-card") for card in firefox.find_elements(By.CSS_SELECTOR, "dialog .card")}
    assert shown == {str(card) for cards in game.hand.hands for card in cards}

    press(find("dialog .primary"))
    assert find("dialog.winner h2").text == ("You win!" if game.lives[0] else "Fox wins!")
    press(firefox.find_element(By.XPATH, "//dialog//button[text()='Review the game']"))
    assert "of your moves were the best" in find("dialog.review #sheet-lead").text
    assert find(".totals div:last-child dd").text == ("100.0%" if game.lives[0] else "0.0%")
    assert firefox.execute_script("return window.faults", sandbox=None) == []
