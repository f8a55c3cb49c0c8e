"""Mending only the characters that sound or look alike."""

import json

import pytest

from tests.tiny import PAIRS
from zhupi import Corrector
from zhupi.chinese.alike import are_alike
from zhupi.gec.records import Example
from zhupi.gec.train.evaluation import sentence_scores
from zhupi.gec.train.tuning import TuneSettings, tune


@pytest.mark.parametrize(
    "pair", ["在再", "的得", "心兴", "四是", "兰南", "己已", "末未", "官馆", "活话", "人入"]
)
def test_characters_that_sound_or_look_alike(pair):
    assert are_alike(*pair) and are_alike(*pair[::-1])


@pytest.mark.parametrize("pair", ["个本", "很了", "我我", "，。", "a啊"])
def test_characters_that_do_not(pair):
    assert not are_alike(*pair)


def test_only_spelling_is_mended(tiny_model):
    results = Corrector.load(tiny_model, spelling_only=True).correct_batch(
        [*(s for s, _ in PAIRS), "春天来了."]
    )
    assert [(edit.original, edit.replacement) for result in results for edit in result.edits] == [
        ("的", "得"),
        ("到", "道"),
        ("活", "话"),
    ]


def test_a_sentence_counts_only_if_it_is_wholly_mended():
    examples = [
        Example("甲甲", ("乙乙",)),
        Example("甲", ("乙",)),
        Example("丙", ("丙",)),
        Example("丁", ("丁",)),
    ]
    assert sentence_scores(examples, ["甲乙", "乙", "戊", "丁"]) == pytest.approx(
        {"precision": 1 / 3, "recall": 1 / 2, "f1": 0.4}
    )


def test_its_thresholds_are_tuned_apart_and_then_used(tiny_model, workshop, tmp_path):
    dev = {"path": workshop.pairs, "format": "pairs"}
    grid = {"keep_bias": [1], "min_error_probability": [0], "rounds": 1}
    tune(TuneSettings(model=str(tiny_model), output=str(tmp_path / "m"), dev=dev, spelling_only=True, **grid))
    before, after = (json.loads((each / "zhupi.json").read_bytes()) for each in (tiny_model, tmp_path / "m"))
    assert "spelling" not in before and after["decoding"] == before["decoding"]
    assert (after["spelling"]["keep_bias"], after["spelling"]["rounds"]) == (1, 1)
    assert Corrector.load(tmp_path / "m").correct("他跑的很快。").edits
    assert not Corrector.load(tmp_path / "m", spelling_only=True).correct("他跑的很快。").edits
    assert Corrector.load(tmp_path / "m", spelling_only=True, keep_bias=0).correct("他跑的很快。").edits
