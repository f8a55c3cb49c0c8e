"""Finding the names of people and places among a sentence's words.

The dictionaries know famous names. Others are told by their shape: a surname and a given name that make no
word, or a run of the characters that spell foreign names.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from zhupi.chinese import cedict, hsk, lexicon
from zhupi.chinese.name_characters import (
    DOUBLE_SURNAMES,
    FOREIGN,
    NOT_IN_NAMES,
    SURNAMES,
    WORDLIKE_SURNAMES,
)

_GIVEN = frozenset(
    "明华丽红军伟芳娜敏静强磊洋勇艳杰娟涛超霞刚平辉玲桂英兰梅萍燕鹏飞宇浩凯健俊帆晨欣怡婷雪琳颖倩慧莹洁佳嘉思雨子梓轩涵"
    "文志建国海晓小春秋冬金玉秀美云龙凤林松峰山东亮光永德忠义天家新成立振世学大朋月星阳宁安乐雅诗梦彤瑶琪萱睿博泽豪毅丹芬"
)
"""Characters that are common in given names."""
_TITLES = frozenset(
    """先生 小姐 女士 太太 夫人 老师 同学 教授 医生 大夫 经理 师傅 校长 主任 阿姨 叔叔 爷爷 奶奶 大爷 大妈
    伯伯 老板 律师 博士 教练 某""".split()  # noqa: SIM905
)
_INTRODUCING = frozenset("叫 名叫 叫做 是 和 与 跟 同学 老师 朋友 记者 同事 同桌 同屋".split())  # noqa: SIM905
_PLACE_ENDS = "省市县镇乡村区州"
_CAPITALISED_WORD = re.compile(
    "(?:星期|周|礼拜)[一二三四五六日天]|[一二三四五六七八九十正腊]{1,2}月份?|.+[语话文元币]|.+[东西南北中]部|[东西南北]+部"
    "|山上|大雪|小雪|少年宫|上帝|地球|太阳|月球|互联网"
)
"""English capitalises these, and so CC-CEDICT does, but they are vocabulary."""
_EVERYDAY_FROM = 2000
"""The count in jieba's dictionary from which a character is a word in its own right."""


@lru_cache(maxsize=1 << 16)
def is_known_name(word: str) -> bool:
    """Return whether the dictionaries have `word` as a name alone. A word of an HSK list is never one."""
    if not word[1:] or hsk.is_listed(word):
        return False
    if entries := cedict.entries(word):
        is_idiom = any("(idiom)" in sense for entry in entries for sense in entry.senses)
        if is_idiom or (_CAPITALISED_WORD.fullmatch(word) and not _is_person(word)):
            return False
        is_tagged = lexicon.tag(word) in ("ns", "nrt") and not cedict.has_everyday_sense(word)
        return all(entry.is_name for entry in entries) or (is_tagged and any(e.is_name for e in entries))
    # jieba's tags are noisy, so the word must also have the shape of a name.
    tag = lexicon.tag(word)
    if tag not in ("nr", "nrt", "nrfg", "ns") or not NOT_IN_NAMES.isdisjoint(word):
        return False
    if FOREIGN.issuperset(word) or (tag == "ns" and word[2:] and word[-1] in _PLACE_ENDS):
        return True
    return len(word) < 4 and _is_full_name(word[0], word[1:], is_expected=False)


def name_length(words: Sequence[str], index: int) -> int:
    """Return how many of `words`, from `index` on, make a name that the dictionaries lack, or else 0.

    `words` are those of one run of Chinese characters in simplified script.
    """
    word, ahead = words[index], words[index + 1 : index + 3]
    before, following = words[index - 1] if index else "", ahead[0] if ahead else ""
    is_surname = word in SURNAMES or word in WORDLIKE_SURNAMES or word in DOUBLE_SURNAMES
    if is_surname and (before == "姓" or following in _TITLES) and not _is_counted(before):
        return int(before == "姓" or word not in "常万成路花包管单连易安于任时")
    if word in "小老阿" and (following in SURNAMES or (word != "老" and following in _GIVEN)):
        return 2 * (following in SURNAMES or not _is_everyday(following) or following in "明红华丽强军刚")
    foreign = _foreign_length(words[index : index + 8])
    if not _is_counted(before):
        for count in range(len(ahead), 0, -1):
            name, parts = "".join([word, *ahead[:count]]), ahead[:count]
            size = 2 if name[:2] in DOUBLE_SURNAMES else 1
            is_loose = all(not part[1:] or _GIVEN.issuperset(part) or is_known_name(part) for part in parts)
            can_start = is_surname or (len(word) == 2 and is_known_name(word) and following in _GIVEN)
            if can_start and is_loose and _is_full_name(name[:size], name[size:], before in _INTRODUCING):
                return max(1 + count, foreign)
    return foreign


def _is_person(word: str) -> bool:
    return (len(word) == 3 and word[0] in SURNAMES) or FOREIGN.issuperset(word)


def _is_full_name(surname: str, given: str, is_expected: bool) -> bool:
    if not 0 < len(given) < 3 or not NOT_IN_NAMES.isdisjoint(given):
        return False
    is_plain = surname in DOUBLE_SURNAMES or (surname in SURNAMES and surname not in "张何许余黄叶林汤雷程")
    if is_plain:
        return all(char in _GIVEN or not _is_everyday(char) for char in given)
    if surname not in SURNAMES and surname not in WORDLIKE_SURNAMES:
        return False
    is_likely = is_expected or surname in SURNAMES or (len(given) == 2 and not cedict.is_listed(given))
    return is_likely and _GIVEN.issuperset(given)


def _foreign_length(words: Sequence[str]) -> int:
    """Return how many of the first `words` spell a foreign name, or 0 if they are ordinary words."""
    count = 0
    while count < len(words) and FOREIGN.issuperset(words[count]):
        if words[count][1:] and hsk.is_listed(words[count]):
            break
        count += 1
    unusual = sum(is_known_name(word) or not (word[1:] or _is_everyday(word)) for word in words[:count])
    return count if count > 1 and unusual and not all(map(hsk.is_listed, words[:count])) else 0


def _is_everyday(char: str) -> bool:
    return lexicon.frequency(char) >= _EVERYDAY_FROM and hsk.is_listed(char)


def _is_counted(before: str) -> bool:
    """Return whether the word `before` makes a measure word of what follows, as in 一张纸."""
    return bool(before) and before[-1] in "一两二三四五六七八九十几这那每"
