"""The tab for reading: handouts, changes to their entries, and rated words."""

import csv

from docx import Document
from lxml import html
from playwright.sync_api import expect

from tests.serve.page.conftest import Held, press

PASSAGE = "王老师很勇敢。他喜欢这条蜿蜒的路，也喜欢那个寒冷的冬天。"


def handout(page, text=PASSAGE, level="3"):
    page.locator("#tab-reading").click()
    page.locator("#passage").fill(text)
    page.locator("#level").select_option(level)
    page.locator("#reading-form .primary").click()
    frame = page.frame_locator("#reading iframe")
    expect(frame.locator(".tools").first).to_be_visible()
    return frame


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, name)
    return download.value


def cards(page):
    text = downloaded(page, "Flash cards (.csv)").path().read_text(encoding="utf-8-sig")
    return {row["word"]: row for row in csv.DictReader(text.splitlines())}


def test_the_reading_tab_takes_a_level_and_gives_the_handout(page):
    page.get_by_role("tab", name="Reading").click()
    page.locator("#passage").fill("Hello.")
    press(page, "Make the handout")
    expect(page.locator("#reading-status")).to_contain_text("There is no Chinese text")
    readings = handout(page, "我喜欢这条蜿蜒的路。", "4").locator("rt")
    expect(readings).to_have_text(["wān yán"])
    page.get_by_label("The class knows", exact=True).select_option("1")
    expect(readings).to_have_text(["tiáo", "wān yán", "lù"])
    assert list(cards(page)) == ["条", "蜿蜒", "路"]
    files = {"茶.md": "# 茶\n\n茶起源于中国。", "b.txt": ""}
    page.locator("#reading-files").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()]
    )
    expect(page.locator("#reading-result .caveat")).to_contain_text("b.txt: No Chinese text")
    document = downloaded(page, "Word (.docx)")
    assert document.suggested_filename == "茶.docx" and Document(document.path()).tables
    page.reload()
    expect(page.locator("#passage")).to_have_value("我喜欢这条蜿蜒的路。")
    expect(page.locator("#level")).to_have_value("1")


def test_changed_and_removed_entries_reach_the_print_and_every_download_and_outlast_a_reload(page):
    frame = handout(page)
    frame.get_by_role("button", name="Change 蜿蜒").click()
    page.locator("#entry-senses button").last.click()
    assert "to meander" in page.locator("#entry-meaning").input_value()
    page.locator("#entry-meaning").fill("<b>winding</b>")
    page.locator("#entry-reading").fill("wānyán")
    page.keyboard.press("Enter")
    frame.get_by_role("button", name="Remove 勇敢").click()
    frame.get_by_role("button", name="Remove 王").click()
    expect(page.locator("#reading-status")).to_contain_text("2 new words")

    page.reload()
    frame = handout(page)
    page.emulate_media(media="print")
    expect(frame.locator("rt:visible")).to_have_text(["wānyán", "hán lěng"])
    expect(frame.locator(".meaning:visible").first).to_have_text("<b>winding</b>")
    expect(frame.locator(".hanzi:visible")).to_have_text(["蜿蜒", "寒冷"])
    expect(frame.locator("button:visible, section:visible")).to_have_count(0)
    page.emulate_media(media="screen")

    assert [(card["word"], card["reading"]) for card in cards(page).values()][:1] == [("蜿蜒", "wānyán")]
    saved = html.fromstring(downloaded(page, "Web page (.html)").path().read_bytes())
    assert saved.xpath("//rt/text()") == ["wānyán", "hán lěng"] and not saved.xpath("//b|//li|//button")
    table = Document(downloaded(page, "Word (.docx)").path()).tables[0]
    assert [cell.text for cell in table.rows[1].cells][1:5] == ["蜿蜒", "wānyán", "–", "<b>winding</b>"]
    frame.get_by_role("button", name="Restore 勇敢").click()
    assert "勇敢" in cards(page)


def test_a_handout_of_an_earlier_passage_says_so_and_cannot_be_saved(page):
    frame = handout(page)
    notice = page.locator("#reading-outdated")
    held = Held(page, "/v1/gloss")
    page.locator("#level").select_option("4")
    request = held.next()
    expect(notice).to_be_visible()
    page.locator("#passage").fill("他很踌躇。")
    request.continue_()
    held.stop()
    expect(frame.locator("rt")).to_have_text(["wān yán"])
    expect(notice).to_be_visible()
    expect(page.get_by_role("button", name="Word (.docx)", exact=True)).to_be_disabled()
    press(page, "Update it")
    expect(frame.locator("rt")).to_have_text(["chóu chú"])
    expect(notice).to_be_hidden()


def test_the_handout_follows_the_pages_language_and_fits_a_phone(page):
    frame = handout(page)
    meaning = frame.locator(".definition").first.bounding_box()
    assert meaning["x"] + meaning["width"] <= page.viewport_size["width"]
    page.locator("#language").click()
    expect(frame.locator("h1, h2")).to_have_text(["阅读材料", "生词", "专名"])
    expect(frame.locator(".coverage")).to_contain_text("学生认识")
    expect(frame.get_by_role("button", name="修改“勇敢”")).to_be_visible()


def test_two_quick_downloads_both_arrive(page):
    handout(page)
    names = []
    page.on("download", lambda download: names.append(download.suggested_filename))
    held = Held(page, "/v1/gloss")
    with page.expect_download(lambda download: download.suggested_filename.endswith(".csv")):
        press(page, "Word (.docx)")
        held.next()
        press(page, "Flash cards (.csv)")
        held.next().continue_()
        held.next().continue_()
    assert names == ["Reading.docx", "Reading.csv"]


def test_rated_words_have_their_readings_and_levels(page):
    page.get_by_role("tab", name="Reading").click()
    page.locator("#passage").fill("😀他很勇敢。")

    def as_hard(route):
        """The tiny model's bands begin above nearly all its scores."""
        reply = route.fetch().json()
        for word in reply["results"][0]["words"]:
            word["band"] = "hard" if word["word"] == "勇敢" else "easy"
        route.fulfill(json=reply)

    page.route("**/v1/complexity", as_hard, times=1)
    press(page, "Rate every word")
    expect(page.locator("#reading .paper")).to_have_text("😀他很勇敢yǒng gǎn。")
    expect(page.locator("#reading td").nth(3)).to_have_text("4")
    page.locator("#passage").fill("佢哋喺度食緊飯。")
    expect(page.locator("#reading-outdated")).to_be_visible()
    press(page, "Update it")
    expect(page.locator("#reading-result .caveat")).to_contain_text("unvalidated")
