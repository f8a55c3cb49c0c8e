"""Cutting Mandarin into the words that a dictionary has, and names."""

import math
import re
from collections.abc import Iterator, Set
from functools import cache, lru_cache
from typing import NamedTuple, get_args

from zhupi.chinese import cedict, hsk, lexicon, names

HANZI = "〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_RUN = re.compile(f"[{HANZI}]+")
_LONGEST = 8
_LOG_TOTAL = math.log(60_000_000)
_LEAST_COUNT, _LEAST_HSK_COUNT, _OWN_COUNT = 2, 200, 2000
"""The counts, on the scale of jieba's dictionary, of a word that it lacks or underrates."""
_SELDOM_ONE_WORD = frozenset(
    "得了 到了 没了 中的 了了 的当 更是 家的 美的 端的 吸着 引着 正着 黏着 几米 一打 都匀 花都 乐都".split()  # noqa: SIM905
)
"""The dictionary has these, but a text nearly always means two words by them."""


class Segment(NamedTuple):
    """A word, where it begins in its text, and whether it is a name."""

    text: str
    start: int
    is_name: bool = False

    @property
    def end(self) -> int:
        """Where it ends."""
        return self.start + len(self.text)


def segment(text: str, own_words: Set[str] = frozenset()) -> Iterator[Segment]:
    """Yield the words of a `text` in simplified script. Every Chinese character is in exactly one.

    A word is in CC-CEDICT, in an HSK list or among `own_words`, or is a name or a lone character. Of the ways
    to cut the text so, this is the likeliest by jieba's counts.
    """
    longest = max([_LONGEST, *map(len, own_words)])
    for run in _RUN.finditer(text):
        words, index, start = _likeliest(run[0], own_words, longest), 0, run.start()
        while index < len(words):
            length = names.name_length(words, index)
            if length and not own_words.isdisjoint(words[index : index + length]):
                length = 0
            word = "".join(words[index : index + (length or 1)])
            yield Segment(word, start, bool(length) or names.is_known_name(word))
            index, start = index + (length or 1), start + len(word)


def _likeliest(run: str, own_words: Set[str], longest: int) -> list[str]:
    size, listed, graded = len(run), cedict.words(), _graded()
    scores, ends = [0.0] * (size + 1), list(range(1, size + 1))
    for start in range(size - 1, -1, -1):
        counts = lexicon.starting_with(run[start]).counts
        best = _score(run[start]) + scores[start + 1]
        for end in range(start + 2, min(start + longest, size) + 1):
            if (word := run[start:end]) in own_words:
                score = math.log(_OWN_COUNT) - _LOG_TOTAL
            elif word in _SELDOM_ONE_WORD or _is_torn(run[start - 1 : start], word):
                continue
            elif word in listed or word in graded or (word in counts and names.is_known_name(word)):
                score = _score(word)
            else:
                continue
            if score + scores[end] > best:
                best, ends[start] = score + scores[end], end
        scores[start] = best
    words, start = [], 0
    while start < size:
        words.append(run[start : ends[start]])
        start = ends[start]
    return words


def _is_torn(before: str, word: str) -> bool:
    """Return whether a rare `word` takes its first character from a phrase such as 我家, as 家养 would."""
    return word[0] == "家" and before != "" and before in "我你他她咱们谁" and word not in _graded()


@lru_cache(maxsize=1 << 16)
def _score(word: str) -> float:
    least = _LEAST_HSK_COUNT if word in _graded() else _LEAST_COUNT
    return math.log(max(lexicon.frequency(word), least)) - _LOG_TOTAL


@cache
def _graded() -> frozenset[str]:
    return frozenset().union(*map(hsk.levels, get_args(hsk.Standard)))
