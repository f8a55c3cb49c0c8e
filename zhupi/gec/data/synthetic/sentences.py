"""Sentences cut into words, and written with one character for each token.

In that form, making an error is slicing a string, and finding the tags is comparing two.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from zhupi.chinese import lexicon
from zhupi.chinese.text import BMP_HANZI
from zhupi.gec.tokens import MARKS, token_texts

FIRST_STAND_IN = 0xF0000
"""A private-use plane. Its characters stand for tokens such as Latin words and numbers."""

is_editable = re.compile(f"[{BMP_HANZI}{MARKS}]*").fullmatch
is_all_hanzi = re.compile(f"[{BMP_HANZI}]+").fullmatch


@dataclass(frozen=True)
class CutSentence:
    """A pair, or a correct sentence. A token of several characters is written as a one-character stand-in."""

    source: str
    """What a real writer wrote. It is empty if that was correct."""
    target: str
    long_tokens: list[str]
    """What the stand-ins of both sides stand for."""
    cuts: bytes
    """The target's word boundaries, from 0 to its length."""
    length: int
    """The target's tokens, with the start and the end token."""
    picks: bytes = b""
    """Errors that a picker finds likely here."""

    def __len__(self) -> int:
        return len(self.target)

    def words(self) -> Iterator[str]:
        """Yield the words of the target."""
        return (self.target[start:end] for start, end in pairwise(self.cuts))

    def tokens(self, text: str) -> list[str]:
        """Return the tokens of a `text` that uses this sentence's stand-ins."""
        return [
            char if ord(char) < FIRST_STAND_IN else self.long_tokens[ord(char) - FIRST_STAND_IN]
            for char in text
        ]


def cut_sentence(source: str, target: str) -> CutSentence:
    """Return a pair of texts of under 256 tokens as a `CutSentence`."""
    stand_ins: dict[str, str] = {}

    def shortened(token: str) -> str:
        if len(token) == 1 and ord(token) < FIRST_STAND_IN:
            return token
        return stand_ins.setdefault(token, chr(FIRST_STAND_IN + len(stand_ins)))

    right = "".join(map(shortened, token_texts(target)))
    wrong = "" if source == target else "".join(map(shortened, token_texts(source)))
    cuts = bytes(accumulate(map(len, lexicon.segment(right)), initial=0))
    return CutSentence("" if wrong == right else wrong, right, list(stand_ins), cuts, len(right) + 2)
