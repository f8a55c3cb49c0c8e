"""Guessing whether a character belongs to the name of a person, a place or a work.

The dictionary knows famous names. Others are told by their shape: a surname and a given name that make no
word, a run of the characters that spell foreign names, or a stem before a word such as 村 or 路.
"""

import re

from zhupi.chinese import lexicon
from zhupi.chinese.name_characters import (
    DOUBLE_SURNAMES,
    FOREIGN,
    NOT_IN_NAMES,
    SURNAMES,
    WORDLIKE_SURNAMES,
)
from zhupi.chinese.text import HANZI, is_hanzi

_BEFORE_A_NAME = (
    "叫",
    "姓",
    "是",
    "和",
    "与",
    "跟",
    "给",
    "对",
    "同学",
    "老师",
    "朋友",
    "记者",
    "同事",
    "同桌",
    "长",
    "员",
)
_PLACE_ENDS = frozenset("省市县镇乡村区州路街巷山河湖江岛峰岭湾溪寨屯庄桥寺")
_PLACE_WORDS = frozenset(["山脉", "大道", "街道", "社区", "盆地", "水库", "胡同", "古镇"])
_FIRST_OF_NAMES = SURNAMES | WORDLIKE_SURNAMES | {name[0] for name in DOUBLE_SURNAMES}
_LAST_OF_NAMES = _PLACE_ENDS | {word[-1] for word in _PLACE_WORDS}
_NAME_TAGS = ("ns", "nrt", "nr", "nrfg")
_GIVEN_NAME = re.compile(f"[{HANZI}]{{1,2}}")
_COMMON_FROM = 300
"""The dictionary tags many everyday words of two characters as names, such as 明白 and 东西."""
_CONTEXT = 6


def is_transliteration(text: str) -> bool:
    """Whether every character is one of those that spell foreign names."""
    return FOREIGN.issuperset(text)


def name_spans(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Returns the spans of the likely names around `text[start:end]`, a text in simplified script."""
    spans = _spans_by_words(text, start, end) if _may_have_name(text, start, end) else []
    left = right = start
    while left and (text[left - 1] in FOREIGN or text[left - 1] == "·"):
        left -= 1
    while right < len(text) and (text[right] in FOREIGN or text[right] == "·"):
        right += 1
    if right - left >= 3 and not _is_ordinary(text[left:right]):
        spans.append((left, right))
    opening = text.rfind("《", 0, start)
    if opening >= 0 and (closing := text.find("》", opening)) >= end:
        spans.append((opening, closing + 1))
    return spans


def _may_have_name(text: str, start: int, end: int) -> bool:
    """A quick test, which spares most edits the segmentation."""
    first = max(start - 3, 0)
    if not (_FIRST_OF_NAMES.isdisjoint(text[first:end]) and _LAST_OF_NAMES.isdisjoint(text[start : end + 4])):
        return True
    for at in range(first, end):
        longest = lexicon.starting_with(text[at]).longest.get(text[at : at + 2], 0)
        if at + longest > start and any(
            _is_known_name(text[at : at + size]) for size in range(2, longest + 1)
        ):
            return True
    return False


def _spans_by_words(text: str, start: int, end: int) -> list[tuple[int, int]]:
    at = max(start - _CONTEXT, 0)
    spans, words = [], lexicon.segment(text[at : end + _CONTEXT])
    for index, word in enumerate(words):
        if start - 3 <= at + len(word) and at <= end + 3:
            if _is_known_name(word):
                spans.append((at, at + len(word)))
            if word[0] in _FIRST_OF_NAMES and (
                given := _given_name(text[:at], word, words[index + 1 : index + 3])
            ):
                spans.append((at, at + len(word) + given))
            if (word in _PLACE_ENDS or word in _PLACE_WORDS) and (stem := _stem(words[:index])):
                spans.append((at - stem, at + len(word)))
        at += len(word)
    return spans


def _is_known_name(word: str) -> bool:
    tag = lexicon.tag(word)
    if tag not in _NAME_TAGS or len(word) < 2 or (len(word) == 2 and lexicon.frequency(word) >= _COMMON_FROM):
        return False
    return tag in ("ns", "nrt") or word[0] in _FIRST_OF_NAMES


def _given_name(before: str, surname: str, following: list[str]) -> int:
    """The length of the given name that follows a word, or 0 if the word is no surname here."""
    is_plain = surname in SURNAMES or surname in DOUBLE_SURNAMES
    if not is_plain:
        is_expected = not is_hanzi(before[-1:]) or before.endswith(_BEFORE_A_NAME)
        # The dictionary may know the first two characters of a longer name.
        if len(surname) == 2 and surname[0] in SURNAMES and _is_known_name(surname):
            return int(bool(following) and _is_loose(following[0]))
        if surname not in WORDLIKE_SURNAMES or not is_expected:
            return 0
    if before.endswith(("叫", "名字是")) and (given := _GIVEN_NAME.match("".join(following))):
        return len(given[0])
    if following and len(following[0]) == 2:
        return 2 * (is_plain and all(map(_is_loose, following[0])))
    return next((count for count, word in enumerate(following) if not _is_loose(word)), len(following))


def _stem(before: list[str]) -> int:
    """The length of a place's own name, which ends these words."""
    if before and _is_known_name(before[-1]):
        return len(before[-1])
    return 2 * (len(before) >= 2 and all(map(_is_loose, before[-2:])))


def _is_loose(word: str) -> bool:
    """A character that is part of no word here, and is no word of grammar."""
    return is_hanzi(word) and word not in NOT_IN_NAMES


def _is_ordinary(run: str) -> bool:
    """Everyday words, such as 安宁 or 保密, can be spelt with the characters of foreign names."""
    common = (
        word for word in lexicon.segment(run) if len(word) > 1 and lexicon.frequency(word) >= _COMMON_FROM
    )
    return "·" not in run and len(run) - sum(map(len, common)) < 3
