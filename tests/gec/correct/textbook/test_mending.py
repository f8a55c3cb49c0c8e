"""The rules in a row of text, beside a tagger."""

import json
from itertools import pairwise

import pytest

from tests.gec.scripted import reckless, rewriting
from zhupi import Corrector
from zhupi.gec.correct.decode import Scope, correct_texts
from zhupi.gec.correct.protect import ProtectedTerms, Replacements
from zhupi.gec.correct.textbook import rules
from zhupi.gec.records import Text, apply_edits
from zhupi.gec.settings import Decoding
from zhupi.gec.spec import CORRECT, CorrectOptions, ServedCorrector


def correct(text, tagger=None, protect=(), **scope):
    predict = tagger or rewriting({})
    scope = Scope(textbook_rules=True, **scope)
    return correct_texts([text], predict, Decoding(), ProtectedTerms(protect), scope)[0]


def changes(result):
    return [(edit.start, edit.original, edit.replacement, edit.rule) for edit in result.edits]


def test_the_tagger_s_edits_keep_their_offsets_around_a_rule_s():
    result = correct("我很高心,他比我很高,她很高心。", rewriting({"高心": "高兴"}))
    assert result.corrected == "我很高兴，他比我高，她很高兴。"
    assert changes(result) == [
        (3, "心", "兴", None),
        (4, ",", "，", None),
        (8, "很", "", "bi-degree"),
        (10, ",", "，", None),
        (14, "心", "兴", None),
    ]


@pytest.mark.parametrize(
    ("text", "tagged", "right"),
    [
        ("虽然很累，所以我去了。", {"虽然很累，所以": "因为很累，所以"}, "虽然很累，但是我去了。"),
        ("他比我很高。", {"我高": "我很高"}, "他比我高。"),
        ("我有二个哥哥。", {"两": "三"}, "我有两个哥哥。"),
        ("你最近怎么样吗?", {}, "你最近怎么样？"),
    ],
)
def test_the_tagger_neither_mends_an_error_again_nor_undoes_a_rule(text, tagged, right):
    assert correct(text, rewriting(tagged)).corrected == right


def test_edits_stay_apart_and_true_whatever_the_tagger_does():
    wrong = [sentence for rule in rules().values() for sentence in rule.mends]
    for text in map("".join, zip(wrong[::3], wrong[1::3], strict=False)):
        result = correct(text, reckless)
        assert sum(edit.rule is not None for edit in result.edits) >= 2
        assert all(text[edit.start : edit.end] == edit.original for edit in result.edits)
        assert all(one.end <= other.start for one, other in pairwise(result.edits))
        assert apply_edits(text, result.edits) == result.corrected


def test_a_move_goes_around_digits_and_protected_terms():
    assert changes(correct("我每天起床7点。")) == [
        (3, "起床", "", "time-first"),
        (7, "", "起床", "time-first"),
    ]
    result = correct("明天我要见面王明。", protect=["王明"])
    assert changes(result) == [(4, "见面", "跟", "separable-object"), (8, "", "见面", "separable-object")]


@pytest.mark.parametrize(
    ("text", "protect"),
    [
        ("我有二个哥哥。", ["二个"]),
        ("我有两姐姐。", ["两姐姐"]),
        ("我去商店昨天。", ["商店", "昨天"]),
        ("我看过《他比我很高》。", []),
        ('<a title="我有二个哥哥">链接</a>', []),
        ("请输入`我有二个哥哥`。", []),
        ("我有二个细佬，佢哋唔喺屋企。", []),
        ("私は二个の本を買いました。", []),
    ],
)
def test_what_is_protected_quoted_marked_up_or_foreign_stays(text, protect):
    assert correct(text, protect=protect).edits == []


def test_a_rule_mends_text_between_tags_and_in_the_row_s_own_forms():
    assert correct("<p>我有二个哥哥。</p>").corrected == "<p>我有两个哥哥。</p>"
    assert correct("他寫作業在教室裏。我家有一個貓。").corrected == "他在教室裏寫作業。我家有一隻貓。"


def test_the_user_s_replacement_outranks_a_rule():
    assert correct("我有二个哥哥。", replacements=Replacements((("二个", "俩"),))).corrected == "我有俩哥哥。"


def test_spelling_only_leaves_grammar_alone():
    assert correct("我有二个哥哥。", spelling_only=True).edits == []


def test_the_rules_are_an_option_that_is_off_by_default(tiny_model, zhupi):
    wrong, right = "我有二个哥哥。", "我有两个哥哥。"
    assert Corrector.load(tiny_model, keep_bias=1).correct(wrong).corrected == wrong
    assert Corrector.load(tiny_model, keep_bias=1, textbook_rules=True).correct(wrong).corrected == right

    command = ["correct", "--text", wrong, "--model", tiny_model, "--keep-bias", "1"]
    assert zhupi(*command).out.strip() == wrong
    (edit,) = json.loads(zhupi(*command, "--textbook-rules", "--output-format", "jsonl").out)["edits"]
    assert (edit["category"], edit["rule"], edit["confidence"]) == ("measure_word", "liang", 1)

    options = CorrectOptions(textbook_rules=True, keep_bias=1).model_dump(exclude_none=True)
    (stage,) = CORRECT.request_settings(ServedCorrector(model=str(tiny_model)), options).chain().stages
    assert stage.load()([Text(wrong)])[0].corrected == right
