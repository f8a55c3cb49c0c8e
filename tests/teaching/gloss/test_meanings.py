"""The words, meanings and easier words of a handout, with the real sense model and without it."""

import pytest
from huggingface_hub import constants

from zhupi.errors import ModelError
from zhupi.teaching.gloss import meanings
from zhupi.teaching.gloss.make import Glosser, GlossSettings
from zhupi.teaching.gloss.passage import from_text
from zhupi.teaching.gloss.words import passage_words

WITH_AND_WITHOUT = pytest.mark.parametrize("model", [meanings.DEFAULT_MODEL, meanings.NO_MODEL])


def entries(text, level=1, model=meanings.DEFAULT_MODEL):
    handout = Glosser(GlossSettings(level=level, sense_model=model)).prepare(from_text(text))
    return {entry.word: entry for entry in handout.glossary + handout.names}


@pytest.mark.parametrize(
    "cut",
    [
        "我们 午饭 吃 豆腐",
        "你 妈 来 了",
        "单* 老师 今天 没有 来",
        "我 问 解* 经理",
        "朴* 阿姨 做 的",
        "他 向 老师 问好",
        "连 老师 也 不 知道",
        "熊 爷爷 和 小 熊",
        "村 口 有 一 棵 大 树",
        "新 店 开张 了",
        "他 住 在 大连*",
        "老人 的 名字 叫 乌木图* 乌木图* 每天 去",
        "刘文法* 来 了",
        "他 一 个 人 才 吃 了 半 碗 饭",
        "他 是 个 人才",
        "这 是 我 个人 的 看法",
        "天 下雨 了",
        "她 做 完 了 作业",
        "门口 有 个 人 在 等 她",
        "爸爸 妈妈 高高兴兴 地 散散步",
    ],
)
def test_words_are_cut_as_a_reader_cuts_them(cut):
    text = cut.replace("* 乌", "，乌").replace(" ", "").replace("*", "")
    assert " ".join(word.text + "*" * word.is_name for word in passage_words(text)) == cut


@pytest.mark.parametrize(
    ("text", "word", "reading", "meaning"),
    [
        ("这碗汤太咸了。", "咸", "xián", "salty"),
        ("晚饭我想吃面。", "面", "miàn", "noodles"),
        ("你闻一闻这朵花。", "闻", "wén", "to smell"),
        ("汽车沿着蜿蜒的山路往上开。", "蜿蜒", "wān yán", "to meander"),
        ("他把瓶盖儿拧开了。", "瓶盖儿", "píng gàir", "bottle cap"),
        ("他的嗓门儿特别大。", "嗓门儿", "sǎng ménr", "voice"),
        ("祝大家平平安安。", "平平安安", "píng píng ān ān", "peace"),
        ("单老师今天没有来。", "单", "Shàn", "surname"),
        ("她的頭髮很長，髮是黑的。", "髮", "fà", "hair"),
        ("警察关闭了一个黄色网站。", "黄色", "huáng sè", "pornographic"),
    ],
)
def test_an_entry_has_the_reading_and_the_meaning_of_its_sentence(text, word, reading, meaning):
    entry = entries(text)[word]
    assert entry.reading == reading and meaning in entry.meaning


def test_a_word_that_the_passage_uses_in_two_senses_shows_both():
    meaning = entries("花园里的花很香。我花了很多钱。")["花"].meaning
    assert "flower" in meaning and "to spend" in meaning


def test_a_doubled_word_has_the_level_of_its_plain_form():
    assert "漂漂亮亮" not in entries("姐姐打扮得漂漂亮亮的。", level=4)
    assert passage_words("漂漂亮亮")[0].syllables == ("piào", "piào", "liàng", "liàng")


@WITH_AND_WITHOUT
def test_an_innocent_sentence_gets_no_coarse_sense(model):
    found = entries("穿黄色衣服的孩子九点就上床了。故事里，一个高潮接着一个高潮。", model=model)
    assert (found["黄色"].meaning, found["上床"].meaning) == ("yellow (color)", "to go to bed")
    assert "orgasm" not in " ".join([found["高潮"].meaning, *found["高潮"].senses])


@WITH_AND_WITHOUT
def test_an_easier_word_means_the_same(model):
    assert entries("他们购买了很多东西。", level=3, model=model)["购买"].easier == ["买"]
    found = entries("山羊在船上。船向岸移动。", level=4, model=model)
    assert [found[word].easier for word in ("山羊", "岸", "移动")] == [[], [], []]


def test_offline_a_handout_has_the_commonest_meanings_and_a_warning(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(meanings, "_loaded", meanings._loaded.__wrapped__)
    assert entries("他很勇敢。")["勇敢"].meaning == "brave; courageous"
    assert "commonest" in caplog.text and Glosser(GlossSettings(level=1)).lacks_model
    with pytest.raises(ModelError, match="other/model"):
        entries("他很勇敢。", model="other/model")
