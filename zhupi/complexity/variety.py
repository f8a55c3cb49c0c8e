"""Telling Cantonese from Mandarin, by the words that are far commoner in one than in the other."""

from functools import lru_cache
from itertools import pairwise

from zhupi.complexity import cantonese, mandarin
from zhupi.complexity.records import Variety
from zhupi.complexity.text import HANZI_RUN

_REGISTER = 1.0
"""HKCanCor is conversation and wordfreq mostly writing, which alone explains a difference of this size."""
_UNSEEN = 3.6
"""The Zipf frequency of a word that HKCanCor would have shown half a time."""
_COMMON, _OWN_CHARACTER, _CANTONESE_FROM = 5.0, 1.5, 0.5


def detect(folded: str) -> Variety:
    """Text that shows no sign of either, as much short or formal text does, counts as Mandarin."""
    evidence = 0.0
    for run in HANZI_RUN.findall(folded):
        # jieba keeps Mandarin words such as 关系 whole, and leaves Cantonese ones as single characters.
        words = mandarin.segment(run, guess_words=False)
        pairs = [first + second for first, second in pairwise(words) if len(first + second) == 2]
        evidence += sum(map(_leaning, words)) + sum(
            max(_leaning(pair), 0) for pair in pairs if cantonese.corpus_frequency(pair)
        )
    return "cantonese" if evidence >= _CANTONESE_FROM else "mandarin"


@lru_cache(maxsize=1 << 16)
def _leaning(word: str) -> float:
    spoken, written = cantonese.corpus_frequency(word), mandarin.listed_frequency(word)
    for_cantonese = spoken - max(written, _UNSEEN) - _REGISTER
    for_mandarin = written - max(spoken, _UNSEEN) - _REGISTER
    return max(for_cantonese, 0) - max(for_mandarin, 0) + _OWN_CHARACTER * any(map(_is_cantonese_own, word))


def _is_cantonese_own(char: str) -> bool:
    """Such as 嘅 and 哋. wordfreq's sources hold some Cantonese, so its counts understate their evidence."""
    return not char.encode("gb2312", "ignore") and cantonese.character_frequency(char) >= _COMMON
