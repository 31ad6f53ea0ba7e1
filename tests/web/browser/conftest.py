from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import DESKTOP, NO_SHADOWS, PATIENCE_MS, PHONE, Visitor, find_program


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
    context.add_init_script(NO_SHADOWS)
    return Visitor(context.new_page(), table)


@pytest.fixture(scope="package")
def regular(browser, shared_table):
    """The tests share one page of each kind, since loading a page costs more than most tests do."""

    @cache
    def of_kind(has_touch, clock_stopped):
        visitor = _new_visitor(browser, PHONE if has_touch else DESKTOP, shared_table)
        if clock_stopped:
            visitor.page.clock.install(time=0)
            visitor.page.clock.pause_at(3600)
        return visitor

    return of_kind


@pytest.fixture
def visit(browser, regular, table):
    """Gives a visitor whose page has reduced motion, and so plays at once. A fault on any page fails the test.

    With `clock_stopped`, each pause and time limit in the page lasts until the test moves `page.clock`.
    `at` opens a new window on some server, and `beside` opens a new tab in another visitor's window.
    """
    visitors = []
    own_pages = []

    def open_page(screen=DESKTOP, *, clock_stopped=False, at=None, beside=None):
        if at or beside:
            visitor = _new_visitor(browser, screen, at) if at else Visitor(beside.page.context.new_page(), table)
            own_pages.append(visitor.page)
        else:
            visitor = regular(screen.get("has_touch", False), clock_stopped)
            visitor.start_over(screen["viewport"])
        visitors.append(visitor)
        return visitor

    yield open_page
    faults = [fault for visitor in visitors for fault in visitor.faults]
    for page in own_pages:
        page.close()
    assert faults == []
