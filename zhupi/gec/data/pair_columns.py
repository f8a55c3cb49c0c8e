"""Which of a table's columns hold the sentences, and which their corrections. A doubt is a refusal."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from statistics import median
from typing import Any, NamedTuple

from rapidfuzz.distance import Indel

from zhupi.chinese.text import has_hanzi
from zhupi.errors import InputError
from zhupi.formats.rows import find_column
from zhupi.gec.records import CANNOT_ANNOTATE, NO_ERROR

SOURCE_NAMES = (
    *("source", "text", "src", "original", "original_text", "wrong", "incorrect", "input", "sentence"),
    *("before", "原句", "原文", "错句", "錯句", "病句", "错误句子", "錯誤句子", "偏误句", "修改前"),
)
UNDONE = "corrected, with its edits undone"
"""A column that is added to zhupi's own results, whose text may be under any name."""
_TARGET_NAME = re.compile(
    r"targets?|tgt|trg|corrected|corrections?|correct(_text)?|references?|right|output|after|prediction"
    r"|修改[后後句]?|改正[后後句]?|改句|正[确確](句子?)?"
)
_ALIKE = 0.5
_COMPARED_ROWS = 200
_COMPARED_CHARACTERS = 500
_LONGEST_LABEL = 3

Record = Mapping[Any, Any]
"""A row's cells, by the name or the number of their column."""


@dataclass(frozen=True)
class Wanted:
    """What the caller knows of a file of pairs, and what it reads it for."""

    column: tuple[str, str] | None = None
    """The columns of the sentence and of its correction, by name or by number from 1."""
    are_predictions: bool = False
    """A system's output is wanted rather than references. It may be empty, or unlike its sentence."""
    format: str = "auto"
    """`pairs` promises two cells on each line, and `jsonl` allows sentences without corrections."""

    @property
    def remedy(self) -> str:
        """How the user can settle a doubt about the columns."""
        if self.are_predictions:
            return "name the predictions' column `prediction`"
        remedy = "name the two columns by heading or number, as in --column wrong --column right"
        return remedy if self.format == "auto" else f"{remedy}, or in a pipeline `column: [wrong, right]`"


class Names(NamedTuple):
    """The columns of a table with a header."""

    source: str
    family: str
    """The corrections' name, without the number of `target2` and its like."""
    passed_over: frozenset[str] = frozenset()

    def targets(self, names: Iterable[str]) -> list[str]:
        """Returns those of a row's columns that hold corrections."""
        return [name for name in names if _family(name) == self.family and name not in self.passed_over]


class Positions(NamedTuple):
    """The columns of a table without a header, from 0. Those after the source hold corrections."""

    source: int
    passed_over: frozenset[int] = frozenset()

    def targets(self, width: int) -> list[int]:
        """Returns the columns that hold corrections, in a row of so many cells."""
        return [column for column in range(self.source + 1, width) if column not in self.passed_over]


def choose_names(records: Sequence[Record], where: str, wanted: Wanted) -> Names:
    """Returns the columns of these first rows of a table, which `where` names.

    Raises:
        InputError: If no column holds the corrections, or several could.
    """
    names = list(dict.fromkeys(name for record in records for name in record))
    listed = ", ".join(repr(name) for name in names if name != UNDONE)[:200]
    if wanted.column:
        source, target = wanted.column
        if (found := find_column(names, target)) is None:
            raise InputError(f"{where}: has no column {target!r} (its columns: {listed}); {wanted.remedy}")
        return Names(find_column(names, source) or source, _family(found), frozenset(names) - {found})
    named = [name for name in names if _TARGET_NAME.fullmatch(_family(name))]
    sources = [found for name in SOURCE_NAMES if (found := find_column(names, name))]
    if UNDONE in names:
        sources.insert(0 if wanted.are_predictions else len(sources), UNDONE)
    # A column named `source` may only say where the text came from.
    source = max(
        sources, key=lambda name: any(_may_correct(records, name, t) for t in named), default="source"
    )
    if wanted.format == "jsonl" and not named:
        return Names(source, "target")
    candidates = _candidates(records, source, [name for name in names if name not in sources], named, wanted)
    families = set(map(_family, candidates))
    if len(families) > 1:
        rivals = " and ".join(map(repr, candidates))[:200]
        raise InputError(f"{where}: the columns {rivals} could each hold the corrections; {wanted.remedy}")
    if named and not candidates:
        raise InputError(
            f"{where}: has no column of corrections, as {named[0]!r} is unlike the sentences "
            f"under {source!r}; {wanted.remedy}"
        )
    if not candidates or candidates[0] not in named:
        raise InputError(
            f"{where}: has no column of corrections, such as `target` (its columns: {listed}); "
            + wanted.remedy
        )
    return Names(source, families.pop(), frozenset(names) - set(candidates))


def _candidates(
    records: Sequence[Record], source: str, others: Sequence[str], named: Sequence[str], wanted: Wanted
) -> list[str]:
    """The columns that could hold the corrections: those `named` so, and `others` that look it."""
    is_own = any(UNDONE in record for record in records)
    if wanted.are_predictions:
        families = ("corrected",) if is_own else ("corrected", "prediction")
        if predicted := [name for name in named if _family(name) in families]:
            return predicted
    found = [
        name
        for name in others
        if (_may_correct(records, source, name) if name in named else _is_variant(records, source, name))
    ]
    if wanted.are_predictions:
        return found or list(named)
    if targets := [name for name in found if _family(name) == "target"]:
        return targets
    # A model's output serves as references only in a file that has nothing else.
    families = ("corrected", "prediction") if is_own else ("prediction",)
    return [name for name in found if _family(name) not in families] or found


def choose_positions(rows: Sequence[Sequence[str]], where: str, wanted: Wanted) -> Positions:
    """Returns the columns of these first rows of a table that has no header of known names.

    The sentences are in the first Chinese column that a later one resembles.

    Raises:
        InputError: If no column holds corrections, or the first row seems to be a header.
    """
    records = [dict(enumerate(cells)) for cells in rows]
    width = max(map(len, rows))
    for source in range(width):
        later = range(source + 1, width)
        if _is_chinese(records, source) and any(_is_alike(records, source, target) for target in later):
            break
    else:
        has_ids = not _is_chinese(records, 0) and (width > 2 or _is_chinese(records, 1))
        source = int(has_ids)
        later = range(source + 1, width)
    targets = [target for target in later if _may_correct(records, source, target)]
    if wanted.are_predictions and not targets:
        targets = list(later[:1])
    if not targets:
        raise InputError(
            f"{where}: found no column of Chinese sentences with their corrections beside it; "
            f"write a sentence, a tab and its correction on each line, or {wanted.remedy}"
        )
    first = next(cells for cells in rows if len(cells) > targets[0])
    are_sentences = _is_alike(records, source, targets[0]) and _is_chinese(records, source)
    if are_sentences and is_heading(first, source, targets[0]):
        raise InputError(
            f"{where}: cannot tell which of the columns {first[source]!r} and {first[targets[0]]!r} "
            f"holds the corrections; {wanted.remedy}"
        )
    return Positions(source, frozenset(later) - set(targets))


def is_heading(row: Sequence[str], source: int, target: int) -> bool:
    """Returns whether two cells of a row name columns: in Latin letters, or short, bare and no pair.

    A row that begins with its number is no header, however short and changed its sentence is.
    """
    cells = [cell_at(row, column).strip() for column in (source, target)]
    if not all(cells) or cells[0] == cells[1] or (min(source, target) > 0 and row[0].strip().isdecimal()):
        return False
    if not any(map(has_hanzi, cells)):
        return True
    is_short = all(len(cell) <= 12 and cell.isalnum() for cell in cells)
    names_sentences = all(re.search("(句子?|文本|[前后後]|版本?)$", cell) for cell in cells)
    return is_short and (names_sentences or not is_pair(*cells))


def is_pair(source: str, target: str) -> bool:
    """Returns whether a text is as like a sentence as most corrections are."""
    return _likeness(source, target) >= _ALIKE


def cell_at(cells: Sequence[str], column: int) -> str:
    """Returns a row's cell, which is empty beyond the row's end."""
    return cells[column] if column < len(cells) else ""


def texts_in(cell: Any) -> list[Any]:
    """Returns a cell's corrections, of which JSON and Parquet can list several."""
    if cell is None:
        return []
    return cell if isinstance(cell, list) else [cell]


@lru_cache(maxsize=1024)
def _family(name: str) -> str:
    return name.strip().casefold().rstrip("0123456789_ ")


def _is_chinese(records: Sequence[Record], column: int) -> bool:
    top = records[:_COMPARED_ROWS]
    return 2 * sum(has_hanzi(record.get(column, "")) for record in top) >= len(top)


def _is_alike(records: Sequence[Record], source: Any, target: Any) -> bool:
    scores = _likenesses(records, source, target)
    return bool(scores) and median(scores) >= _ALIKE


def _is_variant(records: Sequence[Record], source: str, other: str) -> bool:
    """Whether a column holds other wordings of the sentences, and is no mere copy of them."""
    texts = (record for record in records if isinstance(record.get(other), str))
    differs = any(record.get(source) != record[other] for record in texts)
    return differs and _is_alike(records, source, other)


def _may_correct(records: Sequence[Record], source: Any, target: Any) -> bool:
    """False for ticks, page numbers and notes. A few rewrites prove less than many."""
    scores = _likenesses(records, source, target)
    return not scores or median(scores) >= (0.4 if len(scores) >= 10 else 0.25)


def _likenesses(records: Sequence[Record], source: Any, target: Any) -> list[float]:
    """Empty cells tell nothing, nor do two labels, such as names or marks, which can be alike by chance."""
    pairs = ((str(row.get(source)), str(text)) for row in records for text in texts_in(row.get(target)))
    telling = (pair for pair in pairs if pair[1].strip() and not all(map(_is_label, pair)))
    return [_likeness(*pair) for pair in islice(telling, _COMPARED_ROWS)]


def _is_label(text: str) -> bool:
    return 0 < len(text) <= _LONGEST_LABEL


def _likeness(source: str, target: str) -> float:
    if target.strip() in (NO_ERROR, CANNOT_ANNOTATE):
        return 1.0
    return Indel.normalized_similarity(source[:_COMPARED_CHARACTERS], target[:_COMPARED_CHARACTERS])
