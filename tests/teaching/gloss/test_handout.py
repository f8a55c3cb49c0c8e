"""What a handout says of a passage."""

from dataclasses import replace

import pytest
from lxml import html

from zhupi.chinese.text import has_hanzi
from zhupi.teaching.gloss import wording
from zhupi.teaching.gloss.changes import Change, changed
from zhupi.teaching.gloss.handout import mandarin_handout
from zhupi.teaching.gloss.levels import Levels
from zhupi.teaching.gloss.make import known_words, render
from zhupi.teaching.gloss.passage import from_markdown, from_text


def prepared(text, level=3, standard="2025", known=()):
    return mandarin_handout(from_text(text), level, standard, set(known))


def new_words(*arguments, **options):
    return [word.word for word in prepared(*arguments, **options).glossary]


@pytest.mark.parametrize(("level", "new"), [(3, "勇敢 逐渐 蜿蜒"), (4, "逐渐 蜿蜒"), (7, "蜿蜒")])
def test_the_new_words_are_those_above_the_level_each_once(level, new):
    assert new_words("他很勇敢，也逐渐喜欢蜿蜒的路。他很勇敢。", level) == new.split()


def test_coverage_counts_running_words_but_no_names():
    handout = prepared("俞志鹏很勇敢。" + "我喜欢猫。" * 2 + "我逐渐喜欢猫。", 3)
    assert (len(handout.levels), handout.coverage(3), handout.level_needed) == (12, 10 / 12, 5)
    assert "knows 83% of the 12 words. 95% is reached at level 5." in wording.coverage(handout)
    assert "No level reaches 95%" in wording.coverage(prepared("蜿蜒的路。"))


def test_names_stand_apart_and_are_spelt_as_names():
    handout = prepared("后来安迪和邬晓彤去了西安，这使安迪很高兴。", 4)
    assert handout.glossary == []
    assert [name.reading for name in handout.names] == ["Āndí", "Wū Xiǎotóng", "Xī'ān"]


def test_a_word_with_two_readings_has_a_line_for_each():
    lines = [word for word in prepared("他背着我走。你背一下课文。", 1).glossary if word.word[0] == "背"]
    assert [word.sentence for word in lines] == ["他背着我走。", "你背一下课文。"]
    assert lines[1].reading == "bèi" and "by heart" in lines[1].meaning


def test_the_classes_own_words_are_known_in_either_script_even_if_no_dictionary_has_them():
    known = known_words(["蜿蜒\twān yán\tto wind, as a 河 does", "1. 駕訓班、玫瑰", ""])
    assert known == {"蜿蜒", "驾训班", "玫瑰"}
    assert new_words("駕訓班旁邊有蜿蜒的路和玫瑰，很寧靜。", known=known) == ["寧靜"]


def test_traditional_text_stays_traditional():
    handout = prepared("他們購買了很多東西。")
    assert [(word.word, word.reading, word.easier) for word in handout.glossary] == [
        ("購買", "gòu mǎi", ["買"])
    ]


@pytest.mark.parametrize("word", ["没", "很多", "孩子们", "三十五", "星期三", "看看", "吃饭", "喝茶", "看到"])
def test_what_the_list_takes_for_granted_is_known(word):
    assert Levels("2025", set()).of(word) <= 2


@pytest.mark.parametrize("word", ["马马虎虎", "大吃一惊", "花生", "东张西望"])
def test_a_word_that_means_more_than_its_easy_parts_is_new(word):
    assert (Levels("2025", set()).of(word) or 9) > 4


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_line_around_the_passage_is_in_the_handouts_language(language):
    handout = replace(prepared("王老師購買了很多東西。"), language=language)
    lines = html.fromstring(render([handout], "html")).xpath("//h2|//th|//footer|//p[@class='coverage']")
    texts = [line.text_content() for line in lines if line.text_content() not in ("", "HSK")]
    assert len(texts) == 7 and {has_hanzi(text) for text in texts} == {language == "zh"}
    assert texts[1] == {"en": "New words", "zh": "生詞"}[language]


def test_a_teachers_changes_reach_the_glossary_and_the_passage():
    handout = prepared("他很勇敢，也逐渐喜欢蜿蜒的路。他很勇敢。")
    brave, gradually, _ = (word.key for word in handout.glossary)
    changes = {brave: Change(reading="yǒnggǎn\0", easier="大胆、敢"), gradually: Change(removed=True)}
    handout = changed(handout, changes)
    assert [(word.meaning, word.easier) for word in handout.glossary[:-1]] == [
        ("brave; courageous", ["大胆", "敢"])
    ]
    readings = [piece.reading for piece in handout.paragraphs[0].pieces if piece.reading]
    assert readings == ["yǒnggǎn", "wān yán", "yǒnggǎn"]


def test_markdown_loses_its_marks_and_keeps_its_words():
    text = "---\ntitle: x\n---\n# 茶\n\n**注意：**这是[绿茶](http://a.example)，\n很好喝。\n\n"
    text += "1. 第一\n\n```\n代码\n```"
    assert from_markdown(text).blocks == [
        ("title", "茶"),
        ("paragraph", "注意：这是绿茶，很好喝。"),
        ("item", "1. 第一"),
    ]


def test_plain_text_has_headings_but_a_poem_has_none():
    prose = from_text("茶\n\n　　今天的茶馆\n" + "我的朋友开了一家茶馆。" * 4)
    assert [block.kind for block in prose.blocks] == ["title", "heading", "paragraph"]
    assert "heading" not in [block.kind for block in from_text("静夜思\n床前明月光\n疑是地上霜").blocks]
