from dataclasses import replace
from typing import get_args

import pytest

from tests.marked import parse
from zhupi.gec.feedback.categories import categorized
from zhupi.gec.records import Category, Correction

CASES = {
    "de": "他跑[的>得]很快 她高兴[的>地]笑了 这是我买[>的]书 汉语[的>]老师 他說[的>得]很好 漂亮[>的]话剧",
    "measure_word": "我买了三[个>本]书 我有[二>两]个妹妹 这[>件]事很难 学了三[个>]年 買了3[個>本]書",
    "aspect": "我没去[了>过]北京 他躺[>着]看书 我常常去[了>]公园 他躺[>著]看書",
    "preposition": "我[给>对]历史感兴趣 我[>在]图书馆学习 书在桌子[>上] 为[>了]学汉语 我家[从>离]学校很近",
    "conjunction": "虽然很累，[所以>但是]我很高兴 只要努力，[才>就]能学好 不管多忙，他[>都]去跑步",
    "negation": "我还[不>没]吃完 我[不>没]有时间 你[不>别]说话 他没[有>]来",
    "ba_bei": "我的车[把>被]人偷了 请[>把]书放好 我[把>]这本书喜欢",
    "complement": "我终于找[>到]了钥匙 请把门关[>上] 我听[到>懂]了",
    "word_order": "我[学习在北京>在北京学习] 我[>昨天]买了3本书[昨天>] [都我们>我们都]是学生",
    "same_sound": "很便[易>宜] 明天[在>再]见 我觉[的>得]很好 图书[官>馆] 圖書[官>館] 我的[生>身]体",
    "similar_shape": "我自[已>己]做饭 身[休>体]健康 中国的[入>人]口 他是我的儿[了>子]",
    "word_choice": "[增加>提高]水平 我不喜[>欢]它 这件衣服很[适合>合适] 他[穿>戴]着帽子",
    "punctuation": "你好[,>，]老师 你去哪儿[。>？] 如果下雨[>，]我就不去",
    "other": "他[>是]我的朋友 汉字非常[很>]难 我[>得]走了 我[>在]看书 很多学生[们>]来了 很[難>难]",
}


@pytest.mark.parametrize(
    ("marked", "category"), [(marked, category) for category in CASES for marked in CASES[category].split()]
)
def test_the_edit_and_its_context_decide(marked, category):
    assert {edit.category for edit in parse(marked)[1]} == {category}


def test_every_category_has_cases():
    assert list(CASES) == list(get_args(Category))


def test_a_rules_category_is_kept():
    (edit,) = parse("他跑[的>得]很快")[1]
    ruled = Correction("他跑得很快", [replace(edit, category="other", rule="plural")])
    assert categorized(ruled) == ruled
