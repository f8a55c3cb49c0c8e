import csv
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from docx import Document
from lxml import html

from tests.tiny import ROOT
from zhupi.complexity.records import RatedWord, Rating
from zhupi.gec.records import Edit
from zhupi.review import settings
from zhupi.review.essay import Feedback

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
    assert list(first.values()) == ["的", "得", "substitution", "4", "4", "他跑的很快。", "a"]
    for name in "abcd":
        changes = Document(f"out/essays/{name}.docx").element.xpath(
            "//w:delText/text() | //w:ins//w:t/text()"
        )
        assert changes == ["的", "得", "上", "很"]
    assert "“的”或许应作“得”" in page("out/essays/a.html").text_content()
    assert all(Path("out", link).is_file() for link in page("out/summary.html").xpath("//a/@href"))
    assert "六成" not in page("out/summary.html").text_content()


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
    assert converted.count("<dc:creator>zhupi<") == 4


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
        assert bad[row["file"]][1] in row["error"] and row["error"] in page("out/summary.html").text_content()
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
    assert "holds the essay" in review({"in/a.txt": ESSAY}, "in", "-o", "in", "--overwrite").err
    assert review({}, *inside).code == 0
    assert "--overwrite" in review({}, *inside).err
    assert review({}, *inside, "--overwrite").code == 0 and len(table("in/out/summary.csv")) == 1
    assert "holds the essay" in review({}, "in/out/essays/a.docx", "-o", "in/out", "--overwrite").err
    assert "holds marks.txt" in review({"in/out/marks.txt": "A"}, *inside, "--overwrite").err
    assert Path("in/out/marks.txt").exists() and Path("in/a.txt").read_text(encoding="utf-8") == ESSAY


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
    words = [RatedWord(word, *span, 1, "hard", None, None) for word, span in spans.items()]
    placed = Feedback.of(None, edits, Rating("mandarin", words, None, [], None)).words
    assert [(word.word, word.start, word.end) for word in placed] == [("踌躇", 1, 3), ("晦涩", 6, 8)]


def test_the_stated_precision_and_recall_are_the_starters():
    starter = ROOT / "zhupi/starters/correct"
    preset = json.loads((starter / "zhupi.json").read_bytes())["decoding"]
    preset["min_confidence"] = settings.MIN_CONFIDENCE
    trials = json.loads((starter / "tuning.json").read_bytes())["trials"]
    (trial,) = (trial for trial in trials if trial["decoding"].items() <= preset.items())
    assert round(10 * trial["precision"]) == 6 and 0.1 < trial["recall"] < 0.2
    assert f"| {100 * trial['precision']:.1f} | {100 * trial['recall']:.1f} |" in (
        ROOT / "docs/reviewing.md"
    ).read_text("utf-8")


def test_with_the_starter_models(zhupi):
    Path("a.txt").write_text("我去图书官借书。山峦连绵，溪水潺潺。", encoding="utf-8")
    assert zhupi("review", "a.txt", "-o", "out", "--language", "en").code == 0
    marked = page("out/essays/a.html")
    assert "“官” should perhaps be “馆”" in marked.text_content() and "six in ten" in marked.text_content()
    assert "chán chán" in marked.xpath("//rt/text()") and table("out/hard-words.csv")[0]["word"] == "潺潺"
