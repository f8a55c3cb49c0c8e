"""What the rater reads of a word: its sentence and its strokes."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from zhupi.chinese.text import LINE_BREAKS

_CONTEXT = re.compile(rf"(?=\S)[^。！？!?{LINE_BREAKS}]*[。！？!?…”’」』）》】\"')]*")
STROKE_TABLE = Path(__file__).with_name("strokes.txt")
STROKE_ROW = 256
NO_STROKES = ord("!")


class WordContext(NamedTuple):
    """A sentence, and where one word begins and ends in it."""

    sentence: str
    start: int
    end: int


def context_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each sentence that the encoder reads.

    This cut is part of every stored rater, whose scores would change with it. For any other purpose, use
    `chinese.text.sentence_spans`.
    """
    return (match.span() for match in _CONTEXT.finditer(text))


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
