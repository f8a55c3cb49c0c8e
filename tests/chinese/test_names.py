import subprocess
import sys

import pytest

from tests.tiny import ROOT
from zhupi.chinese.names import possible_names
from zhupi.chinese.segment import segment

SURE = [
    ("昨天小明没来", "小明"),
    ("我去找老李", "老李"),
    ("她的朋友玛丽来了", "玛丽"),
    ("大卫也来了", "大卫"),
    ("王老师很忙", "王"),
    ("他叫李建国", "李建国"),
    ("我认识克里斯蒂娜", "克里斯蒂娜"),
    ("日本政府同意了", "日本"),
]
DOUBTFUL = [("王以经昨天没来", "王以经"), ("他出生在马坊村", "马坊村"), ("他写了《兄第连》", "兄第连")]


def guarded(text):
    return "".join(char for at, char in enumerate(text) if any(possible_names(text, at, at + 1)))


@pytest.mark.parametrize(("text", "name"), SURE)
def test_a_sure_name_is_a_word_and_a_possible_name(text, name):
    assert name in [word.text for word in segment(text) if word.is_name]
    assert name in guarded(text)


@pytest.mark.parametrize(("text", "name"), DOUBTFUL)
def test_a_doubtful_name_is_a_possible_name(text, name):
    assert name in guarded(text)


@pytest.mark.parametrize(
    "text", ["我不明白这个东西", "他买了一张纸", "请大家保密", "生活是很美的", "小猫和老人都很高兴"]
)
def test_everyday_words_are_no_names(text):
    assert guarded(text) == ""


def test_an_everyday_sentence_loads_no_large_dictionary():
    program = """
import sys
from zhupi.chinese import cedict, languages, names

text = "我们今天都很高心。"
assert not any(names.possible_names(text, 0, len(text))) and not languages.other_language(text)
assert not {"jieba", "pypinyin", "pycantonese", "wordfreq"} & set(sys.modules)
assert not cedict._lines.cache_info().currsize
"""
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)
