"""What a teacher decides on the web page, as a student's page and as a Word file."""

from dataclasses import replace
from pathlib import Path

import pytest
from docx import Document
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.teaching.review.test_handback import EDITS, TEXT
from zhupi.gec.feedback.notes import notes
from zhupi.gec.records import Correction, apply_edits
from zhupi.progress import silent
from zhupi.teaching.documents import read_essay
from zhupi.teaching.essay import Essay, Feedback, Remark
from zhupi.teaching.review.assessing import Models, assess
from zhupi.teaching.review.decisions import decided_edits
from zhupi.teaching.review.handback import read_decided
from zhupi.teaching.review.marked import write_marked
from zhupi.teaching.review.marking import Mark, Marking
from zhupi.teaching.review.pages import Pages
from zhupi.teaching.review.settings import HandbackSettings

REVIEWED = Feedback(Essay("a", Path("a.txt"), TEXT, TEXT, b"\1" * len(TEXT)), notes(TEXT, EDITS), [], False)
SUGGESTED = Marking.of(REVIEWED)


def span(words):
    return TEXT.index(words), TEXT.index(words) + len(words)


def through_word(marking, folder, language="zh"):
    write_marked(marking.feedback(language), language, folder / "a.docx", 1000)
    return read_decided("a", folder / "a.docx", HandbackSettings(inputs=(), output="a"))


def test_an_undecided_marking_is_the_review():
    assert SUGGESTED.feedback("zh") == REVIEWED


@pytest.mark.parametrize("language", ["zh", "en"])
def test_the_word_file_is_handed_back_as_the_same_page(zhupi, language):
    cheap, _, closed, very = (replace(mark, is_accepted=True) for mark in SUGGESTED.marks)
    own = Mark(*span("宿舍"), "家里", is_accepted=True)
    marking = replace(
        SUGGESTED,
        marks=[cheap, replace(closed, comment="<b>关上</b>\n才完整"), very, own],
        remarks=[Remark("好句子", *span("这里的菜很便易，他")), Remark("哪里？", *span("这里"))][::-1],
        closing="有进步。\n\n继续努力！",
        is_decided=True,
    )
    Pages(language).write_essays(Path("page.html"), [marking.feedback(language)])
    write_marked(marking.feedback(language), language, Path("a.docx"), 1000)
    outcome = zhupi("handback", "a.docx", "-o", "a.html")
    page = Path("page.html").read_text(encoding="utf-8")
    assert "undecided" not in outcome.err and Path("a.html").read_text(encoding="utf-8") == page
    assert all(said in page for said in ("&lt;b&gt;关上", "好句子", "继续努力！", "<ins>家里</ins>"))
    assert not any(word in page for word in ("模型", "model", "confidence", "置信度"))
    assert {comment.author for comment in Document("a.docx").comments} <= {"老师", "Teacher"}


def test_in_word_only_the_undecided_suggestions_wait(tmp_path):
    first, *others = SUGGESTED.marks
    decided = through_word(replace(SUGGESTED, marks=[replace(first, is_accepted=True), *others]), tmp_path)
    assert (decided.pending, [note.marked.replacement for note in decided.feedback.notes]) == (3, ["便宜"])


def test_a_correction_that_word_cannot_track_becomes_a_comment(tmp_path):
    joined = Mark(*span("。\n请"), "，请", is_accepted=True)
    decided = through_word(replace(SUGGESTED, marks=[joined]), tmp_path)
    assert read_essay("a", tmp_path / "a.docx", None, 1000).text == TEXT
    assert "→ ，" in decided.feedback.remarks[0].text


@settings(max_examples=20, deadline=None)
@given(st.lists(st.lists(st.integers(0, len(TEXT)), min_size=2, max_size=2).map(sorted), max_size=5))
def test_comments_on_any_spans_leave_the_text_and_its_corrections_alone(tmp_path_factory, spans):
    folder = tmp_path_factory.mktemp("marking")
    marks = [replace(mark, is_accepted=True) for mark in SUGGESTED.marks]
    remarks = [Remark(f"第{number}条", start, end, "王") for number, (start, end) in enumerate(spans)]
    back = through_word(replace(SUGGESTED, marks=marks, remarks=remarks), folder).feedback
    assert read_essay("a", folder / "a.docx", None, 1000).text == apply_edits(TEXT, EDITS)
    assert back.edits == REVIEWED.edits
    assert sorted(remark.text for remark in back.remarks) == [remark.text for remark in remarks]


@pytest.mark.parametrize("closing", [["写得不错。"], ["宿舍很好。", "继续努力。"]])
def test_a_closing_paragraph_that_ends_as_the_essay_does_is_no_correction(closing):
    edits, remarks = decided_edits(TEXT, "\n".join([apply_edits(TEXT, EDITS), *closing]), EDITS)
    assert (apply_edits(TEXT, edits), remarks) == (apply_edits(TEXT, EDITS), closing)


@pytest.mark.parametrize(
    "changes",
    [
        {"marks": [Mark(3, 999, "")]},
        {"marks": [Mark(3, 6, ""), Mark(5, 7, "")]},
        {"closing": "\0"},
        {"prose": "-" * len(TEXT)},
        {"caveats": ["unknown"]},
    ],
)
def test_a_marking_that_does_not_fit_its_text_is_refused(changes):
    with pytest.raises(ValueError):
        replace(SUGGESTED, **changes)


def test_an_essay_on_which_the_corrector_fails_does_not_pass_for_faultless():
    refusing = Models(
        lambda texts: (Correction(text, [], error="the answer was cut off") for text in texts),
        lambda texts: (pytest.fail("it was rated") for _ in texts),
    )
    feedbacks, (failure,) = assess([REVIEWED.essay], refusing, "zh", [], silent)
    assert not feedbacks and (failure.code, failure.reason) == ("unanswered", "the answer was cut off")
