"""Cutting Mandarin into the words that a dictionary has, and names."""

import re
from collections.abc import Iterator, Set
from functools import cache, lru_cache
from typing import NamedTuple, get_args

from zhupi.chinese import cedict, hsk, lexicon, names
from zhupi.chinese.text import WORD_CHARACTERS

_RUN = re.compile(f"[{WORD_CHARACTERS}]+")
_LONGEST = 8
# The counts, on the scale of jieba's dictionary, of a word that it lacks or underrates.
_LEAST_COUNT = 2
_LEAST_HSK_COUNT = 200
_OWN_COUNT = 2000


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
        words = _likeliest(run[0], own_words, longest)
        start = run.start()
        index = 0
        while index < len(words):
            length = names.name_length(words, index)
            is_name = length > 0 and own_words.isdisjoint(words[index : index + length])
            if not is_name:
                length = 1
            word = "".join(words[index : index + length])
            yield Segment(word, start, is_name or names.is_known_name(word))
            index += length
            start += len(word)


def _likeliest(run: str, own_words: Set[str], longest: int) -> list[str]:
    listed = cedict.words()
    graded = _graded()

    def words_from(start: int) -> Iterator[tuple[int, int, int]]:
        counts = lexicon.starting_with(run[start]).counts
        yield start, start + 1, _count(run[start])
        for end in range(start + 2, min(start + longest, len(run)) + 1):
            word = run[start:end]
            if word in own_words:
                yield start, end, _OWN_COUNT
            elif word in lexicon.SELDOM_ONE_WORD or _is_torn(run[start - 1 : start], word):
                continue
            elif word in listed or word in graded or (word in counts and names.is_known_name(word)):
                yield start, end, _count(word)

    return lexicon.likeliest(run, (word for at in reversed(range(len(run))) for word in words_from(at)))


@lru_cache(maxsize=1 << 16)
def _count(word: str) -> int:
    least = _LEAST_HSK_COUNT if word in _graded() else _LEAST_COUNT
    return max(lexicon.frequency(word), least)


def _is_torn(before: str, word: str) -> bool:
    """Return whether a rare `word` takes its first character from a phrase such as 我家, as 家养 would."""
    return word[0] == "家" and before != "" and before in "我你他她咱们谁" and word not in _graded()


@cache
def _graded() -> frozenset[str]:
    return frozenset().union(*map(hsk.levels, get_args(hsk.Standard)))
