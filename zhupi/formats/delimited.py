"""CSV and TSV, as programs and spreadsheets save them."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from zhupi.errors import InputError
from zhupi.formats.header import HEADER_SEARCH_ROWS, Header, header_column, no_header
from zhupi.formats.rows import Row

_MAX_HEADER = 1 << 20
_MAX_CELL = 1 << 26
_UNCLOSED = "a quotation mark is not closed; double those inside a cell"
_FORMULA = re.compile(r"[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_OWN_COLUMNS = ({"row", "error"}, {"index", "frequency_band"}, {"index", "raters", "scale"})
"""These show a table that zhupi wrote and may be given again: results, drawn samples or rated ones."""


def escape_formula(cell: str) -> str:
    """Returns a cell with an apostrophe before it, if a spreadsheet would run it as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def unescape_formula(cell: str) -> str:
    """Returns a cell without the apostrophe that `escape_formula` would have given it."""
    return cell[1:] if escape_formula(cell[1:]) == cell else cell


def read_delimited(lines: Iterator[str], location: str, columns: Sequence[str], usual: str) -> Iterator[Row]:
    """Yields a table's rows. The header is the first line with one of `columns`; above it is a title.

    Args:
        lines: The file's lines with their endings.
        location: Its name, for messages.
        columns: The names that the text's column may have.
        usual: The delimiter to try first.

    Raises:
        InputError: If no header is found. A broken row carries its own error.
    """
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL))
    top = list(islice(lines, HEADER_SEARCH_ROWS))
    if not any(line.strip() for line in top):
        return
    start, delimiter, column = _find_header(top, location, columns, usual)
    is_own = any(own.issubset(_split(top[start], delimiter)) for own in _OWN_COLUMNS)
    # Most TSV has no quoting, and a quotation mark in it is text. A quoted header shows the other kind.
    plain = delimiter == "\t" and '"' not in top[start] and not is_own
    spaced = 0 < top[start].count(delimiter) == top[start].count(delimiter + " ") and not plain
    records = _records(chain(top[start:], lines), delimiter, plain, spaced)
    # In another program's table, an apostrophe is a part of the cell.
    unescape = unescape_formula if is_own else str
    header = Header(list(map(unescape, next(records)[1] or ())), column, location)
    names = header.names
    for offset, cells, raw in records:
        line = start + offset + 1
        place = f"{location}, line {line}"
        if cells is None:
            yield Row({column: raw}, place, _UNCLOSED)
        elif any(cells[len(names) :]):
            yield Row({column: raw}, place, f"{len(cells)} cells under {len(names)} columns; quote the cell")
        elif any(cell.strip(" ") for cell in cells):
            yield Row(header.fields(list(map(unescape, cells))), place, line=line)


def delimited_cells(
    lines: Iterator[str], location: str, first_line: int = 1
) -> Iterator[tuple[str, list[str]]]:
    """Yields the place and the cells of each row that is not empty. No row is taken for a header.

    Raises `InputError` for a broken row.
    """
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL))
    top = list(islice(lines, HEADER_SEARCH_ROWS))
    delimiter = delimiter_of(top)
    plain = delimiter == "\t" and not all('"\t"' in line for line in top if "\t" in line)
    for offset, cells, _ in _records(chain(top, lines), delimiter, plain, spaced=delimiter != "\t"):
        place = f"{location}, line {first_line + offset}"
        if cells is None:
            raise InputError(f"{place}: {_UNCLOSED}")
        if any(map(str.strip, cells)):
            yield place, cells


def delimiter_of(lines: Sequence[str]) -> str:
    """Returns the mark that splits the most lines. A tab needs only half, as sentences hold no tabs."""
    if 2 * sum("\t" in line for line in lines) >= sum(bool(line.strip()) for line in lines):
        return "\t"
    return max("\t;,", key=lambda mark: sum(len(_split(line, mark)) > 1 for line in lines))


def _find_header(lines: list[str], location: str, columns: Sequence[str], usual: str) -> tuple[int, str, str]:
    delimiters = dict.fromkeys([usual, ",", ";", "\t"])
    split: dict[str, list[list[str]]] = {delimiter: [] for delimiter in delimiters}
    for number, line in enumerate(lines):
        for delimiter, rows in split.items():
            rows.append(_split(line, delimiter))
            column = header_column(rows, columns)
            if column:
                return number, delimiter, column
    raise no_header(location, max(split.values(), key=lambda rows: len(next(filter(any, rows), ()))), columns)


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:_MAX_HEADER]], delimiter=delimiter, skipinitialspace=True), [])


def _records(
    lines: Iterable[str], delimiter: str, plain: bool, spaced: bool
) -> Iterator[tuple[int, list[str] | None, str]]:
    """Each record's first line number, cells and text. A stray quotation mark spoils one line only."""
    rest = iter(lines)
    again = deque[str]()
    number = 0
    width = 0
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while True:
            line = again.popleft() if again else next(rest, None)
            if line is None:
                return
            taken.append(line)
            yield line

    while True:
        taken.clear()
        try:
            cells = next(csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=spaced), None)
        except csv.Error:
            cells = None
        if not taken:
            return
        first = taken[0].rstrip("\r\n")
        are_rows = width > 1 and all(line.count("\t") + 1 == width for line in taken)
        if cells is None or (plain and len(taken) > 1 and (are_rows or len(cells) != width)):
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = first.split("\t") if delimiter == "\t" else None
        elif plain and len(taken) == 1 and first.count("\t") + 1 == len(cells):
            literal = first.split("\t")
            cells = [cell if '"' in cell else raw for cell, raw in zip(cells, literal, strict=True)]
        yield number, cells, "".join(taken).rstrip("\r\n")
        number += len(taken)
        width = width or len(cells or ())
