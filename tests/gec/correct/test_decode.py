import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.gec.scripted import from_tags, reckless, rewriting
from tests.tiny import CASES
from zhupi.gec.correct.decode import correct_texts
from zhupi.gec.correct.edits import is_segmented
from zhupi.gec.correct.protect import ProtectedTerms
from zhupi.gec.correct.reading import Reading
from zhupi.gec.model.tags import apply_tags, tag
from zhupi.gec.records import Edit, apply_edits
from zhupi.gec.settings import Decoding
from zhupi.gec.tokens import split_sentences, tokenize

RULES = {"在见": "再见", "高心": "高兴", "书官": "书馆", "我我": "我", "欢欢": "欢", "他学生": "他是学生"}
LOCKED = [
    "MacBook",
    "12:30",
    "3.5",
    "https://example.com/a?b=1",
    "🐼",
    "👨‍👩‍👧",
    "[MASK]",
    " ",
    "\n",
    "\u3000",
    "\u2028",
]
TEXTS = st.lists(st.sampled_from([*"我们很高发头說話髮，。！“”𠮷", "何在见", *LOCKED]), max_size=160).map(
    "".join
)


def correct(text, predict, protect=(), **decoding):
    return correct_texts([text], predict, Decoding(**decoding), ProtectedTerms(protect))[0]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_awkward_case(case):
    text, protect = case["text"], case.get("protect", ())
    result = correct(text, rewriting(RULES), protect)
    if "edit" in case:
        assert case["edit"] in [[edit.start, edit.end, edit.replacement] for edit in result.edits]
    elif "corrected" in case:
        assert result.corrected == case["corrected"]
    elif "高心" in text:
        assert result.corrected == text.replace("高心", "高兴")
    else:
        assert (result.corrected, result.edits) == (text, [])
    for part in case.get("untouched", ()):
        assert part in correct(text, reckless, protect).corrected


def test_closing_marks_stay_with_their_sentence():
    text = "我很高心。他也很高心？！「真的。」"
    sentences = [text[s[0].start : s[-1].end] for s in split_sentences(text, tokenize(text))]
    assert sentences == ["我很高心。", "他也很高心？！", "「真的。」"]


@given(TEXTS, st.integers(1, 5), st.booleans(), st.sampled_from([0, 0.7]))
def test_edits_obey_the_span_rules_whatever_the_model_does(text, rounds, defer, confidence):
    result = correct(
        text, reckless, ["何在见"], rounds=rounds, defer_neighbours=defer, min_confidence=confidence
    )
    assert apply_edits(text, result.edits) == result.corrected
    assert all(one.end <= other.start for one, other in pairwise(result.edits))
    spans = [m.span() for part in [*LOCKED, "何在见"] for m in re.finditer(re.escape(part), text)]
    if any(is_segmented(each) for each in Reading(text, ProtectedTerms(())).sentences()):
        spans = [(start, end) for start, end in spans if text[start:end] not in " \u3000"]
    for edit in result.edits:
        assert text[edit.start : edit.end] == edit.original != edit.replacement
        assert confidence <= edit.confidence <= 1
        assert (edit.type == "missing") == (not edit.original)
        assert (edit.type == "redundant") == (not edit.replacement)
        assert not any(start < edit.end and edit.start < end for start, end in spans)


@given(st.lists(TEXTS, max_size=4))
def test_a_row_does_not_depend_on_its_neighbours(texts):
    assert correct_texts(texts, reckless, Decoding()) == [correct(text, reckless) for text in texts]


@given(st.text("我你他很好的了", max_size=12), st.text("我你他很好的了", max_size=12))
def test_applying_tags_again_and_again_reaches_the_target(source, target):
    current, wanted = list(source), list(target)
    for _ in range(len(target) + 1):
        current = apply_tags(current, tag(current, wanted))
    assert current == wanted


def test_an_insertion_made_over_three_rounds_is_one_edit():
    result = correct(
        "我去。", rewriting({"我去图书。": "我去图书馆。", "我去图。": "我去图书。", "我去。": "我去图。"})
    )
    assert result.edits == [Edit(2, 2, "", "图书馆", "missing", 0.9)]


def test_a_move_is_one_word_order_edit():
    (edit,) = correct("我吃饭也。", rewriting({"我吃饭也": "我也吃饭"})).edits
    assert (edit.original, edit.replacement, edit.type) == ("吃饭也", "也吃饭", "word_order")


def test_only_changed_sentences_run_again():
    seen = []
    correct("天气很好。我很高心。", rewriting(RULES, seen=seen))
    assert seen == [["天气很好。", "我很高心。"], ["我很高兴。"]]


def test_a_sentence_that_returns_to_an_earlier_state_stops_with_no_edit():
    def flip(sentences, keep_bias):
        calls.append(sentences)
        return [
            from_tags(["KEEP", "REPLACE_她" if s[0] == "他" else "REPLACE_他"], [0.9] * 2) for s in sentences
        ]

    calls = []
    assert correct("他", flip).edits == []
    assert len(calls) == 2


@pytest.mark.parametrize(
    ("probability", "decoding", "edits"),
    [
        (0.6, {}, 1),
        (0.6, {"keep_bias": 0.3}, 0),
        (0.45, {}, 0),
        (0.45, {"keep_bias": -0.2}, 1),
        (0.6, {"min_error_probability": 0.7}, 0),
        (0.6, {"min_confidence": 0.7}, 0),
    ],
)
def test_thresholds(probability, decoding, edits):
    assert len(correct("我很高心。", rewriting(RULES, probability), **decoding).edits) == edits


def test_of_two_rival_fixes_only_the_surer_is_made():
    def rivals(sentences, keep_bias):
        tags = {("高", "心"): ["KEEP", "REPLACE_开", "REPLACE_兴"]}
        return [from_tags(tags.get(s, ["KEEP"] * 3), [1, 0.92, 0.95]) for s in sentences]

    assert correct("高心", rivals).corrected == "高兴"
    assert correct("高心", rivals, defer_neighbours=False).corrected == "开兴"


def test_a_term_is_protected_in_either_script_among_100_000():
    terms = [f"术语{number}" for number in range(100_000)] + ["何在见"]
    assert (
        correct("這位同學叫何在見，明天在見。", rewriting(RULES), terms).corrected
        == "這位同學叫何在見，明天再見。"
    )


@pytest.mark.parametrize(
    "url",
    [
        "https://a.cn/item/2008年北京奥运会",
        "https://a.org/wiki/Category:中国历史",
        "www.中国政府网.cn",
        "https://a.org/IP地址",
    ],
)
def test_hanzi_in_a_url_are_left_alone(url):
    assert url in correct(f"请看{url} 这一页。", reckless).corrected


def test_the_sentence_goes_on_right_after_a_url():
    assert correct("看了https://a.cn我很高心。", rewriting(RULES)).corrected == "看了https://a.cn我很高兴。"


@pytest.mark.parametrize(
    ("text", "written"), [("由於天冷，以後我很高心。", "興"), ("那么著名的人很高心。", "兴")]
)
def test_the_script_of_text_whose_characters_are_in_both_sets(text, written):
    assert [edit.replacement for edit in correct(text, rewriting(RULES)).edits] == [written]


def test_a_draft_never_outgrows_the_encoder():
    def doubling(sentences, keep_bias):
        assert max(map(len, sentences)) * 3 + 2 <= 512
        return [from_tags(["APPEND_的"] * (len(s) + 1), [0.9] * (len(s) + 1)) for s in sentences]

    assert correct("好" * 60, doubling, defer_neighbours=False).edits
