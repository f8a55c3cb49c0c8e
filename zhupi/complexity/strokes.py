"""Stroke counts. A row of the table is a code point, and a letter for it and for each one that follows."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

TABLE = Path(__file__).with_name("strokes.txt")
_ROW, _NO_STROKES = 256, ord("!")


def count_strokes(word: str) -> int:
    """A character that Unihan lacks counts as 0."""
    rows = _rows()
    return sum(ord(row[ord(c) % _ROW]) - _NO_STROKES for c in word if (row := rows.get(ord(c) // _ROW)))


def write_rows(counts: Mapping[int, int]) -> str:
    def row(start: int) -> str:
        return "".join(chr(_NO_STROKES + counts.get(code, 0)) for code in range(start, start + _ROW))

    return "".join(f"{start:05X} {row(start)}\n" for start in sorted({c - c % _ROW for c in counts}))


@cache
def _rows() -> dict[int, str]:
    lines = (line.split() for line in TABLE.read_text(encoding="utf-8").splitlines() if line[0] != "#")
    return {int(start, 16) // _ROW: row for start, row in lines}
