"""The examples in rules.yaml are the rules' tests."""

from typing import get_args

import pytest

from zhupi.chinese.script import is_traditional, to_simplified, to_traditional
from zhupi.gec.correct.protect import ProtectedTerms
from zhupi.gec.correct.reading import Reading
from zhupi.gec.correct.textbook import rule_named, rules
from zhupi.gec.correct.textbook.mending import textbook_edits
from zhupi.gec.correct.textbook.patterns import Classes, Subject
from zhupi.gec.correct.textbook.rulebook import findings, parsed_patterns
from zhupi.gec.records import Category, apply_edits

each_rule = pytest.mark.parametrize("rule", rules().values(), ids=rules())


def edits_of(text):
    return textbook_edits(Reading(text, ProtectedTerms(())), any_language=False)


@each_rule
def test_a_rule_mends_its_wrong_examples_in_either_script(rule):
    for wrong, right in rule.mends.items():
        edits = edits_of(wrong)
        assert apply_edits(wrong, edits) == right
        assert {(edit.rule, edit.category) for edit in edits} == {(rule.id, rule.category)}
        if is_traditional(traditional := to_traditional(wrong)):
            mended = apply_edits(traditional, edits_of(traditional))
            assert to_simplified(mended) == right
            assert to_traditional(mended) == mended


@each_rule
def test_no_rule_touches_a_right_example(rule):
    assert rule.leaves
    for right in [*rule.leaves, *rule.mends.values()]:
        assert edits_of(right) == [], right


@each_rule
def test_a_rule_names_its_grammar_point_in_both_languages(rule):
    assert rule_named(rule.id).category in get_args(Category)
    assert set(rule.name) == set(rule.explanation) == {"zh", "en"}
    assert all(isinstance(text, str) and text for text in [*rule.name.values(), *rule.explanation.values()])


def test_every_pattern_has_an_example():
    for rule, pattern, written in parsed_patterns():
        assert any(any(pattern.find(Subject(wrong))) for wrong in rule.mends), (rule.id, written)


@pytest.mark.parametrize(
    ("pattern", "text", "parts"),
    [
        ("比 … [很]", "他比我很高", ["很"]),
        ("比 … [很]", "比赛很精彩", []),
        ("比 … [很]", "他比我高，很好", []),
        ("比 …… [很]", "他比我高，很好", ["很"]),
        ("[<drink>] $", "茶叶，咖啡，茶", ["咖啡", "茶"]),
        ("^ [<order>]", "两杯茶，要一杯咖啡", ["两杯茶"]),
        ("[我 | 你 们?] not-before(的)", "我的茶，你们喝", ["你们"]),
        ("after(喝 …) [<drink>]", "买茶，喝一杯咖啡", ["咖啡"]),
        ("[<a-not-a>]", "你喜欢不喜欢", ["喜欢不喜欢"]),
    ],
)
def test_the_notation(pattern, text, parts):
    classes = Classes({"tea": "茶", "drink": "<tea> 咖啡"}, {"order": ["一/两+ 杯 <drink>"]})
    assert [text[slice(*match.parts[0])] for match in classes.pattern(pattern).find(Subject(text))] == parts


@pytest.mark.parametrize(("pattern", "reason"), [("[<tee>]", "no class <tee>"), ("(茶 [水]", "found \\[")])
def test_a_broken_pattern_is_refused(pattern, reason):
    with pytest.raises(ValueError, match=reason):
        Classes({}, {}).pattern(pattern)


def test_an_endless_sentence_is_not_searched():
    assert list(findings("他比我很高，" * 10)) and not list(findings("他比我很高，" * 100))
