"""The web page, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.distributed.serving.conftest import KEY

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
def page(browser, server):
    """At a phone's width. It must ask for nothing elsewhere, raise no error and never scroll sideways."""
    options = {"locale": "en", "permissions": ["clipboard-read", "clipboard-write"]}
    with browser.new_context(viewport={"width": 340, "height": 700}, **options) as context:
        page, urls, errors = context.new_page(), [], []
        page.on("request", lambda request: urls.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.set_extra_http_headers({"X-API-Key": KEY})
        page.goto(server.url)
        yield page
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 340
        assert not errors and all(url.startswith(server.url) for url in urls)


def test_edits_are_accepted_rejected_and_copied_by_keyboard(page):
    markup = "😀<img src=x onerror=alert(1)>\n"
    page.get_by_role("tab", name="Correct").focus()
    page.keyboard.press("Tab")
    page.keyboard.insert_text(markup + "他跑的很快。请你把门关。")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".paper ins")).to_have_text(["得", "上"])
    expect(page.locator(".rows .note").first).to_contain_text("得")
    assert page.locator("img").count() == 0
    page.get_by_role("button", name="Accept", exact=True).first.focus()
    for key in ("Tab", "Space"):
        page.keyboard.press(key)
    page.get_by_role("button", name="中文").click()
    page.get_by_role("button", name="复制结果").press("Enter")
    expect(page.get_by_role("button", name="已复制")).to_be_visible()
    assert page.evaluate("() => navigator.clipboard.readText()") == markup + "他跑的很快。请你把门关上。"


def test_textbook_rules_name_their_point_and_can_be_switched_off(page):
    page.locator("#correct-text").fill("虽然很累，所以我去了。")
    page.get_by_role("button", name="Check").click()
    expect(page.locator(".why").filter(has_text="the second clause turns")).to_be_visible()
    page.get_by_label("Textbook rules").uncheck()
    page.get_by_role("button", name="Check").click()
    expect(page.locator("#correct .status")).to_contain_text("uggestions")
    expect(page.locator(".why").filter(has_text="the second clause turns")).to_have_count(0)


def test_hard_words_have_their_readings(page, server):
    page.get_by_role("tab", name="Correct").press("ArrowRight")
    page.get_by_label("Mandarin or Cantonese text").fill("😀他很踌躇。")

    def as_hard(route):
        """The tiny model's bands begin above nearly all its scores."""
        reply = route.fetch().json()
        next(word for word in reply["results"][0]["words"] if word["word"] == "踌躇")["band"] = "hard"
        route.fulfill(json=reply)

    page.route("**/v1/complexity", as_hard, times=1)
    page.get_by_role("button", name="Find hard words").click()
    expect(page.locator("ruby")).to_have_text(["踌躇chóu chú"])
    page.get_by_role("button", name="Example 2").click()
    expect(page.locator(".caveat")).to_contain_text("unvalidated")


def test_an_explanation_shows_its_facts_and_candidates(page, server, cogen):
    story = dict(zip(("obs1", "obs2"), cogen.learnt[0], strict=False))
    (expected,) = server.results("explain", story)
    page.get_by_role("tab", name="What happened?").click()
    for name, text in story.items():
        page.locator(f"#{name}").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator(".hypothesis")).to_have_text(expected["hypothesis"])
    expect(page.locator("dd")).to_have_text([fact["text"] for fact in expected["facts"]])
    assert page.locator("del.candidate").count() == sum(not c["kept"] for c in expected["candidates"])
    page.locator("#obs2").fill("你好，世界。")
    page.keyboard.press("Enter")
    expect(page.locator("#explain .problem")).to_contain_text("does not read as English")


def test_waiting_and_every_failure_are_shown(page):
    status, held = page.locator("#correct .status"), []
    page.get_by_role("button", name="Check").click()
    expect(status).to_contain_text("Write or paste")
    page.route("**/v1/correct", lambda route: held.append(route), times=1)
    page.get_by_role("button", name="Example 1").click()
    expect(status).to_have_text("Working…")
    while not held:
        page.wait_for_timeout(20)
    held[0].abort()
    expect(status).to_contain_text("cannot be reached")
    page.set_extra_http_headers({})
    page.get_by_role("button", name="Check").click()
    expect(page.get_by_label("This server needs its API key")).to_be_focused()
    page.keyboard.insert_text(KEY)
    page.keyboard.press("Enter")
    expect(status).to_contain_text("uggestions")
