"""Sentence pairs in columns: delimited text, a workbook, Parquet or JSON, with or without a header."""

import json
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import chain, groupby, islice, tee
from typing import Any

from zhupi.errors import EncodingError, InputError
from zhupi.formats.delimited import delimited_cells, delimiter_of
from zhupi.formats.header import HEADER_SEARCH_ROWS
from zhupi.formats.listing import format_of
from zhupi.formats.read import Reader
from zhupi.formats.rows import Row, find_column, same_name, value_in
from zhupi.formats.sheets import workbook_cells
from zhupi.formats.text import INVALID_BYTES, is_encodable
from zhupi.gec.data.pair_columns import (
    SOURCE_NAMES,
    UNDONE,
    Positions,
    Wanted,
    cell_at,
    choose_names,
    choose_positions,
    is_heading,
    is_pair,
    texts_in,
)
from zhupi.gec.records import Example

log = logging.getLogger(__name__)

BINARY_FORMATS = ("xlsx", "parquet")
_SAMPLED_ROWS = 10_000
_HEADINGS = (*SOURCE_NAMES, "edits")
"""One of these makes a row a header. zhupi's own results have `edits`, whatever their text is called."""
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')

_Cells = tuple[str, list[str]]
"""A row's place in its file, and its cells."""


def table_pairs(path: str, lines: Iterable[str], wanted: Wanted) -> Iterator[Example]:
    """Yields the pairs in a table.

    Args:
        path: The file.
        lines: Its lines without their endings. They are not used if it is a workbook or Parquet.
        wanted: Which of its columns to read.

    Raises:
        InputError: If the file or a row cannot be read, or there is a doubt about the columns.
    """
    format = format_of(path)
    if format == "parquet":
        yield from _by_name(_reader(wanted).read(path, format), wanted)
    elif format == "xlsx":
        top, table = _peek(workbook_cells(path))
        if reader := _header_reader(top, wanted):
            yield from _by_name(reader.read(path, format), wanted)
        else:
            yield from _by_position(table, path, wanted)
    else:
        yield from _text_pairs(path, _ended(lines), wanted)


def _text_pairs(path: str, lines: Iterator[str], wanted: Wanted) -> Iterator[Example]:
    first, lines = _peek(lines)
    if is_json(first) or (first and format_of(path) in ("json", "jsonl")):
        is_whole = format_of(path) == "json" or "".join(first).lstrip().startswith("[")
        return _by_name(_reader(wanted).parse(lines, path, "json" if is_whole else "jsonl"), wanted)
    ahead, lines = tee(lines)
    top = list(islice(delimited_cells(ahead, path), HEADER_SEARCH_ROWS))
    has_tabs = delimiter_of(first) == "\t"
    if reader := _header_reader(top, wanted):
        return _by_name(reader.parse(lines, path, "tsv" if has_tabs else "csv"), wanted)
    return _by_position(delimited_cells(lines, path), path, wanted, may_split_sentences=not has_tabs)


def is_json(first_lines: Sequence[str]) -> bool:
    """Returns whether a file that begins with these lines holds JSON objects."""
    return bool(_JSON.match("".join(first_lines)))


def has_plain_lines(path: str, lines: Iterable[str]) -> bool:
    """Returns whether a table is JSON Lines, or has only a source and targets between tabs."""
    if format_of(path) in (*BINARY_FORMATS, "json"):
        return False
    first, lines = _peek(_ended(lines))
    if is_json(first):
        return first[0].startswith("{")
    sample = list(islice(delimited_cells(lines, path), _SAMPLED_ROWS))
    if not sample or delimiter_of(first) != "\t" or _header_reader(sample[:HEADER_SEARCH_ROWS], Wanted()):
        return False
    with suppress(InputError):
        return choose_positions([cells for _, cells in sample], path, Wanted()) == Positions(0)
    return False


def plain_pairs(path: str, lines: Iterable[str], wanted: Wanted, first_line: int) -> Iterator[Example]:
    """Returns the pairs in any run of the lines of a file that `has_plain_lines`."""
    first, lines = _peek(_ended(lines))
    if is_json(first):
        return _by_name(_reader(wanted).parse(lines, path, "jsonl", first_line), wanted)
    return (_example_at(*row, Positions(0), wanted) for row in delimited_cells(lines, path, first_line))


def _ended(lines: Iterable[str]) -> Iterator[str]:
    return (line + "\n" for line in lines)


def _peek(items: Iterator[Any]) -> tuple[list[Any], Iterator[Any]]:
    top = list(islice(items, HEADER_SEARCH_ROWS))
    return top, chain(top, items)


def _reader(wanted: Wanted) -> Reader:
    if wanted.column:
        return Reader(wanted.column[0])
    return Reader(_HEADINGS[0], aliases=_HEADINGS[1:])


def _header_reader(top: Sequence[_Cells], wanted: Wanted) -> Reader | None:
    """A reader of the rows under the header, or None if the columns go by their positions."""
    if wanted.column:
        return None if all(map(str.isdecimal, wanted.column)) else _reader(wanted)
    # A title has one cell, and may be such a name too.
    wide = [cells for _, cells in top if sum(map(bool, cells)) > 1]
    names = [name for name in _HEADINGS if any(find_column(cells, name) for cells in wide)]
    return Reader(names[0], aliases=names[1:]) if names else None


def _by_name(rows: Iterable[Row], wanted: Wanted) -> Iterator[Example]:
    for (where, _), group in groupby(map(_completed, rows), key=_table_of):
        sample = list(islice(group, _SAMPLED_ROWS))
        names = choose_names([row.fields for row in sample], where, wanted)
        for row in chain(sample, group):
            source: Any = row.fields.get(names.source)
            targets = [text for name in names.targets(row.fields) for text in texts_in(row.fields[name])]
            if not all(isinstance(text, str) for text in (source, *targets)):
                raise InputError(f"{row.place}: the sentence and its correction must be text; mend the row")
            if not all(map(is_encodable, (source, *targets))):
                raise EncodingError(f"{row.place}: {INVALID_BYTES}")
            yield Example(source, _kept(targets, wanted))


def _table_of(row: Row) -> tuple[str, tuple[str, ...]]:
    """Each sheet has its own columns, and so has each of several JSON Lines files that were joined."""
    return row.place.rpartition(", ")[0], _source_names(tuple(row.fields))


@lru_cache(maxsize=16)
def _source_names(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in SOURCE_NAMES if any(same_name(other, name) for other in names))


def _completed(row: Row) -> Row:
    """Adds the column `UNDONE` to a row of zhupi's own results. Raises `InputError` for a broken row."""
    if row.error:
        raise InputError(f"{row.place}: {row.error}")
    if "corrected" not in row.fields or "edits" not in row.fields:
        return row
    lists = {name: _parsed(row.fields[name]) for name in ("edits", "references") if name in row.fields}
    source = _undone(row.fields["corrected"], lists["edits"])
    if source is None:
        source = value_in(row.fields, "text", *SOURCE_NAMES)
    return replace(row, fields=row.fields | lists | {UNDONE: source})


def _parsed(cell: Any) -> Any:
    """CSV and TSV hold a list as JSON."""
    if isinstance(cell, str) and cell.startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell


def _undone(text: Any, edits: Any) -> str | None:
    """Undone from the left, each edit finds the text before it at the original's offsets."""
    if not isinstance(text, str) or not isinstance(edits, list):
        return None
    for edit in edits:
        match edit:
            case {"start": int(start), "original": str(original), "replacement": str(replacement)}:
                text = text[:start] + original + text[start + len(replacement) :]
            case _:
                return None
    return text


def _by_position(
    table: Iterator[_Cells], path: str, wanted: Wanted, may_split_sentences: bool = False
) -> Iterator[Example]:
    sample = list(islice(table, _SAMPLED_ROWS))
    rows = [cells for _, cells in sample]
    if not rows:
        return
    if wanted.column:
        yield from _by_number([*rows, *(cells for _, cells in table)], path, wanted.column)
        return
    positions = choose_positions(rows, path, wanted)
    if positions.passed_over:
        numbers = ", ".join(str(column + 1) for column in sorted(positions.passed_over))
        log.warning("%s: passed over column %.80s, as unlike the sentences", path, numbers)
    ((usual, _),) = Counter(map(len, rows)).most_common(1)
    for place, cells in chain(sample, table):
        example = _example_at(place, cells, positions, wanted)
        is_wider = may_split_sentences and len(cells) > usual
        if is_wider and example.targets and not is_pair(example.source, example.targets[0]):
            raise InputError(f"{place}: {len(cells)} cells, where most rows have {usual}; quote the sentence")
        yield example


def _example_at(place: str, cells: Sequence[str], positions: Positions, wanted: Wanted) -> Example:
    if len(cells) < 2 and wanted.format == "pairs":
        raise InputError(f"{place}: expected source<TAB>target; mend the line or name another format")
    source = cell_at(cells, positions.source)
    targets = _kept([cells[column] for column in positions.targets(len(cells))], wanted)
    # NLPCC2018 gives the number of corrections, which is 0 for a correct sentence.
    is_correct = not targets and positions.source > 1 and cell_at(cells, positions.source - 1) == "0"
    return Example(source, (source,) if is_correct else targets)


def _by_number(rows: Sequence[Sequence[str]], path: str, column: tuple[str, str]) -> list[Example]:
    source, target = (int(number) - 1 for number in column)
    width = max(map(len, rows))
    if not (0 <= source < width and 0 <= target < width):
        raise InputError(f"{path}: its columns are numbered from 1 to {width}; give two of those")
    if is_heading(rows[0], source, target):
        rows = rows[1:]
    return [Example(cell_at(cells, source), _kept([cell_at(cells, target)], Wanted())) for cells in rows]


def _kept(targets: Sequence[str], wanted: Wanted) -> tuple[str, ...]:
    """An empty cell is an empty prediction, but no reference."""
    filled = tuple(filter(str.strip, targets))
    return tuple(targets[:1]) if wanted.are_predictions and not filled else filled
