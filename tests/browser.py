"""Headless Chromium for tests: `from tests.browser import browser, page  # noqa: F401`."""

import os
import shutil

import pytest

NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")


def _unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


# Not for the session: while Playwright runs, it owns the thread's event loop.
@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if path is None:
        _unavailable("No Chromium: put it on PATH, or name it in $CHROMIUM.")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        _unavailable("Playwright is not installed.")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """An offline page. A console error, a dialog or an outside request fails the test."""
    context = browser.new_context(offline=True)
    tab = context.new_page()
    faults = []

    def on_request(request):
        if not (request.is_navigation_request() and request.url.startswith("file:")):
            faults.append(f"request for {request.url}")

    def on_dialog(dialog):
        faults.append(f"dialog {dialog.message}")
        dialog.dismiss()

    tab.on("request", on_request)
    tab.on("dialog", on_dialog)
    tab.on("pageerror", faults.append)
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    yield tab
    context.close()
    assert faults == [], [str(fault)[:300] for fault in faults]
