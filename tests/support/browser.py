"""A person at the table's page."""

import os
import shutil

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

PATIENCE_MS = 60_000
DESKTOP = {"viewport": {"width": 1024, "height": 700}}
PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
PHONE_ON_ITS_SIDE = {**PHONE, "viewport": {"width": 640, "height": 360}}
# Painting blurred shadows takes nearly half of the browser's time, and they move and cover nothing.
NO_SHADOWS = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("* { box-shadow: none !important }");
    document.adoptedStyleSheets = [sheet];
}"""

_START_OVER = """async () => {
    const { draft, remember } = await import("./js/preferences.js");
    for (const name of ["setup", "speed", "shortcuts", "options"]) remember(name, undefined);
    draft.set("seed", "");
    document.getElementById("more-rules").open = false;
    document.getElementById("announcer").replaceChildren();
}"""
# Both screens are hidden until the page has followed the address, so that no test can see the screen before.
_GO_TO = """address => {
    for (const id of ["lobby", "table"]) document.getElementById(id).hidden = true;
    history.pushState(null, "", address);
    dispatchEvent(new HashChangeEvent("hashchange"));
}"""
_AXE_FINDINGS = """async () => {
    const { violations } = await axe.run({ resultTypes: ["violations"] });
    return violations.flatMap(({ help, nodes }) => nodes.map(({ html }) => `${help}: ${html}`));
}"""
# The test looks near the top, at the middle and near the bottom, so it also finds what a scrolling box cuts short.
_HIDDEN_OR_COVERED = """selector => {
    const elements = [...document.querySelectorAll(selector)];
    if (!elements.length) return [`nothing matches ${selector}`];
    const isInView = (element) => {
        const { left, right, top, bottom } = element.getBoundingClientRect();
        const isOnTop = (y) => element.contains(document.elementFromPoint((left + right) / 2, y));
        const fits = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
        return fits && [0.15, 0.5, 0.85].every((share) => isOnTop(top + share * (bottom - top)));
    };
    return elements.filter((element) => !isInView(element)).map((element) => element.outerHTML.slice(0, 120));
}"""


def find_program(*names):
    """The first of these on PATH. Without any, the test is skipped, or fails if CI is true."""
    for name in names:
        if path := shutil.which(name):
            return path
    give_up = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
    return give_up(f"this test needs {' or '.join(names)} on PATH (on Debian: apt-get install {names[0]})")


class Visitor:
    """It notes console errors, and requests to anywhere but the table, in `faults`."""

    def __init__(self, page, table):
        self.page = page
        self.table = table
        self.faults = []
        self._gave_up_on_move = False
        self.sheet = page.get_by_role("dialog")
        self.cards = page.locator("#hand button")
        page.on("console", self._note_console)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("request", self._note_request)
        page.on("requestfailed", self._note_failure)

    def _note_console(self, line):
        # On a busy machine the page may give up on a move and send it again, and the server then refuses one of them.
        is_for_repeated_move = self._gave_up_on_move and "409" in line.text
        if line.type in ("error", "warning") and not is_for_repeated_move:
            self.faults.append(line.text)

    def _note_failure(self, request):
        if request.method == "POST" and "ABORTED" in request.failure:
            self._gave_up_on_move = True

    def _note_request(self, request):
        if self.table.url not in request.url:
            self.faults.append(request.url)

    def sit_down(self, opponents=("threshold",), **setup):
        """Opens a new game without going through the form."""
        return self.open_game(self.table.start(opponents, **setup))

    @property
    def _is_at_table(self):
        return self.page.url.partition("#")[0] == self.table.url

    def start_over(self, viewport):
        """Forgets what an earlier test left behind."""
        self.faults.clear()
        self._gave_up_on_move = False
        self.page.set_viewport_size(viewport)
        self.page.emulate_media(reduced_motion="reduce")
        if not self._is_at_table:
            self.enter_lobby()
        self.page.evaluate(_START_OVER)
        self.type("Shift")

    def go_to(self, address):
        """`address` is the part from # on. The page is loaded only if it is not there yet."""
        if self._is_at_table:
            self.page.evaluate(_GO_TO, address)
        else:
            self.page.goto(self.table.url + address)

    def open_game(self, game):
        self.go_to(f"#game={game.id}")
        self.waiting_for()
        return self

    def enter_lobby(self):
        self.go_to("#new")
        expect(self.page.locator("#lobby")).to_be_visible()
        return self

    @property
    def truth(self):
        return self.table.truth(self.page.evaluate("location.hash").removeprefix("#game="))

    def waiting_for(self):
        """Lets the opponents finish, and gives "draw", "throw", "next" or "nothing"."""
        resting = self.page.locator("#table[data-waiting-for]:not([data-waiting-for=others], [hidden])")
        return resting.get_attribute("data-waiting-for")

    def button(self, name):
        """In the dialog if one is open."""
        within = self.page.locator("dialog[open], body:not(:has(dialog[open]))")
        return within.get_by_role("button", name=name, exact=True)

    def tap(self, target):
        return self._click(self.page.locator(target))

    def press(self, name):
        return self._click(self.button(name))

    def _click(self, control):
        """A test taps faster than any person. With a key in between, two taps at one spot are not a double tap."""
        self.type("Shift")
        control.click()
        self.type("Shift")
        return self.waiting_for()

    def type(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def card(self, card):
        return self.page.locator(f"#hand button[data-card='{card}']")

    def held(self):
        return self.cards.evaluate_all("buttons => buttons.map(button => button.dataset.card)")

    def follow_the_hint(self):
        self.page.locator("#hint").click()
        return self.tap(".hinted")

    def choose_speed(self, speed):
        self.press("Menu")
        self.page.get_by_label(speed).check()
        self.press("Play on")

    def expect_refusal(self, text):
        expect(self.page.get_by_role("alert").filter(has_text=text)).to_be_visible()

    def forgive(self, text):
        """Takes faults that the test brought on off the list. There must be some."""
        assert any(text in fault for fault in self.faults)
        self.faults[:] = [fault for fault in self.faults if text not in fault]

    def expect_in_view(self, *selectors):
        """Each selector must match something, and all that it matches must be on the screen and uncovered."""
        hidden = self.page.evaluate(f"selectors => selectors.flatMap({_HIDDEN_OR_COVERED})", list(selectors))
        assert not hidden, hidden

    def check_screen(self):
        """No accessibility finding of any weight, and nothing wider than the screen."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE_SCRIPT)
        findings = self.page.evaluate(_AXE_FINDINGS)
        assert not findings, findings
        assert self.page.evaluate("document.documentElement.scrollWidth") <= self.page.viewport_size["width"]
