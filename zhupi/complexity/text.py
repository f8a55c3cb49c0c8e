"""Hanzi, sentences, and the one spelling that the models and the word lists see."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from zhupi.script import convert, is_simplified, is_traditional, to_simplified

_HANZI = "〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
HANZI_RUN = re.compile(f"[{_HANZI}]{{1,500}}")
"""Bounded, as jieba takes quadratic time over a run of characters that form no words."""
_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_SENTENCE = re.compile(rf"(?=\S)[^。！？!?{_BREAKS}]*[。！？!?…”’」』）》】\"')]*")
_RARE_HANZI = re.compile("[\u3400-\u4dbf\U00020000-\U000323af]")
_COMPATIBILITY = re.compile("[\uf900-\ufaff\U0002f800-\U0002fa1f]")
_LONGEST_WORD = 6


class Place(NamedTuple):
    sentence: str
    start: int
    end: int


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    return (match.span() for match in _SENTENCE.finditer(text))


def longest_matches(text: str, is_word: Callable[[str], bool]) -> Iterator[str]:
    """The text cut greedily into words, and single characters where none begins."""
    start = 0
    while start < len(text):
        ends = range(min(start + _LONGEST_WORD, len(text)), start + 1, -1)
        end = next((end for end in ends if is_word(text[start:end])), start + 1)
        yield text[start:end]
        start = end


def fold(text: str) -> str:
    """Simplified script, character for character, so that offsets carry over."""
    text = _COMPATIBILITY.sub(lambda match: unicodedata.normalize("NFC", match[0]), text)
    # Both scripts have 著, but only traditional text has it for 着.
    needs_converting = is_traditional(text) or ("著" in text and not is_simplified(text))
    simplified = convert(to_simplified(text) if needs_converting else text, "hk2s")
    # OpenCC simplifies some Cantonese characters, such as 嗰, into ones that nobody writes.
    return _RARE_HANZI.sub(lambda match: convert(match[0], "s2t"), simplified)
