"""The real starter rater, over the real encoder."""

import json
from pathlib import Path

import pytest

from tests.tiny import ROOT
from zhupi import ComplexityRater
from zhupi.complexity.vocabulary import vocabulary

STARTER = ROOT / "zhupi/starters/complexity"


@pytest.fixture(scope="module")
def rater():
    return ComplexityRater.load()


def test_it_is_small_and_shares_the_correctors_encoder():
    assert sum(file.stat().st_size for file in STARTER.iterdir()) <= 5_000_000
    assert json.loads((STARTER / "zhupi.json").read_bytes())["encoder"] == "google-bert/bert-base-chinese"


def test_rare_words_are_hard_in_either_script(rater):
    simplified, traditional = rater.rate_batch(
        ["图书馆里很安静，他却踌躇满志𪚥。", "圖書館裡很安靜，他卻躊躇滿志𪚥。"]
    )
    assert [word.band for word in simplified.words] == ["easy"] * 6 + ["hard"] * 2
    assert [w.score for w in traditional.words] == pytest.approx(
        [w.score for w in simplified.words], abs=1e-3
    )


def test_no_name_is_among_the_hard_words(rater):
    rating = rater.rate("后来安迪来到了小镇，这使安迪很高兴。")
    assert "安迪" not in rating.hardest and rating.summary.hard == 0
    assert rater.rate("这使安迪很高兴。", word="安迪").hardest == ["安迪"]


def test_japanese_gets_a_caveat(rater):
    japanese, chinese = rater.rate_batch(["経済産業省は新しい政策を発表した。", "经济产业省发表了新政策。"])
    assert "Japanese" in japanese.caveat and chinese.caveat is None


def test_only_real_words_are_vocabulary(rater):
    text = "我的同学俞志鹏在会社有二个朋友，他们看到了蜿蜒的小路和玫瑰。我家养了猫。"
    kept = [word.word for word in vocabulary(rater.rate(text).words, text, ["玫瑰"])]
    assert {"蜿蜒", "朋友"} <= set(kept) and not {"俞志鹏", "会社", "二个", "玫瑰", "家养"} & set(kept)


def test_everyday_cantonese_is_easy(rater):
    rating = rater.rate("佢哋唔喺屋企，你嚟唔嚟食飯呀？")
    assert rating.variety == "cantonese" and {word.band for word in rating.words} == {"easy"}


def test_it_scores_as_its_card_says(zhupi, data):
    ratings = data / "complexity/mandarin.tsv"
    header, *rows = ratings.read_text(encoding="utf-8").splitlines(keepends=True)
    Path("test.tsv").write_text(
        "".join([header, *(r for r in rows if r.endswith("\ttest\n"))]), encoding="utf-8"
    )
    assert zhupi("complexity", "test.tsv", "-o", "out.csv").code == 0
    outcome = zhupi("score", "complexity", "--ref", ratings, "--hyp", "out.csv", "--split", "test", "--json")
    report = json.loads(outcome.out)
    assert [report[name] for name in ("mae", "r2", "spearman")] == pytest.approx(
        [0.057, 0.29, 0.38], abs=0.002
    )
