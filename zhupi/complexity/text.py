"""Chinese text: characters, strokes, sentences, and the one script that models and word lists see."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from zhupi.chinese.script import convert, is_simplified, is_traditional, to_simplified
from zhupi.chinese.segment import HANZI

# NFKC maps the Kangxi radicals, and only two of the supplement's. PDFs yield these others too.
_RADICALS = str.maketrans(
    "⺎⺏⺐⺒⺓⺛⺝⺞⺠⺫⺬⻁⻂⻄⻅⻆⻉⻋⻑⻒⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻫⻬⻭⻮⻯⻰⻱⻲",
    "兀尣尢巳幺旡月歺民目示虎衤西见角贝车長镸长门青韦页风飞食马骨鬼鱼鸟卤麦黄斉齐歯齿竜龙龜亀",
)
_LOOKALIKES = re.compile("[\u2e9f\u2ef3\u2f00-\u2fd5\uf900-\ufaff\U0002f800-\U0002fa1f]")
HANZI_RUN = re.compile(f"[{HANZI}\u2e9f\u2ef3\u2f00-\u2fd5{''.join(map(chr, _RADICALS))}]{{1,500}}")
"""A run of Chinese characters. It is bounded, as jieba takes quadratic time if they form no words."""
_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_SENTENCE = re.compile(rf"(?=\S)[^。！？!?{_BREAKS}]*[。！？!?…”’」』）》】\"')]*")
_RARE_HANZI = re.compile("[\u3400-\u4dbf\U00020000-\U000323af]")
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


def normalized(text: str) -> str:
    """Return `text` with ordinary characters for the radicals and other look-alikes that PDFs yield."""
    ordinary = _LOOKALIKES.sub(
        lambda match: unicodedata.normalize("NFKC", match[0]), text.translate(_RADICALS)
    )
    # The radical ⼾ is filed under the traditional form.
    if "⼾" in text and not is_traditional(ordinary.replace("戶", "")):
        return ordinary.replace("戶", "户")
    return ordinary


def fold(text: str) -> str:
    """Return `text` in simplified script. It is converted character for character, so offsets stay valid."""
    text = normalized(text)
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
