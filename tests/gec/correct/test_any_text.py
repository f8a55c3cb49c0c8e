"""What holds for the offsets of any text."""

from itertools import pairwise
from random import Random

from tests.gec.scripted import reckless
from zhupi.chinese import lexicon
from zhupi.chinese.names import possible_names
from zhupi.chinese.text import sentence_spans
from zhupi.gec.correct.decode import correct_texts
from zhupi.gec.correct.protect import ProtectedTerms
from zhupi.gec.correct.reading import Reading
from zhupi.gec.correct.textbook.mending import combined, textbook_edits
from zhupi.gec.records import apply_edits
from zhupi.gec.settings import Decoding
from zhupi.gec.tokens import split_sentences, token_texts, tokenize

WORDS = "我 他 小明 王 玛丽 村 很 学习 說話 跑的很快 二个人 一个书 没有了 比我很高 𠮷 葛\U000e0100 〇".split()  # noqa: SIM905
OTHERS = [*"，。？”《》,.! \n\u3000", "A1", "3.5", "http://a.cn/中", "`码`", "**", "👨‍👩‍👧"]


def texts(count):
    random = Random(0)
    return ["".join(random.choices(WORDS * 2 + OTHERS, k=random.randrange(16))) for _ in range(count)]


def assert_fit(text, edits):
    assert all(text[edit.start : edit.end] == edit.original != edit.replacement for edit in edits), text
    assert all(one.end <= other.start for one, other in pairwise(edits)), text


def test_tokens_hold_all_but_the_white_space_in_order():
    for text in texts(1000):
        tokens = tokenize(text)
        assert [text[token.start : token.end] for token in tokens] == token_texts(text)
        assert "".join(token_texts(text)) == "".join(text.split())
        assert [token for sentence in split_sentences(text, tokens) for token in sentence] == tokens


def test_sentences_and_words_add_up_to_their_text():
    for text in texts(1000):
        assert "".join(text[start:end] for start, end in sentence_spans(text)) == text
        assert "".join(lexicon.segment(text)) == text


def test_a_long_text_is_cut_into_the_same_words_as_its_parts():
    assert lexicon.segment("我去图书馆。" * 100) == ["我", "去", "图书馆", "。"] * 100


def test_names_lie_in_the_text_and_touch_the_place_that_was_asked_about():
    for text in texts(300):
        for at in range(len(text)):
            assert all(0 <= start <= at < end <= len(text) for start, end in possible_names(text, at, at + 1))


def test_the_edits_of_the_rules_and_then_of_a_tagger_combine_into_edits_of_the_first_text():
    both = 0
    for text in texts(500):
        first = textbook_edits(Reading(text, ProtectedTerms(())), False)
        assert_fit(text, first)
        mended = apply_edits(text, first)
        (second,) = correct_texts([mended], reckless, Decoding())
        assert_fit(mended, second.edits)
        edits = combined(first, second.edits)
        assert_fit(text, edits)
        assert set(first) <= set(edits)
        both += len(edits) > len(first) > 0
    assert both > 20
