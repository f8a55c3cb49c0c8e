"""The page's editor."""

import io
import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.serve.page.conftest import Held, press
from zhupi.chinese.script import is_traditional

TEXT = "他跑的很快。请你把门关。她比我很高。"
MARKS = ["得", "上", "✕"]


def written(page, text=TEXT, marks=MARKS):
    page.locator("#draft").fill(text)
    expect(page.locator(".ink")).to_have_text(marks)
    return page.locator("#draft")


def settled(page):
    expect(page.locator("#writing-status")).not_to_contain_text("Checking")


def sentences_sent(page):
    sent = []

    def note(request):
        if request.url.endswith("/v1/correct"):
            sent.extend(record["text"] for record in request.post_data_json["inputs"])

    page.on("request", note)
    return sent


def type_at(page, offset, text):
    page.locator("#draft").evaluate(
        "(field, at) => { field.focus(); field.setSelectionRange(at, at); }", offset
    )
    page.keyboard.insert_text(text)


def clipboard(page, button):
    page.evaluate("() => navigator.clipboard.writeText('')")
    press(page, button)
    page.wait_for_function("async () => await navigator.clipboard.readText()")
    return page.evaluate("() => navigator.clipboard.readText()")


def test_a_click_on_the_text_explains_its_mark_and_accepting_can_be_undone(page):
    markup = "😀<img src=x onerror=alert(1)>\n\n"
    field = written(page, markup + TEXT)
    box = page.locator(".stroke").first.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    card = page.get_by_role("dialog")
    expect(card.locator(".category")).to_have_text("得 before a complement")
    expect(card.locator(".why")).to_contain_text(re.compile("得.*✗.*✓"))
    # The caret went where the click did, on the marked character.
    assert field.evaluate("field => field.selectionStart - field.value.indexOf('的')") in (0, 1)
    press(page, "Accept")
    expect(field).to_have_value(markup + TEXT.replace("的", "得"))
    expect(page.locator(".ink")).to_have_text(MARKS[1:])
    press(page, "Undo")
    expect(field).to_have_value(markup + TEXT)
    expect(page.locator(".ink")).to_have_text(MARKS)
    press(page, "Accept all")
    expect(field).to_have_value(markup + "他跑得很快。请你把门关上。她比我高。")
    assert page.locator("img").count() == 0


def test_every_mark_is_decided_by_keyboard(page):
    field = written(page)
    for key in ("Control+Home", "Tab", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator(".ink").nth(1)).to_be_focused()
    for key in ("Escape", "Control+Home", "F8", "Enter", "Delete", "Enter"):
        page.keyboard.press(key)
    expect(field).to_have_value("他跑得很快。请你把门关。她比我高。")
    expect(field).to_be_focused()
    expect(page.locator("#writing-status")).to_have_text("You have decided every suggestion.")
    for key in ("Control+z", "Control+z", "Control+z", "Control+Shift+z"):
        page.keyboard.press(key)
    expect(page.locator(".ink")).to_have_text(MARKS[1:])


def test_among_145_marks_on_a_phone_each_is_decided_beside_its_sentence(visit):
    page = visit(has_touch=True, is_mobile=True)
    field = written(page, "他跑的很快。" * 145, ["得"] * 145)
    page.locator(".stroke").nth(100).tap()
    for shown in (page.locator(".ink").nth(100), page.get_by_role("dialog")):
        expect(shown).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Accept", exact=True).tap()
    expect(field).to_have_value("他跑的很快。" * 100 + "他跑得很快。" + "他跑的很快。" * 44)
    expect(field).not_to_be_focused()
    # The marks are placed by a copy of the text, which must wrap as the field does. It has one spare line.
    spare = field.evaluate(
        "field => { field.style.height = 0; return ink.offsetHeight - field.scrollHeight; }"
    )
    assert spare == 48


def test_a_dismissal_holds_through_checks_edits_moves_and_a_reload(page):
    field = written(page, f"{TEXT}他跑的很快。", [*MARKS, "得"])
    page.locator(".ink").first.click()
    press(page, "Dismiss")
    left = ["上", "✕", "得"]
    page.keyboard.press("Control+Enter")
    type_at(page, 0, "春天来了。")
    settled(page)
    expect(page.locator(".ink")).to_have_text(left)
    page.reload()
    expect(page.locator(".ink")).to_have_text(left)
    written(page, "请你把门关。他跑的很快。春天来了。", ["上"])
    settled(page)
    expect(page.locator(".ink")).to_have_text(["上"])
    press(page, "Settings")
    press(page, "Show dismissed suggestions again")
    expect(page.locator(".ink")).to_have_text(["上", "得"])
    expect(field).to_have_value("请你把门关。他跑的很快。春天来了。")


def test_my_words_and_settings_stay_in_the_browser_until_they_are_erased(page):
    bodies = []
    page.on("request", lambda request: bodies.append(request.post_data or ""))
    written(page, "我不知到他的名字。他跑的很快。", ["知道", "得"])
    page.locator(".ink").first.click()
    press(page, "Add to my words")
    expect(page.locator(".ink")).to_have_text(["得"])
    press(page, "Settings")
    page.get_by_label("My words").fill("王小茗，李雷")
    page.keyboard.press("Enter")
    page.get_by_label("Check as I write").uncheck()
    press(page, "Done")
    press(page, "中文")
    page.reload()
    press(page, "检查")
    expect(page.locator(".ink")).to_have_text(["得"])
    press(page, "设置")
    expect(page.locator("#words span")).to_have_text(["知到", "王小茗", "李雷"])
    press(page, "去掉“知到”")
    expect(page.locator(".ink")).to_have_text(["知道", "得"])
    press(page, "完成")
    assert "王小茗" not in "".join(bodies) and not page.context.cookies()
    press(page, "清除浏览器里保存的内容")
    press(page, "全部清除")
    expect(page.get_by_role("button", name="中文")).to_be_visible()
    expect(page.locator("#draft")).to_have_value("")
    assert page.evaluate("() => localStorage.length + sessionStorage.length") == 0


def test_textbook_rules_name_their_point_and_can_be_switched_off(page):
    page.locator("#draft").fill("虽然很累，所以我去了。")
    by_rule = page.get_by_role("button", name="所以 → 但是")
    by_rule.click()
    expect(page.get_by_role("dialog")).to_contain_text("the second clause turns")
    press(page, "Settings")
    page.locator("#rules").uncheck()
    expect(by_rule).to_have_count(0)


def test_only_changed_sentences_are_sent_and_a_long_essay_is_marked_as_it_goes(page):
    sent = sentences_sent(page)
    filler = "".join(f"春天来了{number}。" for number in range(60))
    held = Held(page, "/v1/correct")
    page.locator("#draft").fill(f"他跑的很快。{filler}请你把门关。")
    held.next().continue_()
    last = held.next()
    expect(page.locator(".ink").first).to_have_text("得")
    assert 0 < page.get_by_role("progressbar").evaluate("bar => bar.value") < 1
    last.continue_()
    held.stop()
    expect(page.locator(".ink").last).to_have_text("上")
    assert len(sent) == len(set(sent)) == 62
    type_at(page, 1, "们")
    settled(page)
    assert sent[62:] == ["他们跑的很快。"]


def test_a_sentence_is_checked_whole_across_a_line_break_and_in_the_script_of_its_essay(page):
    field = written(page, "我不知到他\n的名字。", ["知道"])
    # Nothing in the second sentence shows that it is traditional.
    field.fill("我們學習漢語已經兩年了。")
    settled(page)
    sent = sentences_sent(page)
    type_at(page, 12, "他跑的很快。")
    expect(page.locator(".ink").last).to_have_text("得")
    assert len(sent) == 1 and sent[0].startswith("他跑的很快。") and is_traditional(sent[0])
    expect(page.locator("#sheet")).to_have_attribute("lang", "zh-Hant")


def test_pinyin_is_never_interrupted(page):
    field, sent, held = page.locator("#draft"), sentences_sent(page), Held(page, "/v1/correct")
    field.fill("他跑的很快。")
    late = held.next()
    field.evaluate(
        "field => { field.ended = 0; field.addEventListener('compositionend', () => field.ended++); }"
    )
    devtools = page.context.new_cdp_session(page)

    def compose(text):
        devtools.send(
            "Input.imeSetComposition", {"text": text, "selectionStart": len(text), "selectionEnd": len(text)}
        )

    compose("chun")
    late.continue_()
    held.stop()
    expect(page.locator(".ink")).to_have_text(["得"])
    compose("chun tian lai le")
    for key in ("F8", "Tab", "Escape"):
        field.dispatch_event("keydown", {"key": key, "isComposing": True})
    # Longer than any pause after which the page checks.
    page.wait_for_timeout(2300)
    expect(field).to_be_focused()
    assert (field.evaluate("field => field.ended"), sent) == (0, ["他跑的很快。"])
    devtools.send("Input.insertText", {"text": "春天来了。"})
    expect(field).to_have_value("他跑的很快。春天来了。")
    settled(page)
    assert (field.evaluate("field => field.ended"), sent[1:]) == (1, ["春天来了。"])
    page.keyboard.press("Control+z")
    expect(field).to_have_value("他跑的很快。")
    # A mark moves aside for the pinyin that is typed before it.
    before = page.locator(".stroke").bounding_box()["x"]
    page.keyboard.press("Control+Home")
    compose("zuo tian")
    assert page.locator(".stroke").bounding_box()["x"] > before + 40


def test_a_slow_or_failed_check_can_be_stopped_and_repeated_and_loses_nothing(page):
    field, status = written(page), page.locator("#writing-status")
    page.locator(".ink").first.click()
    press(page, "Dismiss")
    held = Held(page, "/v1/correct")
    type_at(page, len(TEXT), "我不知到他的名字。")
    held.next()
    press(page, "Stop")
    expect(status).to_contain_text("Stopped")
    press(page, "Try again")
    held.next().abort()
    expect(status).to_contain_text("cannot be reached")
    press(page, "Try again")
    held.next().fulfill(status=502, body="<h1>Bad Gateway</h1>")
    press(page, "中文")
    expect(status).to_contain_text("无法连接服务器")
    expect(page.locator(".ink")).to_have_text(MARKS[1:])
    held.stop()
    press(page, "重试")
    expect(page.locator(".ink")).to_have_text([*MARKS[1:], "知道"])
    expect(field).to_have_value(f"{TEXT}我不知到他的名字。")


def test_an_example_a_fresh_start_and_a_second_window_lose_nothing(page, server):
    field = written(page)
    press(page, "Example 1")
    assert field.input_value().startswith(f"{TEXT}\n上个周末")
    press(page, "Start anew")
    for _ in range(2):
        press(page, "Undo")
    expect(field).to_have_value(TEXT)
    other = page.context.new_page()
    other.goto(server.url)
    type_at(other, 0, "春天来了。")
    expect(field).to_have_value(f"春天来了。{TEXT}")


def test_a_copy_is_of_the_current_text_and_keeps_deletions_apart(page):
    written(page)
    assert clipboard(page, "Copy with marks") == "他跑〔的→得〕很快。请你把门关〔+上〕。她比我〔−很〕高。"
    type_at(page, 0, "春天来了。")
    assert clipboard(page, "Copy text") == f"春天来了。{TEXT}"
    # A server on a school's network is no secure context, and has only the older way.
    page.evaluate("() => { delete window.ClipboardItem; }")
    assert clipboard(page, "Copy with marks").endswith("她比我〔−很〕高。")


def inked(page, node):
    """The share of a node's middle that is not of the background's colour."""
    box = node.bounding_box()
    middle = box | {"y": box["y"] + box["height"] / 4, "height": box["height"] / 2}
    grey = np.asarray(Image.open(io.BytesIO(page.screenshot(clip=middle))).convert("L"))
    return (grey < 160).mean()


def test_marks_and_text_show_in_high_contrast_and_in_print(page):
    written(page)
    page.emulate_media(forced_colors="active")
    replaced, _, deleted = page.locator(".stroke").all()
    assert inked(page, replaced) > 0.05
    page.add_style_tag(content="#draft { opacity: 0; }")
    assert inked(page, replaced) == 0 < inked(page, deleted)
    page.emulate_media(forced_colors="none", media="print")
    expect(page.locator("#printout .paper")).to_have_text("他跑的得1很快。请你把门关上2。她比我很3高。")
    expect(page.locator("#printout li").first).to_contain_text("得 before a complement")
    # Printers leave backgrounds out.
    page.add_style_tag(content="* { background: none !important; } del { color: #0000 !important; }")
    assert all(inked(page, deletion) > 0 for deletion in page.locator("#printout del").all())
    assert page.locator("#printout del").count() == 2


def test_accepting_the_deletion_of_a_doubled_character_changes_that_copy(page):
    script = """async () => {
        const { Draft } = await import("./page/draft.js");
        const changes = [];
        const draft = new Draft((change) => changes.push(change));
        draft.replace("我的的书");
        draft.accept([{ start: 2, end: 3, original: "的", replacement: "" }]);
        return [draft.text, changes.at(-1)];
    }"""
    assert page.evaluate(script) == ["我的书", {"start": 2, "end": 3, "shift": -1}]


def test_a_skipped_sentence_does_not_pass_for_correct(page):
    status, note = page.locator("#writing-status"), page.locator("#skipped")
    page.locator("#draft").fill("我們這個學期很忙。佢哋喺度食緊飯。")
    expect(note).to_have_text(
        "1 sentence is not Mandarin and was not checked. “佢哋喺度食緊飯。” seems to be Cantonese."
    )
    page.locator("#draft").fill("これは日本語で書かれた長い文です。佢哋喺度食緊飯。")
    page.locator("#language").click()
    expect(note).to_have_text("有 2 句不是普通话，没有检查。“これは日本語で書かれ…”看起来是日语。")
    expect(status).to_have_text("有些句子还没有检查。")
    page.locator("#draft").fill("春天来了。")
    expect(status).to_contain_text("没有建议")
    expect(note).to_be_hidden()


def test_enter_and_delete_decide_a_clicked_word_and_one_more_does_not_reach_the_text(page):
    field = written(page)
    for key, stroke in (("Enter", page.locator(".stroke").first), ("Delete", page.locator(".stroke").last)):
        box = stroke.bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.keyboard.press(key)
    expect(page.locator(".ink")).to_have_text(["上"])
    for key in ("F8", "Enter", "Enter", "Delete"):
        page.keyboard.press(key)
    expect(field).to_have_value("他跑得很快。请你把门关上。她比我很高。")
    for key in ("Escape", "Enter"):
        page.keyboard.press(key)
    expect(field).to_have_value("他跑得很快。请你把门关上\n。她比我很高。")


def test_my_words_hide_a_mark_that_breaks_one_and_not_one_that_moves_it(page):
    script = """async () => {
        const { Draft } = await import("./page/draft.js");
        const draft = new Draft(() => {});
        draft.replace("我吃饭跟玛丽一起。");
        draft.setWords(["玛丽"]);
        const marks = [[1, "吃饭跟玛丽", "跟玛丽吃饭"], [5, "丽", "利"], [5, "", "的"], [6, "", "在"]];
        const edits = marks.map(([start, original, replacement]) => ({ start, original, replacement }));
        return draft.wanted(edits).map(({ replacement }) => replacement);
    }"""
    assert page.evaluate(script) == ["跟玛丽吃饭", "在"]


def test_a_second_tap_on_accept_does_not_reach_what_lay_under_the_card(visit):
    page = visit(has_touch=True, is_mobile=True)
    field = written(page)
    page.locator(".stroke").first.tap()
    box = page.get_by_role("button", name="Accept", exact=True).bounding_box()
    page.locator("#accept-all").evaluate(
        "(button, { x, y }) => { button.style = `position: fixed; left: ${x}px; top: ${y}px`; }", box
    )
    for _ in range(2):
        page.touchscreen.tap(box["x"] + 20, box["y"] + 20)
    expect(field).to_have_value(TEXT.replace("的", "得"))
    expect(page.locator(".ink")).to_have_text(MARKS[1:])


def test_a_dismissal_follows_a_moved_sentence_through_typing_beside_it(page):
    field = written(page, "他跑的很快。请你把门关。", ["得", "上"])
    page.locator(".ink").first.click()
    press(page, "Dismiss")
    field.fill("请你把门关。")
    field.fill("请你把门关。他跑的很快。")
    # The tiny model reads the same tokens after a space, so it is sure to suggest the same edit.
    type_at(page, 7, " ")
    expect(field).to_have_value("请你把门关。他 跑的很快。")
    settled(page)
    expect(page.get_by_role("button", name="的 → 得")).to_have_count(0)
    press(page, "Settings")
    press(page, "Show dismissed suggestions again")
    expect(page.get_by_role("button", name="的 → 得")).to_have_count(1)


def test_the_keys_work_after_a_button_is_disabled_and_a_fresh_start_is_undone_after_a_reload(page):
    field = written(page)
    page.reload()
    press(page, "Accept all")
    page.keyboard.press("Control+z")
    expect(page.locator(".ink")).to_have_text(MARKS)
    page.keyboard.press("F8")
    press(page, "Dismiss")
    page.keyboard.press("Escape")
    press(page, "Start anew")
    page.reload()
    expect(page.locator("#clear")).to_be_disabled()
    page.keyboard.press("Control+z")
    expect(field).to_have_value(TEXT)
    expect(page.locator(".ink")).to_have_count(2)


def test_a_word_that_is_typed_in_the_settings_needs_no_add(page):
    written(page, "我不知到他的名字。他跑的很快。", ["知道", "得"])
    press(page, "Settings")
    page.get_by_label("My words").fill("李雷、知到")
    press(page, "Done")
    expect(page.locator(".ink")).to_have_text(["得"])
