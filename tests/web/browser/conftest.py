import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import DESKTOP, Visitor

PATIENCE_MS = 30_000


# Playwright keeps an event loop running in this thread, so it is stopped before other tests need one.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        give_up = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
        give_up("the browser tests need chromium on PATH (on Debian: apt-get install chromium)")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        yield launched
        launched.close()


@pytest.fixture
def visit(browser, table):
    """Opens a page, by default with reduced motion, which plays at once. A fault on any page fails the test."""
    visitors = []

    def open_page(screen=DESKTOP, *, at=table, beside=None, motion="reduce"):
        context = beside.page.context if beside else browser.new_context(**screen, reduced_motion=motion)
        context.set_default_timeout(PATIENCE_MS)
        visitors.append(Visitor(context.new_page(), at))
        return visitors[-1]

    yield open_page
    faults = [fault for visitor in visitors for fault in visitor.faults]
    for context in browser.contexts:
        context.close()
    assert faults == []
