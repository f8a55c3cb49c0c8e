import csv
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from docx import Document
from lxml import html

from tests.marked import parse
from tests.tiny import ROOT
from zhupi.complexity.records import RatedWord, Rating
from zhupi.gec.feedback.notes import notes
from zhupi.gec.records import Edit
from zhupi.teaching.essay import Essay, Feedback
from zhupi.teaching.review.summary import categories

ESSAY = "他跑的很快。\n\n\t请你把门关。她比我很高。"
SCRIPT = "<script>alert(1)</script>"


@pytest.fixture
def review(zhupi, tiny_model, rated):
    def run(files, *arguments):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return zhupi(
            "review", "--model", tiny_model, "--rater", rated / "model", *arguments or ("in", "-o", "out")
        )

    return run


def table(name):
    return list(csv.DictReader(Path(name).read_text(encoding="utf-8-sig").splitlines()))


def page(name):
    return html.fromstring(Path(name).read_bytes())


def test_a_class_in_every_kind_of_file(review):
    Path("in").mkdir()
    document = Document()
    for line in ESSAY.split("\n"):
        document.add_paragraph(line)
    document.save("in/d.DOCX")
    files = {"in/a.txt": ESSAY, "in/b.txt": ESSAY.replace("\n", "\r\n").encode("gbk"), "in/~$d.docx": "lock"}
    outcome = review(files | {"in/c.md": ESSAY.replace("\t", "") + "\n\n`他跑的很快。`"})
    assert (outcome.code, outcome.out) == (0, "")
    counted = ("characters", "edits", "missing", "redundant", "substitution", "edits_per_100")
    rows = table("out/summary.csv")
    assert [row["essay"] for row in rows] == list("abcd")
    assert [[row[name] for name in counted] for row in rows] == [["15", "3", "1", "1", "1", "20.0"]] * 4
    first = table("out/corrections.csv")[0]
    assert list(first.values()) == ["的", "得", "substitution", "4", "4", "他跑的很快。", "a", "de"]
    for name in "abcd":
        changes = Document(f"out/essays/{name}.docx").element.xpath(
            "//w:delText/text() | //w:ins//w:t/text()"
        )
        assert changes == ["的", "得", "上", "很"]
    assert "他跑的很快 →\xa0他跑得很快" in page("out/essays/a.html").text_content()
    assert all(Path("out", link).is_file() for link in page("out/summary.html").xpath("//a/@href"))
    assert "三分之二" not in page("out/summary.html").text_content()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice on PATH")
def test_libreoffice_reads_them_as_tracked_changes(review, tmp_path):
    assert review({"in/a.txt": ESSAY}).code == 0
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "fodt", "out/essays/a.docx"], check=True
    )
    converted = Path("a.fodt").read_text(encoding="utf-8")
    assert re.findall("<text:(insertion|deletion)>", converted) == [
        "deletion",
        "insertion",
        "insertion",
        "deletion",
    ]
    assert converted.count("<dc:creator>zhupi<") == 4 + converted.count("<office:annotation ") == 7


def test_bad_files_are_listed_and_the_rest_are_done(review):
    bad = {
        "in/cut.docx": (b"PK\x03\x04", "not readable"),
        "in/empty.txt": ("", "no Chinese"),
        "in/locked.docx": (b"\xd0\xcf\x11\xe0", "encrypted"),
        "in/long.txt": ("好" * 200_001, "200,000"),
        "in/old.doc": ("", "save it as .docx"),
        "in/picture.txt": (b"\x89PNG\0\0\0\1", "binary"),
    }
    outcome = review({name: content for name, (content, _) in bad.items()} | {"in/sound.txt": ESSAY})
    sound, *failed = table("out/summary.csv")
    assert (outcome.code, sound["edits"], [row["file"] for row in failed]) == (3, "3", list(bad))
    for row in failed:
        assert bad[row["file"]][1] in row["error"] and row["file"] in outcome.err
    reasons = page("out/summary.html").xpath("//table[1]//td[2]/text()")
    signs = ["已经损坏", "没有找到中文", "有密码", "太长", "不支持这种文件", "UTF-8"]
    assert all(sign in reason and "--" not in reason for sign, reason in zip(signs, reasons, strict=True))
    assert review({}, "in/empty.txt", "-o", "none").code == 3


def test_names_never_collide_and_stay_text(review):
    names = ["1/a.txt", "2/a.txt", "2/a.md", "1/x/b.txt", "2/x/b.txt", "=1+1.txt", "<img src=x>#%.txt"]
    files = {f"in/{name}": f"{SCRIPT}他跑的很快。" if name.endswith("txt") else ESSAY for name in names}
    assert review(files, "in", "in/1/a.txt", "-o", "out", "--language", "en").code == 0
    expected = {"a (1)", "a (2) (md)", "a (2) (txt)", "b", "b (2)", "'=1+1", "_img src=x_#%"}
    assert {row["essay"] for row in table("out/summary.csv")} == expected
    assert len(list(Path("out/essays").iterdir())) == 14
    assert SCRIPT in page("out/essays/b.html").text_content()
    assert not any(page(file).xpath("//script | //img | //link") for file in Path("out").rglob("*.html"))


def test_nothing_of_the_teachers_is_overwritten(review):
    inside = ("in", "-o", "in/out")
    assert "holds the input" in review({"in/a.txt": ESSAY}, "in", "-o", "in", "--overwrite").err
    assert review({}, *inside).code == 0
    assert "--overwrite" in review({}, *inside).err
    assert review({}, *inside, "--overwrite").code == 0 and len(table("in/out/summary.csv")) == 1
    assert "holds the input" in review({}, "in/out/essays/a.docx", "-o", "in/out", "--overwrite").err
    assert "holds marks.txt" in review({"in/out/marks.txt": "A"}, *inside, "--overwrite").err
    assert Path("in/out/marks.txt").exists() and Path("in/a.txt").read_text(encoding="utf-8") == ESSAY


@pytest.mark.parametrize("name", ["essays/a.docx", "summary.csv"])
def test_the_teachers_changes_are_never_deleted(review, name):
    review({"in/a.txt": ESSAY})
    decided = Path("out", name).read_bytes() + b"decided"
    for flags in ([], ["--overwrite"]):
        outcome = review({f"out/{name}": decided}, "in", "-o", "out", *flags)
        assert outcome.code == 2 and f"{name} has been edited" in outcome.err
        assert "--overwrite" not in outcome.err and Path("out", name).read_bytes() == decided


def test_a_review_without_hashes_is_kept_beside_the_new_one_and_is_no_essay(review):
    record = '{"format_version": 1, "files": ["essays/a.docx"]}'
    files = {"in/a.txt": ESSAY, "in/out/essays/a.docx": "decided", "in/out/.zhupi-review.json": record}
    assert "is kept as" in review(files, "in", "-o", "in/out", "--overwrite").err
    assert review({}, "in", "-o", "in/out", "--overwrite").code == 0
    assert Path("in/out.old/essays/a.docx").read_text() == "decided" and len(table("in/out/summary.csv")) == 1


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["absent"], "no such file"),
        (["."], "holds no essay"),
        ([ROOT / "examples/essays", "--encoding", "x"], "'x'"),
    ],
)
def test_mistakes(refused, arguments, named):
    assert named in refused("review", *arguments, "-o", "out") and not Path("out").exists()


def test_words_of_the_corrected_text_are_placed_in_the_original():
    """很踌躇图书官晦涩 became 踌躇的图书馆晦涩."""
    edits = [Edit(0, 1, "很", "", "", 1), Edit(3, 3, "", "的", "", 1), Edit(5, 6, "官", "馆", "", 1)]
    spans = {"踌躇": (0, 2), "的": (2, 3), "图书馆": (3, 6), "晦涩": (6, 8)}
    words = [RatedWord(word, *span, 1, "hard", "pīn yīn", None, 7, "meaning") for word, span in spans.items()]
    essay = Essay("a", Path(), "很踌躇图书官晦涩", "很踌躇图书官晦涩", b"")
    placed = Feedback.of(essay, notes(essay.text, edits), Rating("mandarin", words, None, [], None)).words
    assert [(word.word, word.start, word.end) for word in placed] == [("踌躇", 1, 3), ("晦涩", 6, 8)]


def test_the_pages_state_the_figures_of_the_manual():
    card = (ROOT / "zhupi/starters/correct/README.md").read_text("utf-8")
    figures = re.findall(r"\| (?:MuCGEC dev|CGED 2021, second half) \| ([\d.]+) \| ([\d.]+) \|", card)
    assert len(figures) == 2
    assert all(
        abs(float(precision) - 60) < 4 and abs(float(recall) - 20) < 7 for precision, recall in figures
    )


def test_textbook_rules_name_their_point_and_can_be_switched_off(review):
    assert review({"in/a.txt": "虽然很累，所以我去了。"}).code == 0
    assert "虽然……但是……" in page("out/essays/a.html").text_content()
    assert table("out/categories.csv")[0]["category"] == "conjunction"
    assert review({}, "in", "-o", "off", "--no-textbook-rules").code == 0
    assert "虽然……但是……" not in page("off/essays/a.html").text_content()


def test_categories_are_ranked_by_their_essays():
    marked = ["跑[的>得]快，说[的>得]好，写[的>得]慢，三[个>本]书，他[>是]学生", "一[个>件]事，他[>是]老师"]
    feedbacks = [
        Feedback(Essay(text, Path(), text, text, b""), notes(text, edits), [], False)
        for text, edits in map(parse, marked)
    ]
    assert [group.edit.category for group in categories(feedbacks)] == ["measure_word", "de", "other"]


def test_with_the_starter_models(zhupi):
    Path("a.txt").write_text("我去图书官借书。山峦连绵，溪水潺潺。", encoding="utf-8")
    assert zhupi("review", "a.txt", "-o", "out", "--language", "en").code == 0
    marked = page("out/essays/a.html")
    assert "图书官 →\xa0图书馆" in marked.text_content() and "three in five" in marked.text_content()
    assert "chán chán" in marked.xpath("//rt/text()") and table("out/hard-words.csv")[0]["word"] == "潺潺"


def test_names_and_errors_are_no_vocabulary(zhupi):
    Path("a.txt").write_text(
        "欧阳翀在蜿蜒的小路上遇见了司徒珺。我有二个朋友在会社工作，他们常去饭馆。", encoding="utf-8"
    )
    Path("names.txt").write_text("欧阳翀\n司徒珺", encoding="utf-8")
    unmarked = ("--min-confidence", 1, "--no-textbook-rules")
    assert zhupi("review", "a.txt", "-o", "out", "--protect", "names.txt", *unmarked).code == 0
    assert [(row["word"], row["reading"]) for row in table("out/hard-words.csv")] == [("蜿蜒", "wān yán")]
