"""Which characters are Chinese, and where a sentence ends. The constants go into character classes."""

import re

BMP_HANZI = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
HANZI = BMP_HANZI + "\U00020000-\U000323af"
WORD_CHARACTERS = "〇" + HANZI
"""〇 is a digit and no hanzi, but it has a reading and is part of words."""
PLAIN_MARKS = "，。、；：？！"
PAIRED_MARKS = "\u3001-\u3003\u3008-\u3011\u3014-\u301f“”‘’…—·（）～"
"""Quotation marks, brackets and decorative marks."""
LINE_BREAKS = "\n\r\v\f\x85\u2028\u2029"
NOT_CHINESE = rf"[^\s{HANZI}{PLAIN_MARKS}{PAIRED_MARKS}]"
"""A whole class: a character of a Latin word, a number or a symbol."""

_HANZI = re.compile(f"[{HANZI}]")
_SENTENCE_END = re.compile(
    rf"""
    [。！？.?!{LINE_BREAKS}]
    (?: (?<=[{LINE_BREAKS}])
      | (?: (?<=[。！？]) | (?<=[{HANZI}].)(?![!-~]) )
        (?: [^\S{LINE_BREAKS}]*+ (?: [。！？”’」』）》】…] | [!?."')](?!{NOT_CHINESE}) ) )*+
    )
    """,
    re.VERBOSE,
)


def is_hanzi(text: str) -> bool:
    """Return whether `text` is exactly one hanzi."""
    return _HANZI.fullmatch(text) is not None


def has_hanzi(text: str) -> bool:
    """Return whether `text` holds at least one hanzi."""
    return _HANZI.search(text) is not None


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Cut `text` after final marks, with the closing marks that follow them, and at line breaks.

    The spans cover the whole text.
    """
    spans = []
    start = 0
    while start < len(text):
        match = _SENTENCE_END.search(text, start)
        end = match.end() if match else len(text)
        spans.append((start, end))
        start = end
    return spans
