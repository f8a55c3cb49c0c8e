from dataclasses import replace
from importlib.resources import files

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.marked import parse
from zhupi.gec.correct.edits import as_edit, trim
from zhupi.gec.correct.refine import Change
from zhupi.gec.correct.textbook import rules
from zhupi.gec.feedback.explanations import explanation
from zhupi.gec.feedback.notes import notes
from zhupi.gec.records import apply_edits

TABLE = yaml.safe_load(files("zhupi.gec.feedback").joinpath("explanations.yaml").read_bytes())


def note(marked, language="zh"):
    (found,) = notes(*parse(marked), language)
    return found


@pytest.mark.parametrize(
    ("marked", "whole"),
    [
        ("这里的菜很便[易>宜]。", ("便易", "便宜")),
        ("我去圖書[官>館]看書。", ("圖書官", "圖書館")),
        ("请把门关[>上]。", ("关", "关上")),
        ("他跑[的>得]很快。", ("的", "得")),
        ("保护自然环[竟>境]", ("环竟", "环境")),
        ("我去[途>图]书[官>馆]看书", ("途书官", "图书馆")),
    ],
)
def test_edits_are_shown_by_whole_word(marked, whole):
    edit = note(marked).edit
    assert (edit.original, edit.replacement) == whole


def test_neighbours_are_whole_words_of_the_clause():
    assert note("这些东西不但便[易>宜]，而且好。").neighbours == ("不但", "")


def test_a_word_is_not_widened_into_what_may_not_be_edited():
    (found,) = notes(*parse("图书[官>馆]"), "zh", b"\0\1\1")
    assert (found.edit.original, found.detail) == ("书官", "")


PIECES = st.sampled_from(
    ["", "", *"图书馆官的得了个一天三本便宜易在再是很著，。 \n😀a1", "图书", "便宜", "虽然", "但是", "圖書"]
)


@given(st.lists(st.tuples(PIECES, PIECES, PIECES), max_size=6), st.sampled_from(["zh", "en"]))
def test_whole_words_give_the_same_corrected_text(parts, language):
    text, edits = parse("".join(kept + f"[{old}>{new}]" * (old != new) for kept, old, new in parts))
    found = notes(text, edits, language)
    for shown in ([one.edit for one in found], [one.marked for one in found]):
        assert apply_edits(text, shown) == apply_edits(text, edits)
        assert all(text[edit.start : edit.end] == edit.original for edit in shown)


@pytest.mark.parametrize(
    ("marked", "detail"),
    [
        ("很便[易>宜]", "易 (yì) and 宜 (yí) differ only in tone. 便宜: cheap; inexpensive"),
        ("很[通>痛]苦", "通 (tōng) and 痛 (tòng) differ only in tone."),
        ("我觉[的>得]好", "的 (de) and 得 (de) sound the same."),
        ("去[很>银]行取钱", "很 (hěn) and 银 (yín) look alike. 银行: bank"),
        ("银[航>行]", "航 (háng) and 行 (háng) sound the same."),
        ("下次[在>再]聊", "在 (zài) and 再 (zài) sound the same. 在: at; in; to be at. 再: again"),
        ("你去[那>哪]个", "那 (nà) and 哪 (nǎ) differ only in tone."),
        ("他[穿>戴]着帽子", "穿: to wear (clothes, shoes). 戴: to wear (a hat"),
        ("三[个>本]书", "A measure word for 书 is 本."),
        ("三[個>本]書", "A measure word for 書 is 本."),
    ],
)
def test_a_note_gives_readings_meanings_and_measure_words(marked, detail):
    assert note(marked, "en").detail.startswith(detail)


@pytest.mark.parametrize("marked", ["三[个>条]书", "他很[号>好]。"])
def test_what_the_dictionary_leaves_in_doubt_is_not_said(marked):
    assert "量词可以用" not in note(marked).detail and "读音" not in note(marked).detail
    assert "声调" not in note(marked).detail


@pytest.mark.parametrize(
    ("marked", "category"),
    [
        ("天很冷，[所以>但是]我去了", "conjunction"),
        ("虽然很累。天很冷，[所以>但是]我去了", "conjunction"),
        ("他会来[>的]。", "de"),
        ("你[不>别]说话", "negation"),
    ],
)
def test_a_narrow_rule_needs_its_evidence(marked, category):
    assert note(marked).explanation == explanation(category, "zh").text


@pytest.mark.parametrize(
    ("category", "case", "entry"),
    [
        (category, case, entry)
        for category, general in TABLE.items()
        for case, entry in general.get("cases", {}).items()
        if "example" in entry
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_explanations_own_example_gets_that_explanation(category, case, entry):
    wrong, right = entry["example"]
    change = trim(Change(0, len(wrong), right, 1), wrong)
    edit = as_edit(change, wrong)
    marked = f"{wrong[: edit.start]}[{edit.original}>{edit.replacement}]{wrong[edit.end :]}"
    assert [note(marked, language).explanation for language in ("zh", "en")] == [entry["zh"], entry["en"]]


def test_a_rule_names_its_grammar_point_and_an_unknown_rule_falls_back():
    text, (edit,) = parse("虽然很累，[所以>但是]我去了")
    (ruled,), (unknown,) = (notes(text, [replace(edit, rule=id)], "en") for id in ("although", "gone"))
    rule = rules()["although"]
    assert (ruled.name, ruled.explanation, ruled.example) == (
        rule.name["en"],
        rule.explanation["en"],
        rule.example,
    )
    assert unknown.name == "Conjunction pair"


def test_a_traditional_text_gets_traditional_notes():
    assert note("我買了三[個>本]書").lines[0].startswith("【量詞】")


@pytest.mark.parametrize("marked", ["明天[>会]下雨。", "他[就>]来了。"])
def test_a_note_on_other_gives_no_example_of_something_else(marked):
    found = note(marked)
    assert (found.edit.category, found.example) == ("other", None)
