"""Which of the words in a learner's text are fit to be shown as vocabulary."""

from collections.abc import Iterable, Set

from zhupi.chinese import cedict, hsk, lexicon
from zhupi.chinese.script import fold, to_simplified
from zhupi.chinese.segment import segment
from zhupi.complexity.records import RatedWord

_CURRENT_FROM = 20
"""The count in jieba's dictionary under which a word of two characters is more likely a slip than meant."""


def vocabulary(words: Iterable[RatedWord], text: str, protected: Iterable[str] = ()) -> list[RatedWord]:
    """Return those of the `words` of `text` that are real words of today's Chinese, in the same order.

    This leaves out names, whatever overlaps one of the `protected` terms, scraps of segmentation, and errors
    such as 二个 or the Japanese 会社. The words' offsets must index `text`.
    """
    folded = fold(text)
    locked = bytearray(len(text))
    # Folding all the terms at once is far quicker than one by one.
    for term in set(to_simplified("\n".join(protected)).split()):
        end = 0
        while (start := folded.find(term, end)) >= 0:
            end = start + len(term)
            locked[start:end] = b"\1" * len(term)
    spans = {(word.start, word.end) for word in segment(folded)}
    return [
        word
        for word in words
        if not word.is_name and not any(locked[word.start : word.end]) and _is_real(word, folded, spans)
    ]


def _is_cantonese(word: RatedWord) -> bool:
    return (word.reading or "")[-1:].isdigit()


def _is_real(word: RatedWord, folded: str, spans: Set[tuple[int, int]]) -> bool:
    if not word.reading:
        return False
    simplified = folded[word.start : word.end]
    if _is_cantonese(word):
        return len(simplified) > 1 and word.features.listed_frequency > 0
    if hsk.is_listed(simplified):
        return True
    # Two segmenters that disagree have found a scrap, such as 家养 in 我家养了猫.
    if (word.start, word.end) not in spans:
        return False
    # A lone character that no list has is nearly always part of a name or of a misspelt word.
    if len(simplified) == 1 or not word.meaning or cedict.is_irregular(simplified):
        return False
    return len(simplified) > 2 or lexicon.frequency(simplified) >= _CURRENT_FROM
