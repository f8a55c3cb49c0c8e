import csv
import random
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import openpyxl
import pytest

from tests.tiny import ROOT
from zhupi.complexity.dataset import read_samples
from zhupi.complexity.questionnaires import QuestionnaireSettings, make_questionnaires

GOLD = ROOT / "examples/validation_questions.csv"
RELIABLE = {"天气": 1, "妈妈": 2, "朋友": 3, "狷介": 5, "崚嶒": 4, "鞅掌": 3}
SAMPLES = [
    ("=他很踌躇，也很踌躇。", "踌躇", 4, "news"),
    ("=他很踌躇，也很踌躇。", "踌躇", 9, "news"),
    ('他说"饕餮",\n然后走了😀', "饕餮", 4, "weibo"),
    ("007 春天来了。", "春天", 5, "weibo"),
]
DEAL = ["run", ROOT / "pipelines/complexity_questionnaires.yaml", "--set", f"vars.gold={GOLD}"]
COLLECT = ["run", ROOT / "pipelines/complexity_ratings.yaml", "--set", "vars.answers=returned"]
WITH_KEY = ["--set", "vars.questionnaires=runs/questionnaires"]
STATISTICS = ["run", ROOT / "pipelines/complexity_statistics.yaml"]


def read(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def write(path, rows, encoding="utf-8-sig", delimiter=","):
    Path(path).parent.mkdir(exist_ok=True)
    with Path(path).open("w", encoding=encoding, errors="replace", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)


def filled(sheet, is_reliable=True):
    """The rows of a questionnaire with a rater's answers, which depend on what the rater is shown."""
    rows = read(sheet)
    for row in (row for row in rows if row and row[0] == Path(sheet).stem):
        _, _, word, _, question = row
        rating = RELIABLE.get(word) or {"踌躇": 4 if "他很〖" in question else 3, "饕餮": 5, "春天": 1}[word]
        row[3] = rating if is_reliable else 5
    return rows


@pytest.fixture
def sheets(zhupi):
    write("runs/to_rate.csv", [("sentence", "word", "index", "source"), *SAMPLES])
    assert "6 questionnaires of up to 6 questions, for 4 samples" in zhupi(*DEAL).err
    return sorted(Path("runs/questionnaires").glob("*.csv"))


def assert_dataset(zhupi):
    outcome = zhupi(*COLLECT, *WITH_KEY)
    assert "4 samples from 36 answers; dropped: 1 of 6 raters" in outcome.err and "warning" not in outcome.err
    found = [(s.passage.text, s.word, s.passage.start + 1, s.score) for s in read_samples("runs/ratings")]
    expected = [(*sample[:3], score) for sample, score in zip(SAMPLES, [0.75, 0.5, 1, 0], strict=True)]
    assert sorted(found) == sorted(expected)


def test_answers_come_back_as_a_dataset_however_a_spreadsheet_saved_them(zhupi, sheets):
    answers = [filled(sheet, is_reliable=sheet != sheets[0]) for sheet in sheets]
    padded = [[row + [""] * (5 - len(row)) for row in rows] for rows in answers]
    write("returned/0.csv", answers[0])
    # Excel on a Chinese Windows, which loses the emoji, and in Europe.
    write("returned/1.csv", padded[1], "gbk")
    write("returned/2.csv", padded[2], delimiter=";")
    write("returned/3.tsv", padded[3], "utf-16", "\t")
    write("returned/4.csv", answers[4][5:6] + answers[4][:5:-1])
    book = openpyxl.Workbook()
    for row in answers[5]:
        book.active.append(row)
    book.save("returned/5.xlsx")
    assert_dataset(zhupi)
    assert zhupi(*STATISTICS, "--set", "vars.dataset=runs/ratings", "--set", "vars.sources=null").code == 0
    assert read("runs/statistics.csv")[1:] == [
        ["news", "2", "1", "2.0", "5.0", "10.0", "0.625", ""],
        ["weibo", "2", "2", "1.0", "5.0", "5.0", "0.5", "0.707"],
        ["All", "4", "3", "1.33", "5.0", "6.67", "0.542", "0.505"],
    ]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("localc"), reason="needs LibreOffice Calc on PATH")
def test_answers_outlast_saving_in_libreoffice(zhupi, sheets, tmp_path):
    for sheet in sheets:
        write(f"filled/{sheet.name}", filled(sheet, is_reliable=sheet != sheets[0]))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    options = ["--headless", "--convert-to", "xlsx", "--outdir", "returned"]
    subprocess.run(["soffice", profile, *options, *Path("filled").iterdir()], check=True)
    assert_dataset(zhupi)


def test_a_rater_cannot_tell_the_validation_questions(sheets):
    for sheet in sheets:
        rows = read(sheet)
        examples, asked = rows[2:4], rows[6:]
        assert [example[0][-5:] for example in examples] == ["1 / 2", "4 / 5"]
        assert not any(row[4] in example[0] for row in asked for example in examples)
        assert all(len(row) == 5 and len(row[1]) == 13 and not row[4].startswith("=") for row in asked)
        assert "easy" not in sheet.read_text("utf-8")


@pytest.mark.parametrize(("words", "questions"), [(1, 100), (40, 7), (333, 100)])
def test_each_sample_meets_its_raters_in_questionnaires_of_even_length(tmp_path, words, questions):
    rows = [(f"第{n}句有{word}", word) for word in map(chr, range(0x6000, 0x6000 + words)) for n in range(3)]
    dealt = []
    for name, order in (("a", rows), ("b", [*random.Random(0).sample(rows, len(rows)), rows[0]])):
        write(tmp_path / "samples.csv", [("sentence", "word"), *order])
        places = {"samples": tmp_path / "samples.csv", "gold": GOLD, "output": tmp_path / name}
        settings = QuestionnaireSettings(**{k: str(v) for k, v in places.items()}, questions=questions)
        dealt.append(make_questionnaires(settings))
    sheets, lengths = dealt[0], {len(sheet) for sheet in dealt[0]}
    assert sheets == dealt[1] and max(lengths) - min(lengths) <= 1 and max(lengths) <= questions + 2
    met = Counter(question.passage.text for sheet in sheets for question in set(sheet) if not question.gold)
    assert met == {sentence: 6 for sentence, _ in rows}
    assert all(sorted(q.gold for q in sheet if q.gold) == ["easy", "hard"] for sheet in sheets)
    assert words == 1 or all(len({q.word for q in sheet}) == len(sheet) for sheet in sheets)


def test_answers_need_their_own_key(refused, sheets):
    rows = filled(sheets[0])
    rows[6][1] = "w0"
    write("returned/a.csv", rows)
    assert "set `questionnaires`" in refused(*COLLECT)
    assert "line 7: the key has no question" in refused(*COLLECT, *WITH_KEY)
    assert "has no _key.json" in refused(*COLLECT, "--set", "vars.questionnaires=returned")


def test_raters_who_share_a_name_or_skip_the_validation_are_warned_of(zhupi, sheets):
    rows = [row for row in filled(sheets[0]) if not RELIABLE.keys() & set(row)]
    write("returned/a.csv", rows), write("returned/b.csv", rows)
    err = zhupi(*COLLECT, *WITH_KEY, "--set", "steps.ratings.min_raters=1").err
    assert "4 answers repeated" in err and "1 rater answered no validation question" in err


def test_dealing_again_never_loses_answers(zhupi, refused, sheets):
    assert "2 questionnaires" in zhupi(*DEAL, "--set", "steps.questionnaires.raters_per_sample=2").err
    write(sheets[0], answers := filled(sheets[0]))
    assert "rater-1.csv has been edited" in refused(*DEAL, "--overwrite")
    assert "up to date" in zhupi(*DEAL, "--set", "steps.questionnaires.raters_per_sample=2").err
    assert len(read(sheets[0])) == len(answers)


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([("天气好", "天气", "easy")], "needs 1 of the hard validation questions"),
        ([("天气好", "天气", "")], "line 2: has no `gold`"),
        ([("天气好", "天气", "easy"), ("天气好", "天气", "hard")], "both easy and hard"),
    ],
)
def test_bad_validation_questions_are_named(refused, sheets, rows, said):
    write("gold.csv", [("sentence", "word", "gold"), *rows])
    assert said in refused(*DEAL, "--set", "vars.gold=gold.csv")


def test_a_sample_keeps_the_name_of_its_source(zhupi):
    write("corpus/news.csv", [("text",), ("关于量子，他说了很多话。",)])
    write("corpus/mixed.csv", [("text", "source"), ("关于饕餮，我们都不知道。", "wiki")])
    assert zhupi("run", ROOT / "pipelines/complexity_sample.yaml", "--set", "vars.corpus=corpus").code == 0
    sources = {row[2]: row[-1] for row in read("runs/to_rate.csv")}
    assert (sources["量子"], sources["饕餮"]) == ("news", "wiki")


def test_the_released_ratings_give_table_3(zhupi, data):
    assert zhupi(*STATISTICS, "--set", f"vars.dataset={data}/complexity/mandarin.tsv").code == 0
    # The paper has these figures, but .323 for Other. The release does not say how many rated a sample.
    assert read("runs/statistics.csv")[1:] == [
        ["Weibo", "1600", "770", "2.08", "", "", "0.269", "0.061"],
        ["People's Daily", "1228", "713", "1.72", "", "", "0.268", "0.064"],
        ["Other", "412", "255", "1.62", "", "", "0.322", "0.164"],
        ["All", "3240", "1017", "3.19", "", "", "0.283", "0.094"],
    ]
