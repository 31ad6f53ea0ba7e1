import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import DESKTOP, PATIENCE_MS, PHONE, Visitor, find_program


# Playwright keeps an event loop running in this thread, so it is stopped before other tests need one. This folder has
# an __init__.py so that the scope means this folder.
@pytest.fixture(scope="package")
def browser():
    # The headless shell is Chromium without its windows and services, and takes far less time.
    chromium = find_program("chromium-headless-shell", "chromium", "chromium-browser")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        yield launched
        launched.close()


def _new_visitor(browser, screen, table):
    context = browser.new_context(**screen, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_MS)
    return Visitor(context.new_page(), table)


@pytest.fixture(scope="package")
def regulars(browser, shared_table):
    """A page with a mouse and one with a touch screen, which the tests share: loading is most of a test's cost."""
    return {False: _new_visitor(browser, DESKTOP, shared_table), True: _new_visitor(browser, PHONE, shared_table)}


@pytest.fixture
def visit(browser, regulars, table):
    """Gives a visitor whose page has reduced motion, and so plays at once. A fault on any page fails the test.

    With `fresh`, the page is a new one, which the test may leave in any state. `beside` opens another visitor's tab.
    """
    visitors = []

    def open_page(screen=DESKTOP, *, fresh=False, at=table, beside=None):
        if beside:
            visitor = Visitor(beside.page.context.new_page(), at)
        elif fresh:
            visitor = _new_visitor(browser, screen, at)
        else:
            visitor = regulars[screen.get("has_touch", False)]
            visitor.start_over(screen["viewport"])
        visitors.append(visitor)
        return visitor

    yield open_page
    faults = [fault for visitor in visitors for fault in visitor.faults]
    for visitor in visitors:
        if visitor not in regulars.values():
            visitor.page.close()
    assert faults == []
