"""A real browser: the system's Chromium, driven by playwright. Import the fixtures to use them."""

import shutil

import pytest

from tests.support.needs import require

PHONE = {"width": 320, "height": 640}


# Not for the session: while playwright is open, its event loop keeps asyncio.run from working.
@pytest.fixture(scope="module")
def browser():
    require("chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield chromium
        chromium.close()


@pytest.fixture
def tab(browser):
    """A page that notes the addresses asked for in `requests`, and its errors in `errors`."""
    page = browser.new_page()
    page.requests, page.errors = [], []
    page.on("request", lambda request: page.requests.append(request.url))
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.on("console", lambda line: line.type == "error" and page.errors.append(line.text))
    yield page
    page.close()


def overflows(page):
    """Whether the page has to be scrolled sideways."""
    return page.evaluate("document.documentElement.scrollWidth > window.innerWidth")


def serious_faults(page):
    """What axe finds serious or critical for accessibility, with all that is folded opened."""
    from axe_playwright_python.sync_playwright import Axe

    page.evaluate("document.querySelectorAll('details').forEach((d) => d.open = true)")
    found = Axe().run(page).response["violations"]
    serious = (each for each in found if each["impact"] in ("serious", "critical"))
    return [(each["id"], each["nodes"][0]["html"]) for each in serious]
