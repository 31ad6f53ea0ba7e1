"""A person at the table's page."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

DESKTOP = {"viewport": {"width": 1024, "height": 700}}
PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}


class Visitor:
    """It notes console errors, and requests to anywhere but the table, in `faults`."""

    def __init__(self, page, table):
        self.page = page
        self.table = table
        self.faults = []
        self.sheet, self.cards = page.get_by_role("dialog"), page.locator("#hand button")
        page.on("console", lambda line: line.type in ("error", "warning") and self.faults.append(line.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("request", lambda request: table.url in request.url or self.faults.append(request.url))

    def sit_down(self, opponents=("threshold",), **setup):
        """Opens a game without going through the form."""
        self.page.goto("about:blank")  # or the game before would be on show for a moment
        self.page.goto(f"{self.table.url}#game={self.table.start(opponents, **setup).id}")
        self.waiting_for()
        return self

    @property
    def truth(self):
        return self.table.truth(self.page.url.partition("#game=")[2])

    def waiting_for(self):
        """Lets the opponents finish, and gives "draw", "throw", "next" or "nothing"."""
        resting = self.page.locator("#table[data-waiting-for]:not([data-waiting-for=others]):visible")
        return resting.get_attribute("data-waiting-for")

    def button(self, name):
        """In the dialog if one is open."""
        within = self.sheet if self.sheet.count() else self.page
        return within.get_by_role("button", name=name, exact=True)

    def tap(self, target):
        self.page.locator(target).click()
        return self.waiting_for()

    def press(self, name):
        self.button(name).click()
        return self.waiting_for()

    def card(self, card):
        return self.page.locator(f"#hand button[data-card='{card}']")

    def held(self):
        return self.cards.evaluate_all("buttons => buttons.map(button => button.dataset.card)")

    def follow_the_hint(self):
        self.page.locator("#hint").click()
        marked = self.page.locator(".hinted")
        if marked.get_attribute("data-card"):
            marked.click()
        return self.tap(".hinted")

    def expect_refusal(self, text):
        expect(self.page.get_by_role("alert").filter(has_text=text)).to_be_visible()

    def forgive(self, text):
        """Takes faults that the test brought on off the list. There must be some."""
        assert any(text in fault for fault in self.faults)
        self.faults[:] = [fault for fault in self.faults if text not in fault]

    def check_screen(self):
        """No accessibility finding of any weight, and nothing wider than the screen."""
        results = Axe().run(self.page)
        assert results.violations_count == 0, results.generate_report()
        assert self.page.evaluate("document.documentElement.scrollWidth") <= self.page.viewport_size["width"]
