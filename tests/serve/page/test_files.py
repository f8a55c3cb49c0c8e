"""The page's tabs for essays and for reading."""

import csv
import zipfile
from pathlib import Path

import pytest
from docx import Document
from playwright.sync_api import expect

from tests.serve.page.conftest import Held, press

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


def test_a_dropped_folder_gives_the_summary_and_every_file(visit, tmp_path):
    (folder := tmp_path / "二班").mkdir()
    files = {
        "王明.txt": f"他跑的很快。{SCRIPT}",
        "李 #1%.md": "请你把门关。",
        "旧.doc": "",
        "~$锁.docx": "",
        "a.png": "",
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    page = visit(locale="zh-CN")
    page.locator("#draft").fill("春天来了。")
    page.evaluate(
        """() => {
            const status = document.querySelector("#essays-status .message");
            window.said = [];
            new MutationObserver((changes) => said.push(...changes.map((one) => one.addedNodes[0].data)))
                .observe(status, {childList: true});
        }"""
    )
    drop(page, folder)
    expect(page.locator("#essays-status")).to_contain_text("已批改 2 篇")
    assert {"正在发送 3 个文件…", "正在批改：1 / 2"} <= set(page.evaluate("() => said"))
    shown = page.frame_locator("#essays iframe")
    expect(shown.locator("h1")).to_have_text("全班汇总")
    expect(shown.locator("tr").first).to_have_text("旧.doc不支持这种文件，请另存为 .docx 或 .txt。")
    name, archive = downloaded(page, lambda: press(page, "全部下载（.zip）"))
    assert name == "feedback.zip" and "essays/王明.docx" in zipfile.ZipFile(archive).namelist()
    name, document = downloaded(
        page, shown.locator("tr", has_text="李").get_by_role("link", name="DOCX").click
    )
    assert (name, document.read_bytes()) == ("李 #1%.docx", zipfile.ZipFile(archive).read(f"essays/{name}"))
    shown.get_by_role("link", name="王明").click()
    expect(shown.locator(".essay")).to_contain_text(SCRIPT)
    expect(shown.locator("img")).to_have_count(0)
    press(page, "全班汇总")
    expect(shown.locator("h1")).to_have_text("全班汇总")
    expect(page.locator("#draft")).to_have_value("春天来了。")


def test_one_essay_opens_at_its_page_after_a_stop_and_can_be_reviewed_with_other_options(page):
    page.get_by_role("tab", name="Essays").click()
    held, status = Held(page, "/v1/review"), page.locator("#essays-status")
    page.locator("#essays-files").set_input_files(picked("a.txt", "我不知到他的名字。他跑的很快。"))
    held.next()
    press(page, "Stop")
    held.stop()
    press(page, "Try again")
    expect(status).to_contain_text("1 essay reviewed, with 2 suggestions.")
    expect(page.frame_locator("#essays iframe").locator(".essay ins")).to_have_text(["知道", "得"])
    assert downloaded(page, lambda: press(page, "Download for Word"))[0] == "a.docx"
    page.locator("#essays summary").click()
    page.get_by_label("Names never to mark").fill("知到")
    press(page, "Review again with these options")
    expect(status).to_contain_text("with 1 suggestion.")
    asked = []
    page.once("dialog", lambda dialog: asked.append(dialog.message) or dialog.accept())
    page.locator("#essays-files").set_input_files([picked(f"{n}.txt", "好。") for n in range(201)])
    expect(status).to_contain_text("The limit is 200 files at a time.")
    expect(page.locator("#essays iframe")).to_be_visible()
    assert asked == ["The last review has not been downloaded. Replace it?"]


def test_the_reading_tab_takes_a_level_and_gives_the_handout(page):
    page.get_by_role("tab", name="Reading").click()
    passage, status = page.get_by_label("A passage for your class"), page.locator("#reading-status")
    passage.fill("Hello.")
    press(page, "Make the handout")
    expect(status).to_contain_text("There is no Chinese text")
    passage.fill("我喜欢这条蜿蜒的路。")
    page.get_by_label("The class knows", exact=True).select_option("4")
    press(page, "Make the handout")
    readings = page.frame_locator("#reading iframe").locator("rt")
    expect(readings).to_have_text(["wān yán"])
    page.get_by_label("The class knows", exact=True).select_option("1")
    expect(readings).to_have_text(["tiáo", "wān yán", "lù"])
    name, cards = downloaded(page, lambda: press(page, "Flash cards (.csv)"))
    rows = csv.DictReader(cards.read_text(encoding="utf-8-sig").splitlines())
    assert (name, [row["word"] for row in rows]) == ("Reading.csv", ["条", "蜿蜒", "路"])
    page.locator("#reading-files").set_input_files(
        [picked("茶.md", "# 茶\n\n茶起源于中国。"), picked("b.txt", "")]
    )
    expect(page.locator("#reading .caveat")).to_contain_text("b.txt: No Chinese text")
    name, document = downloaded(page, lambda: press(page, "Word (.docx)"))
    assert name == "茶.docx" and Document(document).tables
    page.reload()
    expect(passage).to_have_value("我喜欢这条蜿蜒的路。")
    expect(page.locator("#level")).to_have_value("1")


@pytest.mark.parametrize(
    ("locale", "tab", "gbk", "big5", "done"),
    [
        ("en", "essays", "Simplified (GBK): 王芳", "Traditional (Big5): 陳怡君", "3 essays reviewed"),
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
    shown = page.frame_locator(f"#{tab} iframe")
    if tab == "essays":
        shown.get_by_role("link", name="b", exact=True).click()
    expect(shown.locator("body")).to_contain_text("陳怡君")
    page.on("dialog", lambda dialog: dialog.accept())
    files.set_input_files(picked("c.txt", "春天来了。"))
    expect(choice).to_be_hidden()


def test_rated_words_have_their_readings(page):
    page.get_by_role("tab", name="Reading").click()
    page.locator("#passage").fill("😀他很踌躇。")

    def as_hard(route):
        """The tiny model's bands begin above nearly all its scores."""
        reply = route.fetch().json()
        next(word for word in reply["results"][0]["words"] if word["word"] == "踌躇")["band"] = "hard"
        route.fulfill(json=reply)

    page.route("**/v1/complexity", as_hard, times=1)
    press(page, "Rate every word")
    expect(page.locator("#reading .paper")).to_have_text("😀他很踌躇chóu chú。")
    page.locator("#passage").fill("佢哋喺度食緊飯。")
    press(page, "Rate every word")
    expect(page.locator("#reading .caveat")).to_contain_text("unvalidated")
