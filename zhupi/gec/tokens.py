"""Text as the tagger sees it: a token for each hanzi or mark, and one locked token for anything else."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

_BMP_HANZI = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
# The rest are locked: nobody types one by accident, and most are in names.
HANZI = _BMP_HANZI + "\U00020000-\U000323af"
"""The ranges of all hanzi, for a character class."""
MARKS = "，。、；：？！"
"""The marks that an edit may write or remove."""
# Paired and decorative marks are locked: an edit to one half of a pair is nearly always wrong.
_OTHER_MARKS = "\u3001-\u3003\u3008-\u3011\u3014-\u301f“”‘’…—·（）～"
_MODIFIERS = "\u0300-\u036f\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef"
_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_OTHER = rf"[^\s{HANZI}{MARKS}{_OTHER_MARKS}]"
_HALF_WIDTH = rf"(?<=[{HANZI}])[,.;:?!](?![!-~])"
_FREE = re.compile(rf"[{_BMP_HANZI}](?![{_MODIFIERS}])|(?!(?<=\d)[：，]\d)[{MARKS}]|{_HALF_WIDTH}")
_TOKEN = re.compile(rf"[{HANZI}][{_MODIFIERS}]*|[{MARKS}{_OTHER_MARKS}]|{_HALF_WIDTH}|{_OTHER}+")
_SINGLE_CHARACTERS = re.compile(f"[{HANZI}{MARKS}{_OTHER_MARKS}]*")
_SENTENCE_END = re.compile(
    rf"""
    [。！？.?!{_BREAKS}]
    (?: (?<=[{_BREAKS}])
      | (?: (?<=[。！？]) | (?<=[{HANZI}].)(?![!-~]) )
        (?: [^\S{_BREAKS}]*+ (?: [。！？”’」』）》】…] | [!?."')](?!{_OTHER}) ) )*+
    )
    """,
    re.VERBOSE,
)
_URL_START = re.compile(r"://|www\.")
# Hanzi belong to a URL, unless they follow a letter and run on into a sentence's punctuation.
_URL = re.compile(
    rf"(?:://|www\.){_OTHER}*+"
    rf"(?:(?<![A-Za-z])[{HANZI}]+[!-~]*|[{HANZI}]++(?:(?![,;?!])[!-~]+|(?=\s|$)))*"
)
_IS_HANZI = re.compile(f"[{HANZI}]")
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
    return [token.text for token in tokenize(text)] if _URL_START.search(text) else _TOKEN.findall(text)


def is_free(text: str, offset: int) -> bool:
    """Whether the token that starts at this offset is a common hanzi or a mark that may be edited."""
    return _FREE.match(text, offset) is not None


def is_hanzi(token: str) -> bool:
    """Whether the token is exactly one hanzi."""
    return _IS_HANZI.fullmatch(token) is not None


def has_hanzi(text: str) -> bool:
    """Whether the text holds at least one hanzi."""
    return _IS_HANZI.search(text) is not None


def is_writable(token: str) -> bool:
    """Whether an edit may bring this token into a text."""
    return is_hanzi(token) or (len(token) == 1 and token in MARKS)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Cuts a masked text after final marks, with the closing marks that follow them, and at line breaks."""
    spans, start = [], 0
    while start < len(text):
        end = match.end() if (match := _SENTENCE_END.search(text, start)) else len(text)
        spans.append((start, end))
        start = end
    return spans


def split_sentences(text: str, tokens: Sequence[Token]) -> list[Sequence[Token]]:
    """Groups the tokens of a text by sentence."""
    starts = [token.start for token in tokens]
    cuts = [0, *(bisect_left(starts, end) for _, end in sentence_spans(without_urls(text)))]
    return [tokens[first:last] for first, last in pairwise(cuts) if first < last]


def without_urls(text: str) -> str:
    """Returns the text with `MASK` over its URLs."""
    return _URL.sub(lambda match: MASK * len(match[0]), text) if "://" in text or "www." in text else text
