"""Cantonese words, frequencies and readings.

wordfreq lacks Cantonese, so its Mandarin counts are combined with the HKCanCor corpus. The frequency
functions take text from `fold`. `segment` and `reading` take text from `spell`.
"""

import math
from collections import Counter
from collections.abc import Mapping
from functools import cache, lru_cache

from zhupi.chinese import mandarin
from zhupi.chinese.lexicon import longest_matches
from zhupi.chinese.script import HANZI_RUN, fold, is_traditional, to_traditional

_WELL_ATTESTED = 4.5
_CHARACTERS_A_WORD = 1.5


def spell(written: str, folded: str) -> str:
    """Return the text in traditional script, which pycantonese needs.

    `folded` is `fold(written)`. Known words get their Cantonese spelling, as OpenCC follows Mandarin and
    would leave 系 for 係.
    """
    if is_traditional(written):
        return written
    known = _spellings()
    plain = to_traditional(folded)
    spelt = ""
    for piece in longest_matches(folded, known.__contains__):
        spelt += known.get(piece) or plain[len(spelt) : len(spelt) + len(piece)]
    return spelt


def segment(run: str) -> list[str]:
    """Return the words in a `run` of Chinese characters."""
    import pycantonese

    return pycantonese.segment(run)


def reading(spelt: str) -> str | None:
    """Return the Jyutping of a word from `spell`, or None if it is unknown."""
    import pycantonese

    return pycantonese.characters_to_jyutping([spelt])[0][1]


def frequency(word: str) -> float:
    """Return the Zipf frequency of `word`, estimated from its parts if no corpus has it."""
    return _counted(word) or max(mandarin.frequency(word), _from_parts(word))


def listed_frequency(word: str) -> float:
    """Return the Zipf frequency of `word`, or 0 if it is not listed.

    The corpus is small, so a word that only the dictionary has counts as listed too.
    """
    return _counted(word) or (frequency(word) if word in _spellings() else 0.0)


def character_frequency(char: str) -> float:
    """Return the highest Zipf frequency that `char` has in Cantonese or in Mandarin."""
    return max(mandarin.zipf(_characters().get(char, 0)), mandarin.character_frequency(char), _counted(char))


def corpus_frequency(word: str) -> float:
    """Return the Zipf frequency of `word` in HKCanCor alone, or 0 if it is not there."""
    return mandarin.zipf(_words().get(word, 0))


def _counted(word: str) -> float:
    counted = max(corpus_frequency(word), mandarin.listed_frequency(word))
    return counted if counted >= _WELL_ATTESTED else max(counted, _in_sentences(word))


@lru_cache(maxsize=1 << 16)
def _in_sentences(word: str) -> float:
    """Return the Zipf frequency of `word` in CTCPC, for spellings that HKCanCor avoids, such as 嚟 and 畀.

    These sentences are not segmented, so only dictionary words are counted, and characters that are ten times
    as common there as in Mandarin.
    """
    if word[1:] and word not in _spellings():
        return 0.0
    count = _sentences().count(_spellings().get(word, word))
    found = mandarin.zipf(count * _CHARACTERS_A_WORD / len(_sentences()))
    return found if word[1:] or found >= mandarin.character_frequency(word) + 1 else 0.0


@cache
def _sentences() -> str:
    """Return the text of the CTCPC corpus, which comes with pycantonese."""
    from pycantonese.data.ctcpc import SENTS

    return "".join(SENTS)


def _from_parts(word: str) -> float:
    """Estimate a frequency as wordfreq does: a little under the rarest part's, and a tenth for each join."""
    parts = [_counted(part) for part in longest_matches(word, lambda part: _counted(part) > 0)]
    return max(round(-math.log10(sum(10**-part for part in parts)) - len(parts) + 1, 2), 0.0)


@cache
def _counts() -> Counter[str]:
    import pycantonese

    return Counter(word for word in pycantonese.hkcancor().words() if HANZI_RUN.fullmatch(word))


@cache
def _words() -> Mapping[str, float]:
    counts = Counter[str]()
    total = _counts().total()
    for word, folded in _folded(list(_counts())):
        counts[folded] += _counts()[word]
    return {word: count / total for word, count in counts.items()}


@cache
def _characters() -> Mapping[str, float]:
    return mandarin.character_shares(_words())


@cache
def _spellings() -> Mapping[str, str]:
    """Map each folded word to its Cantonese spelling: the corpus's commonest, or else the dictionary's."""
    from pycantonese.data.rime_cantonese import CHARS_TO_JYUTPING

    listed = [word for word in CHARS_TO_JYUTPING if len(word) > 1 and HANZI_RUN.fullmatch(word)]
    return {folded: word for word, folded in _folded(listed + sorted(_counts(), key=_counts().__getitem__))}


def _folded(words: list[str]) -> list[tuple[str, str]]:
    return list(zip(words, fold("\n".join(words)).split("\n"), strict=True))
