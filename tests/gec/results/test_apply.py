import json
from pathlib import Path

import pytest

from tests import tiny

ROWS = [
    ("他跑的很快，我买了一个书。", (2, 3, "得", 0.9), (10, 11, "本", 0.4)),
    ("春天来了。",),
    ("她很很好,真的。", (1, 2, "", 0.6), (4, 5, "，", 1.0)),
]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], ["他跑得很快，我买了一本书。", "她很好，真的。"]),
        (["--min-confidence", 0.6], ["他跑得很快，我买了一个书。", "她很好，真的。"]),
        (
            ["--category", "de", "--category", "punctuation"],
            ["他跑得很快，我买了一个书。", "她很很好，真的。"],
        ),
        (["--reject", "no.tsv"], ["他跑的很快，我买了一本书。", "她很很好,真的。"]),
    ],
)
def test_edits_are_taken_back(zhupi, results, options, expected):
    results("r.jsonl", *ROWS)
    Path("no.tsv").write_text('original\treplacement\r\n的\t得\r\n\r\n"很"\t""\r\n","\t，\r\n', "utf-8-sig")
    outcome = zhupi("apply", "r.jsonl", *options)
    assert outcome.out.splitlines() == [expected[0], "春天来了。", expected[1]]
    assert (outcome.code, "warning" in outcome.err) == (0, False)


@pytest.mark.parametrize(
    "row",
    [
        ("我去了2024年北京。", (1, 3, "", 0.8), (8, 8, "去了", 0.8)),
        ("我去2024年北京。", (1, 2, "", 0.8), (7, 7, "去", 0.8)),
        (f"我去{'1' * 40}年北京。", (1, 2, "", 0.8), (43, 43, "去", 0.8)),
    ],
)
def test_the_halves_of_a_move_go_together(zhupi, results, row):
    results("r.jsonl", row)
    for line in (f"{row[0][1 : row[1][1]]}\t", f"\t{row[2][2]}"):
        Path("no.tsv").write_text(line, "utf-8-sig")
        outcome = zhupi("apply", "r.jsonl", "--reject", "no.tsv")
        assert outcome.out == row[0] + "\n"
        assert "1 rejected, 1 with the rest of a move" in outcome.err


def test_a_particle_that_goes_and_one_that_comes_far_away_are_no_move(zhupi, results):
    results("r.jsonl", ("他是很好的，我昨天看见了他书。", (4, 5, "", 0.2), (13, 13, "的", 0.8)))
    assert zhupi("apply", "r.jsonl", "--min-confidence", 0.5).out == "他是很好的，我昨天看见了他的书。\n"


def test_an_edit_between_the_halves_of_a_move_stays(zhupi, results):
    results("r.jsonl", ("我去了一个,北京。", (1, 3, "", 0.5), (5, 6, "，", 1.0), (8, 8, "去了", 0.7)))
    assert zhupi("apply", "r.jsonl", "--min-confidence", 0.6).out == "我去了一个，北京。\n"


@pytest.mark.parametrize("name", ["r.jsonl.gz", "r.csv", "r.tsv", "r.parquet", "r/"])
def test_any_format_comes_back_as_correct_wrote_it(zhupi, tiny_model, name):
    texts = [*(wrong for wrong, _ in tiny.PAIRS), "=1+1，好", '有"引号"\n和换行', "", None]
    Path("in.jsonl").write_text("".join(json.dumps({"句": t, "error": "own"}) + "\n" for t in texts))
    command = ["correct", "in.jsonl", "--model", tiny_model, "--column", "句"]
    assert zhupi(*command, "-o", name).code == zhupi(*command, "-o", "direct.csv").code == 3
    assert zhupi("apply", name, "-o", "again.csv").code == 0
    assert Path("again.csv").read_bytes() == Path("direct.csv").read_bytes()
    assert b"original" in Path("again.csv").read_bytes()


def test_results_of_an_earlier_release_have_no_categories(zhupi):
    edit = {"start": 0, "end": 1, "original": "他", "replacement": "她", "type": "substitution"}
    record = {"row": 0, "text": "他", "corrected": "她", "edits": [edit | {"confidence": 0.5}], "error": None}
    Path("r.jsonl").write_text(json.dumps(record))
    assert zhupi("apply", "r.jsonl", "--category", "other", "--output-format", "para").out == "1\t他\t她\n"
    assert json.loads(zhupi("report", "r.jsonl", "--json").out)["by_category"][0]["category"] == "other"


def test_a_line_that_matches_no_edit_is_named(zhupi, results):
    results("r.jsonl", *ROWS)
    Path("no.tsv").write_text("的\t得\n一个\t一本\n", "utf-8")
    assert "'一个' to '一本' (no.tsv, line 2)" in zhupi("apply", "r.jsonl", "--reject", "no.tsv").err


def test_bad_input_is_refused_and_nothing_is_written(refused, results):
    results("r.jsonl", *ROWS)
    results("edited.jsonl", ROWS[1], (*ROWS[0], {"corrected": "别的话"}))
    Path("no.tsv").write_text("的 得\n", "utf-8-sig")
    Path("plain.csv").write_text("text\n你好\n", "utf-8")
    assert "no.tsv, line 1: has no tab" in refused("apply", "r.jsonl", "--reject", "no.tsv")
    assert "measure_word" in refused("apply", "r.jsonl", "--category", "measure")
    assert "edited.jsonl, line 2" in refused("apply", "edited.jsonl", "-o", "out.jsonl")
    assert "holds only text" in refused("apply", "out.txt")
    assert "give what `zhupi correct` wrote" in refused("apply", "plain.csv")
    assert "is also the input" in refused("apply", "r.jsonl", "-o", "r.jsonl", "--overwrite")
    assert "exists" in refused("apply", "r.jsonl", "-o", "plain.csv")
    assert not Path("out.jsonl").exists()


def test_the_tree_is_written_again_without_the_rejected_edits(zhupi, refused, tiny_model):
    wrong, right = next(pair for pair in tiny.PAIRS if pair[0] != pair[1])
    Path("corpus/deep").mkdir(parents=True)
    Path("corpus/a.txt").write_bytes(f"你好。\r\n{wrong}\r\n".encode())
    Path("corpus/deep/b.csv").write_bytes(f"id,text\n007,{wrong}\n".encode())
    zhupi("correct", "corpus", "--model", tiny_model, "-o", "results/")
    assert zhupi("apply", "results", "-o", "all/", "--output-format", "same").code == 0
    assert Path("all/deep/b.csv").read_bytes() == f"id,text\n007,{right}\n".encode()
    assert (
        zhupi("apply", "results", "--category", "ba_bei", "-o", "none/", "--output-format", "same").code == 0
    )
    assert Path("none/a.txt").read_bytes() == Path("corpus/a.txt").read_bytes()

    zhupi("correct", "corpus/a.txt", "--model", tiny_model, "-o", "one.csv")
    command = ["apply", "one.csv", "-o", "one/", "--output-format", "same"]
    assert "--source" in refused(*command)
    assert zhupi(*command, "--source", "corpus/a.txt").code == 0
    assert Path("one/a.txt").read_bytes() == Path("all/a.txt").read_bytes()

    Path("corpus/a.txt").write_text("你好。\n别的话。\n", "utf-8")
    assert "has changed since" in refused("apply", "results", "-o", "late/", "--output-format", "same")
