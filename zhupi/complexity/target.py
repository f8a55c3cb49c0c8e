"""Checking a row's text and word, and finding where the word is."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from zhupi.chinese.script import HANZI_RUN
from zhupi.complexity.records import Passage, Variety
from zhupi.errors import RowError
from zhupi.formats.rows import text_fault, value_in

TEXT_COLUMNS = ("text", "sentence")
TARGET_COLUMNS = ("word", "start", "index")
_SHOWN = 20


def values_of(fields: Mapping[str, Any], text_columns: Sequence[str] = TEXT_COLUMNS) -> list[Any]:
    """Return a record's text, word, start and index, in the order that `to_passage` takes them."""
    return [value_in(fields, *text_columns), *(value_in(fields, name) for name in TARGET_COLUMNS)]


def to_passage(
    limit: int, variety: Variety | None, text: Any, word: Any = None, start: Any = None, index: Any = None
) -> Passage:
    """Return the passage to rate, for a `text` of at most `limit` characters.

    `start` counts from 0. `index` counts from 1, and is used only without `start`. Without a `word`, both are
    ignored. Raises `RowError` if the text is bad, or the word is not Chinese or cannot be located.
    """
    if fault := text_fault(text, "the text", limit, "one row; split it"):
        raise fault
    if is_blank(word):
        return Passage(text, variety=variety)
    if fault := text_fault(word, "the word", limit, "one row; split it"):
        raise fault
    shown = repr(word[:_SHOWN])
    if word not in text:
        word = word.strip()
    if (first := text.find(word)) < 0:
        raise RowError(f"the word {shown} is not in its text; give it as it is written there")
    if not HANZI_RUN.search(word):
        raise RowError(f"the word {shown} has no Chinese character, so it cannot be rated")
    if is_blank(start) and is_blank(index):
        if text.find(word, first + 1) >= 0:
            raise RowError(f"the word {shown} occurs more than once in its text; say which with `start`")
        return Passage(text, first, first + len(word), variety)
    name, value, base = ("index", index, 1) if is_blank(start) else ("start", start, 0)
    position = _whole_number(name, value) - base
    if position < 0 or not text.startswith(word, position):
        raise RowError(
            f"the word {shown} is not at {name} {position + base}, but it is at {first + base}; "
            f"{name} counts characters from {base}"
        )
    return Passage(text, position, position + len(word), variety)


def is_blank(value: Any) -> bool:
    """Return whether `value` is an empty cell: None, white space, or the NaN that pandas writes."""
    return value is None or (isinstance(value, str) and not value.strip()) or str(value) == "nan"


def _whole_number(name: str, value: Any) -> int:
    with suppress(ValueError):
        if (number := float(str(value))).is_integer():
            return int(number)
    raise RowError(f"{name} is {str(value)[:_SHOWN]!r}, not a whole number; mend it or leave it empty")
