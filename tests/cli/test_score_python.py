"""`zhupi.score_gec` and `zhupi.extract_edits`, against the commands and ChERRANT's own output."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from zhupi import Edit, ZhupiError, extract_edits, score_gec
from zhupi.gec.records import apply_edits
from zhupi.gec.scoring.m2 import parse_m2

SOURCES = ["他跑的很快。", "我买了一个书", "春天来了。"]
PREDICTIONS = ["他跑地很快。", "我买了一本书", "春天到了。"]
REFERENCES = [["他跑得很快。"], ["我买了一本书。", "我买了书。"], ["没有错误"]]


def rows_of(path):
    return [line.split("\t")[1:] for line in path.read_text("utf-8").splitlines()]


@pytest.mark.parametrize(
    ("settings", "flags"),
    [
        ({}, ""),
        ({"mode": "sentence", "bootstrap": True}, "--mode sentence --bootstrap"),
        ({"beta": 2, "punctuation": False}, "--beta 2 --no-punctuation"),
        ({"compare": SOURCES, "seed": 1, "resamples": 100}, "--compare same.txt --seed 1 --resamples 100"),
    ],
)
def test_the_score_is_the_commands(zhupi, settings, flags):
    rows = ["\t".join(["1", source, *targets]) for source, targets in zip(SOURCES, REFERENCES, strict=True)]
    for name, lines in {"ref.txt": rows, "hyp.txt": PREDICTIONS, "same.txt": SOURCES}.items():
        Path(name).write_text("\n".join(lines), "utf-8")
    printed = zhupi("score", "gec", "--ref", "ref.txt", "--hyp", "hyp.txt", "--json", *flags.split()).out
    references = [REFERENCES[0][0], *REFERENCES[1:]]
    assert score_gec(iter(SOURCES), tuple(PREDICTIONS), references, **settings) == json.loads(printed)


def test_the_official_example_has_cherrants_counts_and_edits(data):
    tables = data / "gec/cherrant"
    sources, predictions = zip(*rows_of(data / "gec/mucgec/example_pred_dev.txt"), strict=True)
    references = [row[1:] for row in rows_of(data / "gec/mucgec/MuCGEC_dev.txt")]
    score = score_gec(sources, predictions, references, tables=tables)
    assert (score["tp"], score["fp"], score["fn"]) == (1084, 1635, 3003)
    official = parse_m2((tables / "example_pred_dev.m2").read_text("utf-8").splitlines(), "m2")
    for sentence, prediction in zip(official, predictions, strict=True):
        edits = extract_edits(sentence.text, prediction, tables=tables)
        spans = [(edit.start, edit.end) for edit in sentence.annotations[0].alignments[0] if edit.start >= 0]
        assert [(edit.start, edit.end) for edit in edits] == spans
        assert apply_edits(sentence.text, edits) == (sentence.targets()[0])


def test_offsets_count_the_source_as_it_was_given():
    assert extract_edits(" 😀[缺失成分] 他跑 的 很快\n", "😀[缺失成分]他跑得很快。") == [
        Edit(12, 13, "的", "得", "substitution", 1.0, "de"),
        Edit(16, 16, "", "。", "missing", 1.0, "punctuation"),
    ]


@pytest.mark.parametrize(("source", "target"), [("", "好"), ("好", ""), ("", ""), ("我饭吃了", "我吃饭了")])
def test_the_edits_make_the_target(source, target):
    assert apply_edits(source, extract_edits(source, target)) == target


@pytest.mark.parametrize("target", ["春天 来了。", "没有错误", "无法标注"])
def test_an_unchanged_sentence_has_no_edits(target):
    assert extract_edits("春天来了。", target) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sources": "三个字"}, "sources: must be a list of texts, not str"),
        ({"sources": []}, "sources: is empty"),
        ({"predictions": PREDICTIONS[:2]}, "predictions: its length is 2"),
        ({"predictions": ["好", float("nan"), "好"]}, "predictions, row 2: must be text, not float"),
        ({"predictions": REFERENCES}, "predictions, row 1: must be text, not list"),
        ({"references": ["好", [], "好"]}, "references, row 2: is empty"),
        ({"compare": ["好", "好", "\udcff"]}, "compare, row 3: has a lone surrogate"),
        ({"max_characters": 3}, "row 1: 6 characters"),
        ({"mode": "word"}, "mode must be one of correction"),
        ({"beta": 0}, "beta must be"),
        ({"resamples": 0}, "at least 100"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ZhupiError, match=message):
        score_gec(**{"sources": SOURCES, "predictions": PREDICTIONS, "references": REFERENCES} | arguments)


def test_neither_imports_torch_or_ray():
    program = (
        "import sys, zhupi\n"
        "score = zhupi.score_gec(['一个书'], ['一本书'], ['一本书'], bootstrap=True)\n"
        "edits = zhupi.extract_edits('一个书', '一本书')\n"
        "print(score['tp'], len(edits), {'torch', 'ray', 'transformers'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "1 1 set()\n", done.stderr
