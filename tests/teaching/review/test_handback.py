import shutil
import subprocess
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from docx import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from tests.marked import parse
from zhupi.gec.feedback.notes import notes
from zhupi.gec.records import apply_edits
from zhupi.teaching.documents import read_essay
from zhupi.teaching.essay import Essay, Feedback
from zhupi.teaching.review import record
from zhupi.teaching.review.decisions import decided_edits, with_own_changes
from zhupi.teaching.review.marked import write_marked

TEXT, EDITS = parse("这里的菜很便[易>宜]，他跑[的>得]很快。\n请你把门关[>上]。她比我[很>]高，她住在宿舍。")
ALL = ["便易>便宜", "的>得", ">上", "很>"]


class Marked:
    """A reviewed essay in a teacher's hands."""

    def __init__(self, path="a.docx", source=None):
        essay = Essay("a", Path("a.txt"), TEXT, TEXT, b"\1" * len(TEXT))
        if source:
            essay = read_essay("a", Path(source), None, 1000)
        write_marked(Feedback(essay, notes(TEXT, EDITS), [], False), "zh", Path(path), 1000)
        self.path, self.document = path, Document(path)

    def decide(self, accepts, *texts):
        """Decides the tracked changes that hold these texts, or all."""
        for change in self.document.element.xpath("//w:ins | //w:del"):
            if not texts or "".join(change.xpath(".//*[local-name() != 'r']/text()")) in texts:
                if accepts == (change.tag == qn("w:ins")):
                    for text in list(change.iterfind("{*}r/{*}delText")):
                        text.tag = qn("w:t")
                    for run in list(change):
                        change.addprevious(run)
                change.getparent().remove(change)
        return self

    def type(self, old, new):
        (element,) = (t for t in self.document.element.xpath("//w:t") if old in t.text)
        element.text = element.text.replace(old, new)
        return self

    def save(self):
        self.document.save(self.path)
        return self.path


@pytest.fixture
def handback(zhupi):
    def run(path, *arguments):
        outcome = zhupi("handback", path, "-o", "a.html", "--overwrite", *arguments)
        assert outcome.code == 0, outcome.err
        page = html.fromstring(Path("a.html").read_bytes())
        marks = [
            ">".join("".join(mark.xpath(f"{side}//text()")) for side in ("del", "ins"))
            for mark in page.find_class("edit")
        ]
        return marks, page.body.text_content(), outcome.err

    return run


def test_each_tracked_change_has_a_comment_that_says_why(zhupi):
    document = Marked().document
    comments = [comment.text for comment in document.comments]
    assert [text.split("\n")[0] for text in comments] == [
        "【同音字】便易 → 便宜",
        "【的/地/得】的 → 得",
        "【补语】关 → 关上",
        "【其他】去掉“很”。",
    ]
    assert "（yì）" in comments[0] and "CC-CEDICT" in comments[0]
    ids = [str(comment.comment_id) for comment in document.comments]
    for mark in ("commentRangeStart", "commentRangeEnd", "commentReference"):
        assert document.element.xpath(f"//w:{mark}/@w:id") == ids


def test_only_what_was_accepted_is_on_the_page(handback):
    marks, text, said = handback(Marked().decide(True, "便易", "便宜", "很").decide(False, "的", "得").save())
    assert marks == ["便易>便宜", "很>"] and "1 undecided suggestion" in said
    assert "同音字" in text and "的/地/得" not in text and "模型" not in text
    assert handback("a.docx", "--accept-pending")[0] == ["便易>便宜", ">上", "很>"]
    assert handback(Marked().decide(True).save())[0] == ALL
    assert handback(Marked().decide(False).save())[0] == []


@pytest.mark.parametrize(
    ("accepts", "half", "expected"),
    [(True, "便易", ALL[:1]), (True, "便宜", ALL[:1]), (False, "便易", []), (False, "便宜", [])],
)
def test_half_a_replacement_decides_the_whole(handback, accepts, half, expected):
    assert handback(Marked().decide(accepts, half).save())[0] == expected


def test_the_teachers_own_changes_and_words(handback):
    marked = Marked().decide(True).type("宿舍", "家里").type("便宜", "实惠")
    marked.document.add_comment(marked.document.paragraphs[1].runs[0], "<b>很有礼貌</b>", author="王老师")
    marked.document.add_paragraph("继续努力！")
    list(marked.document.comments)[1].paragraphs[1].text = "见课本第十课。"
    marks, text, _ = handback(marked.save(), "--language", "en")
    assert marks == ["便易>实惠", *ALL[1:], "宿舍>家里"]
    remarks = text.partition("From your teacher")[2]
    assert all(
        words in remarks for words in ("请你把门关 <b>很有礼貌</b> 王老师", "继续努力！", "见课本第十课。")
    )


def student_file():
    """`TEXT`, in which the student has tracked three changes and left two comments."""
    document = Document()
    inserted = '<w:ins w:author="学生" w:id="{}"><w:r><w:t>{}</w:t></w:r></w:ins>'.format
    deleted = '<w:del w:author="学生" w:id="{}"><w:r><w:delText>{}</w:delText></w:r></w:del>'.format
    kept = "<w:r><w:t>{}</w:t></w:r>".format
    paragraphs = [
        kept("这里的菜很便易") + inserted(90, "，他跑的很快") + kept("。"),
        kept("请你把门关。她比我很高，她")
        + deleted(91, "以前")
        + kept("住在")
        + deleted(92, "饭店")
        + inserted(93, "宿舍")
        + kept("。"),
    ]
    for runs in paragraphs:
        document.element.body.sectPr.addprevious(parse_xml(f"<w:p {nsdecls('w')}>{runs}</w:p>"))
    for paragraph, text in zip(document.paragraphs, ["这样写对吗？", "不会写"], strict=True):
        document.add_comment(paragraph.runs[0], text, author="学生")
    document.save("own.docx")
    return "own.docx"


@pytest.mark.parametrize("flags", [(), ("--original", "own.docx")])
@pytest.mark.parametrize("teacher", ["王老师", "学生"])
def test_a_students_own_comment_is_not_the_teachers(handback, flags, teacher):
    marked = Marked(source=student_file()).decide(True)
    marked.document.add_comment(marked.document.paragraphs[0].runs[0], "写得不错", author=teacher)
    list(marked.document.comments)[1].add_paragraph("见第三课")
    marks, text, said = handback(marked.save(), *flags)
    assert marks == ALL and "left out 1 comment" in said
    assert "写得不错" in text and "见第三课" in text and "这样写对吗" not in text and "不会写" not in text


def test_a_students_comment_is_known_after_word_has_removed_the_names(handback):
    marked = Marked(source=student_file())
    for comment in marked.document.comments:
        comment.author = "作者"
    assert "老师的话" not in handback(marked.save())[1]


@pytest.mark.parametrize("flags", [(), ("--original", "own.docx")])
def test_a_students_own_tracked_changes_are_no_corrections(handback, flags):
    assert handback(Marked(source=student_file()).save(), *flags)[0] == []
    assert handback(Marked(source="own.docx").decide(False).save(), *flags)[0] == []
    marked = Marked(source="own.docx").decide(True, "便易", "便宜", "很").decide(False).type("饭店", "家里")
    assert handback(marked.save(), *flags)[0] == ["便易>便宜", "很>", "宿舍>家里"]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs a time zone that can be set")
def test_changes_and_comments_are_dated_by_the_local_clock(zhupi):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CST-8")
        time.tzset()
        document = Marked().document
    time.tzset()
    dates = {datetime.fromisoformat(date) for date in document.element.xpath("//@w:date")}
    (date,) = dates | {comment.timestamp for comment in document.comments}
    assert round((date - datetime.now(UTC)) / timedelta(hours=1)) == 8


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice on PATH")
def test_the_review_outlasts_saving_in_libreoffice(handback, tmp_path):
    Marked().decide(True, "便易", "便宜").decide(False, "很").type("宿舍", "家里").save()
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "docx", "--outdir", "saved", "a.docx"], check=True
    )
    marks, text, said = handback("saved/a.docx")
    assert marks == ["便易>便宜", "宿舍>家里"] and "2 undecided" in said and "老师的话" not in text


def test_a_file_without_its_review_needs_the_original(handback, refused):
    marked = Marked().decide(True, "便易", "便宜")
    links = marked.document.part.rels
    for id in [id for id, link in links.items() if link.reltype.endswith("customXml")]:
        del links[id]
    assert "--original" in refused("handback", marked.save(), "-o", "a.html")
    Path("a.txt").write_text(TEXT, encoding="utf-8")
    assert handback("a.docx", "--original", "a.txt")[0] == ALL[:1]
    Path("b.txt").write_text("完全不同之文章而已", encoding="utf-8")
    assert "not the essay" in refused("handback", "a.docx", "-o", "b.html", "--original", "b.txt")


def test_a_later_releases_review_is_refused(refused, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(record, "FORMAT_VERSION", record.FORMAT_VERSION + 1)
        Marked()
    assert "its review" in refused("handback", "a.docx", "-o", "a.html")


def test_a_folder_is_done_past_a_bad_file_and_nothing_is_replaced(zhupi, refused):
    Path("in").mkdir()
    Marked("in/a.docx").decide(True).save()
    Path("in/b.docx").write_bytes(b"PK")
    assert "name a folder" in refused("handback", "in", "-o", "one.html")
    outcome = zhupi("handback", "in", "-o", "out")
    assert (outcome.code, [path.name for path in Path("out").glob("[!.]*")]) == (3, ["a.html"])
    assert "b.docx" in outcome.err and "--overwrite" in refused("handback", "in", "-o", "out")


@pytest.mark.parametrize(
    "marked", ["现在[>大学]学习", "我[学习在北京>在北京学习]。", "他[很>]高，我[也>都]高"]
)
def test_what_the_teacher_typed_stays_in_one_piece(marked):
    text, typed = parse(marked)
    assert len(decided_edits(text, apply_edits(text, typed), [])[0]) == len(typed)


@pytest.mark.parametrize(
    ("earlier", "final", "expected"),
    [
        ("他跑的快。", "他跑的快。", "他跑的很快。"),
        ("他跑的快。", "他跑得快。", "他跑得很快。"),
        ("他跑的快。", "他跑的真快。", "他跑的真快。"),
        ("他跑的很快。\n再见。", "他跑得很快。\n再见。", "他跑得很快。"),
        ("他跑得很快。", "他跑得很快。", "他跑得很快。"),
    ],
)
def test_only_the_rejection_of_a_students_change_is_taken_back(earlier, final, expected):
    text, suggested = parse("他跑[的>得]很快。")
    assert with_own_changes(text, final, earlier, suggested) == expected


PIECES = st.text("甲乙的，", max_size=2)


@given(st.lists(st.tuples(PIECES, PIECES, PIECES, st.booleans(), PIECES), max_size=6))
def test_the_pages_edits_always_give_the_teachers_text(parts):
    text, suggested = parse("".join(kept + f"[{old}>{new}]" * (old != new) for kept, old, new, *_ in parts))
    final = "".join(kept + (new if accepts else own) for kept, _, new, accepts, own in parts)
    edits, remarks = decided_edits(text, final, suggested)
    assert (apply_edits(text, edits), remarks) == (final, [])
