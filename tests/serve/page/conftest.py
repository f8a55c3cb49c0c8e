"""The web page in headless Chromium, on the shared server."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.serve.conftest import KEY

WIDTH = 360

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        # No name resolves, so the browser contacts nothing but the server.
        closed = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        closed += [
            f"--disable-{name}" for name in ("quic", "background-networking", "component-update", "sync")
        ]
        yield playwright.chromium.launch(executable_path=chromium, args=closed)


@pytest.fixture
def visit(browser, server):
    """Opens the page at a phone's width. It must ask for nothing elsewhere, raise no error, break no rule of
    its security policy and never scroll sideways."""
    pages, urls, errors = [], [], []

    def visit(before=lambda page: None, has_key=True, **options):
        usual = {"locale": "en", "permissions": ["clipboard-read", "clipboard-write"]}
        context = browser.new_context(viewport={"width": WIDTH, "height": 700}, **usual | options)
        context.set_default_timeout(60_000)
        context.set_extra_http_headers({"X-API-Key": KEY} if has_key else {})
        pages.append(page := context.new_page())
        page.on("request", lambda request: urls.append(request.url.removeprefix("blob:")))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda said: "Security Policy" in said.text and errors.append(said.text))
        before(page)
        page.goto(server.url)
        return page

    yield visit
    widths = [page.evaluate("() => document.documentElement.scrollWidth") for page in pages]
    for page in pages:
        page.context.close()
    assert max(widths) <= WIDTH
    assert not errors and all(url.startswith(server.url) for url in urls)


@pytest.fixture
def page(visit):
    return visit()


class Held:
    """Holds the page's requests to a route back, until the test lets each go on or fail."""

    def __init__(self, page, route):
        self._page, self._pattern, self._waiting = page, f"**{route}", []
        page.route(self._pattern, lambda request: self._waiting.append(request))

    def next(self):
        for _ in range(3000):
            if self._waiting:
                return self._waiting.pop(0)
            self._page.wait_for_timeout(20)
        raise AssertionError(f"the page sent nothing to {self._pattern}")

    def stop(self):
        self._page.unroute(self._pattern)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
