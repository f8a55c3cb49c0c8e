"""What the page's tabs share, and the tab that explains."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.serve.conftest import KEY
from tests.serve.page.conftest import Held, press
from zhupi import serve

PAGE = Path(serve.__file__).with_name("page")


def test_every_label_that_the_markup_names_has_both_languages(page):
    labels = page.evaluate("async () => (await import('./page/labels.js')).LABELS")
    source = "".join(file.read_text(encoding="utf-8") for file in PAGE.iterdir())
    named = re.findall(r'(?:data-(?:label|name|hint)=|\b(?:label|warn|say|toast|Problem)\()"(\w+)"', source)
    assert len(named) > 100 and not set(named) - set(labels)
    for name, (english, chinese) in labels.items():
        assert set(re.findall(r"\{(\d)", english)) == set(re.findall(r"\{(\d)", chinese)), name
        assert re.search("[一-鿿]", chinese + english) or not re.search("[a-z]", english), name


def test_tabs_show_that_they_are_loading_and_work_waits_for_its_model(visit):
    state = {"tasks": {"correct": False, "complexity": False, "explain": False}, "failed": []}
    page = visit(lambda page: page.route("**/readyz", lambda route: route.fulfill(status=503, json=state)))
    tabs = page.get_by_role("tab")
    expect(tabs).to_have_text(
        ["Write loading", "Essays loading", "Reading", "What happened? loading"], use_inner_text=True
    )
    held = Held(page, "/v1/correct")
    page.locator("#draft").fill("他跑的很快。")
    held.next().fulfill(status=503, json={"code": "task_loading"}, headers={"Retry-After": "1"})
    expect(page.locator("#writing-status")).to_contain_text("Waiting for the model")
    state |= {"tasks": {"correct": True, "complexity": False, "explain": False}, "failed": ["explain"]}
    held.next().continue_()
    expect(page.locator(".ink")).to_have_text(["得"])
    expect(tabs).to_have_text(["Write", "Essays loading", "Reading", "What happened?"], use_inner_text=True)
    tabs.first.press("End")
    expect(page.locator("#explain .loading")).to_contain_text("could not be loaded")
    state["tasks"] = {"complexity": True}
    expect(tabs).to_have_text(["Reading"])
    expect(page.locator("#passage")).to_be_visible()


def test_the_key_is_asked_for_once_and_the_work_goes_on(visit):
    page = visit(has_key=False)
    page.locator("#draft").fill("他跑的很快。")
    key = page.get_by_label("This server needs its API key")
    expect(key).to_be_visible()
    expect(page.locator("#draft")).to_be_focused()
    key.fill("密码")
    page.keyboard.press("Enter")
    page.get_by_label("That key is not right").fill(KEY)
    page.keyboard.press("Enter")
    expect(page.locator(".ink")).to_have_text(["得"])
    page.reload()
    expect(page.locator(".ink")).to_have_text(["得"])
    page.get_by_role("tab", name="Reading").click()
    press(page, "Example 1")
    expect(page.locator("#reading-status")).to_contain_text("new words")
    assert KEY not in page.evaluate("() => JSON.stringify(localStorage)")


def test_a_browser_that_cannot_save_says_so_and_still_works(visit):
    blocked = """for (const name of ["localStorage", "sessionStorage"])
        Object.defineProperty(window, name, {get() { throw Error(); }})"""
    page = visit(lambda page: page.add_init_script(blocked))
    page.locator("#draft").fill("他跑的很快。")
    expect(page.get_by_role("alert")).to_contain_text("cannot save your work")
    expect(page.get_by_text("Your work is saved")).to_be_hidden()
    expect(page.locator(".ink")).to_have_text(["得"])


def test_an_explanation_shows_its_candidates_and_any_facts(page, server, cogen):
    story = dict(zip(("obs1", "obs2"), cogen.learnt[0], strict=False))
    (expected,) = server.results("explain", story)
    page.get_by_role("tab", name="What happened?").click()
    for name, text in story.items():
        page.locator(f"#{name}").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator(".hypothesis")).to_have_text(expected["hypothesis"])
    assert page.locator("dd").all_text_contents() == [fact["text"] for fact in expected["facts"]]
    assert page.locator("del.candidate").count() == sum(not c["kept"] for c in expected["candidates"])
    page.locator("#obs2").fill("Something else.")
    expect(page.locator(".hypothesis")).to_be_hidden()
    expect(page.locator("#explain-status")).to_contain_text("The story has changed")
    page.locator("#obs2").fill(story["obs2"])
    expect(page.locator(".hypothesis")).to_be_visible()
    press(page, "Example 1")
    page.locator("#obs2").fill("He went home.")
    press(page, "Example 2")
    page.reload()
    press(page, "Back to my story")
    expect(page.locator("#obs2")).to_have_value("He went home.")
    press(page, "Back to my story")
    expect(page.locator("#obs2")).to_have_value(story["obs2"])


def test_a_refused_input_is_named_as_the_page_names_it_in_its_language(visit):
    page = visit(locale="zh-CN")
    page.get_by_role("tab", name="推测经过").click()
    message = page.locator("#explain-status .message")
    for first, later, said in [
        ("Tom slipped.", "", "请先填写“后来”。"),
        ("Tom slipped.", "你好，世界。", "请用英文填写“后来”，这个模型只懂英文。"),
        ("Tom slipped. " * 80, "Tom laughed.", "“起初”太长了，最多 1,000 个字符。"),
    ]:
        page.get_by_label("起初").fill(first)
        page.get_by_label("后来").fill(later)
        page.keyboard.press("Enter")
        expect(message).to_have_text(said)
    press(page, "English")
    expect(message).to_have_text("“At first” is too long. The limit is 1,000 characters.")
