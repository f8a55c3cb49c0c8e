"""Mandarin's words, frequencies and readings. Every function takes folded text."""

import logging
import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any

from zhupi.complexity.text import HANZI_RUN

_PARTICLES = {"得": "de", "地": "de"}
"""Alone, these are nearly always particles, which is not pypinyin's first reading of them."""


def spell(written: str, folded: str) -> str:
    return folded


def segment(run: str, guess_words: bool = True) -> list[str]:
    return _jieba().lcut(run, HMM=guess_words)


def reading(spelt: str) -> str | None:
    from pypinyin import Style, lazy_pinyin

    syllables = _PARTICLES.get(spelt) or " ".join(lazy_pinyin(spelt, Style.TONE))
    return None if HANZI_RUN.search(syllables) else syllables


def frequency(word: str) -> float:
    from wordfreq import zipf_frequency

    _quiet_jieba()
    return zipf_frequency(word, "zh")


def listed_frequency(word: str) -> float:
    return zipf(_words().get(word, 0))


def character_frequency(char: str) -> float:
    return zipf(_characters().get(char, 0))


def zipf(share: float) -> float:
    return round(math.log10(share) + 9, 2) if share else 0.0


def character_shares(words: Mapping[str, float]) -> Mapping[str, float]:
    shares = defaultdict[str, float](float)
    for word, share in words.items():
        for char in word:
            shares[char] += share
    return shares


@cache
def _words() -> Mapping[str, float]:
    from wordfreq import get_frequency_dict

    return get_frequency_dict("zh")


@cache
def _characters() -> Mapping[str, float]:
    return character_shares(_words())


@cache
def _quiet_jieba() -> None:
    import jieba

    jieba.setLogLevel(logging.CRITICAL)


@cache
def _jieba() -> Any:
    """Our own, so that words which a program adds to jieba's change nothing here."""
    import jieba

    tokenizer = jieba.Tokenizer()
    # `initialize` would trust a cache in the shared temporary folder, and is no faster for it.
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer
