"""The page's tab for essays, from a class's files to the students' pages."""

import io
import json
import zipfile
from pathlib import Path

from docx import Document
from playwright.sync_api import expect

from tests.serve.page.conftest import Held, press
from tests.serve.page.test_files import SCRIPT, downloaded, drop, picked
from tests.serve.test_documents import timeless, word_file
from tests.teaching.review.test_handback import Marked

ESSAY = "他跑的很快。请你把门关。她比我很高。"
OTHER = "我不知到他的名字。他跑的很快。"


def give(page, *files):
    page.get_by_role("tab", name="Essays").click()
    page.locator("#essays-files").set_input_files(files)


def as_word(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def listed(page, *states):
    expect(page.locator("#roster .state")).to_have_text(states)


def begin(page, text=ESSAY):
    give(page, picked("a.txt", text), picked("b.txt", OTHER))
    listed(page, "3 to decide", "2 to decide")
    press(page, "Start marking")


def inks(page, look):
    return page.locator(f"#marking .as-{look} .ink")


def keys(page, *pressed):
    for key in pressed:
        page.keyboard.press(key)


def select(page, words):
    page.locator("#essay").evaluate(
        """(field, words) => {
            const at = field.value.indexOf(words);
            field.focus();
            field.setSelectionRange(at, at + words.length);
        }""",
        words,
    )


def files_in(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def test_a_class_is_marked_by_keyboard_and_the_summary_follows(page):
    begin(page)
    keys(page, "Enter", "Enter", "Delete", "e")
    page.keyboard.insert_text("还")
    keys(page, "Enter")
    expect(inks(page, "accepted")).to_have_text(["得", "还"])
    expect(inks(page, "rejected")).to_have_text(["上"])
    expect(page.get_by_role("button", name="Next student")).to_be_focused()
    keys(page, "Alt+r")
    page.keyboard.insert_text("有进步。")
    keys(page, "Control+Enter")
    expect(page.locator("#essay-name")).to_have_text("b")
    keys(page, "F8", "Delete", "Delete", "Enter")
    listed(page, "2 corrections", "0 corrections")
    summary = page.frame_locator("#essays-page iframe")
    expect(summary.locator("header")).to_contain_text("Corrections: 2")
    expect(summary.locator("body")).not_to_contain_text("知到")
    summary.get_by_role("link", name="a", exact=True).click()
    expect(page.get_by_label("Closing remark")).to_have_value("有进步。")
    expect(page.locator("#essay")).to_have_value(ESSAY)


def test_pages_and_word_files_say_what_the_teacher_said_and_match(page, zhupi):
    give(page, as_word("a.docx", word_file(f"{ESSAY}😀春天来了。", header="二班")), picked("b.txt", OTHER))
    expect(page.locator("#essays-status")).to_contain_text("2 essays checked")
    press(page, "a")
    press(page, "Reject the rest")
    inks(page, "rejected").first.click()
    press(page, "Change…")
    page.get_by_label("Your note").fill(SCRIPT)
    press(page, "Save")
    select(page, "春天")
    page.keyboard.insert_text("夏天")
    keys(page, "Enter")
    select(page, "请你")
    press(page, "Comment")
    page.get_by_label("What you want to tell").fill("很有礼貌")
    keys(page, "Enter")
    page.get_by_label("Closing remark").fill("继续努力。")
    press(page, "Class")
    press(page, "Hand back…")
    expect(page.locator("#pages-undecided")).to_contain_text("2 undecided suggestions are left out")
    frame = page.frame_locator("#pages iframe")
    first, second = frame.locator("article").first, frame.locator("article").last
    expect(first.locator(".essay ins")).to_have_text(["得", "夏天"])
    expect(first.locator(".remarks li")).to_have_text(["请你 很有礼貌", "继续努力。"])
    expect(first.locator(".why").first).to_have_text(SCRIPT)
    expect(second.locator(".essay ins")).to_have_count(0)
    press(page, "Accept the undecided")
    expect(second.locator(".essay ins")).to_have_text(["知道", "得"])
    expect(frame.locator("body")).not_to_contain_text("model")
    expect(page.locator("#pages-print")).to_be_enabled()
    page.locator("#pages iframe").evaluate(
        "frame => { frame.contentWindow.print = () => window.printed = 1; }"
    )
    press(page, "Print")
    assert page.evaluate("() => window.printed")

    _, archive = downloaded(page, lambda: press(page, "Pages and Word files (.zip)"))
    zipfile.ZipFile(archive).extractall("feedback")
    assert zhupi("handback", "feedback", "-o", "pages").code == 0
    for name in ("a.html", "b.html"):
        assert Path("pages", name).read_bytes() == Path("feedback/essays", name).read_bytes()
    assert Document("feedback/essays/a.docx").sections[0].header.paragraphs[0].text == "二班"


def test_a_dropped_folder_gives_the_files_of_the_review(visit, server, tmp_path):
    (folder := tmp_path / "二班").mkdir()
    essays = {"王明.txt": f"他跑的很快。{SCRIPT}", "李 #1%.md": "请你把门关。"}
    for name, text in (essays | {"旧.doc": "", "~$锁.docx": "", "a.png": ""}).items():
        (folder / name).write_text(text, encoding="utf-8")
    page = visit(locale="zh-CN")
    drop(page, folder)
    expect(page.locator("#essays-status")).to_contain_text("已检查 2 篇。有 1 个文件读不了。")
    expect(page.locator("#roster .caveat")).to_have_text("不支持这种文件，请另存为 .docx 或 .txt。")
    _, archive = downloaded(page, lambda: press(page, "下载后在 Word 里批改"))
    order = [name.text_content() for name in page.locator("#roster button.name").all()]
    names = sorted(essays, key=lambda name: order.index(Path(name).stem))
    reply = server.post("/v1/review", files=[("files", (f"二班/{name}", essays[name])) for name in names])
    ours, theirs = files_in(archive), files_in(io.BytesIO(reply.content))
    assert ours.keys() == theirs.keys()
    for name in ours.keys() - {".zhupi-review.json"}:
        assert timeless(ours[name]) == timeless(theirs[name]), name
    assert not page.locator("img").count() and "王明" not in server.log


def test_one_suggestion_is_rejected_throughout_the_class_but_where_it_is_right(page):
    give(page, *(picked(f"{name}.txt", "他跑的很快。") for name in "abc"))
    listed(page, *["1 to decide"] * 3)
    press(page, "a")
    keys(page, "F8", "Shift+Delete")
    page.locator("#alike input").last.uncheck()
    press(page, "Reject these")
    listed(page, "0 corrections", "Not opened yet", "1 to decide")
    press(page, "Undo")
    listed(page, *["1 to decide"] * 3)


def test_typing_pinyin_or_deleting_in_an_essay_makes_a_correction_and_keeps_its_text(page):
    begin(page)
    select(page, "门")
    devtools = page.context.new_cdp_session(page)
    devtools.send("Input.imeSetComposition", {"text": "chuang", "selectionStart": 6, "selectionEnd": 6})
    devtools.send("Input.insertText", {"text": "窗"})
    expect(page.get_by_label("Change to")).to_have_value("窗")
    keys(page, "Enter")
    select(page, "请")
    keys(page, "Backspace", "Enter")
    expect(inks(page, "accepted")).to_have_text(["✕", "窗"])
    expect(page.locator("#essay")).to_have_value(ESSAY)
    inks(page, "accepted").first.click()
    press(page, "Remove")
    expect(inks(page, "accepted")).to_have_text(["窗"])


def test_the_class_survives_a_reload_shows_in_another_window_and_is_erased(page, server):
    begin(page)
    other = page.context.new_page()
    other.goto(server.url)
    listed(other, "3 to decide", "2 to decide")
    keys(page, "F8", "Enter", "Escape")
    listed(other, "2 to decide", "2 to decide")
    page.reload()
    expect(inks(page, "accepted")).to_have_text(["得"])
    keys(page, "Control+z")
    expect(inks(page, "open")).to_have_count(3)
    press(page, "Next student")
    page.go_back()
    expect(page.locator("#roster")).to_be_visible()
    press(page, "Erase what this browser has saved")
    expect(page.locator("#forgetting")).to_contain_text("all your marking")
    with page.expect_navigation():
        press(page, "Erase everything")
    listed(other)
    assert page.evaluate("async () => (await import('./page/store.js')).loadEssays()") == []


def test_stop_keeps_what_is_done_and_later_files_join_the_class(page, tmp_path):
    held = Held(page, "/v1/marking/essays")
    give(page, picked("a.txt", ESSAY), picked("b.txt", OTHER), picked("c.doc", "?"))
    held.next().continue_()
    held.next()
    (tmp_path / "empty").mkdir()
    drop(page, tmp_path / "empty")
    expect(page.locator("#toast")).to_contain_text("No document was found")
    press(page, "Stop")
    held.stop()
    expect(page.frame_locator("#essays-page iframe").locator("header")).to_contain_text("Essays: 1")
    page.reload()
    listed(page, "3 to decide", "Waiting", "Waiting")
    press(page, "Check the 2 waiting")
    listed(page, "3 to decide", "2 to decide", "Cannot be read")
    # One was saved again, one is there already, and one only has the name of another.
    give(page, picked("c.txt", "他跑的很快。"), picked("a.txt", ESSAY), picked("b.txt", "请你把门关。"))
    listed(page, "3 to decide", "2 to decide", "1 to decide", "1 to decide")
    expect(page.locator("#roster .name")).to_have_text(["a", "b", "c", "b (2)"])


def test_a_file_that_was_decided_in_word_is_handed_back(page, zhupi):
    marked = Marked().decide(True, "便易", "便宜", "很").decide(False, "的", "得").type("宿舍", "家里")
    marked.document.add_comment(marked.document.paragraphs[1].runs[0], "很有礼貌", author="王老师")
    marked.document.add_paragraph("继续努力。")
    give(page, as_word("a.docx", Path(marked.save()).read_bytes()))
    expect(page.locator("#essays-status")).to_contain_text("1 essay taken back from Word")
    press(page, "a")
    expect(inks(page, "accepted")).to_have_text(["便宜", "✕", "家里"])
    expect(inks(page, "open")).to_have_text(["上"])
    press(page, "Student's page")
    _, shown = downloaded(page, lambda: press(page, "Web page (.html)"))
    assert zhupi("handback", "a.docx", "-o", "a.html", "--language", "en").code == 0
    assert shown.read_text(encoding="utf-8") == Path("a.html").read_text(encoding="utf-8")
    press(page, "Close")
    press(page, "Check it as a new essay")
    expect(page.locator("#essays-status")).to_contain_text("1 essay checked")
    expect(page.locator("#roster .name")).to_have_text(["a", "a (2)"])


def test_the_word_file_of_an_essay_in_the_class_brings_its_decisions_there(page, tmp_path):
    begin(page)
    press(page, "Accept the rest")
    press(page, "Student's page")
    _, document = downloaded(page, lambda: press(page, "Word (.docx)"))
    press(page, "Close")
    press(page, "Undo")
    give(page, as_word("a (1).docx", document.read_bytes()))
    listed(page, "3 corrections", "2 to decide")


def test_names_with_commas_count_and_suggesting_again_keeps_the_decisions(page):
    begin(page)
    keys(page, "F8", "Delete")
    page.go_back()
    page.locator("#essays summary").click()
    page.get_by_label("Names never to mark").fill("王芳，知到, 李雷")
    press(page, "Suggest again with these options")
    listed(page, "2 to decide", "1 to decide")


def test_the_summary_fits_a_phone_changes_its_language_and_is_never_outdated(page, server):
    def with_a_hard_word(route):
        """The tiny model finds no word hard."""
        (rating,) = server.results("complexity", {"text": OTHER})
        word = next(word for word in rating["words"] if word["word"] == "名字")
        word |= {"band": "hard", "hsk": 7, "meaning": "what somebody is called, unmistakably"}
        last = json.loads(route.fetch().text().splitlines()[-1])
        last["result"]["essays"][0]["words"] = [word]
        route.fulfill(body=json.dumps(last) + "\n")

    page.route("**/v1/marking/essays", with_a_hard_word)
    give(page, picked("b.txt", OTHER))
    summary = page.frame_locator("#essays-page iframe")
    expect(summary.locator("td.meaning")).to_contain_text("unmistakably")
    assert summary.locator("html").evaluate("root => root.scrollWidth <= root.clientWidth")
    press(page, "中文")
    expect(summary.locator("h1")).to_have_text("全班汇总")
    press(page, "b")
    press(page, "其余都拒绝")
    page.route("**/v1/marking/files", lambda route: route.abort())
    press(page, "全班")
    expect(page.locator("#summary-status")).to_contain_text("无法连接服务器")
    expect(page.locator("#essays-page iframe")).to_have_count(0)


def test_two_quick_downloads_both_arrive(page):
    begin(page)
    press(page, "Student's page")
    expect(page.locator("#pages iframe")).to_be_visible()
    held = Held(page, "/v1/marking/files")
    press(page, "Word (.docx)")
    press(page, "Web page (.html)")
    requests = [held.next(), held.next()]
    assert {downloaded(page, request.continue_)[0] for request in requests} == {"a.docx", "a.html"}


def test_a_class_that_cannot_be_saved_says_so_and_can_still_be_marked(visit):
    page = visit(lambda page: page.add_init_script("IDBObjectStore.prototype.put = () => { throw Error(); }"))
    begin(page)
    expect(page.get_by_role("alert")).to_contain_text("cannot save your work")
    expect(page.get_by_text("Your work is saved")).to_be_hidden()
    press(page, "Accept the rest")
    expect(inks(page, "accepted")).to_have_count(3)
