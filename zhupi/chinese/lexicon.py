"""Words with their frequencies and parts of speech, from jieba's dictionary.

Importing jieba and loading its dictionary takes a second. This reads the same file in a fiftieth of that,
by parsing only the entries that start with a character that is asked about.
"""

import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

_TOTAL = 60_000_000
"""The sum of the dictionary's counts."""
_LONGEST = 6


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
    """Returns the likeliest way to cut a text of a few words. An unknown character stands alone."""
    size = len(text)
    odds, ends = [1.0] * (size + 1), list(range(1, size + 1))
    for start in range(size - 1, -1, -1):
        counts, _, longest = starting_with(char := text[start])
        best = counts.get(char, 1) * odds[start + 1]
        if length := longest.get(text[start : start + 2]):
            for end in range(start + 2, min(start + length, size) + 1):
                if (other := counts.get(text[start:end], 0) * odds[end]) > best:
                    best, ends[start] = other, end
        odds[start] = best / _TOTAL
    cut, start = [], 0
    while start < size:
        cut.append(text[start : ends[start]])
        start = ends[start]
    return cut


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
