"""Words with their frequencies and parts of speech, from jieba's dictionary, and cutting text into words.

Importing jieba and loading its dictionary takes a second. This reads the same file in a fiftieth of that,
by parsing only the entries that start with a character that is asked about.
"""

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

_LOG_TOTAL = math.log(60_000_000)
"""The logarithm of the sum of the dictionary's counts."""
_LONGEST = 6
SELDOM_ONE_WORD = frozenset(
    "得了 到了 没了 中的 了了 的当 更是 家的 美的 端的 吸着 引着 正着 黏着 几米 一打 都匀 花都 乐都".split()  # noqa: SIM905
)
"""The dictionaries have these, but a text nearly always means two words by them."""


class Words(NamedTuple):
    """The entries that start with one character."""

    counts: dict[str, int]
    tags: dict[str, str]
    """The parts of speech, such as `n`, `v`, `t` for a time, `nr` for a person or `ns` for a place."""
    longest: dict[str, int]
    """For the first two characters of the words, the length of the longest."""


def frequency(word: str) -> int:
    """Returns the count of a word in simplified script among 60 million words, or 0."""
    return starting_with(word[:1]).counts.get(word, 0)


def tag(word: str) -> str | None:
    """Returns a word's part of speech, or None if the dictionary lacks the word."""
    return starting_with(word[:1]).tags.get(word)


@cache
def starting_with(char: str) -> Words:
    """Returns the entries that start with a hanzi."""
    content, stretches = _index()
    found = stretches.get(int.from_bytes(char.encode(errors="replace")), ())
    fields = b" ".join(content[start:end] for start, end in found).decode().split()
    words = fields[::3]
    return Words(
        dict(zip(words, map(int, fields[1::3]), strict=True)),
        dict(zip(words, map(sys.intern, fields[2::3]), strict=True)),
        {word[:2]: len(word) for word in sorted(words, key=len) if 1 < len(word) <= _LONGEST},
    )


def segment(text: str) -> list[str]:
    """Returns the likeliest cut of a text into the dictionary's words. An unknown character stands alone."""
    return likeliest(text, _words_in(text))


def _words_in(text: str) -> Iterator[tuple[int, int, int]]:
    for start in reversed(range(len(text))):
        counts, _, longest = starting_with(text[start])
        yield start, start + 1, counts.get(text[start], 1)
        if length := longest.get(text[start : start + 2]):
            for end in range(start + 2, min(start + length, len(text)) + 1):
                if count := counts.get(text[start:end]):
                    yield start, end, count


def likeliest(text: str, found: Iterable[tuple[int, int, int]]) -> list[str]:
    """Returns the cut of a text whose words have the highest product of frequencies.

    `found` has the start, the end and the count of each word that the text may hold, from the last start to
    the first, and at least one for each offset. The first wins a tie.
    """
    scores = [-math.inf] * len(text) + [0.0]
    ends = [0] * len(text)
    for start, end, count in found:
        score = math.log(count) - _LOG_TOTAL + scores[end]
        if score > scores[start]:
            scores[start] = score
            ends[start] = end
    words = []
    start = 0
    while start < len(text):
        words.append(text[start : ends[start]])
        start = ends[start]
    return words


def likelihood(words: Iterable[str]) -> float:
    """Returns the logarithm of the product of some words' shares of the dictionary's counts."""
    return sum(map(_log_share, words))


@lru_cache(maxsize=1 << 15)
def _log_share(word: str) -> float:
    return math.log(frequency(word) or 1) - _LOG_TOTAL


def longest_matches(text: str, is_word: Callable[[str], bool]) -> Iterator[str]:
    """Cuts a text greedily into the longest pieces that pass `is_word`, or else into single characters."""
    start = 0
    while start < len(text):
        ends = range(min(start + _LONGEST, len(text)), start + 1, -1)
        end = next((end for end in ends if is_word(text[start:end])), start + 1)
        yield text[start:end]
        start = end


def word_at(text: str, index: int) -> tuple[int, str]:
    """Returns the start and the text of the word that covers `text[index]` when the text is segmented."""
    start = 0
    for word in segment(text):
        if start + len(word) > index:
            break
        start += len(word)
    return start, word


@cache
def _index() -> tuple[bytes, dict[int, list[tuple[int, int]]]]:
    """The file, and for the three bytes of each hanzi, the stretches of lines that start with them."""
    import numpy as np

    package = find_spec("jieba")
    assert package is not None and package.origin is not None
    content = Path(package.origin).with_name("dict.txt").read_bytes()
    data = np.frombuffer(content, np.uint8)
    starts = np.append(0, np.flatnonzero(data[:-3] == ord("\n")) + 1)
    keys = data[starts].astype(np.int32) << 16 | data[starts + 1].astype(np.int32) << 8 | data[starts + 2]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    cuts = [*starts[firsts].tolist(), len(content)]
    stretches: dict[int, list[tuple[int, int]]] = {}
    for number, key in enumerate(keys[firsts].tolist()):
        stretches.setdefault(key, []).append((cuts[number], cuts[number + 1]))
    return content, stretches
