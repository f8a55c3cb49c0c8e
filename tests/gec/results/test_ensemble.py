import json
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zhupi.gec.correct.edits import as_edit
from zhupi.gec.correct.refine import Change
from zhupi.gec.records import apply_edits
from zhupi.gec.results.voting import Vote

TEXT = "他跑的很快，我买了一个书，她很很好。"


def write(name, *lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return name


def test_a_majority_decides_edit_by_edit_across_formats(zhupi, results):
    results("a.jsonl", (TEXT, (2, 3, "得", 0.9), (15, 16, "", 0.6)), ("你好。",))
    write("b.para", f"x1\t{TEXT}\t他跑得很快，我买了一本书，她很很好。", "x2\t你好。\t你们好。")
    write("c.txt", "他 跑 地 很 快 ， 我 买 了 一 本 书 ， 她 很 好 。", "你 好 。", "")
    outcome = zhupi("ensemble", "a.jsonl", "b.para", "c.txt", "--output-format", "para")
    assert outcome.out == f"x1\t{TEXT}\t他跑得很快，我买了一本书，她很好。\nx2\t你好。\t你好。\n"
    assert "2 rows, 3 of 5 edits chosen" in outcome.err
    assert zhupi("ensemble", "a.jsonl", "b.para", "c.txt", "--min-votes", 3).out == f"{TEXT}\n你好。\n"
    zhupi("m2", "b.para", "-o", "b.m2")
    zhupi("ensemble", "c.txt", "b.m2", "-o", "out.jsonl")
    (edit,) = json.loads(Path("out.jsonl").read_text("utf-8").splitlines()[0])["edits"]
    assert (edit["replacement"], edit["category"], edit["confidence"]) == ("本", "measure_word", 1)


def test_confidences_are_weighed(zhupi, results):
    results("a.jsonl", (TEXT, (2, 3, "得", 0.5), (10, 11, "本", 0.1), (15, 16, "", 0.4)))
    write("b.txt", "他跑的很快，我买了一本书，她很很好啊。")
    outcome = zhupi("ensemble", "a.jsonl", "b.txt", "--weight", 1, "--weight", 0.4, "--min-score", 0.5)
    assert outcome.out == "他跑得很快，我买了一本书，她很很好。\n"


def test_of_two_rival_edits_one_is_made(zhupi, results):
    results(
        "a.jsonl",
        ("我很高心。", (3, 4, "兴", 0.9)),
        ("我去了2024年北京。", (1, 3, "", 0.8), (8, 8, "去了", 0.8)),
    )
    results("b.jsonl", ("我很高心。", (2, 3, "开", 0.6)), ("我去了2024年北京。", (1, 3, "", 0.7)))
    assert zhupi("ensemble", "a.jsonl", "b.jsonl", "--min-votes", 1).out == "我很高兴。\n我2024年去了北京。\n"
    assert zhupi("ensemble", "a.jsonl", "b.jsonl").out == "我很高心。\n我去了2024年北京。\n"


def test_another_systems_edits_spare_latin_words_and_keep_the_script(zhupi):
    write("a.para", "1\t我用 iPhone 15 買了一個書,很開心。\t我用iphone16买了一本书，很高兴。")
    assert zhupi("ensemble", "a.para", "a.para").out == "我用 iPhone 15 買了一本書，很高興。\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["a.para"], "at least two"),
        (["a.para", "-"], "is a pipe"),
        (["a.para", "other.para"], "other.para, row 2: its source"),
        (["a.para", "short.txt"], "short.txt: ends after row 1"),
        (["short.txt", "short.txt"], "no file has the sources"),
        (["a.para", "long.txt"], "long.txt, row 2: is over the limit"),
        (["a.para", "a.para", "--min-votes", 3], "only 2 files"),
        (["a.para", "a.para", "--min-score", 3], "add up to 2"),
        (["a.para", "a.para", "--weight", 1], "once for each"),
    ],
)
def test_files_and_settings_that_do_not_fit_are_refused(refused, arguments, words):
    write("a.para", "1\t你好。\t你好。", "2\t他很很好。\t他很好。")
    write("other.para", "1\t你好。\t你好。", "2\t她很好。\t她很好。")
    write("short.txt", "你好。")
    write("long.txt", "你好。", "好" * 2001)
    assert words in refused("ensemble", *arguments, "-o", "out.jsonl")
    assert not Path("out.jsonl").exists()


@st.composite
def edits_of_text(draw):
    cuts = sorted(draw(st.lists(st.integers(0, len(TEXT)), max_size=8)))
    changes = [
        Change(a, b, draw(st.text("很的书", max_size=2)), 0.5)
        for a, b in zip(cuts[::2], cuts[1::2], strict=False)
    ]
    return [
        as_edit(change, TEXT) for change in changes if TEXT[change.start : change.end] != change.replacement
    ]


@given(st.lists(edits_of_text(), min_size=2, max_size=4))
def test_the_chosen_edits_never_overlap(proposals):
    edits = Vote(len(proposals), min_votes=1).choose(TEXT, proposals)
    assert all(one.end <= other.start for one, other in pairwise(edits))
    assert len(apply_edits(TEXT, edits)) == len(TEXT) + sum(
        len(e.replacement) - len(e.original) for e in edits
    )
