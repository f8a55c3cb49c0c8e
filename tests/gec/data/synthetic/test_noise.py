from collections import Counter
from random import Random

import pytest

from zhupi.gec.data.synthetic import picks
from zhupi.gec.data.synthetic.confusions import SeenMistakes, find_confusions, with_rival_words
from zhupi.gec.data.synthetic.noise import Noise
from zhupi.gec.data.synthetic.sentences import CutSentence, cut_sentence
from zhupi.gec.data.synthetic.settings import ErrorWeights
from zhupi.gec.tokens import token_texts
from zhupi.gec.train.recipe.sentences import tokens_of


@pytest.fixture(scope="module")
def confusions():
    mistakes = SeenMistakes()
    for source, target in [("他跑的很快。", "他跑得很快。"), ("她比我非常高。", "她比我高。")] * 1000:
        mistakes.add(cut_sentence(source, target))
    words = Counter(["经验", "经历", "权利", "权力", "高兴", "快乐", "未", "末", "在", "再"])
    found = find_confusions(words, mistakes, SeenMistakes(), ["未末"])
    return with_rival_words(found, words, ["Ga01A01= 高兴 快乐"])


def noise(confusions, kind=None):
    weights = ErrorWeights(**{name: int(name == kind) for name in ErrorWeights.model_fields} if kind else {})
    return Noise(confusions, weights, Random(0))


@pytest.mark.parametrize(
    ("kind", "text", "wrong"),
    [
        ("seen", "跑得很快", "跑的很快"),
        ("similar_word", "有经验", "有经历"),
        ("synonym", "很高兴", "很快乐"),
        ("homophone", "有权利", "有权力"),
        ("sound", "他在", "他再"),
        ("shape", "他未", "他末"),
        ("dropped", "我的书", "我书"),
        ("inserted", "高兴", "非常高兴"),
        ("doubled", "了", "了了"),
        ("moved", "认真学习", "学习认真"),
    ],
)
def test_each_kind_of_error_makes_what_it_is_named_for(confusions, kind, text, wrong):
    maker, cuts = noise(confusions, kind), cut_sentence(text, text).cuts
    cuts = bytes([0, 2, 4]) if kind == "moved" else cuts
    made = Counter(maker.by_rule(text, cuts, 1) for _ in range(100))
    assert made[wrong] >= 20


def test_locked_tokens_are_never_touched(confusions):
    text = "我在2024年看了《经验》，用 iPhone 15 打开 http://a.cn/b 很高兴😀。"
    sentence, maker = cut_sentence(text, text), noise(confusions)
    locked = ["2024", "《", "》", "iPhone", "15", "http://a.cn/b", "😀"]
    spoilt = [maker.by_rule(sentence.target, sentence.cuts, 6) for _ in range(100)]
    for form in (sentence.target, *spoilt):
        values, codes = tokens_of(["好", form], [cut_sentence("A好", "好"), sentence])
        tokens = [values[code] for code in codes[1:]]
        assert [token for token in tokens if token in locked] == locked
        assert (tokens == token_texts(text)) == (form == sentence.target)
    assert sentence.target not in spoilt


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("她比我非常高。", "她比我高。"),
        ("他去去学校。", "他去学校。"),
        ("我买一本书。", "我买了一本书。"),
        ("他跑的很快。", "他跑得很快。"),
        ("我学习在北京。", "我在北京学习。"),
        ("我们都很兴高。", "我们都很高兴。"),
    ],
)
def test_the_class_that_a_picker_learns_from_an_error_makes_that_error_again(confusions, source, target):
    pair = cut_sentence(source, target)
    (pick,) = picks.real_picks(pair, {"非常": picks.LISTED})
    marked = CutSentence(**vars(pair) | {"picks": picks.PICK.pack(*pick)})
    assert noise(type(confusions)(**vars(confusions) | {"listed": ["非常"]})).as_picked(marked, 1) == source


def test_a_fragment_is_a_title_or_else_a_clause(confusions):
    for text, expected in [
        ("我很喜欢《我的大学生活》。", "我的大学生活"),
        ("对，今天天气很好。", "今天天气很好"),
    ]:
        fragment, cuts = noise(confusions).fragment(text, cut_sentence(text, text).cuts)
        assert (fragment, cuts[0], cuts[-1]) == (expected, 0, len(expected))


def test_a_half_corrected_sentence_keeps_some_of_its_errors(confusions):
    maker = noise(confusions)
    found = {maker.half_corrected("他跑的很快快", "他跑得很快") for _ in range(100)}
    assert found == {"他跑的很快快", "他跑得很快快", "他跑的很快", "他跑得很快"}
