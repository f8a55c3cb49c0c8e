"""Mandarin words and frequencies as jieba and wordfreq give them, which stored raters depend on.

Every function takes text from `script.fold`.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any


def spell(written: str, folded: str) -> str:
    """Return the text to segment and to read aloud, which for Mandarin is `folded` itself."""
    return folded


def segment(run: str, guess_words: bool = True) -> list[str]:
    """Return the words in a `run` of Chinese characters. `guess_words` lets jieba form unlisted words."""
    return _tokenizer().lcut(run, HMM=guess_words)


def frequency(word: str) -> float:
    """Return the Zipf frequency of `word`, which wordfreq estimates from its parts if it is not listed."""
    from wordfreq import zipf_frequency

    _give_wordfreq_its_tokenizer()
    return zipf_frequency(word, "zh")


def listed_frequency(word: str) -> float:
    """Return the Zipf frequency of `word`, or 0 if wordfreq does not list it."""
    return zipf(_words().get(word, 0))


def character_frequency(char: str) -> float:
    """Return the Zipf frequency of `char`, counted over all the words that contain it."""
    return zipf(_characters().get(char, 0))


def zipf(share: float) -> float:
    """Return a word's `share` of a corpus on the Zipf scale: log10 of its count in a billion words."""
    return round(math.log10(share) + 9, 2) if share else 0.0


def character_shares(words: Mapping[str, float]) -> Mapping[str, float]:
    """Return each character's occurrences for one word of text, given each word's share of the text."""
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
def _tokenizer(dictionary: str | None = None) -> Any:
    """Return jieba's tokenizer over the file `dictionary`, or over its own.

    It is private to zhupi, so words that a program adds to jieba's tokenizer change nothing here.
    """
    import jieba

    tokenizer = jieba.Tokenizer(dictionary)
    # `initialize` would trust a cache in the temporary folder, where anyone can write. It is no faster.
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer


@cache
def _give_wordfreq_its_tokenizer() -> None:
    """The one that wordfreq would make for itself keeps a cache in the shared temporary folder."""
    from wordfreq import chinese

    chinese.jieba_tokenizer = _tokenizer(chinese.DICT_FILENAME)
