import json
import shutil
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from zhupi import ComplexityRater, ZhupiError


@pytest.fixture
def rate(zhupi, rated):
    def run(*arguments, code=0):
        outcome = zhupi("complexity", "--model", rated / "model", *arguments)
        assert outcome.code == code, outcome
        return [json.loads(line) for line in outcome.out.splitlines()]

    return run


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def test_every_word_of_a_text_is_rated(rate):
    (row,) = rate("--text", "😀 OK，朋友很踌躇。踌躇！")
    assert [(w["word"], w["start"], w["end"]) for w in row["words"]] == [
        ("朋友", 5, 7),
        ("很", 7, 8),
        ("踌躇", 8, 10),
        ("踌躇", 11, 13),
    ]
    friend, _, hesitate, _ = row["words"]
    assert friend["score"] < 0.35 and hesitate["score"] > 0.5
    assert (friend["band"], friend["reading"], friend["features"]["strokes"]) == ("easy", "péng you", 12)
    assert (row["variety"], row["caveat"], row["scale"], row["error"]) == ("mandarin", None, "fifths", None)
    assert row["hardest"][0] == "踌躇" and len(row["hardest"]) == 3
    assert row["summary"]["words"] == 4 == sum(row["summary"][band] for band in ("easy", "medium", "hard"))


def test_a_row_without_chinese_has_no_words(rate):
    rows = rate(write("in.txt", "\nhello\n"))
    assert [(row["words"], row["summary"]["mean_score"], row["error"]) for row in rows] == [
        ([], None, None)
    ] * 2


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"word": "朋友", "start": 3}, 3),
        ({"word": "朋友", "index": "4"}, 3),
        ({"word": "朋友", "start": 0.0, "index": 17}, 0),
        ({"Word ": " 的 ", "start": ""}, 2),
        ({"word": "朋友"}, "occurs more than once"),
        ({"word": "老师"}, "is not in its text"),
        ({"word": "朋友", "start": 1}, "is not at start 1, but it is at 0"),
        ({"word": "朋友", "start": -4}, "is not at start -4"),
        ({"word": "朋友", "index": 0}, "index counts characters from 1"),
        ({"word": "朋友", "start": "three"}, "not a whole number"),
        ({"word": "朋友", "start": True}, "not a whole number"),
        ({"word": "OK"}, "no Chinese character"),
        ({"word": 7}, "not a string"),
    ],
)
def test_the_given_word_is_found_or_its_row_alone_is_rejected(rate, given, expected):
    lines = [json.dumps(row) for row in ({"sentence": "朋友的朋友OK", **given}, {"text": "好"})]
    row, neighbour = rate(write("in.jsonl", "\n".join(lines)), code=3 if isinstance(expected, str) else 0)
    assert len(neighbour["words"]) == 1 and row.items() >= given.items()
    if isinstance(expected, str):
        assert expected in row["error"] and row["words"] == []
    else:
        assert [word["start"] for word in row["words"]] == [expected]


def test_a_word_scores_the_same_alone_and_among_the_others(rate):
    text = "春天来了。" * 300 + "他" * 900 + "，我不知道翳障。"
    (alone,), (every,) = rate("--text", text, "--word", "知道"), rate("--text", text)
    (twin,) = (word for word in every["words"] if word["word"] == "知道")
    assert alone["words"][0]["start"] == twin["start"] == text.index("知道")
    assert alone["words"][0]["score"] == pytest.approx(twin["score"], abs=1e-3)


def test_cantonese_is_said_to_be_unvalidated(zhupi, rated, rate):
    outcome = zhupi("complexity", "--model", rated / "model", "--text", "佢哋喺度食緊飯", "--quiet")
    assert "unvalidated" in json.loads(outcome.out)["caveat"] and "unvalidated" in outcome.err
    (stated,) = rate("--text", "银行", "--variety", "cantonese")
    assert (stated["variety"], stated["words"][0]["reading"]) == ("cantonese", "ngan4 hong4")


def test_a_table_keeps_its_columns_under_one_schema(rate):
    rate(
        write("in.csv", "id;Sentence;word;summary\n007;春天来了;春天;x\n008;春天;冬天;\n"),
        "-o",
        "out.parquet",
        code=3,
    )
    first, second = pq.read_table("out.parquet").to_pylist()
    assert (first["id"], first["sentence"], first["input_summary"]) == ("007", "春天来了", "x")
    assert (first["summary"]["words"], second["summary"], second["variety"]) == (1, None, None)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--text", "好", "-o", "out.txt"], ".jsonl"),
        (["--text", "好", "--output-format", "para"], ".jsonl"),
        (["--text", "好", "--variety", "wu"], "--variety"),
        (["--text", "好", "--start", "0"], "give both"),
        (["in.txt", "--word", "好"], "goes with --text"),
    ],
)
def test_bad_usage_is_refused(refused, arguments, named):
    assert named in refused("complexity", *arguments)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda folder: (folder / "regressor.safetensors").write_text("x"), "cannot be read"),
        (lambda folder: edit(folder, format_version=99), "upgrade zhupi"),
        (lambda folder: edit(folder, base_sums=[1e6]), "not the one it was trained over"),
        (lambda folder: edit(folder, task="correct"), "is a model for `correct`"),
    ],
)
def test_a_broken_model_gets_one_line(refused, rated, change, named):
    change(shutil.copytree(rated / "model", Path("model")))
    assert named in refused("complexity", "--model", "model", "--text", "好", code=1)


def edit(folder, **changes):
    (folder / "zhupi.json").write_text(json.dumps(json.loads((folder / "zhupi.json").read_bytes()) | changes))


def test_a_terminal_gets_colours_and_a_list(zhupi, rated, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    out = zhupi("complexity", "--model", rated / "model", "--text", "朋友\x1b[2J好嘅", "--word", "朋友").out
    assert "\x1b[32m朋友" in out and "\x1b[2J" not in out
    assert "pang4 jau5" in out and "unvalidated" in out


def test_python(rated):
    rater = ComplexityRater.load(rated / "model")
    assert rater.rate("朋友的朋友", "朋友", 3).words[0].start == 3
    assert rater.rate("朋友", variety="cantonese").variety == "cantonese"
    results = rater.rate_batch([None, "朋友好", {"sentence": "朋友好", "word": "好"}, 7])
    assert [(len(r.words), bool(r.error)) for r in results] == [(0, True), (2, False), (1, False), (0, True)]
    for call in (
        lambda: rater.rate("朋友", "好"),
        lambda: rater.rate_batch("好"),
        lambda: rater.rate("好", variety="x"),
    ):
        with pytest.raises(ZhupiError):
            call()


def test_no_model_is_loaded_for_rows_that_are_all_rejected(zhupi, rated):
    (shutil.copytree(rated / "model", Path("model")) / "regressor.safetensors").unlink()
    outcome = zhupi("complexity", "--model", "model", "--text", "好", "--word", "坏")
    assert outcome.code == 3 and "not in its text" in outcome.err
