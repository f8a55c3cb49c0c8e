"""The page's tabs for essays and for reading."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.serve.page.conftest import press

SCRIPT = "<img src=x onerror=alert(1)>"


def picked(name, text, encoding="utf-8"):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode(encoding)}


def downloaded(page, click):
    with page.expect_download() as download:
        click()
    return download.value.suggested_filename, Path(download.value.path())


def drop(page, *paths):
    """As the desktop does it, so that a folder arrives as one."""
    devtools, data = page.context.new_cdp_session(page), {"items": [], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        event = {"type": kind, "x": 100, "y": 300, "data": data | {"files": list(map(str, paths))}}
        devtools.send("Input.dispatchDragEvent", event)


@pytest.mark.parametrize(
    ("locale", "tab", "gbk", "big5", "done"),
    [
        ("en", "essays", "Simplified (GBK): 王芳", "Traditional (Big5): 陳怡君", "checked"),
        ("zh-CN", "reading", "简体（GBK）：王芳", "繁体（Big5）：陳怡君", "共 3 篇"),
    ],
)
def test_an_unclear_encoding_is_chosen_for_each_file_by_its_text(visit, locale, tab, gbk, big5, done):
    page = visit(locale=locale)
    page.locator(f"#tab-{tab}").click()
    choice, files = page.locator(f"#{tab}-encodings"), page.locator(f"#{tab}-files")
    unclear = [picked(f"{SCRIPT}.txt", "王芳", "gbk"), picked("b.txt", "陳怡君", "big5")]
    files.set_input_files([*unclear, picked("c.txt", "春天来了。")])
    expect(choice.locator("label span")).to_have_text([f"{SCRIPT}.txt", "b.txt"])
    choice.locator("select").first.select_option(label=gbk)
    choice.locator("select").last.select_option(label=big5)
    expect(page.locator(f"#{tab}-status")).to_contain_text(done)
    if tab == "essays":
        expect(page.locator("#roster button.name")).to_have_count(3)
        press(page, "b")
        expect(page.locator("#essay")).to_have_value("陳怡君")
        page.go_back()
        page.on("dialog", lambda dialog: dialog.accept())
        press(page, "Erase this class")
    else:
        expect(page.frame_locator("#reading iframe").locator("body")).to_contain_text("陳怡君")
        files.set_input_files(picked("c.txt", "春天来了。"))
    expect(choice).to_be_hidden()
