"""Chinese text: characters, strokes, sentences, and the one script that models and word lists see."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from zhupi.script import convert, is_simplified, is_traditional, to_simplified

_HANZI = "〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
HANZI_RUN = re.compile(f"[{_HANZI}]{{1,500}}")
"""A run of Chinese characters. It is bounded, as jieba takes quadratic time if they form no words."""
_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_SENTENCE = re.compile(rf"(?=\S)[^。！？!?{_BREAKS}]*[。！？!?…”’」』）》】\"')]*")
_RARE_HANZI = re.compile("[\u3400-\u4dbf\U00020000-\U000323af]")
_COMPATIBILITY = re.compile("[\uf900-\ufaff\U0002f800-\U0002fa1f]")
_LONGEST_WORD = 6
STROKE_TABLE = Path(__file__).with_name("strokes.txt")
STROKE_ROW, NO_STROKES = 256, ord("!")


class WordContext(NamedTuple):
    """A sentence, and where one word begins and ends in it."""

    sentence: str
    start: int
    end: int


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each sentence in `text`."""
    return (match.span() for match in _SENTENCE.finditer(text))


def longest_matches(text: str, is_word: Callable[[str], bool]) -> Iterator[str]:
    """Cut `text` greedily into the longest pieces that pass `is_word`, or else into single characters."""
    start = 0
    while start < len(text):
        ends = range(min(start + _LONGEST_WORD, len(text)), start + 1, -1)
        end = next((end for end in ends if is_word(text[start:end])), start + 1)
        yield text[start:end]
        start = end


def fold(text: str) -> str:
    """Return `text` in simplified script. It is converted character for character, so offsets stay valid."""
    text = _COMPATIBILITY.sub(lambda match: unicodedata.normalize("NFC", match[0]), text)
    # Both scripts have 著, but only traditional text has it for 着.
    needs_converting = is_traditional(text) or ("著" in text and not is_simplified(text))
    simplified = convert(to_simplified(text) if needs_converting else text, "hk2s")
    # OpenCC simplifies some Cantonese characters, such as 嗰, into ones that nobody writes.
    return _RARE_HANZI.sub(lambda match: convert(match[0], "s2t"), simplified)


def count_strokes(word: str) -> int:
    """Return the number of strokes in `word`. A character that Unihan lacks counts as 0."""
    rows = _stroke_rows()
    positions = (divmod(ord(char), STROKE_ROW) for char in word)
    return sum(ord(rows[row][column]) - NO_STROKES for row, column in positions if row in rows)


@cache
def _stroke_rows() -> dict[int, str]:
    """Read the table. A line has a code point, then a letter for the count of it and of each that follows."""
    lines = (line.split() for line in STROKE_TABLE.read_text(encoding="utf-8").splitlines() if line[0] != "#")
    return {int(start, 16) // STROKE_ROW: row for start, row in lines}
