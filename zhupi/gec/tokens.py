"""Text as the tagger sees it: a token for each hanzi or mark, and one locked token for anything else."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from zhupi.chinese.text import (
    BMP_HANZI,
    HANZI,
    NOT_CHINESE,
    PAIRED_MARKS,
    PLAIN_MARKS,
    is_hanzi,
    sentence_spans,
)

MARKS = PLAIN_MARKS
"""The marks that an edit may write or remove. An edit to one half of a pair is nearly always wrong."""
_MODIFIERS = "\u0300-\u036f\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef"
_HALF_WIDTH = rf"(?<=[{HANZI}])[,.;:?!](?![!-~])"
# Hanzi beyond the BMP are locked: nobody types one by accident, and most are in names.
_FREE = re.compile(rf"[{BMP_HANZI}](?![{_MODIFIERS}])|(?!(?<=\d)[：，]\d)[{MARKS}]|{_HALF_WIDTH}")
_TOKEN = re.compile(rf"[{HANZI}][{_MODIFIERS}]*|[{MARKS}{PAIRED_MARKS}]|{_HALF_WIDTH}|{NOT_CHINESE}+")
_SINGLE_CHARACTERS = re.compile(f"[{HANZI}{MARKS}{PAIRED_MARKS}]*")
_URL_START = re.compile(r"://|www\.")
_TITLE_OR_QUERY = r"/(?:wiki|item)/|[?&](?:q|wd|word|query|keywords?|search|title)="
# Hanzi belong to a URL, unless they follow a letter and run on into a sentence's punctuation.
# Even then they do in an article's title or a search, as in /wiki/IP地址.
_URL = re.compile(
    rf"(?:://|www\.)(?:[!-~]{{0,200}}?(?:{_TITLE_OR_QUERY})[A-Za-z0-9_+-]++[{HANZI}]++)?{NOT_CHINESE}*+"
    rf"(?:(?<![A-Za-z])[{HANZI}]+[!-~]*|[{HANZI}]++(?:(?![,;?!])[!-~]+|(?=\s|$)))*"
)
PAUSES = frozenset("，；：,;")
MASK = "_"
"""Stands for each character of a URL, of code or of a path in a masked text."""


class Token(NamedTuple):
    """A token, its offsets in the text, and whether edits must leave it alone."""

    text: str
    start: int
    end: int
    locked: bool


def tokenize(text: str) -> list[Token]:
    """Returns the tokens of a text. White space gets no token, and a URL is one token."""
    read = without_urls(text)
    spans = (match.span() for match in _TOKEN.finditer(read))
    return [Token(text[start:end], start, end, not is_free(read, start)) for start, end in spans]


def token_texts(text: str) -> list[str]:
    """Returns the text of each token that `tokenize` finds, several times as quickly."""
    if _SINGLE_CHARACTERS.fullmatch(text):
        return list(text)
    if _URL_START.search(text):
        return [token.text for token in tokenize(text)]
    return _TOKEN.findall(text)


def is_free(text: str, offset: int) -> bool:
    """Whether the token that starts at this offset is a common hanzi or a mark that may be edited."""
    return _FREE.match(text, offset) is not None


def is_writable(token: str) -> bool:
    """Whether an edit may bring this token into a text."""
    return is_hanzi(token) or (len(token) == 1 and token in MARKS)


def split_sentences(text: str, tokens: Sequence[Token]) -> list[Sequence[Token]]:
    """Groups the tokens of a text by sentence."""
    starts = [token.start for token in tokens]
    cuts = [0, *(bisect_left(starts, end) for _, end in sentence_spans(without_urls(text)))]
    return [tokens[first:last] for first, last in pairwise(cuts) if first < last]


def without_urls(text: str) -> str:
    """Returns the text with `MASK` over its URLs."""
    if "://" not in text and "www." not in text:
        return text
    return _URL.sub(lambda match: MASK * len(match[0]), text)
